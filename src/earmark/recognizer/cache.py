"""The user's cache of prepared models. A folder in it is either whole or absent."""

import json
import os
import shutil
from collections.abc import Callable
from pathlib import Path

import platformdirs

from earmark.checksums import checksums, verified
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
    for path in (files := list(folder.iterdir())):
        with path.open("rb+") as file:
            os.fsync(file.fileno())
    (folder / _CONTENTS).write_text(json.dumps(checksums(files)), encoding="utf-8")


def _is_whole(folder: Path) -> bool:
    try:
        return verified(folder, json.loads((folder / _CONTENTS).read_bytes())) is not None
    except (OSError, ValueError):
        return False
