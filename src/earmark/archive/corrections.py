"""Correcting, confirming and undoing. Each action is one transaction, and the original words are never touched."""

import math
import sqlite3
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import groupby

from earmark.archive import outlook
from earmark.archive.records import Change, Correction, Entry, Passage, Progress
from earmark.archive.retime import with_passage
from earmark.archive.segments import indexed_text, words_within
from earmark.archive.store import Store, pack, pack_words, unpack_texts
from earmark.errors import ConflictError, EarmarkError
from earmark.formats.imported import LONGEST_SEGMENT, printable, tokens_of

LONGEST_TEXT, MOST_EDITS = 5000, 200

_LONGEST_WORD = 200
_FEWEST_TO_FOLLOW = 3


def correct(store: Store, edits: Sequence[tuple[Passage | Entry, str]], seconds: float = 0.0) -> Correction:
    """Put each text in its passage's place, all or none. `seconds` is the time that it took someone."""
    if not 0 < len(edits) <= MOST_EDITS:
        raise EarmarkError(f"a correction changes from 1 to {MOST_EDITS} passages, not {len(edits)}")
    with store.writing() as database:
        edits = [(_followed(store, passage), text) for passage, text in edits]
        for passage, _ in edits:
            _check(store, passage)
        now = datetime.now(UTC).isoformat(timespec="seconds")
        number = database.execute("INSERT INTO corrections (time, seconds) VALUES (?, ?)", (now, seconds)).lastrowid
        for passage, text in edits:
            _edit(database, number or 0, store.entry(passage.segment), passage, text)
        _revise(database, number or 0)
        return history(store, 1)[0]


def _followed(store: Store, passage: Passage | Entry) -> Passage | Entry:
    """If its file has been added again since it was read, the same words in their new segment."""
    latest = store.value("SELECT max(id) FROM segments") or 0
    if not 0 < passage.segment < latest or store.value("SELECT 1 FROM segments WHERE id = ?", passage.segment):
        return passage
    texts = passage.text.split(" ")
    found = [
        Passage(entry.recording, entry.segment, entry.version, run[0].start, run[-1].end, passage.text)
        for entry in store.entries(store.recording_id(passage.recording))
        for run in (entry.words[at : at + len(texts)] for at, word in enumerate(entry.words) if word.text == texts[0])
        if [word.text for word in run] == texts
    ]
    if len(found) != 1 or len(texts) < _FEWEST_TO_FOLLOW:
        found = [other for other in found if passage.start <= other.start and other.end <= passage.end]
    if len(found) != 1:
        raise ConflictError(f"{passage.recording}: was added again, and this passage has changed; read it again")
    return found[0]


def _check(store: Store, passage: Passage | Entry) -> None:
    """A newer version is no obstacle while the passage itself reads as it did, and nobody else has vouched for it."""
    entry = store.entry(passage.segment)
    if not (
        math.isfinite(passage.end)
        and entry.start - 1 <= passage.start <= passage.end <= entry.end + LONGEST_SEGMENT + 1
    ):
        raise EarmarkError(f"{passage.start:g} to {passage.end:g} s is not a part of segment {entry.segment}")
    if entry.version != passage.version:
        query = "SELECT count(*) FROM edits WHERE segment = ? AND version > ? AND start < ? AND end > ?"
        touched = store.value(query, entry.segment, passage.version, passage.end, passage.start)
        words = entry.words[words_within(entry.words, passage.start, passage.end)]
        if touched or passage.version > entry.version or " ".join(word.text for word in words) != passage.text:
            raise ConflictError(f"{entry.recording}: someone has changed this passage since it was read; read it again")


def _edit(database: sqlite3.Connection, number: int, entry: Entry, passage: Passage | Entry, text: str) -> None:
    if len(text) > LONGEST_TEXT:
        raise EarmarkError(f"the text is over the limit of {LONGEST_TEXT:,} characters for a passage")
    texts = [token.text for token in tokens_of(printable(text))]
    if any(len(word) > _LONGEST_WORD for word in texts):
        raise EarmarkError(f"a word is over the limit of {_LONGEST_WORD} characters")
    part = words_within(entry.words, passage.start, passage.end)
    old, words = entry.words[part], with_passage(entry.words, part, texts, passage.start, passage.end)
    stretch = [passage.start, passage.end]
    gain = outlook.gain(database, entry.segment, stretch, entry.checked)
    database.execute(
        "INSERT INTO edits SELECT ?, id, version + 1, ?, ?, ?, ?, ?, words, checked FROM segments WHERE id = ?",
        (number, *stretch, " ".join(word.text for word in old), " ".join(texts), gain, entry.segment),
    )
    write_words(database, entry.segment, pack_words(words), pack([*entry.checked, stretch]))


