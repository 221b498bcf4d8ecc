"""Putting recordings into the database and taking them out, with the counts of their terms."""

import logging
import os
import sqlite3
from collections import Counter
from collections.abc import Sequence
from itertools import count

from earmark.archive.edit_log import read_log, write_log
from earmark.archive.identity import identify
from earmark.archive.packed import Packed, Row, Source, safe_name
from earmark.archive.rebase import rebase
from earmark.archive.records import Added, Clash
from earmark.archive.segments import document_frequencies, indexed_text, search_language
from earmark.archive.store import NAMESAKES, Store, as_path, unpack_texts
from earmark.files import stem_of
from earmark.text.terms import written_text

_log = logging.getLogger(__name__)


def shelve(store: Store, source: Source, recordings: Sequence[Packed]) -> Added:
    """A file that was added before gives its recordings their new text, merged with their corrections."""
    with store.writing() as database:
        earlier, left = identify(database, source, recordings)
        for old in left:
            if old.corrected:
                detach(database, old.id)
            else:
                _delete(database, old.id)
        names, clashes, changed = [], list[Clash](), bool(left)
        for number, packed in zip(earlier, recordings, strict=True):
            if is_new := number is None:
                name = _free_name(database, packed.part or stem_of(source.path))
                number = database.execute("INSERT INTO recordings (name) VALUES (?)", (name,)).lastrowid
            assert number is not None
            name, described = _describe(database, number, source, packed)
            found = _replace_text(database, number, packed, is_new=is_new)
            names.append(name)
            clashes += [Clash(name, *clash) for clash in found or ()]
            changed |= described or found is not None
    if not left and all(number is None for number in earlier):
        return Added(source.path, "added", tuple(names))
    return Added(source.path, "updated" if changed else "unchanged", tuple(names), clashes=tuple(clashes))


def _describe(database: sqlite3.Connection, number: int, source: Source, packed: Packed) -> tuple[str, bool]:
    """Record where the recording comes from. Returns its name, and whether a reader would see a change."""
    seen = "name, audio, language, gaps, tracks"
    before = database.execute(f"SELECT {seen} FROM recordings WHERE id = ?", (number,)).fetchone()
    after = database.execute(
        f"""UPDATE recordings SET source = ?1, part = ?2, size = ?3, modified = ?4, digest = ?5, outdated = 0,
        audio = coalesce(?6, audio), language = ?7, gaps = ?8, origin = ?9, tracks = ?10,
        forecast_among = iif(gaps IS ?8 AND origin IS ?9, forecast_among, NULL)
        WHERE id = ?11 RETURNING {seen}""",
        (
            *(os.fsencode(source.path), packed.part, source.size, source.modified, source.digest),
            *(packed.audio and os.fsencode(packed.audio), packed.language, packed.gaps, packed.origin, packed.tracks),
            number,
        ),
    ).fetchone()
    return str(after[0]), before != after


def _replace_text(
    database: sqlite3.Connection, number: int, packed: Packed, *, is_new: bool
) -> list[tuple[float, str, str]] | None:
    """Returns the clashes with the recording's corrections, or None if its text was the same already."""
    old, edits = read_log(database, number)
    if not is_new and old == packed.segments:
        return None
    rebased = rebase(old, edits, packed.segments) if edits else None
    rows = packed.rows + [
        Row.of(segment, search_language(segment.language))
        for segment in (rebased.segments[len(packed.rows) :] if rebased else ())
    ]
    had = Counter(written_text([word.text for segment in old for word in segment.words]).split())
    erases = bool(had) and not had <= Counter(token for row in rows for token in row.written.split())
    _clear(database, number)
    order = sorted(range(len(rows)), key=lambda place: (rows[place].start, place < len(packed.rows)))
    database.executemany(
        f"INSERT INTO segments ({', '.join(Row._fields)}, recording) VALUES ({'?, ' * len(Row._fields)}?)",
        [(*rows[place], number) for place in order],
    )
    if rebased:
        inserted = database.execute("SELECT id FROM segments WHERE recording = ? ORDER BY id", (number,))
        write_log(database, [row[0] for _, row in sorted(zip(order, inserted, strict=True))], rebased.edits)
        _forget_empty_corrections(database)
    length = _count(database, [row.terms for row in rows], 1)
    database.executemany("INSERT OR IGNORE INTO languages VALUES (?)", {(row.language,) for row in rows})
    database.execute("INSERT INTO changes (recording, erases) VALUES (?, ?)", (number, erases))
    database.execute(
        """UPDATE recordings SET seconds = ?, segments = ?, terms = ?, forecast_among = NULL, indexability = NULL,
        corrected = 0, profile = '[]' WHERE id = ?""",
        (max([0.0, *(row.end for row in rows)]), len(rows), length, number),
    )
    return rebased.clashes if rebased else []


