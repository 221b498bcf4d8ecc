"""Adding files to an archive, one transaction each, so that whatever stops a run, running it again finishes it."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from earmark.archive import shelving
from earmark.archive.inputs import Input, audio_in, by_name, find_inputs, name_key
from earmark.archive.parallel import spread
from earmark.archive.records import Added
from earmark.archive.segments import as_documents
from earmark.archive.shelving import Packed, Source
from earmark.archive.store import Store, as_path
from earmark.console import tracked
from earmark.errors import EarmarkError
from earmark.files import explaining
from earmark.formats.read import read_transcripts
from earmark.runtime import usable_cores
from earmark.transcript import Transcript

Hear = Callable[[Sequence[Path]], Iterator[Transcript | EarmarkError]]
"""Transcribes recordings, here or elsewhere, and gives the results in order."""

_BYTES_A_PROCESS = 4_000_000


@dataclass(frozen=True, slots=True)
class _Due:
    input: Input
    size: int
    modified: int


def add(store: Store, paths: Sequence[Path], language: str | None, hear: Hear) -> Iterator[Added]:
    inputs, texts, sounds = find_inputs(paths, store.path), list[_Due](), list[_Due]()
    recordings = {item: None for item in inputs if item.needs_hearing}
    yield from _sorted_out(store, [item for item in inputs if item not in recordings], language, texts)
    processes = min(usable_cores(), len(texts), sum(due.size for due in texts) // _BYTES_A_PROCESS)
    read = tracked(spread(partial(_read, language=language), texts, processes), "Reading", len(texts))
    for result, text in zip(read, texts, strict=True):
        if isinstance(result, EarmarkError) and text.input.spares and text.input.audio:
            recordings[Input(text.input.audio, text.input.audio)] = None
        yield _shelved(store, text, result)
    yield from _sorted_out(store, list(recordings), language, sounds)
    for heard, sound in zip(hear([due.input.source for due in sounds]) if sounds else [], sounds, strict=True):
        result = heard if isinstance(heard, EarmarkError) else _packed(sound, {"": heard}, join=False)
        yield _shelved(store, sound, result)


def _sorted_out(store: Store, inputs: Sequence[Input], language: str | None, due: list[_Due]) -> Iterator[Added]:
    """Yield what became of the inputs that need no work, and put the others in `due`."""
    silent = by_name([as_path(source) for (source,) in store.rows("SELECT source FROM recordings WHERE audio IS NULL")])
    for item in inputs:
        try:
            status = item.source.stat()
            found = _Due(item, status.st_size, status.st_mtime_ns)
            known = _already_there(store, found, language, silent)
        except OSError as error:
            known = Added(item.source, "failed", error=f"{item.source}: {str(error.strerror).lower()}")
        if known:
            yield known
        else:
            due.append(found)


def _already_there(store: Store, due: _Due, language: str | None, silent: dict[str, list[Path]]) -> Added | None:
    """The file is known if it is unchanged, if it has only moved, or if it is the audio of a known transcript."""
    path, source, audio = due.input.source, os.fsencode(due.input.source), due.input.audio
    columns = "SELECT id, name, source, size, modified, digest, language, audio FROM recordings"
    rows = store.rows(f"{columns} WHERE source = ? AND size >= 0", source)
    if not rows and due.input.needs_hearing:
        texts = [text for text in silent.get(name_key(path), []) if text.parent == path.parent]
        rows = [row for text in texts for row in store.rows(f"{columns} WHERE source = ?", os.fsencode(text))]
        if linked := store.rows(f"{columns} WHERE audio = ? AND size >= 0", source) + rows:
            return _linked(store, path, linked, audio)
    if not rows:
        gone = [row for row in store.rows(f"{columns} WHERE size = ?", due.size) if not os.path.lexists(row[2])]
        digest = _digest(path) if gone else ""
        gone = sorted((row for row in gone if row[5] == digest), key=lambda row: as_path(row[2]).name != path.name)
        rows = [row for row in gone if row[2] == gone[0][2]]
    if not rows or any(row[3] != due.size or language not in (None, row[6]) for row in rows):
        return None
    if any(row[2] != source or row[4] != due.modified for row in rows):
        if rows[0][5] != _digest(path):
            return None
        with store.writing() as database:
            query = "UPDATE recordings SET source = ?, modified = ? WHERE id = ?"
            database.executemany(query, [(source, due.modified, row[0]) for row in rows])
    return _linked(store, path, rows, audio if len(rows) == 1 else None)


def _linked(store: Store, path: Path, rows: list[tuple[object, ...]], audio: Path | None) -> Added:
    unlinked = [(os.fsencode(audio), row[0]) for row in rows if row[7] != os.fsencode(audio)] if audio else []
    if unlinked:
        with store.writing() as database:
            database.executemany("UPDATE recordings SET audio = ? WHERE id = ?", unlinked)
    return Added(path, "updated" if unlinked else "unchanged", tuple(str(row[1]) for row in rows))


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read(due: _Due, language: str | None) -> tuple[Source, list[Packed]] | EarmarkError:
    try:
        parsed = read_transcripts(due.input.source, language)
    except EarmarkError as error:
        return error
    return _packed(due, parsed.transcripts, join=not parsed.segmented)


def _packed(due: _Due, transcripts: dict[str, Transcript], *, join: bool) -> tuple[Source, list[Packed]] | EarmarkError:
    try:
        with explaining(due.input.source):
            source = Source(due.input.source, due.size, due.modified, _digest(due.input.source))
    except EarmarkError as error:
        return error
    if len(transcripts) == 1:
        (transcript,) = transcripts.values()
        return source, [Packed.of(as_documents(transcript, join=join), "", due.input.audio)]
    beside = audio_in(source.path.parent)
    return source, [
        Packed.of(as_documents(transcript, join=join), part, next(iter(beside.get(part.casefold(), [])), None))
        for part, transcript in transcripts.items()
    ]


def _shelved(store: Store, due: _Due, result: tuple[Source, list[Packed]] | EarmarkError) -> Added:
    if isinstance(result, EarmarkError):
        return Added(due.input.source, "failed", error=str(result))
    return shelving.shelve(store, *result)
