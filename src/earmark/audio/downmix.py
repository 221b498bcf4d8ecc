"""Mixing channels to mono without letting them cancel, and mixing tracks."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from earmark.units import SAMPLE_RATE, Floats

Mix = Callable[[Floats], Floats]
"""What is made of each block, which comes with a column for each channel."""

_MEMORY_SAMPLES = 2 * SAMPLE_RATE
_OPPOSED_CORRELATION = -0.5


class Downmix:
    """Averages the channels, after inverting any that has lately been in opposite phase to the loudest channel."""

    def __init__(self) -> None:
        self._covariance: Floats = np.zeros((1, 1))

    def __call__(self, block: Floats) -> Floats:
        channels = block.shape[1]
        if channels == 1:
            return block[:, 0]
        past = self._covariance * np.exp(-len(block) / _MEMORY_SAMPLES) if len(self._covariance) == channels else 0
        centred = block - block.mean(axis=0, dtype=np.float64)
        self._covariance = past + centred.T @ centred
        power = np.diag(self._covariance)
        loudest = power.argmax()
        opposed = self._covariance[loudest] < _OPPOSED_CORRELATION * np.sqrt(power * power[loudest])
        return np.asarray(block @ (np.where(opposed, -1, 1) / channels), np.float32)


def with_channels(block: Floats, channels: int) -> Floats:
    """Return the block with that many channels, repeating some if need be, as a track's layout may change midway."""
    return block if block.shape[1] == channels else block[:, np.arange(channels) % block.shape[1]]


def mix_tracks(tracks: Sequence[Iterator[Floats]]) -> Iterator[Floats]:
    """Yield the sum of several streams of blocks, until the longest stream ends."""
    held = {track: np.zeros(0, np.float32) for track in tracks}
    while True:
        held = {t: block for t, rest in held.items() if (block := rest if len(rest) else next(t, None)) is not None}
        if not held:
            return
        size = min(map(len, held.values()))
        yield np.sum([block[:size] for block in held.values()], axis=0)
        held = {track: block[size:] for track, block in held.items()}
