"""Comparing the modalities, when each participant reads each text in only one of them.

A plain mean would mix a modality's effect with those of its texts and its readers. So each score is fitted by least
squares as the sum of three effects: the participant's, the text's and the modality's.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from earmark.units import Floats

LEVEL = 0.05

_MIN_DEGREES_OF_FREEDOM = 6  # what four participants give with four texts


class Observation(NamedTuple):
    participant: int
    text: int
    modality: int
    value: float


@dataclass(frozen=True, slots=True)
class Contrast:
    """The 95% interval of a modality's difference from the first one, and its p-value after Holm's correction."""

    low: float
    high: float
    p: float


@dataclass(frozen=True, slots=True)
class Estimates:
    used: list[Observation]
    """The scores of those who have at least two, since a single one cannot be compared."""
    means: list[float] | None = None
    """Each modality's mean if everyone had read every text in it. It is None until each text was read in each."""
    contrasts: list[Contrast] | None = None
    """One for each modality after the first. It is None if the scores are too few, or fit without any scatter."""


def estimate(observations: Sequence[Observation], texts: int, modalities: int, scale: tuple[float, float]) -> Estimates:
    """Fit the scores, which lie on `scale`. `texts` is the number of texts that have such a score."""
    counts = Counter(each.participant for each in observations)
    used = [each for each in observations if counts[each.participant] > 1]
    if not used or len({(each.text, each.modality) for each in used}) < texts * modalities:
        return Estimates(used)
    who, text, modality = (np.unique(column, return_inverse=True)[1] for column in np.array(used).T[:3])
    table = np.column_stack([np.eye(texts)[text, 1:], np.eye(modalities)[modality, 1:], [o.value for o in used]])
    own_means = np.column_stack([np.bincount(who, column) / np.bincount(who) for column in table.T])
    centred = table - own_means[who]  # this removes the participants' effects
    factors, values = centred[:, :-1], centred[:, -1]
    if np.linalg.matrix_rank(factors) < factors.shape[1]:
        return Estimates(used)
    inverse = np.linalg.inv(factors.T @ factors)
    fitted = inverse @ factors.T @ values
    text_effects, effects = np.split(fitted, [texts - 1])
    baseline = (own_means[:, -1] - own_means[:, :-1] @ fitted).mean() + text_effects.sum() / texts
    means = np.clip(baseline + np.append(0, effects), *scale).tolist()
    freedom, scatter = len(used) - len(own_means) - len(fitted), ((values - factors @ fitted) ** 2).sum()
    if freedom < _MIN_DEGREES_OF_FREEDOM or scatter < 1e-9:
        return Estimates(used, means)
    errors = np.sqrt(scatter / freedom * inverse.diagonal()[texts - 1 :])
    margins, span = stdtrit(freedom, 1 - LEVEL / 2) * errors, scale[1] - scale[0]
    low, high = np.clip([effects - margins, effects + margins], -span, span)
    p = _holm(2 * stdtr(freedom, -np.abs(effects) / errors))
    return Estimates(used, means, [Contrast(*map(float, row)) for row in zip(low, high, p, strict=True)])


def _holm(p: Floats) -> Floats:
    order, corrected = p.argsort(), np.empty_like(p)
    corrected[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    return corrected
