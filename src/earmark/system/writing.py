"""Writing users' files, so that neither a failure nor a second run destroys what was there."""

import filecmp
import logging
import os
import secrets
import shutil
import threading
import time
from contextlib import suppress
from functools import lru_cache, partial
from itertools import count
from pathlib import Path

from earmark.system.os_errors import os_errors_reported

_log = logging.getLogger(__name__)

_DRAFT, _ABANDONED_SECONDS = ".earmark-{}.partial", 600

_replacing = threading.Lock()


def write_whole(path: Path, content: bytes, *, overwrite: bool = False, mode: int = 0o666) -> None:
    """Write a file in one step. Unless told to `overwrite`, a different file of that name is kept as a backup.

    A new file has no permissions beyond those in `mode`, and one that is replaced keeps its own.
    """
    with os_errors_reported(f"cannot write {path}"):
        if path.exists() and not path.is_file():  # a device or a pipe
            path.write_bytes(content)
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        _clear_abandoned_drafts(target.parent, time.time() // _ABANDONED_SECONDS)
        draft = target.with_name(_DRAFT.format(secrets.token_hex(8)))
        try:
            with open(draft, "xb", opener=partial(os.open, mode=mode)) as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            with _replacing:
                if not overwrite and target.exists() and target.stat().st_size and not _same(target, draft):
                    _log.warning("%s already existed; the old file is kept as %s", path, _set_aside(target).name)
                draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@lru_cache
def _clear_abandoned_drafts(folder: Path, _period: float) -> None:
    """Delete what killed programs left in a folder, once in each period. A recent draft may still be in use."""
    for draft in folder.glob(_DRAFT.format("*")):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()


def is_backup(path: Path) -> bool:
    """Whether the file is an older copy of another, left by earmark or by a text editor."""
    return path.name.lower().endswith((".bak", "~"))


def _set_aside(path: Path) -> Path:
    """Rename a file to `NAME.bak`, or to `NAME.2.bak` and so on where earlier backups differ from it."""
    names = (path.with_name(f"{path.name}{f'.{number}' * (number > 1)}.bak") for number in count(1))
    return path.replace(next(name for name in names if not os.path.lexists(name) or _same(name, path)))


def _same(first: Path, second: Path) -> bool:
    filecmp.clear_cache()  # it would trust sizes and times, which a quick edit can leave as they were
    return first.is_file() and filecmp.cmp(first, second, shallow=False)
