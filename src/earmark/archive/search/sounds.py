"""The sounds of words, and the entries under which the index keeps them.

A run is one to three words in a row. Its key is the sequence of its consonants' classes, which most recognition errors
leave unchanged or nearly so. Its entry starts with that key, so the index can list the runs that have a given one.
"""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from earmark.text.elision import ELIDED
from earmark.text.phones import CLASSES, PHONES, pronunciation, undoubled
from earmark.text.terms import analyse
from earmark.text.words import split_punctuation

MOST_RUN_WORDS, MOST_PHONES = 3, 40

DOUBT_LEVELS = (0.04, 0.15, 0.5)
"""A run's level of doubt is the number of these that the greatest error probability among its words reaches."""

_CLASS_OF = {ord(phone): next((name for name, own in CLASSES.items() if phone in own), None) for phone in PHONES}
_ELISION = re.compile(rf"{ELIDED}['’](?=\w)", re.IGNORECASE)
_LONGEST_WORD = 60
_SHORTEST_KEY_WITH_TWO_EDITS = 4


class WordSound(NamedTuple):
    phones: str
    key: str
    has_term: bool
    after_elision: "WordSound | None"
    """For a French word such as "l'Oréal", the part after the apostrophe."""


@lru_cache(maxsize=1 << 17)
def spoken(word: str, language: str) -> WordSound:
    """A tag such as `<unk>` and a hesitation have no phones."""
    body, tokens = split_punctuation(word)[1].lower()[:_LONGEST_WORD], analyse([word], language)
    phones = pronunciation(body, language) if tokens else ""
    elision = _ELISION.match(body) if language == "fr" else None
    rest = spoken(body[elision.end() :], language) if elision else None
    return WordSound(phones, sound_key(phones), any(token.term for token in tokens), rest)


def sound_key(phones: str) -> str:
    """For example, the phones of "Cimarex" and of "summer wrecks" both give SNRKS."""
    return undoubled(phones.translate(_CLASS_OF))


class WordRun(NamedTuple):
    first: int
    stop: int
    elided: bool
    """Whether the run leaves out the elision that its first word starts with."""
    phones: str
    key: str


def runs_of(
    words: Sequence[WordSound], longest: int = MOST_RUN_WORDS, firsts: Iterable[int] | None = None
) -> Iterator[WordRun]:
    """Yield every run of up to `longest` words that all have phones, or only those that start at the `firsts`."""
    for first in range(len(words)) if firsts is None else firsts:
        whole = words[first]
        for opening in (whole, whole.after_elision) if whole.after_elision else (whole,):
            phones = key = ""
            for stop, word in enumerate((opening, *words[first + 1 : first + longest]), first + 1):
                phones += word.phones
                if not word.phones or len(phones) > MOST_PHONES:
                    break
                key += word.key[1:] if key[-1:] == word.key[:1] else word.key
                yield WordRun(first, stop, opening is not whole, phones, key)


def runs_with(words: Sequence[WordSound], wanted: Collection[str]) -> Iterator[WordRun]:
    """Yield the runs whose phones are among those wanted. Few words can start one, which spares trying the others."""
    text = "".join([word.phones for word in words])
    present = " ".join(["", *(phones for phones in wanted if phones in text)])
    firsts = [at for at, word in enumerate(words) if word.after_elision or f" {word.phones}" in present]
    return (run for run in runs_of(words, firsts=firsts) if run.phones in wanted)


def sound_entries(texts: Sequence[str], wrong: Sequence[float], language: str) -> set[str]:
    """Return the entries of the runs that may be a misheard name, given each word's error probability.

    An entry is the language, the key, the number of words, the phones and the level of doubt, as in `enNRK1mQrk2`.
    The longer a run is, the more doubt it needs, unless it is one or two words that are all search terms.
    """
    words, levels = [spoken(text, language) for text in texts], [bisect_right(DOUBT_LEVELS, p) for p in wrong]
    entries = set()
    for first, stop, _, phones, key in runs_of(words):
        size, level = stop - first, max(levels[first:stop])
        only_terms = size < MOST_RUN_WORDS and words[first].has_term and words[stop - 1].has_term
        if (only_terms or level >= max(size - 1, 1)) and len(key) >= size - (size == 1):
            entries.add(f"{entry_prefix(language, key, size)}{phones}{level}")
    return entries


def entry_prefix(language: str, key: str, size: int) -> str:
    return f"{language}{key}{size}"


def keys_near(key: str) -> tuple[list[str], list[str]]:
    """Return the keys that are one edit away, and for a long key those that have then also lost a consonant or gained a
    last one."""
    places = range(len(key) + 1)
    once = [key[:at] + put + key[at + cut :] for cut in (1, 0) for put in ("", *CLASSES) for at in places]
    near = dict.fromkeys(undoubled(other) for other in [key, *once])
    twice = []
    if len(key) >= _SHORTEST_KEY_WITH_TWO_EDITS:
        twice = [other[:at] + other[at + 1 :] for other in near for at in range(len(other))]
    twice += [other + last for other in near if other.startswith(key) or key[2:] for last in "ST"]
    further = dict.fromkeys(undoubled(other) for other in twice)
    return list(near)[1:], [other for other in further if other not in near]
