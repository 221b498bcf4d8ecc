"""The changes that corrections made to recordings' names. They are kept among the archive's settings."""

import json
import re
from typing import NamedTuple

from earmark.system.database import Table
from earmark.text.words import printable

_UNSAFE = re.compile(r'^\.+|[/\\:*?"<>|]')


def safe_name(wanted: str) -> str:
    """Return a name for a recording that is also safe as a file's name."""
    return _UNSAFE.sub("_", printable(wanted)).encode()[:200].decode(errors="ignore") or "recording"


class RenamingRow(NamedTuple):
    correction: int
    recording: int
    before: str
    after: str


class Renamings(Table):
    def _matching(self, pattern: str) -> list[RenamingRow]:
        rows = self._db.rows(f"SELECT value FROM settings WHERE name GLOB 'renaming {pattern}'")
        return sorted(RenamingRow(*json.loads(stored)) for (stored,) in rows)

    def all(self) -> list[RenamingRow]:
        """The oldest comes first."""
        return self._matching("*")

    def of_correction(self, correction: int) -> list[RenamingRow]:
        return self._matching(f"{correction:d} *")

    def once_named(self, name: str) -> list[int]:
        """Return the recordings that have had this name, with or without a number after it."""
        query = """SELECT json_extract(value, '$[1]') FROM settings WHERE name GLOB 'renaming *' AND
            (json_extract(value, '$[2]') = ?1 OR json_extract(value, '$[2]') BETWEEN ?1 || '-' AND ?1 || '-:')"""
        return [recording for (recording,) in self._db.rows(query, name)]

    def present_names(self) -> dict[str, str]:
        """Map each name that a recording has lost, and that no other has taken, to its present one."""
        query = """SELECT json_extract(value, '$[2]') AS former, r.name FROM settings s
            JOIN recordings r ON r.id = json_extract(value, '$[1]')
            WHERE s.name GLOB 'renaming *' AND former NOT IN (SELECT name FROM recordings)"""
        return dict(self._db.rows(query))

    def add(self, row: RenamingRow) -> None:
        name = f"renaming {row.correction} {row.recording}"
        self._db.change("INSERT INTO settings VALUES (?, ?)", name, json.dumps(row))

    def set_name(self, recording: int, name: str) -> None:
        self._db.change("UPDATE recordings SET name = ? WHERE id = ?", name, recording)

    def delete(self, recording: int) -> None:
        self._db.change("DELETE FROM settings WHERE name GLOB 'renaming * ' || ?", recording)
