"""Normalising words for counting errors, so that texts are compared by what was said and not by its spelling."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from earmark.text.elision import ELIDED
from earmark.text.numbers import readings
from earmark.text.words import is_hesitation

Tokens = tuple[str, ...]

_SPOKEN = {
    "en": {"%": "percent", "&": "and", "+": "plus", "$": "dollars", "€": "euros", "£": "pounds", "°": "degrees",
           "mr": "mister", "mrs": "missus", "dr": "doctor", "ok": "okay", "vs": "versus", "etc": "et cetera",
           "etcetera": "et cetera", "km": "kilometers"},
    "fr": {"%": "pour cent", "&": "et", "+": "plus", "$": "dollars", "€": "euros", "£": "livres", "°": "degrés",
           "n°": "numéro", "mme": "madame", "mlle": "mademoiselle", "dr": "docteur", "etc": "et cetera",
           "km": "kilomètres", "pourcent": "pour cent", "cents": "cent", "vingts": "vingt"},
}  # fmt: skip
_SCALES = {"thousand", "million", "billion", "trillion", "mille", "millions", "milliard", "milliards"}
_TOKEN = re.compile(r"n°|[^\W_]+(?:'[^\W_]+)*'?|[%&+$€£°]")
_ELISION = re.compile(f"{ELIDED}'")
_NOT_SPEECH = re.compile(r"\W*(?:<.*>|\[.*\])\W*")
_THOUSANDS = re.compile(r"(?<![\d,.])\d{1,3}(?: \d{3})+(?!\d)")
_CURRENCY_FIRST = re.compile(r"\W*?([$€£])(\d.*)")
_LETTERS = str.maketrans({"’": "'", "‘": "'", "ʼ": "'", "œ": "oe", "æ": "ae"})


def split_words(text: str, language: str | None) -> list[str]:
    """Split on spaces, except those that French writes inside a number."""
    text = " ".join(text.split())
    if language == "fr":
        text = _THOUSANDS.sub(lambda number: number[0].replace(" ", "\u00a0"), text)
    return text.split(" ") if text else []


def normalize(words: Sequence[str], language: str, other: Sequence[str] = ()) -> list[Tokens]:
    """Return each word as the tokens that were spoken: none for a filler, and several for a number or a compound.

    A number has several readings. If the `other` text spells out one of them, that reading is taken.
    """
    choices = [_choices(word, language) for word in words]
    numbers = {options for options in choices if len(options) > 1}
    heard = [_choices(word, language) for word in other] if numbers else []
    spelled = _runs_of({token for options in numbers for option in options for token in option}, heard)
    taken = {
        options: next((option for option in options if f" {' '.join(option)} " in spelled), options[0])
        for options in numbers.difference(heard)
    }
    tokens = [taken.get(options, options[0]) for options in choices]
    for index in range(len(words) - 1):
        if _CURRENCY_FIRST.match(words[index]) and tokens[index + 1] and tokens[index + 1][0] in _SCALES:
            tokens[index], tokens[index + 1] = tokens[index][:-1], tokens[index + 1] + tokens[index][-1:]
    return tokens


def _runs_of(wanted: set[str], words: Sequence[tuple[Tokens, ...]]) -> str:
    """Return each distinct run of the wanted tokens once, which is far shorter to search than the whole text."""
    tokens = (token for options in words for token in (len(options) == 1 and options[0]) or ("#",))
    runs = {" ".join(run) for is_wanted, run in groupby(tokens, wanted.__contains__) if is_wanted}
    return f" {' # '.join(runs)} "


@lru_cache(maxsize=65_536)
def _choices(word: str, language: str) -> tuple[Tokens, ...]:
    word = as_said(word, language)
    if not any(character.isdigit() for character in word):
        return (spoken_tokens(word, language),)
    # The first reading is repeated, so that having several choices always identifies a number.
    spoken = tuple(spoken_tokens(reading, language) for reading in readings(word, language))
    return spoken + spoken[:1]


def as_said(word: str, language: str) -> str:
    """Return the word in lower case, with a currency after its amount. A tag such as `[music]` gives empty text."""
    if _NOT_SPEECH.fullmatch(word):
        return ""
    if language == "fr" and word == "M.":
        return "monsieur"
    word = unicodedata.normalize("NFC", word).lower().translate(_LETTERS)
    return f"{amount[2]} {amount[1]}" if (amount := _CURRENCY_FIRST.match(word)) else word


def spoken_tokens(word: str, language: str) -> Tokens:
    tokens = []
    spoken = _SPOKEN.get(language, {})
    for token in _TOKEN.findall(word):
        while language == "fr" and (elided := _ELISION.match(token)):
            tokens.append(elided[0])
            token = token[elided.end() :]
        if not is_hesitation(token, language):
            tokens += spoken.get(token, token.rstrip("'")).split()
    return tuple(tokens)
