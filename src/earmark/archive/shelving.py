"""Putting recordings into the database and taking them out, with the counts of their terms."""

import os
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, groupby
from pathlib import Path

from earmark.archive.records import Added
from earmark.archive.segments import indexed_text, search_language
from earmark.archive.store import Store, pack, pack_words, unpack_words
from earmark.files import stem_of
from earmark.formats.imported import printable
from earmark.transcript import Segment, Transcript

_Row = tuple[float, float, str | None, str, str, str, str]
"""A segment's start, end, speaker, language, tokens, terms and words."""

_UNSAFE = re.compile(r'^\.+|[/\\:*?"<>|]')
_SAME_RECORDING = 0.3


@dataclass(frozen=True, slots=True)
class Source:
    path: Path
    size: int
    modified: int
    digest: str


@dataclass(frozen=True, slots=True)
class Packed:
    """A recording ready to be written. `part` is its name in a file that holds several."""

    part: str
    audio: Path | None
    language: str | None
    gaps: str
    rows: list[_Row]

    @classmethod
    def of(cls, transcript: Transcript, part: str, audio: Path | None) -> "Packed":
        rows = [_row(s, search_language(s.language, transcript.language)) for s in transcript.segments]
        gaps = pack([[gap.start, gap.end] for gap in transcript.gaps])
        return cls(printable(part), audio, transcript.language, gaps, rows)


def _row(segment: Segment, language: str) -> _Row:
    words = segment.words
    return segment.start, segment.end, segment.speaker, language, *indexed_text(words, language), pack_words(words)


def shelve(store: Store, source: Source, recordings: Sequence[Packed]) -> Added:
    """A file that was added before gives its recordings their new text, around the segments that were corrected."""
    path = os.fsencode(source.path)
    with store.writing() as database:
        query = "SELECT part, id, name, digest, language FROM recordings WHERE source = ? AND size >= 0"
        earlier = {part: rest for part, *rest in database.execute(query, (path,))}
        languages = {packed.part: [source.digest, packed.language] for packed in recordings}
        if earlier and {part: rest[2:] for part, rest in earlier.items()} == languages:  # another program was quicker
            return Added(source.path, "unchanged", tuple(rest[1] for rest in earlier.values()))
        if not earlier and len(recordings) == 1 and (audio := recordings[0].audio):
            earlier = {part: rest for part, *rest in database.execute(query, (os.fsencode(audio),))}
        updated, names = bool(earlier), []
        for packed in recordings:
            number = earlier.pop(packed.part, [None])[0]
            if number is not None and not _made_room(database, number, packed):
                number = None
            names.append(_write(database, number, source, packed))
        for number, *_ in earlier.values():
            if _made_room(database, number, None):
                remove(database, number)
    return Added(source.path, "updated" if updated else "added", tuple(names))


def _made_room(database: sqlite3.Connection, recording: int, packed: Packed | None) -> bool:
    """Clear what was not corrected. If the file now holds something else, a corrected recording is kept apart."""
    rows = database.execute("SELECT terms, checked != '[]' FROM segments WHERE recording = ?", (recording,)).fetchall()
    old, new = _holding(row[0] for row in rows), _holding(row[5] for row in packed.rows) if packed else Counter()
    if any(row[1] for row in rows) and (old & new).total() < _SAME_RECORDING * min(old.total(), new.total() or 1):
        database.execute("UPDATE recordings SET size = -1, audio = nullif(audio, source) WHERE id = ?", (recording,))
        return False
    _clear(database, "recording = ? AND checked = '[]'", recording)
    return True


