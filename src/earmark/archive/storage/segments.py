"""The archive's segments, as their files gave them and as they now stand."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from earmark.archive.records import Entry
from earmark.archive.storage.packing import pack, pack_words, unpack_stretches, unpack_utterances, unpack_words
from earmark.archive.storage.recordings import calibrated
from earmark.archive.storage.utterances import Document, Utterance
from earmark.errors import EarmarkError
from earmark.system.database import Table
from earmark.transcript import Seconds, Word

_UTTERANCES = "coalesce(s.relabelled, s.utterances)"
_ROW = f"s.start, s.end, {_UTTERANCES}, s.language, s.original, s.checked"
_INDEXABILITY = calibrated("f.indexability")
_PREDICTED = "segments s JOIN recordings r ON r.id = s.recording LEFT JOIN forecasts f ON f.segment = s.id"
_ENTRIES = f"SELECT r.name, s.id, s.version, s.words, {_INDEXABILITY}, {_ROW} FROM {_PREDICTED}"
_CURRENT_TEXT = """(SELECT coalesce(group_concat(json_extract(value, '$[0]'), ' '), '')
    FROM json_each(coalesce(words, original)))"""


class SegmentRow(NamedTuple):
    """A segment as its file gave it. Its words are packed, so it is cheap to send to another process."""

    start: Seconds
    end: Seconds
    utterances: str | None
    language: str
    original: str
    checked: str
    tokens: str = ""
    terms: str = ""
    written: str = ""
    sizes: str | None = None

    @classmethod
    def of(cls, document: Document, language: str) -> "SegmentRow":
        utterances = pack(document.utterances) if document.utterances else None
        words, checked = pack_words(document.words), pack(document.checked)
        indexed = index_columns(document, document.words, language)
        return cls(document.start, document.end, utterances, language, words, checked, *indexed)

    def unpacked(self) -> Document:
        return Document(
            self.start,
            self.end,
            unpack_words(self.original),
            language=self.language,
            checked=unpack_stretches(self.checked),
            utterances=unpack_utterances(self.utterances),
        )


def index_columns(document: Document, words: Sequence[Word], language: str) -> tuple[str, str, str, str | None]:
    """Return the `tokens`, `terms`, `written` and `sizes` of a version of the document's words."""
    from earmark.archive.documents import indexed_sizes, indexed_text

    texts, several = [word.text for word in words], len({utterance.speaker for utterance in document.utterances}) > 1
    sizes = pack(indexed_sizes(texts, language, document.bounds(words))) if several else None
    return *indexed_text(texts, language), sizes


class IndexRow(NamedTuple):
    segment: int
    tokens: str
    terms: str
    written: str
    guess_entries: str
    utterances: str | None
    sizes: str | None

    def by_speaker(self) -> list[list[tuple[str | None, list[str]]]]:
        """Return the tokens, the terms and the written tokens, each in runs with their speaker; none without one."""
        speakers = [utterance.speaker for utterance in unpack_utterances(self.utterances)]
        if not any(speakers):
            return [[], [], []]
        texts = self.tokens.split(), self.terms.split(), self.written.split()
        if self.sizes is None:
            return [[(speakers[0], items)] for items in texts]
        return [
            list(zip(speakers, (items[a:b] for a, b in pairwise(accumulate(sizes, initial=0))), strict=True))
            for items, sizes in zip(texts, json.loads(self.sizes), strict=True)
        ]


@dataclass(frozen=True, slots=True)
class Line:
    """A segment's text, without its words' times."""

    segment: int
    start: Seconds
    end: Seconds
    indexability: float | None
    text: str


