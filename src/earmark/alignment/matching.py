"""Pairing typed tokens with recognised ones, in time and memory that grow only as the texts do.

Runs of tokens that both texts share, chained in order, cut the texts into small windows. Each window is then aligned by
dynamic programming. Skipping a whole passage there costs about as much as a few wrong words, however long it is.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from earmark.system.compiled import compiled
from earmark.text.chains import longest_rising
from earmark.units import Booleans, Floats, Integers

_RUN, _MOST_OCCURRENCES, _SOLID_RUNS, _NEAR = 3, 24, 4, 25
_WINDOW, _MOST_CELLS = 40, 2_000_000

_SAME, _DIFFERENT, _ALIKE, _UNPAIRED, _SKIPPED = 2.0, -0.7, 1.6, -0.7, -0.02
_SKIP_AT_A_BREAK, _SKIP_ELSEWHERE = -0.6, -1.3
"""What each text charges for the start of a skipped passage, and again for its end."""
_PAIR, _TYPED, _HEARD, _SWITCH = range(4)


class Side(NamedTuple):
    """One of the two texts."""

    keys: Sequence[str]
    breaks: Booleans
    """For each place before, between and after the tokens, whether a sentence may end there."""
    optional: Booleans
    """Whether each token may lack a partner at no cost."""

    def part(self, first: int, stop: int) -> "Side":
        return Side(self.keys[first:stop], self.breaks[first : stop + 1], self.optional[first:stop])


def partners_of(typed: Side, heard: Side) -> Integers:
    """Return the place of each typed token's partner, which need not be the same token, or -1. The places rise."""
    partners = np.full(len(typed.keys), -1)
    for (i, j), (next_i, next_j) in pairwise(_cuts(typed.keys, heard.keys)):
        if next_i > i and next_j > j:
            found = _window_partners(typed.part(i, next_i), heard.part(j, next_j))
            partners[i:next_i] = np.where(found < 0, -1, found + j)
    return partners


def shared_runs(typed: Sequence[str], heard: Sequence[str]) -> list[tuple[int, int]]:
    """Return the places in both texts of the most runs of three tokens that they share in the same order."""
    places = places_of_runs(heard)
    firsts, seconds = list[int](), list[int]()
    for i, run in enumerate(runs_in(typed)):
        found = places.get(run, [])
        if len(found) > _MOST_OCCURRENCES:  # a set phrase, or a refrain
            first = max(bisect_left(found, i * len(heard) // len(typed)) - _MOST_OCCURRENCES // 2, 0)
            found = found[first : first + _MOST_OCCURRENCES]
        firsts += [i] * len(found)
        seconds += reversed(found)  # so that the chain takes only one of them
    return [(firsts[index], seconds[index]) for index in longest_rising(seconds)]


def runs_in(keys: Sequence[str]) -> Iterator[int]:
    return map(hash, zip(*(keys[offset:] for offset in range(_RUN)), strict=False))


def places_of_runs(keys: Sequence[str]) -> dict[int, list[int]]:
    places = defaultdict(list)
    for place, run in enumerate(runs_in(keys)):
        places[run].append(place)
    return places


def _cuts(typed: Sequence[str], heard: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the windows' corners. A run is trusted as one only with others close by on both sides."""
    chain = shared_runs(typed, heard) if len(typed) * len(heard) > _WINDOW**2 else []
    corners = [(0, 0)]
    for before, (i, j), after in zip(chain, chain[_SOLID_RUNS:], chain[2 * _SOLID_RUNS :], strict=False):
        is_solid = max(i - before[0], j - before[1], after[0] - i, after[1] - j) <= _NEAR
        if is_solid and max(i - corners[-1][0], j - corners[-1][1]) >= _WINDOW:
            corners.append((i + 1, j + 1))
    yield 0, 0
    for start, end in pairwise([*corners, (len(typed), len(heard))]):
        yield from _small_enough(start, end, chain)


def _small_enough(
    start: tuple[int, int], end: tuple[int, int], chain: Sequence[tuple[int, int]]
) -> Iterator[tuple[int, int]]:
    """Yield `end` and any corners needed before it: at the median shared run or, without any, in the middle."""
    if (end[0] - start[0]) * (end[1] - start[1]) <= _MOST_CELLS:
        yield end
        return
    inside = chain[bisect_left(chain, (start[0] + 1, 0)) : bisect_left(chain, (end[0], 0))]
    middle = inside[len(inside) // 2] if inside else ((start[0] + end[0]) // 2, (start[1] + end[1]) // 2)
    yield from _small_enough(start, middle, chain)
    yield from _small_enough(middle, end, chain)


def _window_partners(typed: Side, heard: Side) -> Integers:
    alike = cdist(typed.keys, heard.keys, scorer=Indel.normalized_similarity, dtype=np.float32)
    scores = np.where(alike == 1, np.float32(_SAME), _DIFFERENT + _ALIKE * alike**2)
    scores[typed.optional[:, None] & (alike < 1)] = 2 * _UNPAIRED
    unpaired = (np.where(side.optional, 0, _UNPAIRED) for side in (typed, heard))
    edges = (np.where(side.breaks, _SKIP_AT_A_BREAK, _SKIP_ELSEWHERE) for side in (typed, heard))
    return _best_path(scores, *unpaired, *edges)


@compiled
def _best_path(
    scores: Floats, typed_unpaired: Floats, heard_unpaired: Floats, typed_edges: Floats, heard_edges: Floats
) -> Integers:
    """Gotoh's algorithm, with one state for following both texts and another for skipping a passage of either."""
    rows, columns = scores.shape
    moves = np.zeros((2, rows + 1, columns + 1), np.int8)
    following, skipping = np.full(columns + 1, -np.inf), np.full(columns + 1, -np.inf)
    for i in range(rows + 1):
        diagonal = -np.inf
        for j in range(columns + 1):
            follow, follow_move = (0.0 if i + j == 0 else -np.inf), _PAIR
            skip, skip_move = skipping[j] + _SKIPPED, _TYPED
            if i and j:
                follow = diagonal + scores[i - 1, j - 1]
            if i and following[j] + typed_unpaired[i - 1] > follow:
                follow, follow_move = following[j] + typed_unpaired[i - 1], _TYPED
            if j and following[j - 1] + heard_unpaired[j - 1] > follow:
                follow, follow_move = following[j - 1] + heard_unpaired[j - 1], _HEARD
            if j and skipping[j - 1] + _SKIPPED > skip:
                skip, skip_move = skipping[j - 1] + _SKIPPED, _HEARD
            edge = typed_edges[i] + heard_edges[j]
            if follow + edge > skip:
                skip, skip_move = follow + edge, _SWITCH
            elif skip + edge > follow:
                follow, follow_move = skip + edge, _SWITCH
            diagonal, following[j], skipping[j] = following[j], follow, skip
            moves[0, i, j], moves[1, i, j] = follow_move, skip_move
    partners, i, j, state = np.full(rows, -1), rows, columns, 0
    while i and j:
        move = moves[state, i, j]
        if move == _PAIR:
            partners[i - 1] = j - 1
        state = 1 - state if move == _SWITCH else state
        i, j = i - (move in (_PAIR, _TYPED)), j - (move in (_PAIR, _HEARD))
    return partners
