"""Telling a channel's own sound from bleed, the sound that its microphone picks up from another channel's source."""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark.audio.likeness import FRAME, same_sound
from earmark.units import SAMPLE_RATE, Booleans, Floats

_FRAME_RATE = SAMPLE_RATE / FRAME

# These levels are in decibels.
_FAINT = 14.0  # bleed that is this far down can be silenced
_MARGIN = 6.0  # a channel's own sound stands this far above its noise and above the bleed
_STEADY_SPREAD = 4.0
_DECAY_A_SECOND = 40.0  # a room's reverberation dies away faster than this
_DIGITAL_SILENCE = -120.0

_NOISE_PERCENTILE = 10
_SMOOTHING_FRAMES = 5
_STEADY_FRAMES = round(3 * _FRAME_RATE)
_HOLD_FRAMES = round(0.2 * _FRAME_RATE)  # a telephone line's echo may come this late
_HANGOVER_FRAMES = round(0.2 * _FRAME_RATE)  # a word's weak sounds lie this near its vowels


class _Levels:
    """One channel's level in each frame, in decibels."""

    def __init__(self, loudness: Floats) -> None:
        self.loudness = loudness
        self.level = 10 * np.log10(_moving_sum(loudness**2, _SMOOTHING_FRAMES) / _SMOOTHING_FRAMES + 1e-14)
        sounding = self.level[self.level > _DIGITAL_SILENCE]
        noise = np.percentile(sounding, _NOISE_PERCENTILE) if len(sounding) else _DIGITAL_SILENCE
        self.audible = self.level > noise + _MARGIN
        decay = np.arange(len(loudness)) * (_DECAY_A_SECOND / _FRAME_RATE)
        peaks = sliding_window_view(np.pad(self.level, (_HOLD_FRAMES, 0), "edge"), _HOLD_FRAMES + 1).max(axis=1)
        self.held = (np.maximum.accumulate(peaks + decay) - decay).astype(np.float32)
        """The level as a peak meter shows it, falling slowly, so that it covers late and reverberant copies."""


def own_sound(loudness: Floats) -> Booleans:
    """Return the frames in which each channel has sound of its own, given a row of `loudness` for each channel.

    If two channels share their sound too evenly for it to be told apart, as in ordinary stereo, none has any.
    """
    channels = [_Levels(row) for row in loudness]
    own = np.array([channel.audible for channel in channels])
    for (m, a), (n, b) in combinations(enumerate(channels), 2):
        into_b, into_a = _attenuation(a, b), _attenuation(b, a)
        if math.inf in (into_a, into_b):  # sound travels alike both ways, even if one person says too little to show it
            into_a = into_b = min(into_a, into_b)
        if (into_a + into_b) / 2 < _FAINT:  # the mean does not depend on the microphones' gains
            return np.zeros_like(own)
        own[m] &= a.level > b.held - into_a + _MARGIN
        own[n] &= b.level > a.held - into_b + _MARGIN
        both = own[m] & own[n]
        if 2 * both.sum() > min(own[m].sum(), own[n].sum()) and same_sound(a.loudness, b.loudness, both):
            return np.zeros_like(own)
    return own


def _attenuation(source: _Levels, other: _Levels) -> float:
    """Return how much weaker a channel's sound is in the other channel, or infinity if it is not found there."""
    leading = source.audible & (source.held >= other.held)
    if not leading.any():
        return math.inf
    loudest = leading & (source.level >= np.median(source.level[leading]))
    low, high = np.percentile((source.held - other.held)[loudest], [25, 75])  # talking at once only lowers these
    steady = leading.sum() >= _STEADY_FRAMES and high - low < _STEADY_SPREAD  # a room blurs the detail, but not this
    return float(high) if steady or same_sound(source.loudness, other.loudness, leading) else math.inf


def bleed_only(own: Booleans, channel: int) -> Booleans:
    """Return the frames in which a channel can be silenced, as it has no sound of its own while another has."""
    others = np.asarray(np.delete(own, channel, axis=0).any(axis=0))
    width = 2 * _HANGOVER_FRAMES + 1
    return np.asarray((_moving_sum(others, 2 * width + 1) > 0) & (_moving_sum(own[channel], width) == 0))


def silenced(blocks: Iterable[Floats], frames: Booleans, start: int = 0) -> Iterator[Floats]:
    """Yield the blocks, which begin at sample `start`, faded to silence in the `frames`."""
    for block in blocks:
        places = (start + np.arange(len(block))) / FRAME - 0.5
        near = np.arange(start // FRAME - 1, (start + len(block)) // FRAME + 2)
        yield block * np.interp(places, near, ~frames.take(near, mode="clip")).astype(np.float32)
        start += len(block)


def _moving_sum(values: Floats | Booleans, width: int) -> Floats:
    return np.convolve(values, np.ones(width, np.float32))[width // 2 :][: len(values)]
