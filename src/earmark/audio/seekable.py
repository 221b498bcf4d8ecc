"""Any part of a recording, on the same clock as its transcript, and the whole of it as one plain WAV file.

Every browser plays WAV, and finds a word in it exactly, which they do not in a long MP3 of variable bit rate.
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

from earmark.audio.container import chain_of, open_container
from earmark.audio.decode import AudioFile, TrackDecoder
from earmark.audio.tracks import streams_of, tracks_in, without_alternatives
from earmark.errors import EarmarkError
from earmark.units import SAMPLE_RATE, Floats

_HEADER = 44
_LONGEST = (1 << 31) - _HEADER
_RUN_UP = 0.5  # a decoder needs some audio before the place wanted
_LOUDEST = 32767


class SeekingTrack:
    """One track, read from wherever its timestamps say that a time is. Silence stands in for what is missing."""

    def __init__(self, path: Path, number: int) -> None:
        self._path, self._number = path, number
        self._open()

    def _open(self) -> None:
        self._container = open_container(self._path)
        (self._stream,) = streams_of(self._container, str(self._path), [self._number])

    def samples(self, first: int, count: int) -> Floats:
        sound, packets = np.zeros(count, np.float32), self._packets(first / SAMPLE_RATE)
        decoder, done = TrackDecoder(self._container, self._stream, None), 0
        for block in decoder.blocks(packets, 1):
            at = round((decoder.start or 0) * SAMPLE_RATE) + done - first
            part = block[max(-at, 0) : max(count - at, 0)]
            sound[max(at, 0) :][: len(part)] = part
            done += len(block)
            if at + len(block) >= count:
                break
        return sound

    def _packets(self, start: float) -> Iterator["av.Packet[Any]"]:
        origin = (self._container.start_time or 0) / av.time_base
        target = origin + start - _RUN_UP
        try:
            self._container.seek(int(max(target, origin - _RUN_UP) * av.time_base))
        except av.FFmpegError:
            self._open()

        def wanted() -> Iterator["av.Packet[Any]"]:
            with suppress(av.FFmpegError):
                for packet in self._container.demux(self._stream):
                    if (
                        packet.pts is None
                        or (packet.pts + (packet.duration or 0)) * packet.time_base >= target - _RUN_UP
                    ):
                        yield packet

        return wanted()


class _Spooled:
    """Where timestamps may start again, no seek can be trusted: the audio is decoded in order into a nameless file."""

    def __init__(self, audio: AudioFile) -> None:
        self._blocks, self._file, self._length = audio.blocks(), TemporaryFile(), 0  # noqa: SIM115

    def samples(self, first: int, count: int) -> Floats:
        self._file.seek(2 * self._length)
        with suppress(EarmarkError):
            while self._length < first + count and (block := next(self._blocks, None)) is not None:
                self._length += self._file.write(_as_bytes(block)) // 2
        self._file.seek(2 * first)
        stored = np.frombuffer(self._file.read(2 * count).ljust(2 * count, b"\0"), "<i2")
        return np.asarray(stored / _LOUDEST, np.float32)


class SeekableAudio:
    """`tracks` and `language` choose what is heard, as for an `AudioFile`."""

    def __init__(self, path: Path, tracks: Sequence[int] = (), language: str | None = None) -> None:
        self._lock, chain = threading.Lock(), chain_of(path)
        with open_container(path) as container:
            present = tracks_in(container, str(path))
            restarts = bool(chain) or container.format.name in ("mpeg", "mpegts")
            self.seconds = sum(_length(path, part) for part in chain) or (container.duration or 0) / av.time_base
        chosen = [track for track in present if track.number in tracks] or without_alternatives(present, language)
        numbers = [track.number for track in chosen]
        self._readers: Sequence[SeekingTrack | _Spooled] = (
            [_Spooled(AudioFile(path, numbers))] if restarts else [SeekingTrack(path, number) for number in numbers]
        )

    def samples(self, first: int, count: int) -> Floats:
        with self._lock:
            return np.asarray(np.sum([reader.samples(first, count) for reader in self._readers], axis=0))

    def excerpt(self, start: float, seconds: float) -> Floats:
        return self.samples(round(start * SAMPLE_RATE), round(seconds * SAMPLE_RATE))


class SeekableWav:
    """It is never stored: each range of its bytes is decoded when it is asked for."""

    def __init__(self, audio: SeekableAudio, seconds: float) -> None:
        """It lasts `seconds` at least, since a file may understate its length."""
        self._audio = audio
        data = 2 * min(int(max(audio.seconds, seconds + 1) * SAMPLE_RATE), _LONGEST)
        self.size = _HEADER + data
        layout = (16, 1, 1, SAMPLE_RATE, 2 * SAMPLE_RATE, 2, 16)  # 16-bit mono PCM
        self._header = struct.pack("<4sI8sIHHIIHH4sI", b"RIFF", self.size - 8, b"WAVEfmt ", *layout, b"data", data)

    def read(self, first: int, last: int) -> bytes:
        """The bytes from `first` up to `last`."""
        low, high = max(first - _HEADER, 0), max(last - _HEADER, 0)
        samples = self._audio.samples(low // 2, (high + 1) // 2 - low // 2)
        return self._header[first:last] + _as_bytes(samples)[low % 2 :][: high - low]


def _length(path: Path, part: tuple[int, int]) -> float:
    with suppress(EarmarkError), open_container(path, part) as container:
        return (container.duration or 0) / av.time_base
    return 0.0


def _as_bytes(samples: Floats) -> bytes:
    return np.rint(np.clip(samples, -1, 1) * _LOUDEST).astype("<i2").tobytes()
