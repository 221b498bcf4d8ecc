"""How the predictions for a segment's positions, its words and its pauses, are stored."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark.archive.storage.forecasts import Forecast
from earmark.transcript import Seconds, Word

POSITION = np.dtype(
    [("start", "<u4"), ("end", "<u4"), ("wrong", "<f2"), ("damage", "<f2"), ("spoken", "?"), ("lasting", "<f2")]
)
"""Times are in milliseconds. `lasting` is the part of the search damage that no guess of the search makes up for."""

DOUBTFUL_ERROR_PROBABILITY = 0.2


def positions_of(forecast: Forecast | None) -> NDArray[Any]:
    return np.frombuffer(forecast.positions if forecast else b"", POSITION)


def error_probabilities(
    words: Sequence[Word], positions: NDArray[Any], checked: Sequence[Sequence[Seconds]] = ()
) -> list[float]:
    """Return the probability that a search term is wrong at each word. It is 0 where someone has checked."""
    spoken = positions[positions["spoken"]]
    predicted = dict(zip(spoken["start"].tolist(), spoken["wrong"].tolist(), strict=True))
    return [
        0.0
        if checked and any(start <= word.middle <= end for start, end in checked)
        else max(predicted.get(round(1000 * word.start), 0.0), DOUBTFUL_ERROR_PROBABILITY * word.doubtful)
        for word in words
    ]


def doubtful_words(words: Sequence[Word], positions: NDArray[Any]) -> list[int]:
    """Return the indices of the words that the recogniser or the predictor doubts."""
    return [at for at, wrong in enumerate(error_probabilities(words, positions)) if wrong >= DOUBTFUL_ERROR_PROBABILITY]
