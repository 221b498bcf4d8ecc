"""Turning a file that is being added, or what was heard in it, into recordings that are ready to store."""

from dataclasses import replace

from earmark.archive.ingest.cutting import as_documents
from earmark.archive.ingest.known import InputFile
from earmark.archive.ingest.packed import Packed
from earmark.archive.ingest.recordings import store_recordings
from earmark.archive.records import Added
from earmark.archive.storage.files import SourceFile
from earmark.archive.storage.store import Store
from earmark.errors import EarmarkError
from earmark.formats.read import read_transcripts
from earmark.system.checksums import digest_of
from earmark.system.os_errors import os_errors_reported
from earmark.transcript import Transcript

ReadResult = tuple[SourceFile, list[Packed]] | EarmarkError


def read_file(file: InputFile, language: str | None) -> ReadResult:
    """Read a transcript. A language that was given before still holds, unless the file changed and shows its own."""
    languages = {old.language for old in file.recordings}
    earlier = languages.pop() if len(languages) == 1 else None
    try:
        parsed = read_transcripts(file.path, language or (earlier if file.unchanged else None))
    except EarmarkError as error:
        return error
    transcripts = {name: replace(t, language=t.language or earlier) for name, t in parsed.transcripts.items()}
    return packed_file(file, transcripts)


def packed_file(file: InputFile, transcripts: dict[str, Transcript]) -> ReadResult:
    try:
        with os_errors_reported(file.path):
            source = SourceFile(file.path, file.size, file.modified, digest_of(file.path))
    except EarmarkError as error:
        return error
    several = len(transcripts) > 1
    return source, [Packed.of(as_documents(t), part * several) for part, t in transcripts.items()]


def store_heard(store: Store, file: InputFile, heard: Transcript | EarmarkError, speakers: int | None) -> Added:
    """Store earmark's own text of an audio file."""
    result = heard if isinstance(heard, EarmarkError) else packed_file(file, {"": heard})
    if isinstance(result, EarmarkError):
        return Added.failed(file.path, result)
    source, (recording,) = result
    return store_recordings(store, source._replace(speakers_given=speakers), [recording.with_audio(file.path)])