class Segments(Table):
    def _entries(self, clauses: str, *values: object) -> list[Entry]:
        return [_entry(row) for row in self._db.rows(f"{_ENTRIES} {clauses}", *values)]

    def find(self, segment: int) -> Entry | None:
        return next(iter(self._entries("WHERE s.id = ?", segment)), None) if 0 <= segment < 1 << 63 else None

    def get(self, segment: int) -> Entry:
        if (entry := self.find(segment)) is None:
            problem = f"{self._db.path}: has no segment {segment}; its recording may have been removed or added again"
            raise EarmarkError(problem, "no-segment", segment=segment)
        return entry

    def document(self, segment: int) -> Document:
        """Return a segment's original words, with the speakers that they now have."""
        return SegmentRow(*self._db.rows(f"SELECT {_ROW} FROM segments s WHERE id = ?", segment)[0]).unpacked()

    def overlapping(self, recording: int, start: Seconds, end: Seconds) -> list[int]:
        """Return the segments that may have words from `start` to `end`. Typed words may lie outside a segment."""
        query = """SELECT id FROM segments WHERE recording = ? AND (start <= ? AND end >= ? OR words IS NOT NULL)
            ORDER BY start, id"""
        return [number for (number,) in self._db.rows(query, recording, end, start)]

    def in_order(self, segments: Sequence[int]) -> list[int]:
        """Sort segments by their recording's name, and then by time."""
        query = """SELECT s.id FROM segments s JOIN recordings r ON r.id = s.recording
            WHERE s.id IN (SELECT value FROM json_each(?)) ORDER BY r.name, s.start, s.id"""
        return [number for (number,) in self._db.rows(query, pack(segments))]

    def following(self, segment: int) -> Entry | None:
        return self._beside(segment, ">", "ASC")

    def preceding(self, segment: int) -> Entry | None:
        return self._beside(segment, "<", "DESC")

    def _beside(self, segment: int, side: str, order: str) -> Entry | None:
        clauses = f"""WHERE s.recording = (SELECT recording FROM segments WHERE id = ?1)
            AND (s.start, s.id) {side} (SELECT start, id FROM segments WHERE id = ?1)
            ORDER BY s.start {order}, s.id {order} LIMIT 1"""
        return next(iter(self._entries(clauses, segment)), None)

    def of_recording(self, recording: int) -> list[Entry]:
        return self._entries("WHERE s.recording = ? ORDER BY s.start, s.id", recording)

    def least_indexable(self, threshold: float, limit: int | None) -> list[Entry]:
        lowest = f"""SELECT segment FROM recordings r JOIN forecasts f ON f.recording = r.id WHERE {_INDEXABILITY} < ?
            ORDER BY {_INDEXABILITY}, segment LIMIT ?"""
        clauses = f"WHERE s.id IN ({lowest}) ORDER BY {_INDEXABILITY}, s.id"
        return self._entries(clauses, threshold, -1 if limit is None else limit)

    def was_replaced(self, segment: int) -> bool:
        """Whether the segment has gone and newer ones have come, as when its file is added again."""
        is_older = 0 < segment < (self._db.value("SELECT max(id) FROM segments") or 0)
        return is_older and not self._db.value("SELECT 1 FROM segments WHERE id = ?", segment)

    def languages(self) -> list[str]:
        return [code for (code,) in self._db.rows("SELECT code FROM languages")]

    def any_checked(self, recording: int) -> bool:
        """Whether someone has corrected or confirmed any part of the recording, or changed its speakers."""
        query = "SELECT 1 FROM segments WHERE recording = ? AND (checked != '[]' OR relabelled IS NOT NULL) LIMIT 1"
        return bool(self._db.value(query, recording))

    def which_checked(self, recording: int) -> dict[int, bool]:
        return dict(self._db.rows("SELECT id, checked != '[]' FROM segments WHERE recording = ?", recording))

    def originals(self, recording: int) -> dict[int, SegmentRow]:
        """Return the segments in order and by their numbers, as they were before any correction."""
        rows = self._db.rows(
            """SELECT id, start, end, utterances, language, original,
            coalesce((SELECT checked_before FROM edits WHERE segment = s.id ORDER BY rowid LIMIT 1), checked)
            FROM segments s WHERE recording = ? ORDER BY start, id""",
            recording,
        )
        return {number: SegmentRow(*columns) for number, *columns in rows}

    def documents(self, recording: int) -> dict[int, Document]:
        """Return the `originals`, unpacked."""
        return {number: row.unpacked() for number, row in self.originals(recording).items()}

    def original_words(self, segment: int) -> tuple[Word, ...]:
        return unpack_words(self._db.value("SELECT original FROM segments WHERE id = ?", segment) or "[]")

    def corrected_words(self, recording: int) -> dict[int, tuple[Word, ...]]:
        query = "SELECT id, words FROM segments WHERE recording = ? AND words IS NOT NULL"
        return {number: unpack_words(words) for number, words in self._db.rows(query, recording)}

    def relabelled(self, recording: int) -> dict[int, tuple[Utterance, ...]]:
        query = "SELECT id, relabelled FROM segments WHERE recording = ? AND relabelled IS NOT NULL"
        return {number: unpack_utterances(packed) for number, packed in self._db.rows(query, recording)}

    def set_relabelled(self, segment: int, utterances: Sequence[Utterance] | None) -> None:
        """Without `utterances`, the segment goes back to its file's speakers."""
        statement = "UPDATE segments SET relabelled = ? WHERE id = ? RETURNING words"
        self.index_again(segment, self._db.change(statement, utterances and pack(utterances), segment))

    def index_again(self, segment: int, corrected: str | None) -> None:
        """Renew what the search index is built from, given the segment's packed words if they are corrected."""
        document = self.document(segment)
        words = unpack_words(corrected) if corrected else document.words
        statement = "UPDATE segments SET tokens = ?, terms = ?, written = ?, sizes = ? WHERE id = ?"
        self._db.change(statement, *index_columns(document, words, str(document.language)), segment)

    def terms(self, recordings: Sequence[int]) -> dict[int, str]:
        """Return each segment's current terms, with spaces between them."""
        query = "SELECT id, terms FROM segments WHERE recording IN (SELECT value FROM json_each(?))"
        return dict(self._db.rows(query, pack(recordings)))

    def to_index(self, recording: int) -> list[IndexRow]:
        """Return what the search index needs of each of the recording's segments, the last segment first."""
        query = f"""SELECT s.id, s.tokens, s.terms, s.written, coalesce(f.sounds, ''), {_UTTERANCES}, s.sizes
            FROM segments s LEFT JOIN forecasts f ON f.segment = s.id
            WHERE s.recording = ? ORDER BY s.start DESC, s.id DESC"""
        return list(map(IndexRow._make, self._db.rows(query, recording)))

    def lines(self, recording: int) -> list[Line]:
        query = f"""SELECT s.id, s.start, s.end, {_INDEXABILITY}, {_CURRENT_TEXT} FROM {_PREDICTED}
            WHERE s.recording = ? ORDER BY s.start, s.id"""
        return [Line(*row) for row in self._db.rows(query, recording)]

    def insert(self, recording: int, rows: Sequence[SegmentRow]) -> list[int]:
        """Give a recording that has no segments these ones, and return their numbers."""
        columns = ", ".join(SegmentRow._fields)
        statement = f"INSERT INTO segments ({columns}, recording) VALUES ({'?, ' * len(SegmentRow._fields)}?)"
        self._db.change_many(statement, [(*row, recording) for row in rows])
        self._db.change_many("INSERT OR IGNORE INTO languages VALUES (?)", {(row.language,) for row in rows})
        query = "SELECT id FROM segments WHERE recording = ? ORDER BY id"
        return [number for (number,) in self._db.rows(query, recording)]

    def delete(self, recording: int) -> None:
        """Delete a recording's segments, and with them their edits, forecasts and passages."""
        self._db.change("DELETE FROM segments WHERE recording = ?", recording)
        self._db.change("DELETE FROM queues WHERE recording = ?", recording)


def _entry(row: Sequence[Any]) -> Entry:
    name, number, version, corrected, indexability, *columns = row
    stored = SegmentRow(*columns)
    document = stored.unpacked()
    start, end, words = document.start, document.end, unpack_words(corrected) if corrected else document.words
    if document.checked and words:  # A word that was typed into the following pause makes the segment longer.
        start, end = min(start, words[0].start), max(end, words[-1].end)
    utterances = document.split(words)
    speakers = {utterance.speaker for utterance in utterances}
    speaker = speakers.pop() if len(speakers) == 1 else None
    return Entry(
        name, number, version, start, end, words, stored.language, speaker, indexability, document.checked, utterances
    )
