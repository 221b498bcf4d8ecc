"""Aligning a hypothesis (what was recognised) with its reference (what was said) at least cost, as sclite does."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from earmark.errors import EarmarkError
from earmark.system.compiled import compiled
from earmark.text.chains import longest_rising
from earmark.units import Integers

Options = Sequence[Sequence[str]]
"""The token sequences that may fill one place in a text. There is only one, unless the text offers alternatives."""

SUBSTITUTION_COST, GAP_COST = 4, 3
_MAX_UNCUT_CELLS = 4_000_000
_MAX_CELLS = 150_000_000
_MIN_SHARED_WORDS = 6
_SECTION_WORDS, _LANDMARK_WORDS = 10_000, 10


def align(reference: Sequence[Options], hypothesis: Sequence[Options]) -> list[tuple[int, int]]:
    """Return pairs of a reference token's number and a hypothesis token's number, with -1 where one is missing."""
    numbers: dict[str, int] = {}
    pairs: list[tuple[int, int]] = []
    done = np.zeros(2, np.int64)
    for parts in _parts(reference, hypothesis):
        graphs = [_token_graph(part, numbers) for part in parts]
        sizes = [len(graph[0]) - 2 for graph in graphs]
        if sizes[0] * sizes[1] > _MAX_CELLS:
            counts = f"{sizes[0]:,} and {sizes[1]:,} words"
            raise EarmarkError(f"{counts} have no passage in common; is it the right reference?")
        found = _cheapest(*graphs[0], *graphs[1])
        pairs += [(r, h) for r, h in np.where(found < 0, -1, found + done).tolist()]
        done += sizes
    return pairs


def _parts(
    reference: Sequence[Options], hypothesis: Sequence[Options]
) -> Iterator[tuple[Sequence[Options], Sequence[Options]]]:
    """Cut two long texts in the middle of the passages that they share, to keep each table of costs small."""
    cuts = [(0, 0)]
    if len(reference) * len(hypothesis) > _MAX_UNCUT_CELLS:
        texts = [[" ".join(options[0]) for options in text] for text in (reference, hypothesis)]
        for (i, j), (next_i, next_j) in pairwise(_section_starts(*texts)):
            shared = Levenshtein.opcodes(texts[0][i:next_i], texts[1][j:next_j], score_hint=64).as_matching_blocks()
            cuts += [(i + a + size // 2, j + b + size // 2) for a, b, size in shared if size >= _MIN_SHARED_WORDS]
    for start, end in pairwise([*cuts, (len(reference), len(hypothesis))]):
        yield reference[start[0] : end[0]], hypothesis[start[1] : end[1]]


def _section_starts(reference: Sequence[str], hypothesis: Sequence[str]) -> list[tuple[int, int]]:
    """An edit distance takes quadratic time, so hours of text are first parted at long runs that each has only once."""
    starts = [(0, 0)]
    if len(reference) > 2 * _SECTION_WORDS:
        said, heard = map(_landmarks, (reference, hypothesis))
        shared = [(place, heard[run]) for run, place in said.items() if run in heard]
        for index in longest_rising(place for _, place in shared):
            if shared[index][0] - starts[-1][0] >= _SECTION_WORDS:
                starts.append(shared[index])
    return [*starts, (len(reference), len(hypothesis))]


def _landmarks(text: Sequence[str]) -> dict[int, int]:
    """Return the place of each run of words that occurs only once, in order, by the run's hash."""
    runs = list(map(hash, zip(*(text[offset:] for offset in range(_LANDMARK_WORDS)), strict=False)))
    counts = Counter(runs)
    return {run: place for place, run in enumerate(runs) if counts[run] == 1}


def _token_graph(places: Sequence[Options], numbers: dict[str, int]) -> tuple[Integers, Integers, Integers]:
    """Return the tokens, between a start and an end mark, and a sparse table of the tokens that may precede each."""
    tokens, bounds, before = [-1], [0, 0], []
    previous = [0]
    for options in places:
        reached = []
        for option in options:
            tips = previous
            for token in option:
                before += tips
                bounds.append(len(before))
                tips = [len(tokens)]
                tokens.append(numbers.setdefault(token, len(numbers)))
            reached += tips
        previous = list(dict.fromkeys(reached))
    before += previous
    return np.array([*tokens, -1], np.int64), np.array([*bounds, len(before)], np.int64), np.array(before, np.int64)


@compiled
def _cheapest(
    ref: Integers, ref_bounds: Integers, ref_before: Integers, hyp: Integers, hyp_bounds: Integers, hyp_before: Integers
) -> Integers:
    cost = np.zeros((len(ref), len(hyp)), np.int32)
    last = (len(ref) - 1, len(hyp) - 1)

    def step(i: int, j: int) -> tuple[int, int, int]:
        """Return a cell's least cost and the cell that it comes from. A tie goes to a pairing, then an insertion."""
        best = (1 << 30, 0, 0)
        change = 0 if ref[i] == hyp[j] else SUBSTITUTION_COST
        for a in range(ref_bounds[i], ref_bounds[i + 1]):
            for b in range(hyp_bounds[j], hyp_bounds[j + 1]):
                if cost[ref_before[a], hyp_before[b]] + change < best[0]:
                    best = (cost[ref_before[a], hyp_before[b]] + change, ref_before[a], hyp_before[b])
        if i == last[0]:
            return best
        for b in range(hyp_bounds[j], hyp_bounds[j + 1]):
            if cost[i, hyp_before[b]] + GAP_COST < best[0]:
                best = (cost[i, hyp_before[b]] + GAP_COST, i, hyp_before[b])
        for a in range(ref_bounds[i], ref_bounds[i + 1]):
            if cost[ref_before[a], j] + GAP_COST < best[0]:
                best = (cost[ref_before[a], j] + GAP_COST, ref_before[a], j)
        return best

    for i in range(last[0]):
        for j in range(0 if i else 1, last[1]):
            cost[i, j] = step(i, j)[0]
    pairs = np.empty((len(ref) + len(hyp), 2), np.int64)
    count = 0
    _, i, j = step(last[0], last[1])
    while i or j:
        _, from_i, from_j = step(i, j)
        pairs[count] = (i - 1 if from_i != i else -1, j - 1 if from_j != j else -1)
        count, i, j = count + 1, from_i, from_j
    return pairs[:count][::-1]
