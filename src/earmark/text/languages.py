"""The languages that the recogniser knows."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

from earmark.errors import EarmarkError
from earmark.text.words import word_key

_NAMES = {
    "bg": "bulgarian", "cs": "czech", "da": "danish", "de": "german", "el": "greek", "en": "english", "es": "spanish",
    "et": "estonian", "fi": "finnish", "fr": "french", "hr": "croatian", "hu": "hungarian", "it": "italian",
    "lt": "lithuanian", "lv": "latvian", "mt": "maltese", "nl": "dutch", "pl": "polish", "pt": "portuguese",
    "ro": "romanian", "ru": "russian", "sk": "slovak", "sl": "slovenian", "sv": "swedish", "uk": "ukrainian",
}  # fmt: skip
_THREE_LETTERS = """bg bul, cs ces cze, da dan, de deu ger, el ell gre, en eng, es spa, et est, fi fin, fr fra fre,
    hr hrv, hu hun, it ita, lt lit, lv lav, mt mlt, nl nld dut, pl pol, pt por, ro ron rum, ru rus, sk slk slo,
    sl slv, sv swe, uk ukr"""
_CODES = {name: code for code, name in _NAMES.items()} | {"français": "fr", "anglais": "en"}
_CODES |= {other: code for code, *others in map(str.split, _THREE_LETTERS.split(",")) for other in others}

_COMMONEST = {
    "en": "the and of to that it you he she we they this with for have are not what but at be i i'm it's my your how",
    "fr": "le les des et est une dans qui pour pas sur au aux du ce cette je nous vous elle ils sont avec ça c'est à",
}

LANGUAGES = tuple(_NAMES)
SUPPORTED_LANGUAGES = tuple(code for code in LANGUAGES if code != "el")
"""The model recognises Greek, but cannot write its final ς."""


def language_code(name: str) -> str:
    """Return the two-letter code, such as `fr` for `FR`, `fr-CA`, `fr_FR`, `fre` or `French`."""
    stem = name.strip().lower().replace("_", "-").partition("-")[0]
    return _CODES.get(stem, stem)


def language_name(code: str) -> str:
    """Return the English name of one of the recogniser's languages, in small letters."""
    return _NAMES[code]


def recognised_language(name: str | None) -> str | None:
    if not isinstance(name, str | None):
        raise EarmarkError(f"a language is a name such as 'fr', not {name!r}; give other arguments by their names")
    if name is not None and language_code(name) not in LANGUAGES:
        raise EarmarkError(f"the recogniser has no language '{name}'; it has {', '.join(LANGUAGES)}")
    return None if name is None else language_code(name)


def guess_language(words: Iterable[str]) -> str | None:
    """Return English or French if that language's commonest words make up a tenth of the text, or else None."""
    counts = Counter(key for word in islice(words, 2000) if (key := word_key(word))[:1].isalpha())
    count, language = max((sum(counts[word] for word in common.split()), code) for code, common in _COMMONEST.items())
    return language if count and count >= counts.total() / 10 else None
