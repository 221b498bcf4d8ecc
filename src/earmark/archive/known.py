"""What the archive already knows of a file that is being added, so that nothing is read or heard twice."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from earmark.archive.records import Added
from earmark.archive.store import Store, as_path


@dataclass(frozen=True, slots=True)
class Known:
    """A recording, with what the archive last saw of its file."""

    id: int
    name: str
    source: Path
    audio: Path | None
    tracks: Sequence[int]
    part: str
    size: int
    modified: int
    digest: str
    language: str | None
    segments: int
    outdated: bool


def known(store: Store, condition: str, *values: object, detached: bool = False) -> list[Known]:
    """With `detached`, those whose file has since held something else, in place of the others."""
    columns = "id, name, source, audio, tracks, part, size, modified, digest, language, segments, outdated"
    return [
        Known(number, name, as_path(source), audio and as_path(audio), json.loads(tracks), *rest)
        for number, name, source, audio, tracks, *rest in store.rows(
            f"SELECT {columns} FROM recordings WHERE size {'<' if detached else '>='} 0 AND {condition} ORDER BY id",
            *values,
        )
    ]


def recordings_from(store: Store, path: Path, status: os.stat_result) -> tuple[list[Known], bool]:
    """The recordings that came from this file, and whether it is as it was."""
    found = known(store, "source = ?", os.fsencode(path))
    if not found or not holds(path, found[0]):
        return found, False
    if found[0].modified != status.st_mtime_ns:
        with store.writing() as database:
            query = "UPDATE recordings SET modified = ? WHERE id = ?"
            database.executemany(query, [(status.st_mtime_ns, old.id) for old in found])
    return found, True


def holds(path: Path, recording: Known) -> bool:
    """Whether the file has the content that the recording came from. It is read only if its time has changed."""
    status = path.stat()
    return status.st_size == recording.size and (
        status.st_mtime_ns == recording.modified or digest_of(path) == recording.digest
    )


def linked(store: Store, path: Path, recordings: Sequence[Known], audio: Path | None) -> Added:
    """The result for a file that needs no reading, once its recordings have this `audio`, if there is any."""
    if unlinked := [(os.fsencode(audio), old.id) for old in recordings if old.audio != audio] if audio else []:
        with store.writing() as database:
            database.executemany("UPDATE recordings SET audio = ? WHERE id = ?", unlinked)
    return Added(path, "updated" if unlinked else "unchanged", tuple(old.name for old in recordings))


def unlink(store: Store, recording: Known) -> None:
    with store.writing() as database:
        database.execute("UPDATE recordings SET audio = NULL WHERE id = ?", (recording.id,))


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
