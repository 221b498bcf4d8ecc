"""What makes two spellings the same word."""

import re
import unicodedata

_WORD = re.compile(r"[\w%$€£](?:.*[\w%$€£\u0300-\u036f])?", re.DOTALL)
_ACCENTS = re.compile("[\u0300-\u036f]")
_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d"})


def fold(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_LIGATURES)


def word_key(text: str) -> str:
    """The word without case or surrounding punctuation; empty for punctuation alone."""
    found = _WORD.search(unicodedata.normalize("NFC", text).lower().replace("’", "'"))
    return found[0] if found else ""


def ends_sentence(text: str) -> bool:
    return text.rstrip("\"'”’»)\u00a0").endswith((".", "?", "!", "…"))


def split_punctuation(text: str) -> tuple[str, str, str]:
    """What opens the word, the word itself, and what closes it. Symbols alone count as a word."""
    found = _WORD.search(text)
    return (text[: found.start()], found[0], text[found.end() :]) if found else ("", text, "")