def write_words(database: sqlite3.Connection, segment: int, words: str | None, checked: str) -> None:
    """Give a segment its next version. Without `words`, it goes back to the original ones."""
    original, language = database.execute("SELECT original, language FROM segments WHERE id = ?", (segment,)).fetchone()
    database.execute(
        """UPDATE segments SET version = version + 1, words = ?, checked = ?, tokens = ?, terms = ?, written = ?
        WHERE id = ?""",
        (words, checked, *indexed_text(unpack_texts(words or original), language), segment),
    )


def _revise(database: sqlite3.Connection, number: int) -> None:
    query = "SELECT DISTINCT s.recording, s.id FROM edits e JOIN segments s ON s.id = e.segment WHERE e.correction = ?"
    changed = database.execute(query, (number,)).fetchall()
    database.executemany("INSERT INTO changes (recording, segment) VALUES (?, ?)", changed)
    for _, segment in changed:
        outlook.revise_segment(database, segment)
    for recording in {recording for recording, _ in changed}:
        outlook.revise_recording(database, recording)


def undo(store: Store, number: int) -> Correction:
    """Take back a correction. Later ones to the same segments must be taken back first."""
    with store.writing() as database:
        if numbered(store, number).undone:
            raise ConflictError(f"correction {number} has already been undone")
        later = store.value(
            """SELECT max(c.id) FROM edits own JOIN edits e ON e.segment = own.segment
            JOIN corrections c ON c.id = e.correction WHERE own.correction = ?1 AND c.id > ?1 AND NOT c.undone""",
            number,
        )
        if later:
            raise ConflictError(f"correction {later} has changed the same segment since; undo that one first")
        query = "SELECT segment, words_before, checked_before FROM edits WHERE correction = ? ORDER BY rowid DESC"
        for row in database.execute(query, (number,)).fetchall():
            write_words(database, *row)
        database.execute("UPDATE corrections SET undone = 1 WHERE id = ?", (number,))
        _revise(database, number)
        return numbered(store, number)


def numbered(store: Store, number: int) -> Correction:
    found = history(store, 1, before=number + 1) if 0 < number < 1 << 62 else []
    if not found or found[0].number != number:
        raise EarmarkError(f"there is no correction {number}")
    return found[0]


def history(store: Store, limit: int, *, before: int = 1 << 62, segment: int | None = None) -> list[Correction]:
    """The latest first."""
    own = "?3 IS NULL" if segment is None else "segment = ?3"
    chosen = f"SELECT DISTINCT correction FROM edits WHERE correction < ?1 AND {own} ORDER BY correction DESC LIMIT ?2"
    rows = store.rows(
        f"""SELECT c.id, c.time, c.undone, e.segment, r.name, e.start, e.end, e.before, e.after
        FROM corrections c JOIN edits e ON e.correction = c.id JOIN segments s ON s.id = e.segment
        JOIN recordings r ON r.id = s.recording
        WHERE c.id IN ({chosen}) ORDER BY c.id DESC, e.rowid""",
        before,
        limit,
        segment,
    )
    return [
        Correction(number, time, tuple(Change(*row[3:]) for row in edits), bool(undone))
        for (number, time, undone), edits in groupby(rows, lambda row: row[:3])
    ]


def progress(store: Store) -> Progress:
    with store.reading():
        count, seconds = store.rows("SELECT count(*), total(seconds) FROM corrections WHERE NOT undone")[0]
        gain = store.value("SELECT total(gain) FROM edits JOIN corrections c ON c.id = correction WHERE NOT c.undone")
        total = store.value("SELECT total(predicted_damage) FROM recordings")
    return Progress(count, seconds, min(gain / total, 1.0) if total else 0.0)
