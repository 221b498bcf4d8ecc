"""The changes that corrections made to recordings' names."""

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
    def of_correction(self, correction: int) -> list[RenamingRow]:
        query = "SELECT correction, recording, before, after FROM renamings WHERE correction = ? ORDER BY recording"
        return list(map(RenamingRow._make, self._db.rows(query, correction)))

    def latest_on_top_of(self, correction: int) -> int | None:
        """Return the latest standing correction that has renamed any of the same recordings since this one."""
        query = """SELECT max(c.id) FROM renamings JOIN corrections c ON c.id = correction
            WHERE c.id > ?1 AND NOT undone AND recording IN (SELECT recording FROM renamings WHERE correction = ?1)"""
        return self._db.value(query, correction) or None

    def once_named(self, name: str) -> list[int]:
        """Return the recordings that have had this name, with or without a number after it."""
        query = "SELECT recording FROM renamings WHERE before = ?1 OR before BETWEEN ?1 || '-' AND ?1 || '-:'"
        return [recording for (recording,) in self._db.rows(query, name)]

    def present_names(self) -> dict[str, str]:
        """Map each name that a recording has lost, and that no other has taken, to its present one."""
        query = """SELECT before, name FROM renamings JOIN recordings r ON r.id = recording
            WHERE before NOT IN (SELECT name FROM recordings) ORDER BY correction"""
        return dict(self._db.rows(query))

    def add(self, row: RenamingRow) -> None:
        self._db.change("INSERT INTO renamings VALUES (?, ?, ?, ?)", *row)

    def set_name(self, recording: int, name: str) -> None:
        self._db.change("UPDATE recordings SET name = ? WHERE id = ?", name, recording)
