"""What the archive already knows of a file that is being added, so that nothing is read or transcribed twice."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from earmark.archive.records import Added
from earmark.archive.storage.files import FileRow
from earmark.archive.storage.store import Store
from earmark.system.checksums import digest_of
from earmark.system.os_errors import os_errors_reported


@dataclass(frozen=True, slots=True)
class InputFile:
    path: Path
    size: int
    modified: int
    recordings: list[FileRow]
    """Those that came from the file when it was last added."""
    unchanged: bool


@dataclass(frozen=True, slots=True)
class Request:
    """What the user asked of this run. None leaves a recording as it is."""

    language: str | None
    track: int | None
    speakers: int | None

    def is_current(self, file: InputFile) -> bool:
        return file.unchanged and all(not o.outdated and self.language in (None, o.language) for o in file.recordings)

    def is_met_by(self, file: InputFile) -> bool:
        """Whether the file is current, and its audio was recognised with the track and the speakers now asked for."""
        other_track = self.track is not None and any(old.tracks not in ([], [self.track]) for old in file.recordings)
        other_speakers = any(self.speakers not in (None, old.speakers_given) for old in file.recordings)
        return self.is_current(file) and not (other_track or other_speakers)


def input_file(store: Store, path: Path) -> InputFile:
    """Return the file with the recordings that came from it, and with whether it is unchanged since."""
    with os_errors_reported(path):
        status, found = path.stat(), store.files.read_from(path)
        unchanged = bool(found) and has_content_of(path, found[0])
    if unchanged and found[0].modified != status.st_mtime_ns:
        store.files.set_modified(found, status.st_mtime_ns)
    return InputFile(path, status.st_size, status.st_mtime_ns, found, unchanged)


def has_content_of(path: Path, recording: FileRow) -> bool:
    """Whether the file has the content that the recording came from. It is read only if its time has changed."""
    if (status := path.stat()).st_size != recording.size:
        return False
    return status.st_mtime_ns == recording.modified or digest_of(path) == recording.digest


def link_audio(store: Store, path: Path, recordings: Sequence[FileRow], audio: Path | None) -> Added:
    """Give the recordings this audio, if there is any, and return the result for their file, which is not read."""
    if unlinked := [old for old in recordings if audio and old.audio != audio]:
        store.files.set_audio(unlinked, audio)
    return Added(path, "updated" if unlinked else "unchanged", tuple(old.name for old in recordings))
