"""Adding files to an archive. Each file is one transaction, so an interrupted run is finished by running it again."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from earmark.archive.ingest.cutting import as_documents
from earmark.archive.ingest.inputs import find_inputs, stem_key
from earmark.archive.ingest.known import link_audio, recordings_from
from earmark.archive.ingest.moves import follow_moves
from earmark.archive.ingest.packed import Packed
from earmark.archive.ingest.pairing import Candidates, Pairing, Transcribe, audio_matches, copies
from earmark.archive.ingest.recordings import store_recordings
from earmark.archive.records import Added
from earmark.archive.storage.files import FileRow, SourceFile
from earmark.archive.storage.store import Store
from earmark.errors import EarmarkError
from earmark.formats.read import read_transcripts
from earmark.system.checksums import digest_of
from earmark.system.console import tracked
from earmark.system.files import read_start
from earmark.system.os_errors import cause_of, os_errors_reported
from earmark.system.processes import parallel_map, usable_cores
from earmark.transcript import Transcript

_log = logging.getLogger(__name__)

_BYTES_PER_PROCESS = 4_000_000


@dataclass(frozen=True, slots=True)
class _File:
    path: Path
    size: int
    modified: int
    recordings: list[FileRow]  # These came from the file when it was last added.
    unchanged: bool


_ReadResult = tuple[SourceFile, list[Packed]] | EarmarkError


class Ingest:
    """One run of `add`. It reads the transcripts first, and then transcribes the audio that has no transcript."""

    def __init__(
        self,
        store: Store,
        paths: Sequence[Path],
        language: str | None,
        track: int | None,
        speakers: int | None,
        transcribe: Transcribe,
    ) -> None:
        self._store, self._language, self._track, self._transcribe = store, language, track, transcribe
        self._speakers = speakers
        self._transcripts, self._audio = find_inputs(paths, store.path)
        transcribed = [old.source for old in store.files.transcribed()] if self._transcripts else []
        self._pairing = Pairing(self._transcripts, [*self._audio, *filter(os.path.isfile, transcribed)])
        self._unpaired = set(self._audio)

    def run(self) -> Iterator[Added]:
        texts, sounds = list[_File](), list[_File]()
        yield from self._triage(self._transcripts, self._known_transcript, texts)
        processes = min(usable_cores(), len(texts), sum(file.size for file in texts) // _BYTES_PER_PROCESS)
        read = tracked(parallel_map(partial(_read, language=self._language), texts, processes), "Reading", len(texts))
        for result, file in zip(read, texts, strict=True):
            yield from self._add_transcript(file, result)
        yield from self._triage([path for path in self._audio if path in self._unpaired], self._known_audio, sounds)
        heard = self._transcribe([file.path for file in sounds], self._track) if sounds else []
        for transcript, file in zip(heard, sounds, strict=True):
            result = transcript if isinstance(transcript, EarmarkError) else _packed(file, {"": transcript})
            if isinstance(result, EarmarkError):
                yield Added(file.path, "failed", error=str(result))
            else:
                source, (recording,) = result
                source = source._replace(speakers_given=self._speakers)
                yield store_recordings(self._store, source, [recording.with_audio(file.path)])

    def _triage(self, paths: list[Path], known: Callable[[_File], Added | None], due: list[_File]) -> Iterator[Added]:
        """Yield the results of the files that are `known` or cannot be opened, and append the others to `due`."""
        follow_moves(self._store, paths)
        for path in paths:
            try:
                status = path.stat()
                file = _File(path, status.st_size, status.st_mtime_ns, *recordings_from(self._store, path, status))
            except OSError as error:
                yield Added(path, "failed", error=f"{path}: {cause_of(error)}")
                continue
            if result := known(file):
                yield result
            else:
                due.append(file)

    def _is_current(self, file: _File) -> bool:
        return file.unchanged and all(not o.outdated and self._language in (None, o.language) for o in file.recordings)

    def _known_transcript(self, file: _File) -> Added | None:
        """Return None if the file must be read: it has changed, or its words are needed to check new audio against."""
        if not self._is_current(file):
            return None
        results = []
        for old in file.recordings:
            candidates = self._candidates(file, old.part)
            audio = self._certain_audio(candidates, old)
            if audio is None and not all(map(self._store.files.with_audio, candidates.files)):
                return None
            if old.segments:
                self._unpaired.difference_update(audio or ())
            results.append(link_audio(self._store, file.path, [old], audio[0] if audio else None))
        state = max(result.state for result in results)  # "updated" sorts after "unchanged".
        return Added(file.path, state, tuple(old.name for old in file.recordings))

    def _add_transcript(self, file: _File, result: _ReadResult) -> Iterator[Added]:
        """A transcript that cannot be read, or has no words, leaves its audio to be transcribed."""
        is_empty = _is_blank(file.path) if isinstance(result, EarmarkError) else not any(p.rows for p in result[1])
        if is_empty and any(old.segments for old in file.recordings):
            result = EarmarkError(f"{file.path}: is now empty, so the archive keeps its text; remove that to drop it")
        elif is_empty and (unpaired := [path for path in self._candidates(file, "").files if path in self._unpaired]):
            _log.warning("%s: has no words, so the text of %s is earmark's own", file.path, unpaired[0].name)
            return
        if isinstance(result, EarmarkError):
            yield Added(file.path, "failed", error=str(result))
            return
        source, recordings = result
        earlier = {old.part: old for old in file.recordings}
        paired = [self._with_audio(file, new, earlier.get(new.part)) for new in recordings]
        yield store_recordings(self._store, source, paired)

    def _with_audio(self, file: _File, recording: Packed, old: FileRow | None) -> Packed:
        candidates = self._candidates(file, recording.part)
        if (audio := self._certain_audio(candidates, old)) is None:
            words, files = [word for segment in recording.segments for word in segment.words], candidates.files
            audio = next((copies(path, files) for path in files if audio_matches(path, words, self._transcribe)), [])
            for path in (path for path in files if path not in audio):
                _log.warning("%s: does not say what %s does, so they are kept apart", file.path, path)
                if old and old.audio == path:
                    self._store.files.set_audio([old], None)
        self._unpaired.difference_update(audio)
        return recording.with_audio(audio[0]) if audio else recording

    def _candidates(self, file: _File, part: str) -> Candidates:
        return self._pairing.beside(file.path.parent, part) if part else self._pairing.candidates(file.path)

    def _certain_audio(self, candidates: Candidates, old: FileRow | None) -> Sequence[Path] | None:
        if old and old.audio and old.audio in candidates.files and not old.outdated:
            return copies(old.audio, candidates.files)
        return candidates.certain_audio()

    def _known_audio(self, file: _File) -> Added | None:
        """Return None if the audio must be transcribed: it has no transcript, or is not transcribed as asked now."""
        if file.recordings:
            other_track = self._track is not None and any(o.tracks not in ([], [self._track]) for o in file.recordings)
            other_speakers = any(self._speakers not in (None, old.speakers_given) for old in file.recordings)
            if other_track or other_speakers or not self._is_current(file):
                return None
            return link_audio(self._store, file.path, file.recordings, file.path)
        if texts := [old for old in self._store.files.with_audio(file.path) if old.segments]:
            return link_audio(self._store, file.path, texts, file.path)
        folder, name = file.path.parent, stem_key(file.path)
        transcripts = self._without_audio.get((folder, name))
        if transcripts and (audio := self._pairing.beside(folder, name).certain_audio()):
            return link_audio(self._store, file.path, transcripts, audio[0])
        return None

    @cached_property
    def _without_audio(self) -> dict[tuple[Path, str], list[FileRow]]:
        """The stored transcripts that have no audio, by their folder and name."""
        found: dict[tuple[Path, str], list[FileRow]] = {}
        for old in self._store.files.with_audio(None):
            if old.segments and not old.part:
                found.setdefault((old.source.parent, stem_key(old.source)), []).append(old)
        return found


def _is_blank(path: Path) -> bool:
    try:
        return not read_start(path).strip()
    except EarmarkError:
        return False


def _read(file: _File, language: str | None) -> _ReadResult:
    """Read a transcript. A language that was given before still holds, unless the file changed and shows its own."""
    languages = {old.language for old in file.recordings}
    earlier = languages.pop() if len(languages) == 1 else None
    try:
        parsed = read_transcripts(file.path, language or (earlier if file.unchanged else None))
    except EarmarkError as error:
        return error
    transcripts = {name: replace(t, language=t.language or earlier) for name, t in parsed.transcripts.items()}
    return _packed(file, transcripts)


def _packed(file: _File, transcripts: dict[str, Transcript]) -> _ReadResult:
    try:
        with os_errors_reported(file.path):
            source = SourceFile(file.path, file.size, file.modified, digest_of(file.path))
    except EarmarkError as error:
        return error
    several = len(transcripts) > 1
    return source, [Packed.of(as_documents(t), part * several) for part, t in transcripts.items()]
