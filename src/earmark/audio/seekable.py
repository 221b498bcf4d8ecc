"""Reading any part of a recording, on the same clock as its transcript, and serving the recording as a WAV file.

Every browser plays WAV and seeks in it exactly, which browsers cannot do in a long MP3 of variable bit rate.
"""

import struct
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import av
import numpy as np

from earmark.audio.container import ogg_links, open_container
from earmark.audio.decode import AudioFile, TrackDecoder
from earmark.audio.downmix import Mix, with_channels
from earmark.audio.tracks import choose_streams, tracks_in, without_alternatives
from earmark.errors import EarmarkError
from earmark.system.os_errors import os_errors_reported
from earmark.units import SAMPLE_RATE, Floats

_HEADER_BYTES = 44
_MAX_WAV_SAMPLES = (1 << 31) - _HEADER_BYTES
_PRE_ROLL_SECONDS = 0.5  # a decoder needs some audio before the place wanted
_FULL_SCALE = 32767


class SeekingTrack:
    """One track, read by seeking to its timestamps. Silence stands in for any audio that is missing."""

    def __init__(self, path: Path, number: int) -> None:
        self._path, self._number = path, number
        self._open()

    def _open(self) -> None:
        self._container = open_container(self._path)
        (self._stream,) = choose_streams(self._container, str(self._path), [self._number])

    def samples(self, first: int, count: int) -> Floats:
        return self._filled(np.zeros(count, np.float32), first, None)

    def channels(self, first: int, count: int, channels: int) -> Floats:
        """Return the samples unmixed, with a column for each channel."""
        return self._filled(np.zeros((count, channels), np.float32), first, lambda b: with_channels(b, channels))

    def _filled(self, sound: Floats, first: int, mix: Mix | None) -> Floats:
        count, packets = len(sound), self._seek(first / SAMPLE_RATE)
        decoder, done = TrackDecoder(self._container, self._stream, None), 0
        for block in decoder.blocks(packets, 1, mix):
            at = round((decoder.start or 0) * SAMPLE_RATE) + done - first
            part = block[max(-at, 0) : max(count - at, 0)]
            sound[max(at, 0) :][: len(part)] = part
            done += len(block)
            if at + len(block) >= count:
                break
        return sound

    def _seek(self, start: float) -> Iterator["av.Packet[Any]"]:
        origin = (self._container.start_time or 0) / av.time_base
        target = origin + start - _PRE_ROLL_SECONDS
        try:
            self._container.seek(int(max(target, origin - _PRE_ROLL_SECONDS) * av.time_base))
        except av.FFmpegError:
            self._open()
        return self._packets_from(target - _PRE_ROLL_SECONDS)

    def _packets_from(self, earliest: float) -> Iterator["av.Packet[Any]"]:
        with suppress(av.FFmpegError):
            for packet in self._container.demux(self._stream):
                if packet.pts is None or (packet.pts + (packet.duration or 0)) * packet.time_base >= earliest:
                    yield packet


class _SpooledAudio:
    """Audio decoded in order into a temporary file, for formats whose timestamps may restart and so defeat seeking."""

    def __init__(self, audio: AudioFile) -> None:
        self._blocks, self._file, self._length = audio.blocks(), TemporaryFile(), 0  # noqa: SIM115
        self._block: Floats | None = None
        """A block is kept until it is written, or a full disk would put all the later ones out of step."""

    def samples(self, first: int, count: int) -> Floats:
        with os_errors_reported("cannot write in the temporary folder"):
            self._file.seek(2 * self._length)
            with suppress(EarmarkError, StopIteration):
                while self._length < first + count:
                    self._block = next(self._blocks) if self._block is None else self._block
                    self._length += self._file.write(_as_pcm(self._block)) // 2
                    self._block = None
            self._file.seek(2 * first)
            stored = np.frombuffer(self._file.read(2 * count).ljust(2 * count, b"\0"), "<i2")
        return np.asarray(stored / _FULL_SCALE, np.float32)


class SeekableAudio:
    """A recording that can be read at any time. `tracks` and `language` choose the tracks, as for an `AudioFile`."""

    def __init__(self, path: Path, tracks: Sequence[int] = (), language: str | None = None) -> None:
        self._lock, links = threading.Lock(), ogg_links(path)
        with open_container(path) as container:
            present = tracks_in(container, str(path))
            restarts = bool(links) or container.format.name in ("mpeg", "mpegts")
            self.seconds = sum(_length(path, part) for part in links) or (container.duration or 0) / av.time_base
        chosen = [track for track in present if track.number in tracks] or without_alternatives(present, language)
        numbers = [track.number for track in chosen]
        self._readers: Sequence[SeekingTrack | _SpooledAudio] = (
            [_SpooledAudio(AudioFile(path, numbers))]
            if restarts
            else [SeekingTrack(path, number) for number in numbers]
        )

    def samples(self, first: int, count: int) -> Floats:
        with self._lock:
            return np.asarray(np.sum([reader.samples(first, count) for reader in self._readers], axis=0))

    def excerpt(self, start: float, seconds: float) -> Floats:
        return self.samples(round(start * SAMPLE_RATE), round(seconds * SAMPLE_RATE))


class SeekableWav:
    """A WAV file that is never stored: each range of its bytes is decoded when it is asked for."""

    def __init__(self, audio: SeekableAudio, seconds: float) -> None:
        """The WAV lasts at least `seconds`, since a recording may understate its length."""
        self._audio = audio
        data = 2 * min(int(max(audio.seconds, seconds + 1) * SAMPLE_RATE), _MAX_WAV_SAMPLES)
        self.size = _HEADER_BYTES + data
        layout = (16, 1, 1, SAMPLE_RATE, 2 * SAMPLE_RATE, 2, 16)  # 16-bit mono PCM
        self._header = struct.pack("<4sI8sIHHIIHH4sI", b"RIFF", self.size - 8, b"WAVEfmt ", *layout, b"data", data)

    def read(self, first: int, last: int) -> bytes:
        """Return the bytes from `first` up to, but not including, `last`."""
        low, high = max(first - _HEADER_BYTES, 0), max(last - _HEADER_BYTES, 0)
        samples = self._audio.samples(low // 2, (high + 1) // 2 - low // 2)
        return self._header[first:last] + _as_pcm(samples)[low % 2 :][: high - low]


def _length(path: Path, part: tuple[int, int]) -> float:
    with suppress(EarmarkError), open_container(path, part) as container:
        return (container.duration or 0) / av.time_base
    return 0.0


def _as_pcm(samples: Floats) -> bytes:
    return np.rint(np.clip(samples, -1, 1) * _FULL_SCALE).astype("<i2").tobytes()
