"""Decoding any audio or video file into a stream of mono blocks."""

import logging
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from earmark.audio.downmix import Downmix
from earmark.errors import EarmarkError
from earmark.units import SAMPLE_RATE, Floats

_log = logging.getLogger(__name__)

_BLOCK_SECONDS = 4.0
_CLOCK_TOLERANCE = 0.1
_LONGEST_HOLE = 3600.0  # a longer jump in the timestamps is a new clock, not missing audio
_PROMPTLY = {"analyzeduration": "200000", "max_probe_packets": "2"}
_NETWORK = {"protocol_whitelist": "http,https,tcp,tls,crypto,rtmp,rtmps,rtsp,rtp,udp,srt", "reconnect": "1"}
_TIMEOUT = 10.0
_GUESSED_LENGTH = {"aac", "ac3", "eac3", "amr", "mpeg", "mpegts"}


class AudioFile:
    """A recording, read once from start to end. Sample n of its blocks is at n / 16,000 s on a player's clock."""

    def __init__(self, source: Path | str) -> None:
        """A path is always a file; text is a stream's URL, or `-` for standard input."""
        self.name = "standard input" if source == "-" else str(source)
        self.seconds: float | None = None
        """Its length if it states one, once reading has begun."""
        self._source = source
        self._damaged_at: float | None = None
        self._position = 0.0

    def blocks(self, seconds: float = _BLOCK_SECONDS) -> Iterator[Floats]:
        downmix = Downmix()
        with open_container(self._source, self.name) as container:
            stream = audio_track(container, self.name)
            self.seconds = container.duration / av.time_base if container.duration else None
            for _, frames in groupby(self._frames(container, stream), frame_shape):
                for channels in resample(frames, seconds):
                    yield downmix(channels)
        if not self._position:
            raise EarmarkError(f"{self.name}: its audio track is empty or too damaged to decode")
        if self._damaged_at is not None:
            _log.warning("%s: damaged or cut short near %.1f s; the readable part is kept", self.name, self._damaged_at)

    def _frames(self, container: InputContainer, stream: av.AudioStream) -> Iterator[av.AudioFrame]:
        """The decoded frames, with silence wherever their timestamps say that audio is missing."""
        origin = (container.start_time or 0) / av.time_base
        for frame in self._decoded(container, stream):
            hole = 0.0 if frame.time is None else frame.time - origin - self._position
            if _CLOCK_TOLERANCE < hole <= _LONGEST_HOLE:
                if self._position and hole > 0.5:
                    self._damage()
                yield from _silence(frame, hole)
                self._position += hole
            elif abs(hole) > 10:
                origin += hole
            self._position += frame.samples / frame.sample_rate
            yield frame
        if isinstance(self._source, Path) and self._position < self._promised_seconds(container, stream) - 1:
            self._damage()

    def _decoded(self, container: InputContainer, stream: av.AudioStream) -> Iterator[av.AudioFrame]:
        try:
            for packet in container.demux(stream):
                if packet.is_corrupt:
                    self._damage()
                try:
                    yield from stream.decode(packet)
                except av.FFmpegError:
                    self._damage()
        except av.FFmpegError:
            self._damage()

    def _promised_seconds(self, container: InputContainer, stream: av.AudioStream) -> float:
        """The track's length where a header states it, and 0 where FFmpeg guesses it from the bit rate."""
        kind = container.format.name
        if kind in _GUESSED_LENGTH or (kind == "mp3" and not stream.start_time):
            return 0.0
        if stream.duration and stream.time_base:
            return float(stream.duration * stream.time_base)
        return (self.seconds or 0.0) if len(container.streams) == 1 else 0.0

    def _damage(self) -> None:
        if self._damaged_at is None:
            self._damaged_at = self._position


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


def open_container(source: Path | str, name: str) -> InputContainer:
    if isinstance(source, Path) and source.is_dir():
        raise EarmarkError(f"{name}: is a folder; name the recordings in it")
    try:
        if isinstance(source, Path):
            return av.open(f"file:{source}", metadata_errors="replace")
        if source == "-":
            return av.open("pipe:0", metadata_errors="replace", container_options=_PROMPTLY)
        return av.open(source, metadata_errors="replace", container_options=_PROMPTLY | _NETWORK, timeout=_TIMEOUT)
    except (FileNotFoundError, PermissionError, ConnectionError) as error:
        raise EarmarkError(f"{name}: {str(error.strerror).lower()}") from error
    except av.FFmpegError as error:
        raise EarmarkError(f"{name}: is not audio or video that FFmpeg can read ({error.strerror})") from error


def audio_track(container: InputContainer, name: str) -> av.AudioStream:
    stream = container.streams.best("audio")
    if not isinstance(stream, av.AudioStream) or stream.codec_context is None:
        raise EarmarkError(f"{name}: has no audio track that FFmpeg can decode")
    return stream


def frame_shape(frame: av.AudioFrame) -> tuple[str, str, int]:
    """What must stay the same through one resampling."""
    return frame.format.name, frame.layout.name, frame.sample_rate


def _silence(like: av.AudioFrame, seconds: float) -> Iterator[av.AudioFrame]:
    total, rate = round(seconds * like.sample_rate), like.sample_rate
    zero = b"\x80" if like.format.name.startswith("u8") else b"\0"
    for done in range(0, total, rate):
        frame = av.AudioFrame(like.format.name, like.layout, min(rate, total - done))
        frame.sample_rate = rate
        for plane in frame.planes:
            plane.update(zero * plane.buffer_size)
        yield frame
