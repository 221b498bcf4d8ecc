"""English words that the recogniser slips into other languages, most of all for a laugh or a murmur of assent."""

from collections.abc import Sequence

from earmark.text.stopwords import STOP_WORDS
from earmark.text.words import ends_sentence, fold, split_punctuation, word_key

_ONLY_ENGLISH = frozenset(
    """the and you your that that's this these those with what what's when where which who why how they they're their
    there she it it's i'm i'll i've don't didn't can't isn't were would could should from about because just know think
    going gonna really something yes""".split()
)
_ONLY_FRENCH = STOP_WORDS["fr"] - STOP_WORDS["en"]
_FILLERS = ("uh", "yeah", "yep", "mm-hmm", "mhm", "uh-huh", "huh", "ooh")
_IN_FRENCH = {"uh": "euh", "um": "euh", "yeah": "ouais", "yep": "ouais", "mm-hmm": "hum", "mhm": "hum", "uh-huh": "hum",
              "huh": "hein", "ooh": "ouh", "okay": "OK", "no": "non"}  # fmt: skip


def is_english(text: str) -> bool:
    """Whether this is one of the commonest English words that the other languages lack."""
    return word_key(text) in _ONLY_ENGLISH


def without_fillers(texts: Sequence[str], language: str) -> list[str]:
    """Return each word as `language` writes it, or empty if it is an English filler for which that has no word."""
    table = dict.fromkeys(_FILLERS, "") | (_IN_FRENCH if language == "fr" else {})
    written = []
    for text in texts:
        opening, body, closing = split_punctuation(text)
        own = table.get(body.lower(), body)
        written.append(own and opening + (own[0].upper() if body[0].isupper() else own[0]) + own[1:] + closing)
    for place in range(len(texts) - 1):
        if texts[place] == "Thank" and word_key(texts[place + 1]) == "you" and ends_sentence(texts[place + 1]):
            written[place : place + 2] = "", ""
    return written


def is_english_sentence(texts: Sequence[str]) -> bool:
    """Whether enough of the words can only be English, and none is a French function word that English lacks."""
    french = any(fold(word_key(text)) in _ONLY_FRENCH for text in texts)
    return sum(map(is_english, texts)) >= max(2, len(texts) / 8) and not french
