"""A recording's segments and edits, read from the database for a rebase, and the rebased edits written back."""

import json
import sqlite3
from collections.abc import Sequence

from rapidfuzz.distance import Postfix, Prefix

from earmark.archive.corrections import write_words
from earmark.archive.rebase import Edit
from earmark.archive.retime import with_passage
from earmark.archive.segments import words_within
from earmark.archive.store import pack, pack_words, unpack_stretches, unpack_words
from earmark.transcript import Segment, Word


def read_log(database: sqlite3.Connection, recording: int) -> tuple[list[Segment], list[Edit]]:
    """The segments as their file gave them, and every edit since, the oldest first."""
    rows = database.execute(
        """SELECT id, start, end, speaker, language, original, words,
        coalesce((SELECT checked_before FROM edits WHERE segment = s.id ORDER BY rowid LIMIT 1), checked)
        FROM segments s WHERE recording = ? ORDER BY start, id""",
        (recording,),
    ).fetchall()
    segments = [
        Segment(start, end, unpack_words(original), speaker, language, checked=unpack_stretches(checked))
        for _, start, end, speaker, language, original, _, checked in rows
    ]
    places, latest = {row[0]: place for place, row in enumerate(rows)}, [row[6] for row in rows]

    def words(place: int, packed: str | None) -> Sequence[Word]:
        return unpack_words(packed) if packed else segments[place].words

    edits = []
    for correction, segment, start, end, packed, typed, undone, gain in database.execute(
        """SELECT e.correction, e.segment, e.start, e.end, e.words_before, e.after, c.undone, e.gain
        FROM segments s JOIN edits e ON e.segment = s.id JOIN corrections c ON c.id = e.correction
        WHERE s.recording = ? ORDER BY e.correction DESC, e.rowid DESC""",
        (recording,),
    ):
        before, after = words(place := places[segment], packed), words(place, latest[place])
        if undone:
            texts = typed.split(" ") if typed else []
            after = with_passage(before, words_within(before, start, end), texts, start, end)
        else:
            latest[place] = packed
        edits.append(Edit(correction, place, start, end, before, after, bool(undone), gain))
    return segments, edits[::-1]


def write_log(database: sqlite3.Connection, segments: Sequence[int], edits: Sequence[Edit]) -> None:
    """Record the edits and apply those that stand. `segments` gives the number of the segment at each place."""
    for edit in edits:
        segment = segments[edit.segment]
        current, checked = database.execute("SELECT words, checked FROM segments WHERE id = ?", (segment,)).fetchone()
        database.execute(
            "INSERT INTO edits SELECT ?, id, version + 1, ?, ?, ?, ?, ?, ?, checked FROM segments WHERE id = ?",
            (
                *(edit.correction, edit.start, edit.end, *_passage_texts(edit), edit.gain),
                *(pack_words(edit.before) if edit.undone else current, segment),
            ),
        )
        if not edit.undone:
            write_words(database, segment, pack_words(edit.after), pack([*json.loads(checked), [edit.start, edit.end]]))


def _passage_texts(edit: Edit) -> tuple[str, str]:
    """What the passage read before the edit, and after it."""
    before, after = ([word.text for word in words] for words in (edit.before, edit.after))
    part = words_within(edit.before, edit.start, edit.end)
    first = min(part.start, Prefix.similarity(before, after))
    rest = min(len(before) - part.stop, Postfix.similarity(before[first:], after[first:]))
    return " ".join(before[first : len(before) - rest]), " ".join(after[first : len(after) - rest])
