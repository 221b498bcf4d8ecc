"""What the two search engines of true indexability share: their tables, and the rule for ties."""

from typing import NamedTuple

import numpy as np

from earmark.archive.search.ranking import TOP
from earmark.system.compiled import compiled
from earmark.units import Floats, Integers


class ScoreTable(NamedTuple):
    """A sparse table of scores, whose rows are documents and whose `width` columns are terms. Its cells are sorted by
    row and then by term, and row n has those from `row_bounds[n]` to `row_bounds[n + 1]`."""

    rows: Integers
    terms: Integers
    scores: Floats
    row_bounds: Integers
    width: int


class Rankings(NamedTuple):
    """Query n has `terms[bounds[n]:bounds[n + 1]]`. Its best 21 documents are in `top[n]`, and their scores in
    `scores[n]`. A rank that no document holds has -1, and the lowest score that the query accepts."""

    bounds: Integers
    terms: Integers
    top: Integers
    scores: Floats

    @classmethod
    def empty(cls, bounds: Integers, terms: Integers, floors: Floats) -> "Rankings":
        return cls(bounds, terms, np.full((len(floors), TOP + 1), -1, np.int32), floors[:, None].repeat(TOP + 1, 1))


@compiled
def beats(score: float, segment: int, rival_score: float, rival: int) -> bool:
    return score > rival_score or (score == rival_score and (segment < rival or rival < 0))


@compiled
def enters(scores: Floats, top: Integers, score: float, segment: int) -> tuple[bool, int]:
    """Return whether a new text with this score puts the segment in a query's top 20, and 1 if it was there before."""
    before = 0
    for rank in range(TOP):
        before |= top[rank] == segment  # if the segment ranked, its rival is the 21st, not the 20th
    return beats(score, segment, scores[TOP - 1 + before], top[TOP - 1 + before]), before
