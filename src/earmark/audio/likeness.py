"""Whether two pieces of audio hold the same sound, whatever their level, their codec and a small delay."""

from pathlib import Path

import numpy as np

from earmark.audio.seekable import SeekableAudio
from earmark.errors import EarmarkError
from earmark.units import SAMPLE_RATE, Booleans, Floats

FRAME = 256
"""Samples to one value of a loudness curve."""

_LARGEST_DELAY = SAMPLE_RATE // 4 // FRAME
_COPY = 0.9
_SAMPLE, _SAME_LENGTH = 20.0, 0.02


def same_recording(first: Path, second: Path) -> bool:
    """They are about as long, and their middles rise and fall together. A file that cannot be read is like no other."""
    try:
        a, b = SeekableAudio(first), SeekableAudio(second)
    except EarmarkError:
        return False
    start = max(min(a.seconds, b.seconds) - _SAMPLE, 0) / 2
    near = abs(a.seconds - b.seconds) <= 1 + _SAME_LENGTH * a.seconds
    curves = [_loudness(audio.excerpt(start, _SAMPLE)) for audio in (a, b)] if near else []
    return near and _correlation(curves[0], curves[1], np.ones(len(curves[0]), bool)) > _COPY


def shared_detail(first: Floats, second: Floats, frames: Booleans) -> float:
    """How alike their quick changes of loudness are, in those frames. It is high for two microphones in one room."""
    a, b = (np.log(loudness + loudness.max() * 1e-4 + 1e-9) for loudness in map(_loudness, (first, second)))
    return _correlation(a[2:] - a[:-2], b[2:] - b[:-2], frames[1 : len(a) - 1])


def _loudness(samples: Floats) -> Floats:
    return np.asarray(samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME).std(axis=1), float)


def _correlation(a: Floats, b: Floats, frames: Booleans) -> float:
    """The highest over all delays."""
    if not frames.any():
        return 0.0
    x = a[frames] - a[frames].mean()
    shifted = np.array([np.roll(b, delay)[frames] for delay in range(-_LARGEST_DELAY, _LARGEST_DELAY + 1)])
    shifted -= shifted.mean(axis=1, keepdims=True)
    return float((shifted @ x / (np.linalg.norm(shifted, axis=1) * np.linalg.norm(x) + 1e-12)).max())
