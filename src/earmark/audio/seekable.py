"""Any recording as one plain WAV file that is never stored: each range of its bytes is decoded when it is asked for.

Every browser plays that, and finds a word in it exactly, which they do not in a long MP3 of variable bit rate.
"""

import struct
import threading
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, takewhile
from pathlib import Path

import av
import numpy as np

from earmark.audio.decode import audio_track, frame_shape, open_container, resample
from earmark.audio.downmix import Downmix
from earmark.units import SAMPLE_RATE, Floats

_HEADER = 44
_LONGEST = (1 << 31) - _HEADER
_RUN_UP = 0.5  # a decoder needs some audio before the place wanted


class SeekableWav:
    def __init__(self, path: Path, seconds: float) -> None:
        """It lasts `seconds` at least, since a file may understate its length."""
        self._path, self._lock = path, threading.Lock()
        self._container = open_container(path, str(path))
        self._stream = audio_track(self._container, str(path))
        self._origin = (self._container.start_time or 0) / av.time_base
        length = max((self._container.duration or 0) / av.time_base, seconds + 1)
        data = 2 * min(int(length * SAMPLE_RATE), _LONGEST)
        self.size = _HEADER + data
        self._header = struct.pack(
            "<4sI8sIHHIIHH4sI",
            b"RIFF",
            self.size - 8,
            b"WAVEfmt ",
            16,
            1,
            1,
            SAMPLE_RATE,
            2 * SAMPLE_RATE,
            2,
            16,
            b"data",
            data,
        )

    def read(self, first: int, last: int) -> bytes:
        """The bytes from `first` up to `last`."""
        low, high = max(first - _HEADER, 0), max(last - _HEADER, 0)
        samples = self.samples(low // 2, (high + 1) // 2 - low // 2)
        return (
            self._header[first:last]
            + (np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes()[low % 2 :][: high - low]
        )

    def samples(self, first: int, count: int) -> Floats:
        """Silence stands in for what is missing or damaged."""
        sound, downmix = np.zeros(count, np.float32), Downmix()
        with self._lock:
            frames = self._frames(first / SAMPLE_RATE)
            if (opening := next(frames, None)) is None:
                return sound
            at, shape = round(((opening.time or 0) - self._origin) * SAMPLE_RATE) - first, frame_shape(opening)
            for block in map(
                downmix, resample(takewhile(lambda f: frame_shape(f) == shape, chain([opening], frames)), 1)
            ):
                part = block[max(-at, 0) : max(count - at, 0)]
                sound[max(at, 0) :][: len(part)] = part
                if (at := at + len(block)) >= count:
                    break
        return sound

    def _frames(self, start: float) -> Iterator[av.AudioFrame]:
        target = self._origin + start - _RUN_UP
        try:
            self._container.seek(int(max(target, self._origin - _RUN_UP) * av.time_base))
        except av.FFmpegError:
            self._container = open_container(self._path, str(self._path))
            self._stream = audio_track(self._container, str(self._path))
        with suppress(av.FFmpegError):
            for packet in self._container.demux(self._stream):
                if packet.pts is None or (packet.pts + (packet.duration or 0)) * packet.time_base >= target - _RUN_UP:
                    with suppress(av.FFmpegError):
                        yield from self._stream.decode(packet)
