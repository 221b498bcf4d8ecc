"""Decoding any audio or video file into a stream of mono blocks."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import chain, groupby, tee
from pathlib import Path
from typing import Any, cast

import av
import numpy as np
from av.container import InputContainer

from earmark.audio.container import Location, chain_of, has_open_end, is_file, name_of, open_container
from earmark.audio.downmix import Downmix, mixed
from earmark.audio.tracks import streams_of
from earmark.errors import EarmarkError
from earmark.transcript import Gap, to_millisecond
from earmark.units import SAMPLE_RATE, Floats

_log = logging.getLogger(__name__)

_BLOCK_SECONDS = 4.0
_CLOCK_TOLERANCE = 0.1
_LOST = 0.5  # a shorter hole in the timestamps is only jitter
_LONGEST_HOLE = 3600.0  # a longer jump in the timestamps is a new clock, not missing audio
_STREAM_LAG = 1.0  # a track that falls further behind the others in a stream is taken to be silent
_GUESSED_LENGTH = {"aac", "ac3", "eac3", "amr", "mpeg", "mpegts"}

Packets = Iterable["av.Packet[Any]"]


class AudioFile:
    """A recording, read once from start to end. Sample n of its blocks is at n / 16,000 s on a player's clock.

    It mixes the `tracks` of those numbers or, by default, all those that are not labelled as alternatives to the one in
    that `language`.
    """

    def __init__(self, source: Location, tracks: Sequence[int] = (), language: str | None = None) -> None:
        self.name = name_of(source)
        self.seconds: float | None = None
        """Its length if it states one, once reading has begun."""
        self._source, self._tracks, self._language = source, tracks, language
        self._damage: list[float] = []
        self._missing: list[Gap] = []
        self._done = 0

    def blocks(self, seconds: float = _BLOCK_SECONDS) -> Iterator[Floats]:
        parts: Sequence[tuple[int, int] | None] = chain_of(self._source)
        try:
            for part in parts or [None]:
                for block in self._link(part, seconds):
                    self._done += len(block)
                    yield block
        except EarmarkError:
            if not self._done:
                raise
            self._damage.append(self._done / SAMPLE_RATE)
        if not self._done:
            streamed = (
                "" if is_file(self._source) else ", or is in a format such as MP4 that must be saved as a file first"
            )
            raise EarmarkError(f"{self.name}: its audio track is empty or too damaged to decode{streamed}")
        if self._damage:
            _log.warning(
                "%s: damaged or cut short near %.1f s; the readable part is kept", self.name, min(self._damage)
            )

    def blocks_and_gaps(self, seconds: float) -> Iterator[Floats | Gap]:
        """For live captions, whose readers see no warning: where audio is missing, a gap says so."""
        for block in chain(self.blocks(seconds), [None]):
            while self._missing:
                yield self._missing.pop(0)
            if block is not None:
                yield block

    def _link(self, part: tuple[int, int] | None, seconds: float) -> Iterator[Floats]:
        """A file is opened once for each track, since its tracks may be stored far apart."""
        began, from_file = self._done / SAMPLE_RATE, is_file(self._source)

        def lost(start: float, end: float) -> None:
            self._damage.append(began + start)
            if end - start > _LOST:
                self._missing.append(Gap(to_millisecond(began + start), to_millisecond(began + end)))

        with ExitStack() as stack:
            container = stack.enter_context(open_container(self._source, part))
            self.seconds = container.duration / av.time_base if container.duration and not part else None
            streams = streams_of(container, self.name, self._tracks, self._language)
            if from_file:
                others = [stack.enter_context(open_container(self._source, part)) for _ in streams[1:]]
                streams[1:] = [
                    cast(av.AudioStream, other.streams[stream.index])
                    for other, stream in zip(others, streams[1:], strict=True)
                ]
            decoders = [TrackDecoder(container, stream, 0.0, lost) for stream in streams]
            packets = partial(self._packets, now=lambda: began + decoders[0].position)
            feeds = [packets([stream]) for stream in streams] if from_file else tee(packets(streams), len(streams))
            yield from mixed([decoder.blocks(feed, seconds) for decoder, feed in zip(decoders, feeds, strict=True)])
            for decoder, stream in zip(decoders, streams, strict=True):
                if self._source != "-" and decoder.position < (promised := _promised_seconds(container, stream)) - 1:
                    lost(decoder.position, promised)

    def _packets(self, streams: Sequence[av.AudioStream], now: Callable[[], float]) -> Packets:
        """A stream that was written with no length may end in a short packet, which FFmpeg calls corrupt."""
        open_end, suspect = has_open_end(self._source), False
        try:
            for packet in cast(InputContainer, streams[0].container).demux(*streams):
                if (suspect and packet.size) or (packet.is_corrupt and not open_end):
                    self._damage.append(now())
                suspect = packet.is_corrupt
                yield packet
        except av.FFmpegError:
            self._damage.append(now())


class TrackDecoder:
    """Turns one track's packets into mono blocks, with silence wherever their timestamps say that audio is missing."""

    def __init__(
        self,
        container: InputContainer,
        stream: av.AudioStream,
        start: float | None,
        lost: Callable[[float, float], None] = lambda *_: None,
    ) -> None:
        """`lost` is told when damage starts and ends."""
        self.start = start
        """When the first block begins. If None, it is set to the time of the first frame."""
        self.position = start or 0.0
        self._stream, self._lost = stream, lost
        self._origin = (container.start_time or 0) / av.time_base

    def blocks(self, packets: Packets, seconds: float) -> Iterator[Floats]:
        """Other tracks' packets only show the time, so that one that has stopped does not hold up the mix."""
        downmix = Downmix()
        for _, frames in groupby(self._frames(packets), _shape):
            yield from map(downmix, resample(frames, seconds))

    def _frames(self, packets: Packets) -> Iterator[av.AudioFrame]:
        last, idle = av.AudioFrame("flt", "mono", 1), False
        last.sample_rate = SAMPLE_RATE
        for packet in packets:
            if packet.stream.index != self._stream.index:
                behind = 0 if packet.pts is None else packet.pts * packet.time_base - self._origin - self.position
                if _STREAM_LAG + _CLOCK_TOLERANCE < behind <= _LONGEST_HOLE:
                    idle = True
                    yield from self._silence(last, float(behind) - _STREAM_LAG)
                continue
            for last in self._decoded(packet):
                if self.start is None:
                    self.start = self.position = (last.time or 0) - self._origin
                hole = 0.0 if last.time is None else last.time - self._origin - self.position
                if _CLOCK_TOLERANCE < hole <= _LONGEST_HOLE:
                    if self.position and hole > _LOST and not idle:
                        self._lost(self.position, self.position + hole)
                    yield from self._silence(last, hole)
                elif abs(hole) > 10:
                    self._origin += hole
                self.position, idle = self.position + last.samples / last.sample_rate, False
                yield last

    def _decoded(self, packet: "av.Packet[Any]") -> list[av.AudioFrame]:
        try:
            return self._stream.decode(packet)
        except av.FFmpegError:
            self._lost(self.position, self.position)
            return []

    def _silence(self, like: av.AudioFrame, seconds: float) -> Iterator[av.AudioFrame]:
        self.position += seconds
        total, rate = round(seconds * like.sample_rate), like.sample_rate
        zero = b"\x80" if like.format.name.startswith("u8") else b"\0"
        for done in range(0, total, rate):
            frame = av.AudioFrame(like.format.name, like.layout, min(rate, total - done))
            frame.sample_rate = rate
            for plane in frame.planes:
                plane.update(zero * plane.buffer_size)
            yield frame


