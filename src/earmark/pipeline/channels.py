"""Finding whether a track's channels carry different people, such as the two sides of a call, to hear each alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from earmark.audio.bleed import bleed_only, own_sound, silenced
from earmark.audio.container import stated_seconds
from earmark.audio.decode import AudioFile, Watch
from earmark.audio.downmix import Downmix, with_channels
from earmark.audio.likeness import FRAME, loudness
from earmark.audio.pieces import runs
from earmark.audio.seekable import SeekingTrack
from earmark.audio.tracks import Track
from earmark.pipeline.tracks import LEAST_SPEECH_FRAMES, excerpt_starts, speech_frames
from earmark.units import SAMPLE_RATE, Booleans, Floats

_EXCERPT_FRAMES = 4 * SAMPLE_RATE // FRAME
_EXCERPT_SAMPLES = _EXCERPT_FRAMES * FRAME
_FIRST_EXCERPTS, _SPEECH_EXCERPTS = 8, 24


@dataclass(frozen=True, eq=False)
class Channel:
    """A channel to hear alone, and the frames in which it holds only the other channels' bleed."""

    index: int
    bleed: Booleans

    def pick(self, block: Floats) -> Floats:
        return block[:, self.index % block.shape[1]]

    def blocks(self, audio: AudioFile) -> Iterator[Floats]:
        """Any damage was reported when the channels were measured."""
        return silenced(audio.blocks(mix=self.pick, warn=False), self.bleed)


class ChannelMeter:
    """Measures the loudness of a track's channels while they are mixed, so that ordinary stereo is decoded once."""

    def __init__(self, path: Path, track: Track) -> None:
        self._path, self._track, self._downmix = path, track, Downmix()
        self._curves: list[Floats] = [np.zeros((track.channels, 0), np.float32)]
        self._rest: Floats = np.zeros((0, track.channels), np.float32)

    def mix(self, block: Floats) -> Floats:
        sound = np.concatenate([self._rest, with_channels(block, self._track.channels)])
        self._curves.append(_loudness_of_each(sound))
        self._rest = sound[len(sound) // FRAME * FRAME :]
        return self._downmix(block)

    def read_all(self, watch: Watch | None = None) -> None:
        for _ in AudioFile(self._path, [self._track.number], watch=watch).blocks(mix=self.mix):
            pass

    def excerpts_show_people(self) -> bool:
        """Whether a few excerpts already show people on separate channels, which saves hearing the mix first."""
        reader = SeekingTrack(self._path, self._track.number)
        starts = excerpt_starts(stated_seconds(self._path) or 0, _FIRST_EXCERPTS, _EXCERPT_SAMPLES)
        sound = np.concatenate([reader.channels(start, _EXCERPT_SAMPLES, self._track.channels) for start in starts])
        return bool(_separate(_loudness_of_each(sound), lambda start: sound[start : start + _EXCERPT_SAMPLES]))

    def separate_channels(self) -> list[Channel]:
        """Once all the track has been through `mix`, return the channels to hear alone, or none if its mix will do."""
        reader = SeekingTrack(self._path, self._track.number)
        excerpt = partial(reader.channels, count=_EXCERPT_SAMPLES, channels=self._track.channels)
        return _separate(np.concatenate(self._curves, axis=1), excerpt)


def _loudness_of_each(sound: Floats) -> Floats:
    return np.array([loudness(channel) for channel in np.ascontiguousarray(sound.T)], np.float32)


def _separate(curves: Floats, excerpt: Callable[[int], Floats]) -> list[Channel]:
    """Return the channels that have sound of their own, if that sound is speech in at least two of them."""
    if curves.shape[1] < LEAST_SPEECH_FRAMES:
        return []
    own = own_sound(curves)
    sounding = [n for n in np.argsort(own.sum(axis=1)).tolist() if own[n].sum() >= LEAST_SPEECH_FRAMES]
    channels = [Channel(index, bleed_only(own, index)) for index in sounding]
    spare = len(channels) - 2  # how many may lack speech; the likeliest to lack it come first, to stop early
    for channel in channels:
        if spare >= 0 and not _speaks(channel, own[channel.index], excerpt):
            spare -= 1
    return sorted(channels, key=lambda channel: channel.index) if spare >= 0 else []


def _speaks(channel: Channel, own: Booleans, excerpt: Callable[[int], Floats]) -> bool:
    """Look for unbroken speech, which music seldom passes for, where the channel has the most sound of its own."""
    rows = np.pad(own, (0, -len(own) % _EXCERPT_FRAMES)).reshape(-1, _EXCERPT_FRAMES)
    for row in np.argsort(-rows.sum(axis=1), kind="stable")[:_SPEECH_EXCERPTS].tolist():
        if rows[row].sum() >= LEAST_SPEECH_FRAMES:
            start = row * _EXCERPT_SAMPLES
            (sound,) = silenced([channel.pick(excerpt(start))], channel.bleed, start)
            if (np.diff(runs(speech_frames(sound) & rows[row])) >= LEAST_SPEECH_FRAMES).any():
                return True
    return False
