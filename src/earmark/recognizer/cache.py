"""The user's cache of prepared models. A folder in it is either whole or absent."""

import json
import os
import shutil
from collections.abc import Callable
from pathlib import Path

import platformdirs

from earmark.system.checksums import checksums, verified
from earmark.system.os_errors import os_errors_reported

_CONTENTS = "contents.json"


def cache_root() -> Path:
    return Path(os.environ.get("EARMARK_CACHE") or platformdirs.user_cache_dir("earmark", appauthor=False))


def cached_folder(name: str, fill: Callable[[Path], None]) -> Path:
    """Return the cache's folder of that name. If it is missing or damaged, one process fills it while others wait."""
    folder = cache_root() / name
    if _is_whole(folder):
        return folder
    from filelock import FileLock

    from earmark.system.console import console

    draft = folder.with_name(f"{name}.partial")
    if os.path.lexists(folder):
        console.print(f"{folder} is damaged, and has to be made again.")
    remedy = "set EARMARK_CACHE to a writable folder with 1 GB free"
    with os_errors_reported(f"cannot prepare the model in {folder.parent}", remedy):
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
                    _record_checksums(draft)
                    draft.rename(folder)
                finally:
                    shutil.rmtree(draft, ignore_errors=True)
    return folder


def _record_checksums(folder: Path) -> None:
    for path in (files := list(folder.iterdir())):
        with path.open("rb+") as file:
            os.fsync(file.fileno())
    (folder / _CONTENTS).write_text(json.dumps(checksums(files)), encoding="utf-8")


def _is_whole(folder: Path) -> bool:
    try:
        return verified(folder, json.loads((folder / _CONTENTS).read_bytes())) is not None
    except (OSError, ValueError):
        return False
