"""A SQLite file that says what it is, with transactions, and with messages for its failures."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from earmark.errors import EarmarkError
from earmark.files import explaining

_PATIENCE = 120.0
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full; what was saved before is safe, so make room and try again",
    sqlite3.SQLITE_IOERR: "the disk is full or failing; what was saved before is safe",
    sqlite3.SQLITE_BUSY: "another program has been writing to it for too long; try again when that ends",
    sqlite3.SQLITE_READONLY: "cannot be changed, since it or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened; check that it is a file, and its permissions",
    sqlite3.SQLITE_CORRUPT: "is damaged; restore it from a backup",
    sqlite3.SQLITE_NOTADB: "is not a database that earmark made",
}


@dataclass(frozen=True, slots=True)
class Kind:
    name: str
    application: int
    version: int
    layout: str


class Database:
    """One connection, which threads take in turn. If `durable`, a committed transaction is on the disk.

    A new or empty file gets the kind's layout. A file of any other kind is refused untouched.
    """

    def __init__(self, path: Path, kind: Kind, *, durable: bool = True) -> None:
        if sqlite3.sqlite_version_info < (3, 35):
            raise EarmarkError(f"this Python has SQLite {sqlite3.sqlite_version}; use one that has 3.35 or later")
        self.path, self._lock = path, threading.RLock()
        with explaining(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            real = path.resolve()
            self.read_only = real.exists() and not (os.access(real, os.W_OK) and os.access(real.parent, os.W_OK))
            # Reading a write-ahead log needs a file beside it, which a read-only folder cannot get.
            mode = "rwc" if not self.read_only else "ro" if Path(f"{real}-wal").exists() else "ro&immutable=1"
        address = f"file:{quote(os.fsencode(real), safe='')}?mode={mode}"
        with _explained(path), ExitStack() as unless_fit:
            self._database = sqlite3.connect(
                address, _PATIENCE, uri=True, isolation_level=None, check_same_thread=False
            )
            unless_fit.callback(self._database.close)
            self._prepare(kind, durable)
            unless_fit.pop_all()

    def _prepare(self, kind: Kind, durable: bool) -> None:
        for setting in ("foreign_keys = ON", "page_size = 16384", f"synchronous = {2 * durable}", "fullfsync = ON"):
            self._database.execute(f"PRAGMA {setting}")
        if self.value("PRAGMA schema_version") == 0:
            with self.writing() as database:
                if self.value("PRAGMA schema_version") == 0:  # another program may have been making it too
                    for statement in kind.layout.split(";\n"):
                        database.execute(statement)
                    database.execute(f"PRAGMA application_id = {kind.application}")
                    database.execute(f"PRAGMA user_version = {kind.version}")
        if self.value("PRAGMA application_id") != kind.application:
            raise EarmarkError(f"{self.path}: is not {kind.name}")
        if (found := self.value("PRAGMA user_version")) != kind.version:
            raise EarmarkError(
                f"{self.path}: is in format {found}, and this release reads {kind.version}; upgrade earmark"
            )
        with suppress(sqlite3.OperationalError):  # busy or read-only: the rollback journal is as safe, only slower
            self._database.execute("PRAGMA journal_mode = WAL")

    def close(self) -> None:
        with self._lock:
            self._database.close()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view."""
        with self._transaction("BEGIN") as database:
            yield database

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self._transaction("BEGIN IMMEDIATE") as database:
            yield database

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._lock, _explained(self.path):
            if self._database.in_transaction:
                yield self._database
                return
            self._database.execute(begin)
            with self._database:
                yield self._database

    def rows(self, query: str, *values: object) -> list[Any]:
        with self.reading() as database:
            return database.execute(query, values).fetchall()

    def value(self, query: str, *values: object) -> Any:
        return next((row[0] for row in self.rows(query, *values)), None)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        if (cause := _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)) is None:
            raise
        raise EarmarkError(f"{path}: {cause}") from error
