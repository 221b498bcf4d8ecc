"""Learning from checked passages how much better or worse a recogniser is than predicted, to move every prediction.

The queue offers the worst passages, so their error rate says little about the rest. Neither does the ratio of errors
found to errors expected, since a word that is probably wrong cannot become much more so. What best carries over from
doubtful words to the others is the ratio of the odds, which Mantel and Haenszel's estimator gives.
"""

from collections.abc import Sequence

import numpy as np

from earmark.archive.storage.recordings import Evidence
from earmark.units import Booleans, Floats

_SPREAD_OF_RECOGNISERS, _SPREAD_OF_RECORDINGS = 0.4, 0.3
"""How far the predicted log-odds of an error are commonly off for a recogniser, and then for one of its recordings."""
_CLUSTERING = 2.0  # Errors come in runs, so each tells this many times less than if they were independent.
_QUEUE_BIAS = 0.4
"""The queue's passages may prove this much worse than predicted even where the rest is as predicted."""
_NEWTON_STEPS = 8


def surprises(predicted: Floats, wrong: Booleans) -> tuple[float, float]:
    """Return how unexpected the errors were, and how unexpected the right words. Their ratio is that of the odds."""
    return float((1 - predicted[wrong]).sum()), float(predicted[~wrong].sum())


def odds_factors(checked: Sequence[Evidence]) -> tuple[float, list[float]]:
    """Return the factor on the odds of a loss for a recogniser's unchecked recordings, and for each checked one.

    A recording's shift in log-odds is its recogniser's plus its own. Both have a normal prior, so one recording,
    however bad and however much it is checked, moves the others only so far.
    """
    missed, feared = np.array([(row.missed, row.feared) for row in checked]).reshape(-1, 2).T / _CLUSTERING
    shared, shifts = 0.0, np.zeros(len(checked))
    for _ in range(_NEWTON_STEPS):
        weight = 1 / (1 + np.exp(-shifts))
        score, information = (
            2 * (missed * (1 - weight) - feared * weight),
            2 * (missed + feared) * weight * (1 - weight),
        )
        pull, damping = score + information * shifts, 1 + information * _SPREAD_OF_RECORDINGS**2
        shared = (pull / damping).sum() / ((information / damping).sum() + _SPREAD_OF_RECOGNISERS**-2)
        shifts = (shared + pull * _SPREAD_OF_RECORDINGS**2) / damping
    shifts = np.append(shared, shifts)
    rounded = np.exp(np.round(shifts - np.clip(shifts, 0, _QUEUE_BIAS), 2))  # so that few checks rewrite every row
    return float(rounded[0]), rounded[1:].tolist()
