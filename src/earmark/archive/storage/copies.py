"""The other files that hold a recording's audio, byte for byte."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from earmark.archive.storage.own_folder import OwnFolder
from earmark.system.database import Database, Table


class Copy(NamedTuple):
    path: Path
    size: int
    digest: str


class Copies(Table):
    def __init__(self, database: Database, folder: OwnFolder) -> None:
        super().__init__(database)
        self._packed, self._path = folder.packed, folder.unpacked

    def of(self, recording: int) -> list[Copy]:
        rows = self._db.rows("SELECT path, size, digest FROM copies WHERE recording = ? ORDER BY rowid", recording)
        return [Copy(self._path(path), size, digest) for path, size, digest in rows]

    def digests(self) -> defaultdict[int, set[str]]:
        """Return the digests of each recording's copies."""
        found = defaultdict[int, set[str]](set)
        for recording, digest in self._db.rows("SELECT recording, digest FROM copies"):
            found[recording].add(digest)
        return found

    def add(self, recording: int, new: Copy) -> None:
        if new not in self.of(recording):
            values = recording, self._packed(new.path), new.size, new.digest
            self._db.change("INSERT OR REPLACE INTO copies VALUES (?, ?, ?, ?)", *values)
