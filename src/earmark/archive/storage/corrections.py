"""The history of corrections. A correction is one action, made of an edit for each passage that it changed."""

import json
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from earmark.archive.records import Change, Correction, Progress
from earmark.archive.storage.packing import pack, pack_words, unpack_words
from earmark.archive.storage.segments import SegmentRow, index_columns
from earmark.errors import EarmarkError
from earmark.system.database import Table
from earmark.transcript import Seconds, Word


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
    def history(self, limit: int, *, before: int = 1 << 62, segment: int | None = None) -> list[Correction]:
        """The latest correction comes first."""
        own = "?3 IS NULL" if segment is None else "segment = ?3"
        chosen = f"SELECT DISTINCT correction FROM edits WHERE correction < ?1 AND {own} ORDER BY 1 DESC LIMIT ?2"
        rows = self._db.rows(
            f"""SELECT c.id, c.time, c.undone, e.segment, r.name, e.start, e.end, e.before, e.after
            FROM corrections c JOIN edits e ON e.correction = c.id JOIN segments s ON s.id = e.segment
            JOIN recordings r ON r.id = s.recording WHERE c.id IN ({chosen}) ORDER BY c.id DESC, e.rowid""",
            *(before, limit, segment),
        )
        return [
            Correction(number, time, tuple(Change(*change) for _, _, _, *change in edits), bool(undone))
            for (number, time, undone), edits in groupby(rows, itemgetter(0, 1, 2))
        ]

    def get(self, number: int) -> Correction:
        found = self.history(1, before=number + 1) if 0 < number < 1 << 62 else []
        if not found or found[0].number != number:
            raise EarmarkError(f"there is no correction {number}")
        return found[0]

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

    def edited_since(self, segment: int, version: int, start: Seconds, end: Seconds) -> bool:
        query = "SELECT 1 FROM edits WHERE segment = ? AND version > ? AND start < ? AND end > ?"
        return bool(self._db.value(query, segment, version, end, start))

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

    def create(self, time: str, seconds: Seconds) -> int:
        return int(self._db.change("INSERT INTO corrections (time, seconds) VALUES (?, ?) RETURNING id", time, seconds))

    def add_edit(self, edit: EditRow, words: Sequence[Word]) -> None:
        """Record an edit and, unless it is undone, give its segment these words and mark its passage as checked."""
        packed = None if edit.words_before is None else pack_words(edit.words_before)
        checked = self._db.change(
            """INSERT INTO edits SELECT ?, id, version + 1, ?, ?, ?, ?, ?, coalesce(?, words), checked
            FROM segments WHERE id = ? RETURNING checked_before""",
            *(edit.correction, edit.start, edit.end, edit.old_text, edit.new_text, edit.gain, packed, edit.segment),
        )
        if not edit.undone:
            self._rewrite(edit.segment, pack_words(words), pack([*json.loads(checked), [edit.start, edit.end]]))

    def undo(self, number: int) -> None:
        query = "SELECT segment, words_before, checked_before FROM edits WHERE correction = ? ORDER BY rowid DESC"
        for segment, words, checked in self._db.rows(query, number):
            self._rewrite(segment, words, checked)
        self._db.change("UPDATE corrections SET undone = 1 WHERE id = ?", number)

    def delete_empty(self) -> None:
        self._db.change("DELETE FROM corrections WHERE id NOT IN (SELECT correction FROM edits)")

    def _rewrite(self, segment: int, words: str | None, checked: str) -> None:
        """Give a segment its next version. Without `words`, it goes back to the original ones."""
        query = "SELECT start, end, utterances, language, original, checked FROM segments WHERE id = ?"
        row = SegmentRow(*self._db.rows(query, segment)[0])
        document = row.unpacked()
        indexed = index_columns(document, unpack_words(words) if words else document.words, row.language)
        self._db.change(
            """UPDATE segments SET version = version + 1, words = ?, checked = ?, tokens = ?, terms = ?, written = ?,
            sizes = ? WHERE id = ?""",
            *(words, checked, *indexed, segment),
        )
