"""The other files that hold a recording's audio, byte for byte. They are kept among the archive's settings."""

import json
import os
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

    def _unpacked(self, stored: str | None) -> list[Copy]:
        return [Copy(self._path(os.fsencode(path)), *rest) for path, *rest in json.loads(stored or "[]")]

    def of(self, recording: int) -> list[Copy]:
        return self._unpacked(self._db.value("SELECT value FROM settings WHERE name = 'copies ' || ?", recording))

    def all(self) -> dict[int, list[Copy]]:
        rows = self._db.rows("SELECT name, value FROM settings WHERE name GLOB 'copies *'")
        return {int(name.split()[1]): self._unpacked(stored) for name, stored in rows}

    def has(self, path: Path) -> bool:
        query = """SELECT 1 FROM settings, json_each(settings.value) copy
            WHERE name GLOB 'copies *' AND instr(copy.value, ?) = 2"""
        return bool(self._db.value(query, json.dumps(os.fsdecode(self._packed(path)))))

    def add(self, recording: int, new: Copy) -> None:
        with self._db.writing():
            if new not in (known := self.of(recording)):
                kept = [*(copy for copy in known if copy.path != new.path), new]
                stored = json.dumps([[os.fsdecode(self._packed(path)), *rest] for path, *rest in kept])
                self._db.change("INSERT OR REPLACE INTO settings VALUES ('copies ' || ?, ?)", recording, stored)

    def delete(self, recording: int) -> None:
        self._db.change("DELETE FROM settings WHERE name = 'copies ' || ?", recording)
