"""Decoding any audio or video file into a stream of mono blocks."""

import gc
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
from av.filter import Graph

from earmark.audio.container import Location, display_name, has_open_end, is_file, ogg_links, open_container
from earmark.audio.downmix import Downmix, Mix, mix_tracks
from earmark.audio.tracks import choose_streams
from earmark.errors import EarmarkError
from earmark.transcript import Gap, to_millisecond
from earmark.units import SAMPLE_RATE, Floats

_log = logging.getLogger(__name__)

_BLOCK_SECONDS = 4.0
_TOLERANCE_SECONDS = 0.1
_MIN_GAP_SECONDS = 0.5  # a shorter hole in the timestamps is only jitter
_MAX_HOLE_SECONDS = 3600.0  # a longer jump in the timestamps is a new clock, not missing audio
_MAX_LAG_SECONDS = 1.0  # a track that falls further behind the others in a stream is taken to be silent
_GUESSED_LENGTH = {"aac", "ac3", "eac3", "amr", "mpeg", "mpegts"}

Packets = Iterable["av.Packet[Any]"]
Watch = Callable[[float], None]
"""Called as a recording is decoded, with the seconds read so far. It stops the reading by raising an exception."""


class AudioFile:
    """A recording that is read once from start to end. Sample n of its blocks is at n / 16,000 s on a player's clock.

    The numbered `tracks` are mixed. By default those are all tracks but commentaries and dubs, given the `language`.
    """

    def __init__(
        self, source: Location, tracks: Sequence[int] = (), language: str | None = None, watch: Watch | None = None
    ) -> None:
        self.name = display_name(source)
        self.seconds: float | None = None
        """The length that the source states, if any. It is set once reading has begun."""
        self._source, self._tracks, self._language, self._watch = source, tracks, language, watch
        self._damage_times: list[float] = []
        self._pending_gaps: list[Gap] = []
        self._samples_read = 0

    def blocks(self, seconds: float = _BLOCK_SECONDS, mix: Mix | None = None, *, warn: bool = True) -> Iterator[Floats]:
        """Yield the audio. `mix` makes one channel of a track's channels, which are by default averaged."""
        parts: Sequence[tuple[int, int] | None] = ogg_links(self._source)
        try:
            for part in parts or [None]:
                for block in self._part_blocks(part, seconds, mix):
                    self._samples_read += len(block)
                    if self._watch:
                        self._watch(self._samples_read / SAMPLE_RATE)
                    yield block
        except EarmarkError:
            if not self._samples_read:
                raise
            self._damage_times.append(self._samples_read / SAMPLE_RATE)
        if not self._samples_read:
            problem = f"{self.name}: its audio track is empty or too damaged to decode"
            streamed = ", or is in a format such as MP4 that must be saved as a file first"
            raise EarmarkError(problem + streamed * (not is_file(self._source)), "not-audio", name=Path(self.name).name)
        if warn and self._damage_times:
            first = min(self._damage_times)
            _log.warning("%s: damaged or cut short near %.1f s; the readable part is kept", self.name, first)

    def blocks_and_gaps(self, seconds: float) -> Iterator[Floats | Gap]:
        """Yield the blocks, and a gap wherever audio is missing, since readers of live captions see no warnings."""
        for block in chain(self.blocks(seconds), [None]):
            while self._pending_gaps:
                yield self._pending_gaps.pop(0)
            if block is not None:
                yield block

    def _part_blocks(self, part: tuple[int, int] | None, seconds: float, mix: Mix | None) -> Iterator[Floats]:
        """Decode the source or a byte range of it. A file is opened once per track, as its tracks may lie far apart."""
        began, from_file = self._samples_read / SAMPLE_RATE, is_file(self._source)

        def on_damage(start: float, end: float) -> None:
            self._damage_times.append(began + start)
            if end - start > _MIN_GAP_SECONDS:
                self._pending_gaps.append(Gap(to_millisecond(began + start), to_millisecond(began + end)))

        with ExitStack() as stack:
            container = stack.enter_context(open_container(self._source, part))
            self.seconds = container.duration / av.time_base if container.duration and not part else None
            streams = choose_streams(container, self.name, self._tracks, self._language)
            if from_file:
                for index, stream in enumerate(streams[1:], 1):
                    reopened = stack.enter_context(open_container(self._source, part))
                    streams[index] = cast(av.AudioStream, reopened.streams[stream.index])
            decoders = [TrackDecoder(container, stream, 0.0, on_damage) for stream in streams]
            packets = partial(self._packets, now=lambda: began + decoders[0].position)
            feeds = [packets([stream]) for stream in streams] if from_file else tee(packets(streams), len(streams))
            tracks = [decoder.blocks(feed, seconds, mix) for decoder, feed in zip(decoders, feeds, strict=True)]
            yield from mix_tracks(tracks)
            for decoder, stream in zip(decoders, streams, strict=True):
                if self._source != "-" and decoder.position < (stated := _track_seconds(container, stream)) - 1:
                    on_damage(decoder.position, stated)

    def _packets(self, streams: Sequence[av.AudioStream], now: Callable[[], float]) -> Packets:
        """Yield the packets and note any damage. A corrupt last packet is normal in a stream written with no length."""
        open_end, suspect = has_open_end(self._source), False
        try:
            for packet in cast(InputContainer, streams[0].container).demux(*streams):
                if (suspect and packet.size) or (packet.is_corrupt and not open_end):
                    self._damage_times.append(now())
                suspect = packet.is_corrupt
                yield packet
        except av.FFmpegError:
            self._damage_times.append(now())


