"""Opening a file, a pipe or a network stream with FFmpeg."""

import errno
import mmap
import os
import re
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from earmark.audio.given import COPY_PREFIX
from earmark.audio.urls import TIMEOUT, after_redirects, download, network_options
from earmark.errors import EarmarkError
from earmark.system.os_errors import cause_of

Location = Path | str
"""A path is always a file; text is a stream's URL, or `-` for standard input."""

_LOW_LATENCY = {"analyzeduration": "200000", "max_probe_packets": "2"}
# PyAV 18 fails on a title that is not UTF-8 unless told otherwise. PyAV 19 does not, and has no such argument.
_ANY_METADATA: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.partition(".")[0]) < 19 else {}
_MAX_TRAILING_BYTES = 1 << 14
_OGG_FIRST_PAGE = b"OggS\0\x02"
_UNKNOWN_SIZES = (range(1), range(0x7FFF_0000, 0x8000_0100), range(0xFFFF_FF00, 1 << 32))
# These formats name further files or addresses, which FFmpeg would open on behalf of whoever wrote the file.
_REFERRING = set("avisynth concat dash dvdvideo hls image2 imf mlv rtp rtsp sap sdp vapoursynth vobsub".split())
_SELF_CONTAINED = {"format_whitelist": ",".join(av.formats_available - _REFERRING)}
_PLAYLISTS = (b"#EXTM3U", b"ffconcat")


def display_name(source: Location) -> str:
    """Return the source's name for messages, without any password or key that its URL holds."""
    if isinstance(source, Path):
        return source.name.removeprefix(COPY_PREFIX) if source.name.startswith(COPY_PREFIX) else str(source)
    return "standard input" if source == "-" else re.sub(r"(?<=://)[^/]*@|\?.*", "", source)


def open_container(source: Location, part: tuple[int, int] | None = None) -> InputContainer:
    """Open the source. If `part` is given, only that range of a file's bytes is read, as if it were a whole file.

    Only a stream's URL may lead elsewhere. A file or a pipe that is really a playlist is refused, whatever its name.
    """
    name = display_name(source)
    if isinstance(source, Path) and source.is_dir():
        raise EarmarkError(f"{name}: is a folder; name the recordings in it")
    try:
        if isinstance(source, Path):
            url = f"subfile,,start,{part[0]},end,{part[1]},,:file:{source}" if part else f"file:{source}"
            length = {"ignore_length": "1"} if _outgrows_header(source) else {}
            return _open(url, container_options=_SELF_CONTAINED | length)
        if source == "-":
            return _open("pipe:0", container_options=_SELF_CONTAINED | _LOW_LATENCY)
        return _open_stream(source)
    except (FileNotFoundError, PermissionError, ConnectionError) as error:
        raise EarmarkError(f"{name}: {cause_of(error)}") from error
    except av.error.ProtocolNotFoundError as error:
        remedy = "relay it with: ffmpeg -i URL -f wav - | earmark live -"
        raise EarmarkError(f"{name}: the FFmpeg that comes with earmark lacks this protocol; {remedy}") from error
    except av.FFmpegError as error:
        if isinstance(source, str) and source != "-" and not isinstance(error, av.error.InvalidDataError):
            secure = source.lower().startswith(("https", "rtmps"))
            also = ", and the server's certificate; SSL_CERT_FILE names a private authority" if secure else ""
            raise EarmarkError(f"{name}: cannot be opened ({error.strerror}); check the address{also}") from error
        if _header(source).startswith(_PLAYLISTS):
            raise EarmarkError(f"{name}: is a playlist, not a recording; give the recordings that it lists") from error
        raise EarmarkError(f"{name}: is not audio or video that FFmpeg can read ({error.strerror})") from error


def _open(url: str, **settings: Any) -> InputContainer:
    container: InputContainer = av.open(url, "r", **settings, **_ANY_METADATA)
    return container


def _open_stream(url: str) -> InputContainer:
    """Open a URL, and open it again as an HLS playlist if it is one or if it fails as a playlist's segment would."""
    try:
        container = _open(url, container_options=_LOW_LATENCY | network_options(), timeout=TIMEOUT)
    except av.FFmpegError as error:
        may_be_playlist = isinstance(error, av.error.InvalidDataError) or error.errno == errno.EIO
        if may_be_playlist and url.lower().startswith("http"):
            with suppress(av.FFmpegError):
                return _open_playlist(url)
        raise
    if container.format.name != "hls":
        return container
    container.close()
    return _open_playlist(url)


def _open_playlist(url: str) -> InputContainer:
    options = _LOW_LATENCY | {"http_persistent": "0", "http_multiple": "0"}
    return _open(after_redirects(url), format="hls", container_options=options, io_open=download)


def ogg_links(source: Location) -> list[tuple[int, int]]:
    """Return the byte range of each link in a chained Ogg file (several files joined), or nothing for other files.

    FFmpeg stops at a link whose format differs from the previous link's, so each link is opened alone.
    """
    if _header(source)[:6] != _OGG_FIRST_PAGE:
        return []
    starts, page_end = [], -1
    with Path(source).open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        at = 0
        while (at := content.find(_OGG_FIRST_PAGE, at)) >= 0:
            if at != page_end:  # a link with several tracks opens with a first page for each
                starts.append(at)
            count = sum(content[at + 26 : at + 27])
            at = page_end = at + 27 + count + sum(content[at + 27 : at + 27 + count])
        return list(pairwise([*starts, len(content)])) if len(starts) > 1 else []


def has_open_end(source: Location) -> bool:
    """Whether the source was written with no length, as to a pipe, so that it may end in the middle of a packet."""
    header = _header(source)
    size = int.from_bytes(header[4:8], "little")
    return not header or (header[:4] == b"RIFF" and any(size in sizes for sizes in _UNKNOWN_SIZES))


def _outgrows_header(path: Path) -> bool:
    """Whether the file is a WAV that goes on well past its stated end, as it does when its recorder crashed."""
    header = _header(path)
    return header[:4] == b"RIFF" and path.stat().st_size > int.from_bytes(header[4:8], "little") + _MAX_TRAILING_BYTES


def stated_seconds(path: Path) -> float | None:
    """Return the length that a file states, or None if it states none or can be read only once."""
    if is_file(path):
        with suppress(EarmarkError), open_container(path) as container:  # decoding it will say what is wrong
            return container.duration / av.time_base if container.duration else None
    return None


def counted_seconds(path: Path, most: float) -> float:
    """Return a file's length from its audio's timestamps, without decoding it, or stop soon after `most` seconds."""
    seconds = 0.0
    with suppress(EarmarkError, av.FFmpegError), open_container(path) as container:  # decoding will say what is wrong
        origin = (container.start_time or 0) / av.time_base
        for packet in container.demux(container.streams.audio[:1]):
            if packet.pts is not None and (seconds := float(packet.pts * packet.time_base) - origin) > most:
                break
    return seconds


def is_file(source: Location) -> bool:
    """Whether the source can be read more than once, unlike a pipe or a stream."""
    return isinstance(source, Path) and os.path.isfile(source)  # noqa: PTH113 - never raises


def _header(source: Location) -> bytes:
    with suppress(OSError):  # opening it as audio will say why
        if is_file(source):
            with Path(source).open("rb") as file:
                return file.read(8)
    return b""
