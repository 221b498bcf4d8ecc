"""Analysing the segments that an archive searches as its documents.

A token is a word in a normalised spelling. A term is what a search ranks by, such as the lemma of a content word.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from earmark.text.terms import SearchToken, analyse, terms_of, written_text
from earmark.transcript import Seconds, Segment, Word


def with_checked(parts: Sequence[Segment], checked: Sequence[tuple[Seconds, Seconds]]) -> list[Segment]:
    """Give each of a segment's parts what was checked in it, or in the pause after it."""
    edges = [0, *(max(before.end, after.start) for before, after in pairwise(parts)), math.inf]
    return [
        replace(
            part,
            checked=tuple((max(a, low), min(b, high)) for a, b in checked if a < high and (b > low or a == low)),
        )
        for part, (low, high) in zip(parts, pairwise(edges), strict=True)
    ]


def search_language(*stated: str | None) -> str:
    """Return the first language that is known, or English for a text too short to show its own."""
    return next((language for language in stated if language), "en")


def tokens_in(words: Sequence[Word], language: str) -> list[SearchToken]:
    return analyse([word.text for word in words], language)


class IndexedText(NamedTuple):
    tokens: str
    terms: str
    written: str


def indexed_text(texts: Sequence[str], language: str) -> IndexedText:
    tokens = analyse(texts, language)
    return IndexedText(" ".join([token.text for token in tokens]), " ".join(terms_of(tokens)), written_text(texts))


def indexed_sizes(texts: Sequence[str], language: str, bounds: Sequence[int]) -> list[list[int]]:
    """For each text of `indexed_text`, count its items in each of the runs of words that `bounds` marks off."""
    tokens = analyse(texts, language)
    firsts = [token.first for token in tokens], [token.first for token in tokens if token.term]
    analysed = [[bisect_left(own, high) - bisect_left(own, low) for low, high in pairwise(bounds)] for own in firsts]
    return [*analysed, [len(written_text(texts[low:high]).split()) for low, high in pairwise(bounds)]]


def document_frequencies(texts: Iterable[str]) -> Counter[str]:
    """Count how many of the texts hold each term. A text is one segment's terms, with spaces between them."""
    return Counter(term for text in texts for term in set(text.split()))


def words_within(words: Sequence[Word], start: Seconds, end: Seconds) -> slice:
    """Return the slice of the words whose middle is from `start` to `end`. If empty, it is where they would go."""
    first = next((place for place, word in enumerate(words) if word.middle >= start), len(words))
    return slice(first, next((place for place in range(first, len(words)) if words[place].middle > end), len(words)))
