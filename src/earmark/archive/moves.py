"""Following files that were moved or renamed since they were added, even where another has taken their name."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from earmark.archive.identity import SAME_RECORDING
from earmark.archive.inputs import is_audio
from earmark.archive.known import Known, digest_of, holds, known
from earmark.archive.matching import likeness
from earmark.archive.shelving import detach, remove
from earmark.archive.store import Store
from earmark.errors import EarmarkError
from earmark.formats.read import read_transcripts


def follow_moves(store: Store, paths: Sequence[Path]) -> None:
    """Give each of these files the recordings that were read from the same content in a place that it has left."""
    detached, moves = known(store, "1", detached=True), dict[Path, list[Known]]()
    claimed = set[int]()
    for path in paths:
        with suppress(OSError):  # it is reported when it is added
            if found := _moved_to(store, path, detached, claimed):
                moves[path] = found
                claimed.update(old.id for old in found)
    if not moves:
        return
    with store.writing() as database:
        for path, found in moves.items():
            for old in known(store, "source = ?", os.fsencode(path)):
                if old.id not in claimed:
                    (detach if store.has_corrections(old.id) else remove)(database, old.id)
            status = path.stat()
            database.executemany(
                """UPDATE recordings SET source = ?1, size = ?2, modified = ?3, audio = iif(audio = source, ?1, audio),
                outdated = outdated OR (size < 0 AND part != '') WHERE id = ?4""",
                [(os.fsencode(path), status.st_size, status.st_mtime_ns, old.id) for old in found],
            )


def _moved_to(store: Store, path: Path, detached: Sequence[Known], claimed: set[int]) -> list[Known]:
    others = [*known(store, "size = ?", path.stat().st_size), *detached]
    others = [old for old in others if old.source != path and old.id not in claimed]
    if not others or any(holds(path, old) for old in known(store, "source = ?", os.fsencode(path))[:1]):
        return []
    digest = digest_of(path)
    same = sorted((old for old in others if old.digest == digest), key=lambda old: old.source.name != path.name)
    left = next((old.source for old in same if _has_left(store, old)), None)
    return [old for old in same if old.source == left]


def _has_left(store: Store, recording: Known) -> bool:
    """A transcript that was copied and then edited in its place has not: the copy is the newcomer."""
    if recording.size < 0 or not os.path.lexists(recording.source):
        return True
    if holds(recording.source, recording):
        return False
    if is_audio(recording.source) or recording.source == recording.audio:
        return True
    try:
        now = read_transcripts(recording.source).transcripts.values()
    except EarmarkError:
        return True
    before = [word.text for word in store.original(recording.id).transcript().words]
    return all(likeness(before, [word.text for word in transcript.words]) < SAME_RECORDING for transcript in now)
