"""The ways in which a written number can be read aloud."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, product

from num2words import CONVERTER_CLASSES, num2words

_NUMBER = {
    "en": re.compile(r"(\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.(\d+))?(?:(st|nd|rd|th|'?s)\b)?"),
    "fr": re.compile(r"(\d{1,3}(?:\s\d{3})+(?!\d)|\d+)(?:[,.](\d+))?(?:(er|re|ère|ème|e|h)(?![^\W\d]))?"),
}
_PLAIN_NUMBER = re.compile(r"(\d+)()()")
_LONGEST = 15
_MOST_READINGS = 16


def readings(word: str, language: str) -> list[str]:
    """The word with its digits spelled out, the commonest reading first."""
    if language not in CONVERTER_CLASSES:
        return [word]
    choices = [(part,) if isinstance(part, str) else _number(*part, language) for part in split_numbers(word, language)]
    return [" ".join(choice) for choice in islice(product(*choices), _MOST_READINGS)]


def split_numbers(word: str, language: str) -> Iterator[str | tuple[str, str, str]]:
    """The word's stretches of text and, between them, each number's whole part, fraction and ending."""
    parts = _NUMBER.get(language, _PLAIN_NUMBER).split(word)
    yield parts[0]
    for whole, fraction, ending, between in zip(parts[1::4], parts[2::4], parts[3::4], parts[4::4], strict=True):
        yield from ((whole, fraction or "", ending or ""), between)


@lru_cache(maxsize=4096)
def _number(whole: str, fraction: str, ending: str, language: str) -> tuple[str, ...]:
    forms = _integer(whole, language)
    if fraction:
        point = "point" if language == "en" else "virgule"
        tails = [_digits(fraction, language), *_integer(fraction, language)][:: 1 if language == "en" else -1]
        forms = [f"{form} {point} {tail}" for form in forms for tail in tails] + [f"{point} {tails[0]}"] * (
            whole == "0"
        )
    elif ending == "h":
        forms = [f"{form} heures" for form in forms] + ["une heure"] * (whole == "1")
    elif ending.endswith("s"):
        forms = [re.sub("y$", "ie", form) + "s" for form in forms]
    elif ending in ("re", "ère"):
        forms = ["première"]
    elif ending and len(whole) <= _LONGEST:
        forms = [num2words(int(re.sub(r"\D", "", whole)), lang=language, to="ordinal")]
    return tuple(dict.fromkeys(forms))


def _integer(written: str, language: str) -> list[str]:
    digits = re.sub(r"\D", "", written)
    if len(digits) > _LONGEST:
        return [_digits(digits, language)]
    value = int(digits)
    cardinal = num2words(value, lang=language)
    forms = [cardinal, _digits(digits, language)]
    if language == "en":
        forms = [
            cardinal.replace(" and ", " "),
            *forms,
            re.sub("^one ", "a ", cardinal),
            forms[1].replace("zero", "oh"),
        ]
        if written == digits and 100 < value < 10_000:
            pairs = f"{num2words(value // 100)} {'oh ' * (value % 100 < 10)}{num2words(value % 100)}"
            year = 1100 <= value < 2000 or 2010 <= value < 2100
            forms.insert(0 if year else len(forms), pairs.replace("oh zero", "hundred"))
    elif language == "fr":
        forms.append(re.sub(r"\bun$", "une", cardinal))
        if 1100 <= value < 2000:
            forms.append(
                f"{num2words(value // 100, lang='fr')} cent {num2words(value % 100, lang='fr')}".removesuffix(" zéro")
            )
    return forms


def _digits(digits: str, language: str) -> str:
    return " ".join(num2words(int(digit), lang=language) for digit in digits)
