"""The language lock, which keeps the recogniser in one language.

Parakeet has no language input, and tends to drift into English. The lock detects the language in the hidden frames
partway up the encoder, and steers them by adding a vector that stands for that language.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from earmark.system.model_files import SHIPPED, load_arrays, save_arrays
from earmark.units import Floats

_FORMAT = "earmark-lock/1"
_ALWAYS_STEERED = ("fr", "de", "es", "it")  # the other languages do best with no push until they stray
_FADE_OUT_SHARES = (0.75, 0.9)  # steering fades out as English's share of the votes rises through this range


@dataclass(frozen=True)
class Lock:
    """Each language has a linear detector on the lower encoder's frames, and a direction to add to those frames."""

    languages: tuple[str, ...]
    weights: Floats
    biases: Floats
    directions: Floats

    @classmethod
    def load(cls, path: Path | None = None) -> "Lock":
        arrays = load_arrays(path or SHIPPED / "lock.npz", _FORMAT)
        return cls(tuple(arrays["languages"].tolist()), arrays["weights"], arrays["biases"], arrays["directions"])

    def save(self, path: Path) -> None:
        arrays = {"weights": self.weights, "biases": self.biases, "directions": self.directions}
        arrays = {name: array.astype(np.float32) for name, array in arrays.items()}
        save_arrays(path, _FORMAT, {"languages": np.array(self.languages)} | arrays)

    def detect(self, hidden: Floats) -> Floats:
        """Return the probability of each language, with a row for each frame."""
        scores = hidden @ self.weights + self.biases
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def votes(self, hidden: Floats, speech: Floats) -> Floats:
        """Count the frames that are in each language, weighting each frame by its probability of being `speech`."""
        return np.asarray(speech @ self.detect(hidden))

    def english_share(self, votes: Floats) -> float:
        return float(votes[self.languages.index("en")] / (votes.sum() + 1))

    def push(self, votes: Floats, language: str) -> Floats:
        """Return the vector that steers toward `language`. It is zero for plain English, which it would silence."""
        strength = np.interp(self.english_share(votes), _FADE_OUT_SHARES, [1, 0])
        return np.asarray(strength * self.directions[self.languages.index(language)], np.float32)

    def first_push(self, votes: Floats, language: str) -> Floats:
        """Return the push for a reading that has not yet strayed."""
        return self.push(votes, language) * (language in _ALWAYS_STEERED)
