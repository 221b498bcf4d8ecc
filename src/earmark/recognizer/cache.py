"""The user's cache of prepared models. A folder in it is either whole or absent."""

import json
import os
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path

import platformdirs

from earmark.errors import EarmarkError

_CONTENTS = "contents.json"


def cache_root() -> Path:
    return Path(os.environ.get("EARMARK_CACHE") or platformdirs.user_cache_dir("earmark", appauthor=False))


def cached_folder(name: str, fill: Callable[[Path], None]) -> Path:
    """The cache's folder of that name. If it is missing or damaged, one process calls `fill` while others wait."""
    folder = cache_root() / name
    if _is_whole(folder):
        return folder
    from filelock import FileLock

    from earmark.console import console

    draft = folder.with_name(f"{name}.partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder.with_name(f"{name}.lock"))
        if draft.exists():
            console.print("Another run began preparing the model; waiting for it, or taking over if it stopped.")
        with lock:
            if not _is_whole(folder):
                for leftover in (draft, folder):
                    shutil.rmtree(leftover, ignore_errors=True)
                try:
                    draft.mkdir()
                    fill(draft)
                    _seal(draft)
                    draft.rename(folder)
                finally:
                    shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        remedy = "set EARMARK_CACHE to a writable folder with 1 GB free"
        raise EarmarkError(
            f"cannot prepare the model in {folder.parent} ({error.strerror or error}); {remedy}"
        ) from error
    return folder


def _seal(folder: Path) -> None:
    contents = {}
    for path in folder.iterdir():
        with path.open("rb+") as file:
            os.fsync(file.fileno())
        contents[path.name] = [*_stamp(path), _checksum(path)]
    (folder / _CONTENTS).write_text(json.dumps(contents), encoding="utf-8")


def _is_whole(folder: Path) -> bool:
    """Files untouched since they were sealed are trusted; others, such as copies, are read again."""
    try:
        contents = json.loads((folder / _CONTENTS).read_bytes())
        return all(
            _stamp(folder / name) == (size, time) or _checksum(folder / name) == checksum
            for name, (size, time, checksum) in contents.items()
        )
    except (OSError, ValueError):
        return False


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            checksum = zlib.crc32(chunk, checksum)
    return checksum
