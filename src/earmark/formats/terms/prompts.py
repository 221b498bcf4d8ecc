"""The terms in a prompt that was written for Whisper: a list, a description, or the transcript of what came before."""

from contextlib import suppress

from earmark.errors import EarmarkError
from earmark.formats.terms.documents import FileText
from earmark.formats.terms.drawing import draw_terms
from earmark.formats.terms.entries import is_name
from earmark.formats.terms.lists import listed_terms
from earmark.text.stopwords import STOP_WORDS
from earmark.text.vocabulary import Term
from earmark.text.words import fold, is_hesitation


def prompt_terms(prompt: str, language: str | None) -> list[Term]:
    """Return a list's entries, or else the text's names and rare words. No prompt is refused.

    A few words of speech, such as "Okay, thank you.", pass for a list, so each entry is judged again by itself.
    """
    prompt = "\n".join(prompt.splitlines())
    listed: list[Term] = []
    with suppress(EarmarkError):
        listed = listed_terms(FileText(prompt, "plain")) or []
    speech = [term for term in listed if _is_speech(term)]
    text = "\n".join(term.written for term in speech) if listed else prompt
    terms = [term for term in listed if not _is_speech(term)] + draw_terms(text, language)
    return [term for term in terms if not is_hesitation(fold(term.written), language or "en")]


def _is_speech(term: Term) -> bool:
    """As a term, "Thank you" would be favoured, and would get its capital in the middle of a sentence too."""
    words = term.written.split()
    if term.sound or term.written.isupper() or (len(words) > 1 and is_name(term.written)):
        return False
    is_plain = any(fold(word) in STOP_WORDS["en"] or fold(word) in STOP_WORDS["fr"] for word in words)
    return is_plain or (len(words) > 1 and words[0].istitle())
