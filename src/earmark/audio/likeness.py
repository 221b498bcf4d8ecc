"""Testing whether two stretches of audio hold the same sound, whatever their level, their codec and a small delay."""

from pathlib import Path

import numpy as np

from earmark.audio.seekable import SeekableAudio
from earmark.errors import EarmarkError
from earmark.units import SAMPLE_RATE, Booleans, Floats

FRAME = 256
"""The number of samples behind each value of a loudness curve."""

_MAX_DELAY = SAMPLE_RATE // 4 // FRAME  # in frames
_COPY_CORRELATION = 0.9
_SAME_ROOM = 0.35  # sounds with more `shared_detail` than this have one source
_CHANCE = 4.0  # unrelated sounds stay under this, divided by the square root of the number of frames
_LARGEST_CHANGE = 1.5  # in nepers, or else two onsets that coincide by chance would outweigh all the rest
_MOST_FRAMES = 20_000
_EXCERPT_SECONDS, _LENGTH_TOLERANCE = 20.0, 0.02


def same_recording(first: Path, second: Path) -> bool:
    """Whether both files can be read, are about as long, and rise and fall in loudness together in their middles."""
    try:
        a, b = SeekableAudio(first), SeekableAudio(second)
    except EarmarkError:
        return False
    start = max(min(a.seconds, b.seconds) - _EXCERPT_SECONDS, 0) / 2
    if abs(a.seconds - b.seconds) > 1 + _LENGTH_TOLERANCE * a.seconds:
        return False
    curve, other = (loudness(audio.excerpt(start, _EXCERPT_SECONDS)) for audio in (a, b))
    return _correlation(curve, other, np.ones(len(curve), bool)) > _COPY_CORRELATION


def same_sound(first: Floats, second: Floats, frames: Booleans) -> bool:
    """Whether two loudness curves follow one source in the `frames`, as those of two microphones in a room do."""
    return bool(frames.any() and shared_detail(first, second, frames) > max(_SAME_ROOM, _CHANCE / frames.sum() ** 0.5))


def shared_detail(first: Floats, second: Floats, frames: Booleans) -> float:
    """Return the correlation of the quick changes in two loudness curves, in the `frames`."""
    levels = (np.log(curve + curve.max() * 1e-4 + 1e-9) for curve in (first, second))
    a, b = (np.clip(level[2:] - level[:-2], -_LARGEST_CHANGE, _LARGEST_CHANGE) for level in levels)
    return _correlation(a, b, frames[1 : len(a) + 1])


def loudness(samples: Floats) -> Floats:
    return np.asarray(samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME).std(axis=1), float)


def _correlation(a: Floats, b: Floats, frames: Booleans) -> float:
    """Return the highest correlation of two curves in the `frames`, over all small delays."""
    if not frames.any():
        return 0.0
    chosen = np.flatnonzero(frames)[:: 1 + frames.sum() // _MOST_FRAMES]
    x = a[chosen] - a[chosen].mean()
    shifted = np.array([b[(chosen - delay) % len(b)] for delay in range(-_MAX_DELAY, _MAX_DELAY + 1)])
    shifted -= shifted.mean(axis=1, keepdims=True)
    return float((shifted @ x / (np.linalg.norm(shifted, axis=1) * np.linalg.norm(x) + 1e-12)).max())
