"""The history of corrections. A correction is one action, made of an edit for each passage that it changed."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from earmark.archive.records import Change, Correction, CorrectionKind, Progress, Relabelling, Renaming
from earmark.archive.storage.packing import pack, pack_words, unpack_words
from earmark.archive.storage.renamings import Renamings
from earmark.archive.storage.segments import Segments
from earmark.errors import EarmarkError
from earmark.system.database import Table
from earmark.transcript import Seconds, Word

_PARTS = "edits", "relabellings"


class EditRow(NamedTuple):
    correction: int
    segment: int
    start: Seconds
    end: Seconds
    old_text: str
    new_text: str
    gain: float
    undone: bool = False
    words_before: Sequence[Word] | None = None
    """All of the segment's words before the edit, or None if those were the original ones."""


class Corrections(Table):
    def history(self, limit: int, *, segment: int | None = None) -> list[Correction]:
        """The latest correction comes first."""
        if segment is None:
            return self._where("true", limit)
        own = " UNION ".join(f"SELECT correction FROM {table} WHERE segment = ?1" for table in _PARTS)
        return self._where(f"id IN ({own})", limit, segment)

    def get(self, number: int) -> Correction:
        if not (0 < number < 1 << 62 and (found := self._where("id = ?", 1, number))):
            raise EarmarkError(f"there is no correction {number}", "no-correction", correction=number)
        return found[0]

    def requested(self, request: str) -> Correction | None:
        return next(iter(self._where("request = ?", 1, request)), None)

    def set_request(self, number: int, request: str) -> None:
        self._db.change("UPDATE corrections SET request = ? WHERE id = ?", request, number)

    def _where(self, condition: str, limit: int, *values: object) -> list[Correction]:
        query = f"SELECT id, time, undone, kind FROM corrections WHERE {condition} ORDER BY id DESC LIMIT ?"
        with self._db.reading():
            return [
                Correction(number, time, self._changes(number), bool(undone), kind, *self._names(number))
                for number, time, undone, kind in self._db.rows(query, *values, limit)
            ]

    def _changes(self, number: int) -> tuple[Change, ...]:
        query = """SELECT e.segment, r.name, e.start, e.end, e.before, e.after FROM edits e
            JOIN segments s ON s.id = e.segment JOIN recordings r ON r.id = s.recording
            WHERE e.correction = ? ORDER BY e.rowid"""
        return tuple(Change(*row) for row in self._db.rows(query, number))

    def _names(self, number: int) -> tuple[tuple[Relabelling, ...], tuple[Renaming, ...]]:
        query = """SELECT r.name, before, after, segment, iif(segment, start, NULL), iif(segment, end, NULL)
            FROM relabellings l JOIN recordings r ON r.id = l.recording WHERE correction = ? ORDER BY l.rowid"""
        renamings = tuple(Renaming(row.before, row.after) for row in Renamings(self._db).of_correction(number))
        return tuple(Relabelling(*row) for row in self._db.rows(query, number)), renamings

    def replaced(self) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
        """Return the old and new texts of what find and replace has changed: first of passages, and then of names."""
        standing = "SELECT id FROM corrections WHERE kind = 'replace' AND NOT undone"
        query = f"SELECT DISTINCT before, after FROM {{}} WHERE correction IN ({standing})"
        passages, speakers, recordings = (self._db.rows(query.format(table)) for table in (*_PARTS, "renamings"))
        return passages, speakers + recordings

    def names_changed_in(self, recording: int) -> list[tuple[str, str]]:
        """Return the old and new names of a recording and of its speakers, from the corrections that stand."""
        query = """WITH kept AS (SELECT id FROM corrections WHERE NOT undone)
            SELECT before, after FROM renamings WHERE recording = ?1 AND correction IN kept UNION
            SELECT before, after FROM relabellings WHERE recording = ?1 AND correction IN kept AND segment IS NULL"""
        return self._db.rows(query, recording)

    def count_in(self, recording: int) -> int:
        """Count the corrections that stand and have changed the recording."""
        query = """SELECT count(*) FROM corrections WHERE NOT undone AND id IN (
            SELECT correction FROM edits JOIN segments s ON s.id = segment WHERE s.recording = ?1
            UNION SELECT correction FROM relabellings WHERE recording = ?1)"""
        return int(self._db.value(query, recording))

    def any_in(self, recording: int) -> bool:
        """Whether the recording has any correction in its history, even an undone one."""
        query = """SELECT 1 FROM edits JOIN segments s ON s.id = segment WHERE s.recording = ?1
            UNION ALL SELECT 1 FROM relabellings WHERE recording = ?1 LIMIT 1"""
        return bool(self._db.value(query, recording))

    def edits_of(self, recording: int) -> list[EditRow]:
        """The latest edit comes first."""
        rows = self._db.rows(
            """SELECT e.correction, e.segment, e.start, e.end, e.before, e.after, e.gain, c.undone, e.words_before
            FROM segments s JOIN edits e ON e.segment = s.id JOIN corrections c ON c.id = e.correction
            WHERE s.recording = ? ORDER BY e.correction DESC, e.rowid DESC""",
            recording,
        )
        return [
            EditRow._make((*columns, bool(undone), words and unpack_words(words))) for *columns, undone, words in rows
        ]

    def standing_changes(self) -> list[tuple[int, str, str]]:
        """Return the segment, the old text and the new text of each edit that is not undone, the latest first."""
        return self._db.rows(
            """SELECT segment, before, after FROM edits e JOIN corrections c ON c.id = e.correction
            WHERE NOT c.undone AND before != after ORDER BY c.id DESC, e.rowid"""
        )

    def edited_since(self, segment: int, version: int, start: Seconds, end: Seconds) -> int | None:
        """Return the latest standing correction that has touched this stretch since that version of the segment."""
        query = """SELECT max(c.id) FROM edits JOIN corrections c ON c.id = correction
            WHERE segment = ? AND version > ? AND start < ? AND end > ? AND NOT undone"""
        latest: int | None = self._db.value(query, segment, version, end, start)
        return latest

    def checked_whole(self, segment: int) -> list[tuple[Seconds, Seconds]]:
        """Return the passages of a segment in which someone has checked the right words as well as the wrong ones."""
        query = """SELECT start, end FROM edits JOIN corrections c ON c.id = correction
            WHERE segment = ? AND whole AND NOT undone"""
        return self._db.rows(query, segment)

    def latest_on_top_of(self, number: int) -> int | None:
        """Return the latest correction after this one that changed any of the same segments and is not undone."""
        query = """SELECT max(c.id) FROM edits own JOIN edits e ON e.segment = own.segment
            JOIN corrections c ON c.id = e.correction WHERE own.correction = ?1 AND c.id > ?1 AND NOT c.undone"""
        later: int | None = self._db.value(query, number)
        return later

    def segments_of(self, number: int) -> dict[int, int]:
        """Return the segments that a correction changed, each with its recording."""
        query = "SELECT s.id, s.recording FROM edits e JOIN segments s ON s.id = e.segment WHERE e.correction = ?"
        return dict(self._db.rows(query, number))

    def progress(self, predicted_damage: float) -> Progress:
        total_gain = "SELECT total(gain) FROM edits JOIN corrections c ON c.id = correction WHERE NOT c.undone"
        query = f"SELECT count(*), total(seconds), ({total_gain}) FROM corrections WHERE NOT undone"
        ((count, seconds, gain),) = self._db.rows(query)
        return Progress(count, seconds, min(gain / predicted_damage, 1.0) if predicted_damage else 0.0)

    def create(self, kind: CorrectionKind, seconds: Seconds = 0.0) -> int:
        statement = "INSERT INTO corrections (time, seconds, kind) VALUES (?, ?, ?) RETURNING id"
        return int(self._db.change(statement, datetime.now(UTC).isoformat(timespec="seconds"), seconds, kind))

    def add_edit(
        self, edit: EditRow, words: Sequence[Word], vouched: Sequence[tuple[Seconds, Seconds]], *, whole: bool = False
    ) -> None:
        """Record an edit and, unless it is undone, give its segment these words and mark the stretches as checked."""
        packed = None if edit.words_before is None else pack_words(edit.words_before)
        checked = self._db.change(
            """INSERT INTO edits SELECT ?, id, version + 1, ?, ?, ?, ?, ?, coalesce(?, words), checked, ?
            FROM segments WHERE id = ? RETURNING checked_before""",
            *(edit.correction, edit.start, edit.end, edit.old_text, edit.new_text, edit.gain, packed),
            *(whole, edit.segment),
        )
        if not edit.undone:
            self._rewrite(edit.segment, pack_words(words), pack([*json.loads(checked), *vouched]))

    def undo(self, number: int) -> None:
        query = "SELECT segment, words_before, checked_before FROM edits WHERE correction = ? ORDER BY rowid DESC"
        for segment, words, checked in self._db.rows(query, number):
            self._rewrite(segment, words, checked)
        self._db.change("UPDATE corrections SET undone = 1 WHERE id = ?", number)

    def delete_empty(self) -> None:
        used = " UNION ".join(f"SELECT correction FROM {table}" for table in (*_PARTS, "renamings"))
        self._db.change(f"DELETE FROM corrections WHERE id NOT IN ({used})")

    def _rewrite(self, segment: int, words: str | None, checked: str) -> None:
        """Give a segment its next version. Without `words`, it goes back to the original ones."""
        statement = "UPDATE segments SET version = version + 1, words = ?, checked = ? WHERE id = ?"
        self._db.change(statement, words, checked, segment)
        Segments(self._db).index_again(segment, words)
