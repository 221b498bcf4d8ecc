"""The changes of speaker that corrections made. A recording's speakers are its file's, with these applied in order."""

from collections.abc import Iterable
from typing import NamedTuple

from earmark.system.database import Table
from earmark.transcript import Seconds


class RelabellingRow(NamedTuple):
    """With a segment, its words from `start` to `end` go to `after`. Without one, all the words of `before` do."""

    correction: int
    before: str | None
    after: str
    segment: int | None = None
    start: Seconds = 0.0
    end: Seconds = 0.0
    undone: bool = False


class Relabellings(Table):
    def of_recording(self, recording: int) -> list[RelabellingRow]:
        """The oldest comes first."""
        query = """SELECT correction, before, after, segment, start, end, undone
            FROM relabellings r JOIN corrections c ON c.id = correction WHERE recording = ? ORDER BY c.id, r.rowid"""
        return list(map(RelabellingRow._make, self._db.rows(query, recording)))

    def add(self, recording: int, rows: Iterable[RelabellingRow]) -> None:
        statement = """INSERT INTO relabellings (correction, before, after, segment, start, end, recording)
            VALUES (?, ?, ?, ?, ?, ?, ?)"""
        self._db.change_many(statement, [(*row[:-1], recording) for row in rows])

    def delete(self, recording: int) -> None:
        self._db.change("DELETE FROM relabellings WHERE recording = ?", recording)
