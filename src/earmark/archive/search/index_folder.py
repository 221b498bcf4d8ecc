"""The folder that holds the search index: as private as its archive, and trusted only while its files are intact."""

import json
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from earmark.archive.storage.changes import LogPosition
from earmark.archive.storage.own_folder import share_like
from earmark.system.checksums import Checksums, checksums, verified
from earmark.system.os_errors import os_errors_reported
from earmark.system.writing import write_whole

_LAYOUT_VERSION = 4  # An index in any other layout is rebuilt.
_ALWAYS_VERIFIED_BYTES = 4 << 20


class IndexFolder:
    """Tantivy does not check what it reads: a damaged file makes it panic, or quietly find less."""

    def __init__(self, archive: Path) -> None:
        self._archive = archive.resolve()
        self.path = Path(f"{self._archive}-index")
        self.files = self.path / "tantivy"
        self._stamp_file = self.path / "stamp.json"
        self._known: Checksums = {}
        self._read_up_to = _ALWAYS_VERIFIED_BYTES

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other programs from changing the index, and afterwards give its files the archive's permissions."""
        with os_errors_reported(self.path):
            self.path.mkdir(0o700, exist_ok=True)
            share_like(self._archive, self.path)
            with FileLock(self.path / "earmark.lock"):
                yield
                for path in self.path.rglob("*"):
                    share_like(self._archive, path)

    def stamp(self) -> LogPosition | None:
        """Return the last change that the index holds, or None if the index is missing or cannot be trusted."""
        try:
            kept = json.loads(self._stamp_file.read_bytes())
            found = verified(self.files, kept["files"], read_up_to=self._read_up_to)
            serial, nonce = kept["change"]
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return None
        self._known, self._read_up_to = found or {}, 0
        return LogPosition(serial, nonce) if found and kept.get("layout") == _LAYOUT_VERSION else None

    def distrust(self) -> None:
        """Make the next call of `stamp` verify every file, however large."""
        self._read_up_to = sys.maxsize

    def untouched(self) -> bool:
        """Whether the files are still those of the last `stamp` or `seal`."""
        return verified(self.files, self._known) is not None

    def seal(self, stamp: LogPosition) -> None:
        self._known = checksums((path for path in self.files.iterdir() if path.suffix != ".lock"), self._known)
        content = json.dumps({"layout": _LAYOUT_VERSION, "change": stamp, "files": self._known}).encode()
        if not self._stamp_file.exists() or self._stamp_file.read_bytes() != content:
            write_whole(self._stamp_file, content, overwrite=True)

    def clear(self) -> None:
        self._stamp_file.unlink(missing_ok=True)
        shutil.rmtree(self.files, ignore_errors=True)
        self.files.mkdir(exist_ok=True)
        self._known = {}