def _promised_seconds(container: InputContainer, stream: av.AudioStream) -> float:
    """The track's length where a header states it, and 0 where FFmpeg guesses it from the bit rate."""
    kind = container.format.name
    if kind in _GUESSED_LENGTH or (kind == "mp3" and not stream.start_time):
        return 0.0
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0.0


def read_audio(path: Path) -> Floats:
    """A whole short recording at once."""
    return np.concatenate(list(AudioFile(path).blocks()))


def in_blocks(samples: Floats) -> Iterator[Floats]:
    """Audio in memory as the stream that a file would give."""
    size = int(_BLOCK_SECONDS * SAMPLE_RATE)
    return (samples[start : start + size] for start in range(0, len(samples), size))


def resample(frames: Iterable[av.AudioFrame], seconds: float) -> Iterator[Floats]:
    """Frames of one format as blocks of about `seconds` at 16 kHz, with a column for each channel."""
    fifo, resampler = av.AudioFifo(), av.AudioResampler("flt", rate=SAMPLE_RATE)

    def convert(frame: av.AudioFrame | None) -> Iterator[Floats]:
        for done in resampler.resample(frame):
            yield np.nan_to_num(done.to_ndarray().reshape(done.samples, -1).astype(np.float32), posinf=0, neginf=0)

    for frame in frames:
        frame.pts = None
        fifo.write(frame)
        if fifo.samples >= seconds * frame.sample_rate:
            yield from convert(fifo.read())
    if fifo.samples:
        yield from convert(fifo.read())
    yield from convert(None)


def _shape(frame: av.AudioFrame) -> tuple[str, str, int]:
    """What must stay the same through one resampling."""
    return frame.format.name, frame.layout.name, frame.sample_rate
