"""A SQLite file that records its own format, with transactions, migrations, and plain messages for its failures.

It uses a rollback journal. With a write-ahead log, committed changes would wait in a second file, and a copy of the
first alone would lack them.
"""

import logging
import os
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from earmark.errors import EarmarkError
from earmark.system.os_errors import os_errors_reported

_log = logging.getLogger(__name__)

_BUSY_SECONDS = 120.0
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full; what was saved before is safe, so make room and try again",
    sqlite3.SQLITE_IOERR: "the disk is full or failing; what was saved before is safe",
    sqlite3.SQLITE_BUSY: "another program is keeping it busy; try again when that ends",
    sqlite3.SQLITE_READONLY: "cannot be changed, since it or its folder is read-only",
    sqlite3.SQLITE_READONLY_ROLLBACK: "was left in the middle of a change; its owner must open it once",
    sqlite3.SQLITE_READONLY_DBMOVED: "was moved or replaced while it was open; start this command again",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened; check that it is a file, and its permissions",
    sqlite3.SQLITE_CORRUPT: "is damaged; restore it from a backup",
    sqlite3.SQLITE_NOTADB: "is not a database that earmark made",
}
_CODES = {
    sqlite3.SQLITE_FULL: "disk-full",
    sqlite3.SQLITE_IOERR_WRITE: "disk-full",
    sqlite3.SQLITE_BUSY: "busy",
    sqlite3.SQLITE_READONLY: "read-only",
}
_SETTINGS = (
    "foreign_keys = ON",
    "page_size = 16384",
    "fullfsync = ON",
    "secure_delete = ON",  # deleted rows are overwritten with zeros
    "cache_spill = 4096",  # the file is left untouched until the commit, unless the changes exceed 64 MB
)

Migration = Callable[[sqlite3.Connection], None]
"""A migration turns one version of a format into the next. It runs inside a transaction, which it must not end."""


@dataclass(frozen=True, slots=True)
class Schema:
    name: str
    application: int
    layout: str
    """The SQL statements that create the latest version."""
    migrations: Sequence[Migration] = ()
    """The steps in order, of which the first upgrades version 1."""
    mode: int = 0o666
    """The permissions of a new file, before the user's mask."""

    @property
    def version(self) -> int:
        return len(self.migrations) + 1


