"""The loss of a token-and-duration transducer (Xu et al. 2023), summed over the alignments inside a band.

A point is a frame and the number of tokens written so far. From each, ten moves lead on: the blank with each of the
five durations, and then the next token with each of them.
"""

import numpy as np

from earmark.system.compiled import compiled
from earmark.units import Floats, Integers

DURATIONS = 5


def band(earliest: Integers, latest: Integers, frames: int) -> tuple[Integers, Integers, Integers]:
    """Given the frames between which each token may lie, return each point's count of tokens, frame and moves.

    A move is the number of the point that it leads to, the number of points if it ends the audio, or else -1.
    """
    firsts = np.minimum.accumulate(np.append(0, earliest)[::-1])[::-1].clip(0, frames - 1)
    lasts = np.maximum.accumulate(np.append(latest, frames)).clip(0, frames - 1)
    written = np.repeat(np.arange(len(firsts)), lasts - firsts + 1)
    times = np.concatenate([np.arange(first, last + 1) for first, last in zip(firsts, lasts, strict=True)])
    numbers = np.full((len(firsts) + 1, frames + DURATIONS), -1)
    numbers[written, times], numbers[-2, frames:] = np.arange(len(times)), len(times)
    row, column, steps = written[:, None], times[:, None], np.arange(DURATIONS)
    return written, times, np.hstack([numbers[row, column + np.maximum(steps, 1)], numbers[row + 1, column + steps]])


@compiled
def forward_backward(moves: Integers, scores: Floats) -> tuple[float, Floats]:
    """Return the log-likelihood of all the alignments, and the probability that each move is taken."""
    before, after = np.full(len(moves) + 1, -np.inf), np.full(len(moves) + 1, -np.inf)
    before[0] = after[-1] = 0
    for point in range(len(moves)):
        for move, target in enumerate(moves[point]):
            if target >= 0:
                before[target] = np.logaddexp(before[target], before[point] + scores[point, move])
    taken = np.zeros(moves.shape, np.float32)
    for point in range(len(moves) - 1, -1, -1):
        for move, target in enumerate(moves[point]):
            if target >= 0:
                after[point] = np.logaddexp(after[point], scores[point, move] + after[target])
                taken[point, move] = np.exp(before[point] + scores[point, move] + after[target] - before[-1])
    return before[-1], taken
