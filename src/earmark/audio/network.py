"""Network streams, with every server's certificate verified.

Left alone, the FFmpeg in PyAV 18 trusts any certificate, and that in PyAV 19 looks for authorities in a file that
Debian lacks. Neither passes its settings on from an HLS playlist to the segments, so those are opened here.
"""

import io
import ssl
import urllib.request
import warnings
from collections.abc import Mapping
from contextlib import suppress
from http.client import HTTPException

import av
import certifi

TIMEOUT = 10.0

_PROTOCOLS = "http,https,httpproxy,tcp,tls,crypto,rtmp,rtmps,rtsp,rtp,udp,srt"
_LARGEST_SEGMENT = 256 << 20

warnings.filterwarnings(
    "ignore", "The demuxer did not use these options", module=r"earmark\."
)  # those of other protocols


def network_options() -> dict[str, str]:
    return {"protocol_whitelist": _PROTOCOLS, "reconnect": "1", "tls_verify": "1", "ca_file": _authorities()}


def _authorities() -> str:
    """The system's, or those in `SSL_CERT_FILE`. Windows and macOS have no such file."""
    return ssl.get_default_verify_paths().cafile or certifi.where()


def after_redirects(url: str) -> str:
    """A playlist names its segments from where it really is."""
    context = ssl.create_default_context(cafile=_authorities())
    with (
        suppress(OSError, ValueError, HTTPException),
        urllib.request.urlopen(url, None, TIMEOUT, context=context) as answer,
    ):
        return str(answer.url)
    return url


def download(url: str, _flags: int, options: Mapping[str, str]) -> io.BytesIO:
    """A playlist or a segment, for FFmpeg to read. One that cannot be fetched is empty, and the stream goes on."""
    content = io.BytesIO()
    settings = network_options() | {"reconnect": "0"}  # or the end of a range of bytes is taken for a lost connection
    settings |= {name: options[name] for name in ("offset", "end_offset", "key", "iv") if name in options}
    with (
        suppress(av.FFmpegError),
        av.open(url, format="data", container_options=settings, timeout=TIMEOUT) as source,
    ):
        for packet in source.demux():
            content.write(bytes(packet))
            if content.tell() > _LARGEST_SEGMENT:
                break
    content.seek(0)
    return content
