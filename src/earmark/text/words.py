"""Comparing and cleaning the spellings of words."""

import re
import unicodedata

_WORD = re.compile(r"[\w%$€£](?:.*[\w%$€£\u0300-\u036f])?", re.DOTALL)
_ACCENTS = re.compile("[\u0300-\u036f]")
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\ud800-\udfff\ufeff\u2060]")
_SPACES = re.compile(r"[^\S\u00a0\u202f]+")
_TITLE_OR_INITIAL = re.compile(r"\W*(?:Mrs?|Ms|Dr|Prof|St|MM|Sra?|[A-HJ-Z])\.")
_MAY_RUN_ON = re.compile(r"\..*\.|…|\b(?:etc|vs|Inc|Ltd|Co|Corp|Jr|cf|av|bzw|usw|ca)\.")
_ORDINALS_TAKE_A_STOP = frozenset("cs da de et fi hr hu lv pl sk sl".split())
_HESITATIONS = {
    "en": re.compile(r"u+h+|u+m+|uhm|er|erm|ah|h+m+|m{2,}|mhm|mmhmm"),
    "fr": re.compile(r"h?euh+|heu|hum|h+m+|m{2,}h*|mh"),
}
_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d"})


def fold(text: str) -> str:
    """Return the text without case or accents."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_LIGATURES)


def word_key(text: str) -> str:
    """Return the word without case or surrounding punctuation. Punctuation alone gives empty text."""
    found = _WORD.search(unicodedata.normalize("NFC", text).lower().replace("’", "'"))
    return found[0] if found else ""


def is_hesitation(word: str, language: str) -> bool:
    return bool((pattern := _HESITATIONS.get(language)) and pattern.fullmatch(word.lower()))


def ends_sentence(text: str) -> bool:
    return text.rstrip("\"'”’»)\u00a0").endswith((".", "?", "!", "…"))


def closes_sentence(text: str, following: str, language: str | None = None) -> bool:
    """Whether the word's punctuation ends a sentence, unlike that of `Dr.`, or of `etc.` before a small letter."""
    if not ends_sentence(text) or _TITLE_OR_INITIAL.fullmatch(text):
        return False
    if language in _ORDINALS_TAKE_A_STOP and text[:-1].isdigit() and len(text) <= 3:
        return False
    return not (following[0].islower() and _MAY_RUN_ON.search(text))


def is_written_as_name(word: str) -> bool:
    """Whether a small letter follows its capital, unlike in "US" and "I'll", and it has a vowel, unlike "Dr"."""
    return word[:1].isupper() and word[1:2].islower() and not set("aeiouy").isdisjoint(fold(word))


def split_punctuation(text: str) -> tuple[str, str, str]:
    """Return the opening punctuation, the word and the closing punctuation. Symbols alone count as a word."""
    found = _WORD.search(text)
    return (text[: found.start()], found[0], text[found.end() :]) if found else ("", text, "")


def capitalised(text: str) -> str:
    """Return the word as it opens a sentence. One with a capital of its own, as `iPhone` has, stays as it is."""
    opening, body, closing = split_punctuation(text)
    return opening + body[0].upper() + body[1:] + closing if re.split("['’-]", body)[0].islower() else text


def printable(text: str) -> str:
    """Return the text on one line, without the characters that could control a terminal."""
    return unicodedata.normalize("NFC", _SPACES.sub(" ", _UNPRINTABLE.sub("", text)).strip())
