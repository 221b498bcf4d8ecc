"""Words as strings of phones, for telling how alike they sound."""

import re

from earmark.errors import EarmarkError
from earmark.text.phonetics import sounds
from earmark.text.words import fold

CLASSES = {"P": "pb", "T": "td4TD", "K": "kg", "F": "fvw", "S": "szSZ", "N": "mnN", "L": "l", "R": "r"}
PHONES = "".join(CLASSES.values()) + "aAQV@EeIiOoUuyYjh~"
"""Each phone is one ASCII character, much as in X-SAMPA. The tilde makes the vowel before it nasal."""

_IPA, _ASCII = "ɾθðɡʃʒŋɹʁxɬʔæɑɒʌəɐɛɪᵻɔʊɥøœ\u0303cqβɣçɕʂʑʐʎɫʋɨɵʉ", "4TDgSZNrrkltAQQV@@EIIOUyYY~kkbgSSSZZllvIYu"
_FROM_IPA = str.maketrans(dict(zip(_IPA, _ASCII, strict=True)) | {"ɚ": "@r", "ɜ": "@r", "ɲ": "nj"})
_NOT_PHONES = re.compile(f"[^{PHONES}]")
_DOUBLED = re.compile(r"(.)\1+")


def pronunciation(text: str, language: str) -> str:
    """Return the text's phones. Its letters stand for them if eSpeak NG lacks the language."""
    try:
        ipa = sounds(text, language, ipa=True)
    except EarmarkError:
        ipa = fold(text)
    return undoubled(_NOT_PHONES.sub("", ipa.translate(_FROM_IPA)))


def undoubled(phones: str) -> str:
    return _DOUBLED.sub(r"\1", phones)
