"""Deciding which of the archive's recordings a file's recordings are new versions of."""

import os
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from earmark.archive.matching import likeness
from earmark.archive.packed import Packed, Source, safe_name
from earmark.archive.store import NAMESAKES, unpack_texts
from earmark.files import stem_of

SAME_RECORDING, _SURELY_THE_SAME = 0.5, 0.8


@dataclass(frozen=True, slots=True)
class Stored:
    id: int
    source: bytes
    part: str
    digest: str
    detached: bool
    """Whether its file has since held something else."""
    corrected: bool


def identify(
    database: sqlite3.Connection, source: Source, recordings: Sequence[Packed]
) -> tuple[list[int | None], list[Stored]]:
    """The stored recording that each one replaces, if any, and those from this file that it no longer holds.

    A corrected recording is replaced only by a text like its own, or by another reading of the very same file.
    """
    own, found = _stored(database, "source = ?", os.fsencode(source.path)), dict[int, Stored]()

    @cache
    def words_of(recording: int) -> list[str]:
        rows = database.execute("SELECT original FROM segments WHERE recording = ? ORDER BY start, id", (recording,))
        return [text for (packed,) in rows for text in unpack_texts(packed)]

    def alike(old: Stored, new: Packed, least: float = SAME_RECORDING) -> bool:
        return likeness(words_of(old.id), new.texts) >= least

    def assign(candidates: Callable[[Packed], Sequence[Stored]], fits: Callable[[Stored, Packed], bool]) -> None:
        for place, new in enumerate(recordings):
            free = (
                old for old in ([] if place in found else candidates(new)) if old.id not in taken and fits(old, new)
            )
            if old := next(free, None):
                found[place] = old
                taken.add(old.id)

    taken, by_part = set[int](), {old.part: [old] for old in own if not old.detached}
    assign(lambda new: by_part.get(new.part, []), lambda old, new: old.digest == source.digest or alike(old, new))
    assign(lambda _: [old for old in own if old.corrected or not old.part], alike)
    assign(lambda new: by_part.get(new.part, []), lambda old, _: not old.corrected)
    assign(
        lambda new: _with_same_audio(database, source, new),
        lambda old, new: bool(new.texts) and (not old.corrected or alike(old, new)),
    )
    assign(lambda new: _orphans(database, source, new), lambda old, new: alike(old, new, _SURELY_THE_SAME))
    left = [old for old in own if old.id not in taken and not old.detached]
    return [found[place].id if place in found else None for place in range(len(recordings))], left


def _with_same_audio(database: sqlite3.Connection, source: Source, new: Packed) -> list[Stored]:
    """A transcript takes the place of what earmark heard in its audio, and what it hears, of an empty transcript."""
    which = "segments = 0" if new.audio == source.path else "source = audio"
    return _stored(database, f"audio = ? AND size >= 0 AND {which}", os.fsencode(new.audio)) if new.audio else []


def _orphans(database: sqlite3.Connection, source: Source, new: Packed) -> list[Stored]:
    """Those of that name or that audio whose file has gone: it may have been both changed and moved or renamed."""
    name = safe_name(new.part or stem_of(source.path))
    namesakes = _stored(database, NAMESAKES, name)
    namesakes += _stored(database, "audio = ?", os.fsencode(new.audio)) if new.audio else []
    return [old for old in namesakes if not old.detached and not os.path.lexists(old.source)]


def _stored(database: sqlite3.Connection, condition: str, value: object) -> list[Stored]:
    corrected = "EXISTS (SELECT 1 FROM segments WHERE recording = recordings.id AND checked != '[]')"
    query = f"SELECT id, source, part, digest, size < 0, {corrected} FROM recordings WHERE {condition} ORDER BY id"
    return [Stored(*row) for row in database.execute(query, (value,))]
