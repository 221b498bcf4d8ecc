"""Judging from a recording's text alone what share of its search terms are right.

Errors make a text less fluent and less repetitive, but so does a change of genre. The weights offset the one with the
other. They are linear because there are few recordings to learn from, and trees would learn those by heart.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earmark.archive.prediction.positions import Positions
from earmark.units import Columns, Floats

_NEARBY_TERMS = 50
_PRIOR_WORDS = 100  # A recording of this length is judged halfway between what its text says and the average.


@dataclass(frozen=True)
class TextProfile:
    language: str
    measures: Floats
    reliability: float
    """From 0 for no words to 1 for very many."""

    @classmethod
    def of(cls, positions: Positions, columns: Columns) -> "TextProfile":
        language = Counter(positions.languages).most_common(1)[0][0]
        own = (np.array(positions.languages)[positions.segment] == language) & np.isfinite(columns["unigram"])
        surprise, unigram, order, repeat, content = (
            columns[name][own] for name in ("surprise", "unigram", "order", "nearest_repeat", "idf")
        )
        content, nearby = np.isfinite(content), repeat <= np.log2(_NEARBY_TERMS)
        lengths = np.array(list(map(len, positions.terms)))[own]
        measures = [
            *(values[kind] for values in (surprise, unigram, order <= 1) for kind in (content, ~content)),
            *(values[content] for values in (nearby, nearby * unigram, lengths)),
            order == 0,
            order == 3,
            content,
            ~content[1:] & ~content[:-1],
        ]
        means = np.array([values.mean() if len(values) else np.nan for values in measures], float)
        return cls(language, means, float(own.sum() / (own.sum() + _PRIOR_WORDS)))


@dataclass(frozen=True)
class Quality:
    """A ridge regression for each language. Every array has a row for each."""

    languages: NDArray[np.str_]
    averages: Floats
    means: Floats
    weights: Floats

    def __call__(self, text: TextProfile) -> float:
        """Return NaN for a language that the model has not met."""
        for row in np.flatnonzero(self.languages == text.language):
            evidence = np.nan_to_num(text.measures - self.means[row]) @ self.weights[row]
            return float(self.averages[row] + text.reliability * evidence)
        return np.nan