class Database:
    """One connection, which threads use in turn. If it is `durable`, a commit waits until the data is on the disk.

    A new or empty file gets the schema's layout, and one in an older format is migrated. A file of any other kind is
    refused untouched.
    """

    def __init__(self, path: Path, schema: Schema, *, durable: bool = True) -> None:
        if sqlite3.sqlite_version_info < (3, 35):
            raise EarmarkError(f"this Python has SQLite {sqlite3.sqlite_version}; use one that has 3.35 or later")
        self.path, self._lock, self._closed = path, threading.RLock(), False
        self._settings = [*_SETTINGS, f"synchronous = {'EXTRA' if durable else 'OFF'}"]
        with os_errors_reported(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            real = path.resolve()
            if not real.exists():
                real.touch(schema.mode)
            self.read_only = not (os.access(real, os.W_OK) and os.access(real.parent, os.W_OK))
        with _sqlite_errors_reported(path), ExitStack() as on_failure:
            self._database = self._open_to_read(real) if self.read_only else self._open(_uri(real, "mode=rw"))
            on_failure.callback(self.close)
            self._prepare(schema)
            on_failure.pop_all()

    def _open(self, uri: str) -> sqlite3.Connection:
        database = sqlite3.connect(uri, timeout=_BUSY_SECONDS, uri=True, isolation_level=None, check_same_thread=False)
        with ExitStack() as on_failure:
            on_failure.callback(database.close)
            for setting in self._settings:
                database.execute(f"PRAGMA {setting}")
            on_failure.pop_all()
        return database

    def _open_to_read(self, real: Path) -> sqlite3.Connection:
        """Release 0.2.0 left its files set to a write-ahead log, which a reader in a read-only folder cannot start."""
        try:
            return self._open(_uri(real, "mode=ro"))
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode not in (sqlite3.SQLITE_READONLY_DIRECTORY, sqlite3.SQLITE_CANTOPEN):
                raise
        return self._private_copy(self._open(_uri(real, "mode=ro&immutable=1")))

    def _private_copy(self, original: sqlite3.Connection) -> sqlite3.Connection:
        """Copy the database into a temporary one, which has no name on the disk and is deleted when it is closed."""
        with closing(original):
            original.backup(copy := self._open(""))
        return copy

    def _prepare(self, schema: Schema) -> None:
        if self.value("PRAGMA schema_version") == 0:
            with self.writing() as database:
                if self.value("PRAGMA schema_version") == 0:  # another program may have been making it too
                    for statement in schema.layout.split(";\n"):
                        database.execute(statement)
                    database.execute(f"PRAGMA application_id = {schema.application}")
                    database.execute(f"PRAGMA user_version = {schema.version}")
        found = self.value("PRAGMA user_version")
        if self.value("PRAGMA application_id") != schema.application or found < 1:
            raise EarmarkError(f"{self.path}: is not {schema.name}")
        if found > schema.version:
            formats = f"is in format {found}, and this release reads up to {schema.version}"
            raise EarmarkError(f"{self.path}: {formats}; upgrade earmark")
        if not self.read_only and self.value("PRAGMA journal_mode") == "wal":
            self._leave_write_ahead_log(schema)
        self.migrated = found < schema.version
        if self.migrated:
            self._migrate(schema)
        self._database.execute(f"PRAGMA query_only = {self.read_only}")

    def _leave_write_ahead_log(self, schema: Schema) -> None:
        """Merge in whatever release 0.2.0 left in the log, and make the file as private as a new one."""
        with suppress(OSError):
            self.path.chmod(self.path.stat().st_mode & (schema.mode | 0o111))
        try:
            self._database.execute("PRAGMA journal_mode = DELETE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            remedy = "close that, and try again"
            raise EarmarkError(f"{self.path}: must be upgraded, but another program has it open; {remedy}") from error

    def _migrate(self, schema: Schema) -> None:
        """All the steps are one transaction, so a kill or a full disk leaves the old version whole."""
        if self.read_only:
            _log.warning("%s: is read-only and in an older format, so a temporary copy is upgraded", self.path)
            self._database = self._private_copy(self._database)
        else:
            _log.warning("%s: upgrading it, once, to this release's format", self.path)
        with self.writing() as database:
            version = self.value("PRAGMA user_version")  # another program may have upgraded the file meanwhile
            for migration in schema.migrations[version - 1 :]:
                migration(database)
            database.execute(f"PRAGMA user_version = {schema.version}")
        if not self.read_only:
            self.compact()

    def compact(self) -> None:
        """Rewrite the file, so that no trace of deleted rows stays in the unused parts of its pages.

        That needs room for a second copy. Without it, the rows themselves have still been overwritten.
        """
        with self._lock, suppress(sqlite3.OperationalError):
            self._database.execute("VACUUM")

    def close(self) -> None:
        with self._lock:
            self._database.close()
            self._closed = True

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Open a transaction that sees one consistent state. Keep it short, as other programs' commits wait for it."""
        with self._transaction("BEGIN") as database:
            yield database

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self._transaction("BEGIN IMMEDIATE") as database:
            yield database

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._lock, _sqlite_errors_reported(self.path):
            if self._closed:
                raise EarmarkError(f"{self.path}: has been closed")
            if self._database.in_transaction:
                yield self._database
                return
            self._database.execute(begin)
            with self._database:
                yield self._database

    def rows(self, query: str, *values: object) -> list[Any]:
        with self.reading() as database:
            try:
                return database.execute(query, values).fetchall()
            except OverflowError as error:
                raise EarmarkError(f"{self.path}: holds no number as large as the one given") from error

    def value(self, query: str, *values: object) -> Any:
        """Return the first column of the first row, or None if there is no row."""
        return next((row[0] for row in self.rows(query, *values)), None)

    def change(self, statement: str, *values: object) -> Any:
        """Run a statement that writes. If it has a RETURNING clause, return the first value that it gives."""
        with self.writing() as database:
            return next((row[0] for row in database.execute(statement, values).fetchall()), None)

    def change_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self.writing() as database:
            database.executemany(statement, rows)


class Table:
    """The queries on one subject in a database. Each method joins the transaction that is open, or makes its own."""

    def __init__(self, database: Database) -> None:
        self._db = database


def _uri(path: Path, options: str) -> str:
    return f"file:{quote(os.fsencode(path), safe='')}?{options}"


@contextmanager
def _sqlite_errors_reported(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0)
        if (cause := _CAUSES.get(code) or _CAUSES.get(code & 0xFF)) is None:
            raise
        raise EarmarkError(f"{path}: {cause}", _CODES.get(code, "refused")) from error
