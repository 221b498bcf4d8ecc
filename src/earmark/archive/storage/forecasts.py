"""What is predicted of each segment, and the passages that wait in the correction queue.

A recording has two queues: one for passages whose damage is mostly in words, and a wordless one for those where it is
mostly in pauses. Each queue has a factor that scales its predicted damage by what corrections have found there. A
passage's priority is its scaled damage for each second of effort. All damage here is the lasting damage.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from earmark.archive.storage.packing import pack
from earmark.system.database import Table
from earmark.transcript import Seconds


class Forecast(NamedTuple):
    segment: int
    start: Seconds
    end: Seconds
    original_indexability: float
    guess_entries: str
    """The search index's entries for the sounds and the alternatives of the segment's current words."""
    positions: bytes
    """The prediction for each word and pause, as `positions.POSITION` lays it out."""


class ForecastState(NamedTuple):
    start: Seconds
    end: Seconds
    indexability: float
    findings: list[float] | None
    """Once the segment is checked: the errors expected in its words and its pauses, the errors found in each, and the
    two sums of `recordings.Evidence`."""


class PassageRow(NamedTuple):
    start: Seconds
    end: Seconds
    damage: float
    wordless: bool
    damage_per_effort: float


class QueueRow(NamedTuple):
    recording: int
    wordless: bool
    factor: float
    best_priority: float


class QueuedPassage(NamedTuple):
    negated_priority: float  # This comes first, so that the best passage sorts first.
    segment: int
    start: Seconds
    end: Seconds
    gain: float
    factor: float
    wordless: bool


class Forecasts(Table):
    def find(self, segment: int) -> Forecast | None:
        query = "SELECT segment, start, end, predicted, sounds, slots FROM forecasts WHERE segment = ?"
        return next(map(Forecast._make, self._db.rows(query, segment)), None)

    def states(self, recording: int) -> list[ForecastState]:
        rows = self._db.rows("SELECT start, end, indexability, lesson FROM forecasts WHERE recording = ?", recording)
        return [ForecastState(start, end, value, found and json.loads(found)) for start, end, value, found in rows]

    def factors(self, segment: int) -> dict[bool, float]:
        """Return the factors of the queues of the segment's recording, by whether the queue is wordless."""
        query = "SELECT wordless, factor FROM forecasts JOIN queues USING (recording) WHERE segment = ?"
        return dict(self._db.rows(query, segment))

    def queues(self) -> Iterator[QueueRow]:
        """Yield the queues by priority. Like `queued`, this reads as it goes, so it needs an open transaction."""
        query = "SELECT recording, wordless, factor, urgency FROM queues WHERE urgency >= 0 ORDER BY urgency DESC"
        with self._db.reading() as database:
            return map(QueueRow._make, database.execute(query))

    def queued(self, queue: QueueRow) -> Iterator[QueuedPassage]:
        query = """SELECT -rate * ?3, segment, start, end, damage * ?3, ?3, wordless FROM passages
            WHERE recording = ?1 AND wordless = ?2 ORDER BY rate DESC"""
        with self._db.reading() as database:
            return map(QueuedPassage._make, database.execute(query, (queue.recording, queue.wordless, queue.factor)))

    def replace(self, recording: int, forecasts: Iterable[Forecast]) -> None:
        statement = "INSERT OR REPLACE INTO forecasts VALUES (?1, ?7, ?2, ?3, ?4, ?4, NULL, ?5, ?6)"
        self._db.change_many(statement, [(*forecast, recording) for forecast in forecasts])

    def revise(self, segment: int, indexability: float, findings: Sequence[float] | None, guess_entries: str) -> None:
        statement = "UPDATE forecasts SET indexability = ?, lesson = ?, sounds = ? WHERE segment = ?"
        self._db.change(statement, indexability, findings and pack(findings), guess_entries, segment)

    def set_passages(self, recording: int, passages: Mapping[int, Sequence[PassageRow]]) -> None:
        """Replace the passages of each of these segments."""
        self._db.change_many("DELETE FROM passages WHERE segment = ?", [(segment,) for segment in passages])
        self._db.change_many(
            """INSERT OR IGNORE INTO passages (start, end, damage, wordless, rate, segment, recording)
            VALUES (?, ?, ?, ?, ?, ?, ?)""",
            [(*row, segment, recording) for segment, rows in passages.items() for row in rows],
        )

    def set_factors(self, recording: int, words: float, pauses: float) -> None:
        self._db.change_many(
            """INSERT OR REPLACE INTO queues
            VALUES (?1, ?2, ?3, ?3 * (SELECT max(rate) FROM passages WHERE recording = ?1 AND wordless = ?2))""",
            [(recording, False, words), (recording, True, pauses)],
        )
