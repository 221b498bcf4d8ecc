"""Temporary folders, which may hold a user's audio or text, and so must not outlast a program that was killed."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from filelock import FileLock

from earmark.system.os_errors import os_errors_reported

_PREFIX, _LOCK, _CLAIMED = "earmark-", ".lock", ".claimed"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield a new private folder, which is deleted after the block or, after a kill, by the next such block."""
    with ExitStack() as stack:
        with os_errors_reported("cannot write in the temporary folder", "make room there, or set TMPDIR"):
            _clear_abandoned()
            folder = Path(stack.enter_context(TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True)))
            stack.enter_context(FileLock(folder / _LOCK, thread_local=False))
            (folder / _CLAIMED).touch()
        yield folder


def _clear_abandoned() -> None:
    """A folder is claimed only once it is locked, so one that is claimed and free is no longer in use."""
    for folder in Path(gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):  # which includes the lock's timeout
            if (folder / _CLAIMED).exists() and not folder.is_symlink():
                with FileLock(folder / _LOCK, timeout=0):
                    pass
                shutil.rmtree(folder)
