"""Choosing the index's entries that are most worth following for a name, by their sound and by their spelling."""

import math
from collections import Counter
from collections.abc import Iterator
from string import ascii_lowercase
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import JaroWinkler

from earmark.archive.search import lookup
from earmark.archive.search.index import Index
from earmark.archive.search.likeness import likeness, shipped_model
from earmark.archive.search.lookup import Scope
from earmark.archive.search.names import Name
from earmark.archive.search.sounds import entry_prefix, keys_near, sound_key, spoken

_MOST_ENTRIES_READ, _MOST_LEADS = 3000, 150
_DOUBT_WORTH, _FREQUENCY_COST, _SPELLING_WORTH, _LEAST_PROMISE = 1.5, 0.7, 4.0, 2.0  # in the units of `likeness`
_MOST_SPELLINGS, _LEAST_SIMILARITY, _SAME_LETTERS = 12, 0.75, 2


class Lead(NamedTuple):
    promise: float
    entry: str
    phones: str
    frequency: int
    """How many segments have those phones."""


def leads(index: Index, name: Name, scope: Scope) -> list[Lead]:
    """The most promising comes first."""
    endings = ("", "'s") if name.language == "en" else ("",)
    spelled = [spoken(word + end, name.language) for word in _spelled_like(index, name, scope) for end in endings]
    by_spelling = [entry_prefix(name.language, word.key, 1) for word in spelled]
    worth, found = {word.phones: _SPELLING_WORTH for word in spelled}, list[Lead]()
    for reading in name.readings:
        prefixes = dict.fromkeys(_prefixes(sound_key(reading), name.language, by_spelling))
        listed, counts = lookup.entries(index, prefixes, _MOST_ENTRIES_READ, scope), Counter[str]()
        for _, rest, count in listed:
            counts[rest[:-1]] += count
        scores = likeness(reading, list(counts), shipped_model().confusions(name.language)).tolist()
        alike = {phones: score + worth.get(phones, 0) for phones, score in zip(counts, scores, strict=True)}
        for prefix, rest, count in listed:
            if (score := alike[phones := rest[:-1]]) > 0:
                promise = score + _DOUBT_WORTH * int(rest[-1]) - _FREQUENCY_COST * math.log(count)
                found.append(Lead(promise, prefix + rest, phones, counts[phones]))
    best = {lead.entry: lead for lead in sorted(found) if lead.promise > _LEAST_PROMISE}
    return sorted(best.values(), reverse=True)[:_MOST_LEADS]


def _prefixes(key: str, language: str, by_spelling: list[str]) -> Iterator[str]:
    """Yield the prefixes of the entries that may match, the likeliest first, since a large archive has too many."""
    near, further = keys_near(key)
    yield from (entry_prefix(language, key, size) for size in (1, 2, 3))
    yield from by_spelling
    for keys, size in ((near, 1), (near, 2), (further, 1), (near, 3)):
        yield from (entry_prefix(language, other, size) for other in keys)


def _spelled_like(index: Index, name: Name, scope: Scope) -> list[str]:
    """Return the archive's words that are spelled most like the name: they start as it does, or differ only there."""
    text = name.letters
    if len(name.words) > 1 or len(text) <= _SAME_LETTERS:
        return []
    changes = ((at, put, cut) for at in range(_SAME_LETTERS) for put in ("", *ascii_lowercase) for cut in (0, 1))
    others = sorted({text[:at] + put + text[at + cut :] for at, put, cut in changes})
    words = lookup.written_words(index, text[:_SAME_LETTERS], others, scope)
    best = process.extract(
        text, words, scorer=JaroWinkler.similarity, limit=_MOST_SPELLINGS, score_cutoff=_LEAST_SIMILARITY
    )
    return [word for word, _, _ in best]
