"""Telling a misspelling of a word from a different word or number."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from string import ascii_lowercase

from rapidfuzz.distance import OSA
from spellchecker import SpellChecker

from earmark.text.lemmas import in_dictionary, lemma
from earmark.text.ngrams import shipped_ngrams
from earmark.text.normalize import normalize
from earmark.text.words import fold

_LANGUAGES = ("en", "fr")
_LETTERS_FOR_SLIPS = (3, 6)  # the length from which a word may have one slip, and two
_MIN_RARE_LETTERS = 5  # the lists lack too many shorter words that are in use
_ATTESTED = (-14.5, -5.0)
"""The log-probabilities of a word that the n-grams vouch for. Rarer ones include misspellings, and a commoner one
is already listed or shares its hash with a longer n-gram."""
_ROUND_NUMBERS = (*range(100, 1001, 100), 10**6, 2 * 10**6, 10**9, 2 * 10**9)
_ORDINAL_ENDINGS = {"en": "th", "fr": "e"}
_OTHER_NUMBER_WORDS = {"en": "minus half", "fr": "moins demi demie une première unième septante huitante nonante"}
NUMBER_LINKS = frozenset("a and or to point à et ou virgule".split())
"""The words that join two numbers into another number, a range or a choice."""


@cache
def number_words(language: str) -> frozenset[str]:
    endings = "", _ORDINAL_ENDINGS.get(language, "")
    spelled = normalize([f"{n}{ending}" for n in (*range(100), *_ROUND_NUMBERS) for ending in endings], language)
    return frozenset(_OTHER_NUMBER_WORDS.get(language, "").split()).union(*spelled) - NUMBER_LINKS


def is_word(token: str, language: str) -> bool:
    """Whether a token is a real word, even a rare one."""
    return is_in_use(token, language) or in_dictionary(fold(token), language)


@cache
def _word_list(language: str) -> frozenset[str]:
    return frozenset(map(fold, SpellChecker(language)))


@lru_cache(maxsize=1 << 16)
def is_in_use(token: str, language: str) -> bool:
    """Whether a token is a usual word or a known name. In a language with no word list, every token is."""
    if language not in _LANGUAGES or fold(token) in _word_list(language) or token in number_words(language):
        return True
    ngrams = shipped_ngrams(language)
    return ngrams is not None and bool(_ATTESTED[0] < ngrams.score([(".", ".", token)])[1][0] < _ATTESTED[1])


@lru_cache(maxsize=1 << 16)
def is_misspelling(typed: str, meant: str, language: str) -> bool:
    """Whether `typed` is no word, and is a slip or two from `meant`, with no other word nearer. A word that is in use
    in none of its forms, such as "prote", also passes for a usual one that is one slip away, unless that is a number.

    A slip adds, drops or changes a letter, or swaps two. A doubled letter or an accent is not even a slip.
    """
    given, wanted = fold(typed), fold(meant)
    allowed = sum(len(wanted) >= length for length in _LETTERS_FOR_SLIPS)
    slips = min(OSA.distance(given, wanted), OSA.distance(_single(given), _single(wanted)))
    if slips > allowed or not allowed or is_in_use(typed, language) or not wanted.replace("'", "").isalpha():
        return False
    if not slips:  # the lemma tables have "stoped", from a miners' word
        return not is_word(typed, language) or is_in_use(meant, language)
    numbers = number_words(language)
    if is_word(typed, language):
        is_rare = len(given) >= _MIN_RARE_LETTERS and not is_in_use(lemma(given, language), language)
        return is_rare and slips == 1 and is_in_use(meant, language) and meant not in numbers
    if meant in numbers:  # "sixy" could be "six" or "sixty"
        return all(OSA.distance(given, fold(other)) > slips for other in numbers - {meant})
    return slips == 1 or _word_list(language).isdisjoint(_one_slip_from(given))


def _single(word: str) -> str:
    return re.sub(r"(.)\1+", r"\1", word)


def _one_slip_from(word: str) -> Iterator[str]:
    for start, end in ((word[:cut], word[cut:]) for cut in range(len(word) + 1)):
        yield from (start + end[1:], start + end[1:2] + end[:1] + end[2:])
        yield from (start + letter + rest for letter in ascii_lowercase for rest in (end, end[1:]))