class TrackDecoder:
    """Turns one track's packets into mono blocks, with silence wherever their timestamps say that audio is missing."""

    def __init__(
        self,
        container: InputContainer,
        stream: av.AudioStream,
        start: float | None,
        on_damage: Callable[[float, float], None] = lambda *_: None,
    ) -> None:
        """`on_damage` is called with the start and end time of each stretch of damaged or missing audio."""
        self.start = start
        """The time at which the first block begins. If None, it is set to the time of the first frame."""
        self.position = start or 0.0
        self._stream, self._on_damage = stream, on_damage
        self._origin = (container.start_time or 0) / av.time_base

    def blocks(self, packets: Packets, seconds: float, mix: Mix | None = None) -> Iterator[Floats]:
        """Decode this track. Other tracks' packets serve as a clock, so a stopped track does not hold up the mix."""
        mix = mix or Downmix()
        try:
            for _, frames in groupby(self._frames(packets), _frame_format):
                yield from map(mix, resample(frames, seconds))
        except av.FFmpegError:  # a damaged header may state a rate or a layout that cannot be converted
            self._on_damage(self.position, self.position)

    def _frames(self, packets: Packets) -> Iterator[av.AudioFrame]:
        last, idle = av.AudioFrame("flt", "mono", 1), False
        last.sample_rate = SAMPLE_RATE
        for packet in packets:
            if packet.stream.index != self._stream.index:
                behind = 0 if packet.pts is None else packet.pts * packet.time_base - self._origin - self.position
                if _MAX_LAG_SECONDS + _TOLERANCE_SECONDS < behind <= _MAX_HOLE_SECONDS:
                    idle = True
                    yield from self._silence(last, float(behind) - _MAX_LAG_SECONDS)
                continue
            for last in self._decoded(packet):
                if self.start is None:
                    self.start = self.position = (last.time or 0) - self._origin
                hole = 0.0 if last.time is None else last.time - self._origin - self.position
                if _TOLERANCE_SECONDS < hole <= _MAX_HOLE_SECONDS:
                    if self.position and hole > _MIN_GAP_SECONDS and not idle:
                        self._on_damage(self.position, self.position + hole)
                    yield from self._silence(last, hole)
                elif abs(hole) > 10:
                    self._origin += hole
                self.position, idle = self.position + last.samples / last.sample_rate, False
                yield last

    def _decoded(self, packet: "av.Packet[Any]") -> list[av.AudioFrame]:
        try:
            return self._stream.decode(packet)
        except av.FFmpegError:
            self._on_damage(self.position, self.position)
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


def _track_seconds(container: InputContainer, stream: av.AudioStream) -> float:
    """Return the track's length if a header states it, or 0 if FFmpeg only guesses it from the bit rate."""
    kind = container.format.name
    if kind in _GUESSED_LENGTH or (kind == "mp3" and not stream.start_time):
        return 0.0
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0.0


def read_audio(path: Path) -> Floats:
    """Decode a whole recording into memory, which suits only short ones."""
    return np.concatenate(list(AudioFile(path).blocks()))


def in_blocks(samples: Floats) -> Iterator[Floats]:
    """Split audio in memory into blocks, as reading it from a file would."""
    size = int(_BLOCK_SECONDS * SAMPLE_RATE)
    return (samples[start : start + size] for start in range(0, len(samples), size))


def resample(frames: Iterable[av.AudioFrame], seconds: float) -> Iterator[Floats]:
    """Convert frames of one format to blocks of about `seconds` at 16 kHz, with a column for each channel."""
    fifo, resampler = av.AudioFifo(), av.AudioResampler("flt", rate=SAMPLE_RATE)

    def convert(frame: av.AudioFrame | None) -> Iterator[Floats]:
        for done in resampler.resample(frame):
            yield np.nan_to_num(done.to_ndarray().reshape(done.samples, -1).astype(np.float32), posinf=0, neginf=0)

    try:
        for frame in frames:
            frame.pts = None
            fifo.write(frame)
            if fifo.samples >= seconds * frame.sample_rate:
                yield from convert(fifo.read())
        if fifo.samples:
            yield from convert(fifo.read())
        yield from convert(None)
    finally:
        _free(resampler)


def _free(resampler: av.AudioResampler) -> None:
    """Break the cycle between the resampler's graph and its filters, for which PyAV has no call.

    It holds megabytes in a handful of objects, so hundreds of recordings' worth would await the garbage collector.
    """
    graphs = [held for held in gc.get_referents(resampler) if isinstance(held, Graph)]
    for table in gc.get_referents(*graphs):
        if isinstance(table, dict | list):
            table.clear()


def _frame_format(frame: av.AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate
