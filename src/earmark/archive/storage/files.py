"""The files that the archive's recordings came from, and their audio."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from earmark.archive.storage.own_folder import OwnFolder
from earmark.system.database import Database, Table


class SourceFile(NamedTuple):
    path: Path
    size: int
    modified: int
    digest: str
    speakers_given: int | None = None
    """For audio, the number of speakers that the user gave."""
    aligned_audio: str | None = None
    """For a typed transcript, what its audio was when the two were aligned."""


class FileRow(NamedTuple):
    """A recording, with what the archive last saw of its file."""

    id: int
    name: str
    source: Path
    audio: Path | None
    tracks: list[int]
    detached: bool
    """Whether its file now holds something else, so that the recording is kept only for its corrections."""
    part: str
    """The recording's name in a file that holds several."""
    size: int
    modified: int
    digest: str
    language: str | None
    segments: int
    outdated: bool
    """Whether the next `add` must read the file again, changed or not."""
    speakers_given: int | None
    aligned_audio: str | None


_DETACHED, _ATTACHED = "size < 0", "size >= 0"


class Files(Table):
    """Lookups leave out detached recordings unless they say otherwise."""

    def __init__(self, database: Database, folder: OwnFolder) -> None:
        super().__init__(database)
        self._packed, self._path = folder.packed, folder.unpacked

    def _where(self, condition: str, *values: object) -> list[FileRow]:
        columns = ", ".join(FileRow._fields).replace("detached", _DETACHED)
        rows = self._db.rows(f"SELECT {columns} FROM recordings WHERE {condition} ORDER BY id", *values)
        return [
            FileRow(number, name, self._path(source), audio and self._path(audio), json.loads(tracks), *rest)
            for number, name, source, audio, tracks, *rest in rows
        ]

    def all(self, *, detached: bool = False) -> list[FileRow]:
        return self._where(_DETACHED if detached else _ATTACHED)

    def read_from(self, path: Path, *, detached_too: bool = False) -> list[FileRow]:
        return self._where("source = ?" + f" AND {_ATTACHED}" * (not detached_too), self._packed(path))

    def of_size(self, size: int) -> list[FileRow]:
        return self._where("size = ?", size)

    def transcribed(self) -> list[FileRow]:
        """Return the recordings that were added as audio, and not as a transcript."""
        return self._where(f"{_ATTACHED} AND source = audio")

    def with_audio(self, audio: Path | None) -> list[FileRow]:
        return self._where(f"{_ATTACHED} AND audio IS ?", audio and self._packed(audio))

    def is_used(self, path: Path) -> bool:
        """Whether the file is the source, the audio or a copy of the audio of any recording, detached or not."""
        query = (
            "SELECT 1 FROM recordings WHERE source = ?1 OR audio = ?1 UNION ALL SELECT 1 FROM copies WHERE path = ?1"
        )
        return bool(self._db.value(query, self._packed(path)))

    def numbered(self, recordings: Sequence[int]) -> list[FileRow]:
        return self._where(f"{_ATTACHED} AND id IN (SELECT value FROM json_each(?))", json.dumps(recordings))

    def namesakes(self, name: str) -> list[FileRow]:
        """Return the recording of that name and those that were numbered because it was taken, detached or not."""
        return self._where("name = ?1 OR name BETWEEN ?1 || '-' AND ?1 || '-:'", name)

    def set_source(self, recording: int, file: SourceFile, part: str) -> None:
        self._db.change(
            """UPDATE recordings SET source = ?, size = ?, modified = ?, digest = ?, speakers_given = ?,
            aligned_audio = ?, part = ?, outdated = 0 WHERE id = ?""",
            *(self._packed(file.path), *file[1:], part, recording),
        )

    def set_modified(self, recordings: Iterable[FileRow], modified: int) -> None:
        self._db.change_many("UPDATE recordings SET modified = ? WHERE id = ?", [(modified, r.id) for r in recordings])

    def set_audio(self, recordings: Iterable[FileRow], audio: Path | None) -> None:
        rows = [(audio and self._packed(audio), recording.id) for recording in recordings]
        self._db.change_many("UPDATE recordings SET audio = ? WHERE id = ?", rows)

    def move_source(self, recording: int, path: Path, status: os.stat_result) -> None:
        """Follow a file to its new place. A detached recording is attached again."""
        self._db.change(
            f"""UPDATE recordings SET source = ?1, size = ?2, modified = ?3, audio = iif(audio = source, ?1, audio),
            outdated = outdated OR ({_DETACHED} AND part != '') WHERE id = ?4""",
            *(self._packed(path), status.st_size, status.st_mtime_ns, recording),
        )

    def move_audio(self, places: Mapping[str, Path]) -> None:
        """Give the recordings of these names their audio's new place."""
        self._db.change_many(
            "UPDATE recordings SET source = iif(source = audio, ?1, source), audio = ?1 WHERE name = ?2",
            [(self._packed(path), name) for name, path in places.items()],
        )

    def detach(self, recording: int) -> None:
        """Detach a recording from its file. If that file was also its audio, the recording is left without audio."""
        self._db.change("UPDATE recordings SET size = -1, audio = nullif(audio, source) WHERE id = ?", recording)

    def mark_outdated(self, recording: int) -> None:
        """Make the next `add` read this recording's file again, by marking every recording that came from it."""
        own = f"SELECT source FROM recordings WHERE id = ? AND {_ATTACHED}"
        self._db.change(f"UPDATE recordings SET outdated = 1 WHERE source = ({own})", recording)
