"""Reading and writing users' files."""

import gzip
import lzma
import os
import zlib
from pathlib import Path

from bs4.dammit import UnicodeDammit

from earmark.errors import EarmarkError

LARGEST = 128 << 20


def read_bytes(path: Path) -> bytes:
    """A file's content, unpacked if it is gzip or xz."""
    try:
        with path.open("rb") as file:
            magic = file.peek(2)[:2]
            unpacked = gzip.open(file) if magic == b"\x1f\x8b" else lzma.open(file) if magic == b"\xfd7" else file  # noqa: SIM115
            content = unpacked.read(LARGEST + 1)
    except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile) as error:
        raise EarmarkError(f"{path}: its compressed data is damaged or cut short") from error
    except OSError as error:
        raise EarmarkError(f"{path}: {str(error.strerror).lower()}") from error
    if len(content) > LARGEST:
        raise EarmarkError(f"{path}: is over the limit of {LARGEST >> 20} MB for a text file")
    return content


def decode_text(content: bytes) -> str:
    """By its byte-order mark, else as UTF-8, else as Windows' Latin-1; with `\\n` for every kind of line ending."""
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def text_of(content: bytes, path: Path) -> str:
    text = decode_text(content)
    if text[:1000].count("\0") > 3:
        raise EarmarkError(f"{path}: is not a text file; save it as UTF-8 or, if it is a recording, transcribe it")
    return text


def read_text(path: Path) -> str:
    return text_of(read_bytes(path), path)


def write_whole(path: Path, content: bytes) -> None:
    """Write a file so that a failure leaves what was there before."""
    try:
        if path.exists() and not path.is_file():  # a device or a pipe
            path.write_bytes(content)
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".earmark-{os.getpid()}.partial")
        try:
            draft.write_bytes(content)
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise EarmarkError(f"cannot write {path}: {str(error.strerror).lower()}") from error
