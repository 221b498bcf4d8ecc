"""Reading and writing users' files."""

import gzip
import lzma
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase, TextIOWrapper
from pathlib import Path
from typing import BinaryIO, cast

from earmark.errors import EarmarkError

LARGEST = 128 << 20


@contextmanager
def explaining(subject: object) -> Iterator[None]:
    """Turn the system's refusal into a message that starts with `subject`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise EarmarkError(f"{subject}: {str(error.strerror or error).lower()}") from error


@contextmanager
def _unpacked(path: Path) -> Iterator[BufferedIOBase]:
    with explaining(path), path.open("rb") as file:
        magic = file.peek(2)[:2]
        try:
            yield gzip.open(file) if magic == b"\x1f\x8b" else lzma.open(file) if magic == b"\xfd7" else file  # noqa: SIM115
        except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile) as error:
            raise EarmarkError(f"{path}: its compressed data is damaged or cut short") from error


def read_bytes(path: Path) -> bytes:
    """A file's content, unpacked if it is gzip or xz."""
    with _unpacked(path) as file:
        content = file.read(LARGEST + 1)
    if len(content) > LARGEST:
        raise EarmarkError(f"{path}: is over the limit of {LARGEST >> 20} MB for a text file")
    return content


def read_start(path: Path) -> str:
    """Enough of a file, as text, to tell what it is."""
    with _unpacked(path) as file:
        return decode_text(file.read(1 << 14))


def read_lines(path: Path) -> Iterator[str]:
    """A UTF-8 text of any size, a line at a time. An endless line comes in parts."""
    with _unpacked(path) as file, TextIOWrapper(cast(BinaryIO, file), "utf-8-sig") as text:
        try:
            yield from iter(lambda: text.readline(1 << 20), "")
        except UnicodeDecodeError as error:
            raise EarmarkError(f"{path}: is not UTF-8 text; save it as UTF-8") from error


def decode_text(content: bytes) -> str:
    """By its byte-order mark, else as UTF-8, else as Windows' Latin-1; with `\\n` for every kind of line ending."""
    from bs4.dammit import UnicodeDammit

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
    with explaining(f"cannot write {path}"):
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


def stem_of(path: Path) -> str:
    """The name without its ending, or without both if it is compressed."""
    return Path(path.stem).stem if path.suffix.lower() in (".gz", ".xz") else path.stem