def _free_name(database: sqlite3.Connection, wanted: str) -> str:
    """A name that is safe for a file, and numbered if it is taken."""
    base = safe_name(wanted)
    query = f"SELECT name FROM recordings WHERE {NAMESAKES}"
    taken = {name.casefold() for (name,) in database.execute(query, (base,))}
    return next(name for n in count(1) if (name := base if n == 1 else f"{base}-{n}").casefold() not in taken)


def detach(database: sqlite3.Connection, recording: int) -> None:
    """Keep a recording apart from its file, which now holds something else. If that was its audio, it has none."""
    query = "UPDATE recordings SET size = -1, audio = nullif(audio, source) WHERE id = ? RETURNING source, name"
    source, name = database.execute(query, (recording,)).fetchone()
    _log.warning("%s: no longer holds '%s', which stays in the archive for its corrections", as_path(source), name)


def remove(database: sqlite3.Connection, recording: int) -> None:
    """If its file holds other recordings too, adding that file again must not pass it over as unchanged."""
    own = "SELECT source FROM recordings WHERE id = ? AND size >= 0"
    database.execute(f"UPDATE recordings SET outdated = 1 WHERE source = ({own})", (recording,))
    _delete(database, recording)


def _delete(database: sqlite3.Connection, recording: int) -> None:
    _clear(database, recording)
    database.execute("DELETE FROM recordings WHERE id = ?", (recording,))
    _forget_empty_corrections(database)
    database.execute("INSERT INTO changes (recording, erases) VALUES (?, 1)", (recording,))


def _forget_empty_corrections(database: sqlite3.Connection) -> None:
    database.execute("DELETE FROM corrections WHERE id NOT IN (SELECT correction FROM edits)")


def _clear(database: sqlite3.Connection, recording: int) -> None:
    """Terms are counted in the original words, so that a correction changes no other prediction."""
    query = "SELECT terms, language, CASE WHEN words IS NOT NULL THEN original END FROM segments WHERE recording = ?"
    texts = [
        indexed_text(unpack_texts(original), language).terms if original else terms
        for terms, language, original in database.execute(query, (recording,)).fetchall()
    ]
    _count(database, texts, -1)
    database.execute("DELETE FROM segments WHERE recording = ?", (recording,))
    database.execute("DELETE FROM queues WHERE recording = ?", (recording,))


def _count(database: sqlite3.Connection, texts: Sequence[str], sign: int) -> int:
    """Add these segments' terms to the archive's counts, or take them away. Returns how many terms they have."""
    holding = sorted(document_frequencies(texts).items())
    database.executemany(
        "INSERT INTO terms VALUES (?, ?) ON CONFLICT DO UPDATE SET holding = holding + excluded.holding",
        [(term, sign * number) for term, number in holding],
    )
    if sign < 0:
        database.executemany("DELETE FROM terms WHERE term = ? AND holding = 0", [(term,) for term, _ in holding])
    return sum(len(text.split()) for text in texts)
