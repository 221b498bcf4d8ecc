"""Deciding which segment of a reference each recognised word is scored against.

A word goes to the first segment that ends after its middle, as in sclite. Where people talk at once, several segments
hold that moment. The words are then aligned with all of them together, in a table with one dimension for each, which
is the idea of NIST's asclite.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from earmark.evaluation.scoring.align import GAP_COST, SUBSTITUTION_COST
from earmark.formats.nist.common import first_choice
from earmark.formats.nist.stm import StmSegment
from earmark.text.words import word_key
from earmark.transcript import Seconds
from earmark.units import Integers

_MAX_TABLE_CELLS = 500_000
_MAX_KEPT_CELLS = 20_000_000


@dataclass(frozen=True, slots=True, eq=False)
class _Candidate:
    index: int
    words: Integers
    ignored: bool

    def savings(self, word: int) -> Integers:
        """Return what pairing `word` with each of these words saves, compared with an insertion and a deletion."""
        return np.where(self.words == word, 2 * GAP_COST, 2 * GAP_COST - SUBSTITUTION_COST).astype(np.int32)


_Step = tuple[int, list[_Candidate]]
"""A recognised word's number in the vocabulary, and the segments that it may belong to."""


def owners(segments: Sequence[StmSegment], middles: Sequence[Seconds], texts: Sequence[str]) -> list[int]:
    """Return the index of each word's segment. Segments are in order of their start, and words of their middle."""
    vocabulary: dict[str, int] = {}

    def numbered(words: Sequence[str]) -> list[int]:
        return [vocabulary.setdefault(word_key(word), len(vocabulary)) for word in words]

    steps: list[_Step] = [(word, []) for word in numbered(texts)]
    final, reached = max(range(len(segments)), key=lambda index: (segments[index].end, index)), 0
    for index, segment in enumerate(segments):
        first = min(bisect_left(middles, segment.start), reached)
        last = len(middles) if index == final else bisect_left(middles, segment.end)
        said = np.array(numbered([] if segment.ignored else first_choice(segment.text)), np.int64)
        candidate, reached = _Candidate(index, said, segment.ignored), max(reached, last)
        for _, candidates in steps[first:last]:
            candidates.append(candidate)
    found: list[_Candidate] = []
    for stretch in _stretches(steps):
        contested = len(stretch) > 1 and any(len(candidates) > 1 for _, candidates in stretch)
        found += _aligned(stretch) if contested else map(_likeliest, stretch)
    return [candidate.index for candidate in found]


def _stretches(steps: Sequence[_Step]) -> Iterator[list[_Step]]:
    """Cut between words that share no segment, and wherever the tables would grow too large."""
    stretch: list[_Step] = []
    kept = 0
    for word, candidates in steps:
        cells = math.prod(max(len(candidate.words), 1) + 1 for candidate in candidates[:64])
        cells = cells if cells <= _MAX_TABLE_CELLS else _MAX_KEPT_CELLS
        if stretch and (kept + cells > _MAX_KEPT_CELLS or candidates[0] not in stretch[-1][1]):
            yield stretch
            stretch, kept = [], 0
        stretch.append((word, candidates))
        kept += cells
    yield stretch


def _likeliest(step: _Step) -> _Candidate:
    """Place one word alone, in the shortest segment that has it."""
    word, candidates = step
    holders = [candidate for candidate in candidates if word in candidate.words] if len(candidates) > 1 else []
    return min(holders, key=lambda candidate: len(candidate.words)) if holders else _spare(candidates)


def _spare(candidates: Sequence[_Candidate]) -> _Candidate:
    """Return the segment that takes a word that nobody said."""
    return max(candidates, key=lambda candidate: (candidate.ignored, len(candidate.words)))


def _aligned(stretch: Sequence[_Step]) -> list[_Candidate]:
    """Return the segments that give the least cost in all.

    A table's cell holds the most that the words so far can save with the first i, j, k… words of the open segments.
    """
    table: Integers = np.zeros((), np.int32)
    tables: list[Integers] = []
    opened: list[_Candidate] = []
    for word, candidates in stretch:
        carried = table[(*(slice(None) if candidate in candidates else -1 for candidate in opened), ...)]
        shape = [len(candidate.words) + 1 for candidate in candidates]
        before = np.broadcast_to(carried.reshape(carried.shape + (1,) * (len(shape) - carried.ndim)), shape)
        table, opened = before.copy(), candidates
        for axis, candidate in enumerate(candidates):
            paired = before.swapaxes(axis, -1)[..., :-1] + candidate.savings(word)
            after = table.swapaxes(axis, -1)[..., 1:]
            np.maximum(after, np.maximum.accumulate(paired, axis=-1), out=after)
        tables.append(before)
    found: list[_Candidate] = []
    unused: dict[_Candidate, int] = {}
    for (word, candidates), before in zip(reversed(stretch), reversed(tables), strict=True):
        cell = [unused.setdefault(candidate, len(candidate.words)) for candidate in candidates]
        best, owner = before[tuple(cell)], _spare(candidates)
        place = unused[owner]
        for axis, candidate in enumerate(candidates):
            line: list[int | slice] = [*cell[:axis], slice(cell[axis]), *cell[axis + 1 :]]
            paired = before[tuple(line)] + candidate.savings(word)[: cell[axis]]
            if len(paired) and paired.max() > best:
                best, owner, place = paired.max(), candidate, int(paired.argmax())
        unused[owner] = place
        found.append(owner)
    return found[::-1]
