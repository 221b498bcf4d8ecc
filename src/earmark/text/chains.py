"""Finding the most items that are already in order."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import Any


def longest_rising(values: Iterable[Any]) -> list[int]:
    """Return the indices of a longest strictly rising subsequence, by patience sorting."""
    tops: list[Any] = []
    top_indices: list[int] = []
    before: list[int] = []
    for index, value in enumerate(values):
        pile = bisect_left(tops, value)
        before.append(top_indices[pile - 1] if pile else -1)
        tops[pile : pile + 1], top_indices[pile : pile + 1] = [value], [index]
    chain = top_indices[-1:]
    while chain and before[chain[-1]] >= 0:
        chain.append(before[chain[-1]])
    return chain[::-1]
