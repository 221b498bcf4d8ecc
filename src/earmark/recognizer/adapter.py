"""A second, tiny joint network that adapts the model to conversation, as `scripts/build_adapter.py` trained it.

The model learned from tidied text, so it leaves out repeats and quick replies, and adds a French `ne` that nobody said.
The adapter changes the odds of the blank, of the durations and of a few dozen very common tokens. It knows no other
token, so it cannot favour the subjects that it was trained on.
"""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from earmark.system.model_files import SHIPPED, load_arrays, save_arrays
from earmark.units import Floats, Integers

_FORMAT = "earmark-adapter/1"
_LENDERS = {"es": "fr"}  # for English and the smaller languages, a borrowed adapter added errors


@dataclass(frozen=True)
class Adapter:
    checkpoint: str
    """The SHA-256 of the weights that it was made for."""
    tokens: Integers
    """The tokens whose odds it changes. The blank is first."""
    from_frame: Floats
    from_state: Floats
    bias: Floats
    output: Floats
    output_bias: Floats

    @classmethod
    def load(cls, path: Path) -> "Adapter":
        arrays = dict(load_arrays(path, _FORMAT))
        checkpoint, tokens = str(arrays.pop("checkpoint")), arrays.pop("tokens")
        return cls(checkpoint, tokens, **{name: array.astype(np.float32) for name, array in arrays.items()})

    def save(self, path: Path) -> None:
        save_arrays(path, _FORMAT, {name: np.array(value) for name, value in vars(self).items()})

    def factors(self, frames: Floats, states: Floats) -> tuple[Floats, Floats]:
        """Return what multiplies the probability of each of its tokens, and of each duration."""
        hidden = frames @ self.from_frame + states[:, : len(self.from_state)] @ self.from_state + self.bias
        factors = np.exp(np.maximum(hidden, 0) @ self.output + self.output_bias)
        return factors[:, : len(self.tokens)], factors[:, len(self.tokens) :]

    def without_words(self) -> "Adapter":
        """Return the part that another language can borrow, which adapts only the blank and the durations."""
        kept = np.r_[0, len(self.tokens) : len(self.output_bias)]
        return replace(self, tokens=self.tokens[:1], output=self.output[:, kept], output_bias=self.output_bias[kept])


def adapter_path(language: str, live: bool = False) -> Path:
    """A live stream's frames have heard little of what follows them, so they have an adapter of their own."""
    return SHIPPED / f"adapter-{language}{'-live' * live}.npz"


@cache
def shipped_adapter(language: str, checkpoint: str, live: bool = False) -> Adapter | None:
    if language in _LENDERS:
        lent = shipped_adapter(_LENDERS[language], checkpoint, live)
        return lent and lent.without_words()
    adapter = Adapter.load(path) if (path := adapter_path(language, live)).exists() else None
    return adapter if adapter and adapter.checkpoint == checkpoint else None
