"""The speaker head, a linear map from the lower encoder's features to a space in which voices lie apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from earmark.errors import EarmarkError
from earmark.recognizer.search import FRAME_SECONDS
from earmark.system.model_files import SHIPPED, load_arrays, save_arrays
from earmark.transcript import Seconds, Word
from earmark.units import Floats

_FORMAT = "earmark-speakers/1"


@dataclass(frozen=True)
class SpeakerHead:
    mean: Floats
    projection: Floats

    @classmethod
    def load(cls, path: Path | None = None) -> "SpeakerHead":
        arrays = load_arrays(path or SHIPPED / "speakers.npz", _FORMAT)
        try:
            return cls(arrays["mean"].astype(np.float32), arrays["projection"].astype(np.float32))
        except KeyError as error:
            raise EarmarkError(f"{path}: lacks {error}; train it again") from error

    def save(self, path: Path) -> None:
        save_arrays(path, _FORMAT, {name: array.astype(np.float32) for name, array in vars(self).items()})

    def embed(self, features: Floats, words: Sequence[Word], offset: Seconds) -> Floats:
        """Return a row for each word: the mean of its frames in the head's space. The features start at `offset`."""
        frames = features @ self.projection - self.mean @ self.projection
        running = np.vstack([np.zeros_like(frames[:1]), frames.cumsum(axis=0)])
        times = np.array([(word.start, word.end) for word in words]).reshape(-1, 2)
        first, last = np.rint((times.T - offset) / FRAME_SECONDS).astype(int)
        first = np.clip(first, 0, len(frames) - 1)
        last = np.clip(last, first + 1, len(frames))
        return np.asarray((running[last] - running[first]) / (last - first)[:, None], np.float32)