def _write(database: sqlite3.Connection, number: int | None, source: Source, packed: Packed) -> str:
    if number is None:
        name = _free_name(database, packed.part or stem_of(source.path))
        number = database.execute("INSERT INTO recordings (name) VALUES (?)", (name,)).lastrowid
    kept = database.execute("SELECT start, end FROM segments WHERE recording = ?", (number,)).fetchall()
    rows = [piece for row in packed.rows for piece in _around(row, kept)] if kept else packed.rows
    database.executemany(
        """INSERT INTO segments (start, end, speaker, language, tokens, terms, original, recording)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
        [(*row, number) for row in rows],
    )
    length = _count(database, [row[5] for row in rows], 1)
    database.executemany("INSERT OR IGNORE INTO languages VALUES (?)", {(row[3],) for row in rows})
    database.execute("INSERT INTO changes (recording) VALUES (?)", (number,))
    (name,) = database.execute(
        """UPDATE recordings SET source = ?, part = ?, size = ?, modified = ?, digest = ?, audio = coalesce(?, audio),
        language = ?, gaps = ?, seconds = ?, segments = segments + ?, terms = terms + ?, forecast_among = NULL
        WHERE id = ? RETURNING name""",
        (
            *(os.fsencode(source.path), packed.part, source.size, source.modified, source.digest),
            *(packed.audio and os.fsencode(packed.audio), packed.language, packed.gaps),
            *(max([0.0, *(row[1] for row in [*rows, *kept])]), len(rows), length, number),
        ),
    ).fetchone()
    return str(name)


def _around(row: _Row, kept: Sequence[tuple[float, float]]) -> Iterator[_Row]:
    """What is left of a new segment outside the corrected ones."""
    if not any(start < row[1] and row[0] < end for start, end in kept):
        yield row
        return
    for taken, run in groupby(
        unpack_words(row[6]), lambda word: any(start <= word.middle <= end for start, end in kept)
    ):
        if not taken and (words := tuple(run)):
            yield _row(Segment(words[0].start, words[-1].end, words, row[2]), row[3])


def _free_name(database: sqlite3.Connection, wanted: str) -> str:
    """A name that is safe for a file, and numbered if it is taken."""
    base = _UNSAFE.sub("_", printable(wanted)).encode()[:200].decode(errors="ignore") or "recording"
    query = "SELECT name FROM recordings WHERE name = ?1 OR name BETWEEN ?1 || '-' AND ?1 || '-:'"
    taken = {name.casefold() for (name,) in database.execute(query, (base,))}
    return next(name for n in count(1) if (name := base if n == 1 else f"{base}-{n}").casefold() not in taken)


def remove(database: sqlite3.Connection, recording: int) -> None:
    _clear(database, "recording = ?", recording)
    database.execute("DELETE FROM recordings WHERE id = ?", (recording,))
    database.execute("DELETE FROM corrections WHERE id NOT IN (SELECT correction FROM edits)")
    database.execute("INSERT INTO changes (recording) VALUES (?)", (recording,))


def _clear(database: sqlite3.Connection, which: str, recording: int) -> None:
    """Terms are counted in the original words, so that a correction changes no other prediction."""
    query = f"SELECT terms, language, CASE WHEN words IS NOT NULL THEN original END FROM segments WHERE {which}"
    texts = [
        indexed_text(unpack_words(original), language)[1] if original else terms
        for terms, language, original in database.execute(query, (recording,)).fetchall()
    ]
    length = _count(database, texts, -1)
    database.execute(f"DELETE FROM segments WHERE {which}", (recording,))
    query = "UPDATE recordings SET segments = segments - ?, terms = terms - ? WHERE id = ?"
    database.execute(query, (len(texts), length, recording))


def _holding(texts: Iterable[str]) -> Counter[str]:
    return Counter(term for text in texts for term in set(text.split()))


def _count(database: sqlite3.Connection, texts: Sequence[str], sign: int) -> int:
    """Add these segments' terms to the archive's counts, or take them away. Returns how many terms they have."""
    holding = sorted(_holding(texts).items())
    database.executemany(
        "INSERT INTO terms VALUES (?, ?) ON CONFLICT DO UPDATE SET holding = holding + excluded.holding",
        [(term, sign * number) for term, number in holding],
    )
    if sign < 0:
        database.executemany("DELETE FROM terms WHERE term = ? AND holding = 0", [(term,) for term, _ in holding])
    return sum(len(text.split()) for text in texts)
