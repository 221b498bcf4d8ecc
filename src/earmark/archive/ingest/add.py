"""Adding files to an archive. Each file is one transaction, so an interrupted run is finished by running it again."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path

from earmark.archive.ingest.copies import Twins, find_audio_again
from earmark.archive.ingest.inputs import find_inputs, is_typed, stem_key, text_stem
from earmark.archive.ingest.known import InputFile, Request, input_file, link_audio
from earmark.archive.ingest.moves import follow_moves
from earmark.archive.ingest.packed import Packed
from earmark.archive.ingest.pairing import Candidates, Pairing, Transcribe, audio_matches, copies
from earmark.archive.ingest.reading import ReadResult, read_file, store_heard
from earmark.archive.ingest.recordings import store_recordings
from earmark.archive.records import Added
from earmark.archive.storage.files import FileRow
from earmark.archive.storage.store import Store
from earmark.errors import ConflictError, EarmarkError
from earmark.pipeline.workers import LocalWorkers
from earmark.system.console import tracked
from earmark.system.files import ending_of, name_key, read_start
from earmark.system.processes import parallel_map, usable_cores

_log = logging.getLogger(__name__)

_BYTES_PER_PROCESS = 4_000_000


class Ingest:
    """One run of `add`. It reads the timed transcripts, aligns the typed ones, and then transcribes the other audio."""

    def __init__(
        self, store: Store, paths: Sequence[Path], request: Request, transcribe: Transcribe, workers: LocalWorkers
    ) -> None:
        """The `workers` align on this machine, wherever `transcribe` runs."""
        self._store, self._request, self._transcribe, self._workers = store, request, transcribe, workers
        self._transcripts, self._typed, self._audio = find_inputs(paths, store.path)
        self._twins = Twins(store)
        find_audio_again(store)
        self._twins.settle(self._audio, [*self._transcripts, *self._typed])
        transcribed = store.files.transcribed() if self._transcripts or self._typed else []
        self._named = {name_key(old.name): old.source for old in transcribed if os.path.isfile(old.source)}  # noqa: PTH113
        self._recordings = [*self._audio, *self._named.values()]
        self._pairing = Pairing(self._transcripts, self._recordings)
        self._unpaired = set(self._audio)

    def run(self) -> Iterator[Added]:
        texts, sounds = list[InputFile](), list[InputFile]()
        yield from self._triage(self._transcripts, self._known_transcript, texts)
        processes = min(usable_cores(), len(texts), sum(file.size for file in texts) // _BYTES_PER_PROCESS)
        read = tracked(
            parallel_map(partial(read_file, language=self._request.language), texts, processes), "Reading", len(texts)
        )
        for result, file in zip(read, texts, strict=True):
            yield from self._add_transcript(file, result)
        yield from self._add_typed()
        yield from self._triage([path for path in self._audio if path in self._unpaired], self._known_audio, sounds)
        for files in self._twins.split(sounds):
            yield from self._add_audio(files)

    def _add_audio(self, files: Sequence[InputFile]) -> Iterator[Added]:
        """A copy stands for its recording's audio, which is transcribed again only if the request differs."""
        due = {}
        for file in files:
            if file.recordings or not (same := self._twins.with_audio_of(file.path)):
                due[file.path] = file
                continue
            self._twins.remember(file.path, same)
            original = input_file(self._store, same[0].source) if same[0].source == same[0].audio else None
            if original and original.path not in due and not self._request.is_met_by(original):
                due[original.path] = original
            else:
                yield _unchanged(file, same)
        heard = self._transcribe(list(due), self._request.track) if due else []
        for transcript, file in zip(heard, due.values(), strict=True):
            yield store_heard(self._store, file, transcript, self._request.speakers)

    def _add_typed(self) -> Iterator[Added]:
        """Audio that is added alone brings its stored typed text along. Of two texts, a Word file is tried first."""
        names, given = {stem_key(path) for path in self._audio}, set(self._audio)
        stored = [old for old in self._store.files.all() if is_typed(old.source) and not old.part] if given else []
        typed = {
            old.source: False
            for old in stored
            if (old.audio in given if old.aligned_audio else not old.audio and text_stem(old.source) in names)
            and old.source not in self._transcripts
            and old.source.is_file()
        } | self._typed
        if not typed:
            return
        from earmark.archive.ingest.typed import TypedIngest

        ingest = TypedIngest(self._store, self._request, self._workers, self._twins, self._unpaired)
        files = list[InputFile]()
        yield from self._triage(list(typed), lambda _: None, files)
        pairing = Pairing(list(typed), self._recordings)
        for file in sorted(files, key=lambda file: (not file.recordings, ending_of(file.path) == "txt")):
            if same := self._twins.with_text_of(file, audio := self._named_like(file.path, pairing).files):
                yield _unchanged(file, same)
            else:
                yield from ingest.add(file, audio, is_named=typed[file.path])
        if reasons := ingest.passed_over:
            _log.warning("passed over %s%s", reasons[0], f" (and {len(reasons) - 1:,} more texts)" * bool(reasons[1:]))

    def _triage(
        self, paths: list[Path], known: Callable[[InputFile], Added | None], due: list[InputFile]
    ) -> Iterator[Added]:
        """Yield the results of the files that are `known` or cannot be opened, and append the others to `due`."""
        follow_moves(self._store, paths)
        for path in paths:
            try:
                file = input_file(self._store, path)
            except EarmarkError as error:
                yield Added.failed(path, error)
                continue
            if result := known(file):
                yield result
            else:
                due.append(file)

    def _known_transcript(self, file: InputFile) -> Added | None:
        """Return None if the file must be read: it has changed, or its words are needed to check new audio against."""
        if not self._request.is_current(file):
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

    def _add_transcript(self, file: InputFile, result: ReadResult) -> Iterator[Added]:
        """A transcript that cannot be read, or has no words, leaves its audio to be transcribed."""
        is_empty = _is_blank(file.path) if isinstance(result, EarmarkError) else not any(p.rows for p in result[1])
        if is_empty and any(old.segments for old in file.recordings):
            result = EarmarkError(f"{file.path}: is now empty, so the archive keeps its text; remove that to drop it")
        elif is_empty and (unpaired := [path for path in self._candidates(file, "").files if path in self._unpaired]):
            problem = f"{file.path}: has no words, so the text of {unpaired[0].name} is earmark's own"
            _log.warning(EarmarkError(problem, "empty-text", name=file.path.name, audio=unpaired[0].name))
            return
        if isinstance(result, EarmarkError):
            yield Added.failed(file.path, result)
            return
        source, recordings = result
        audio = [path for new in recordings for path in self._candidates(file, new.part).files]
        if same := self._twins.with_text_of(file, audio):
            yield _unchanged(file, same)
            return
        earlier = {old.part: old for old in file.recordings}
        paired = [self._with_audio(file, new, earlier.get(new.part)) for new in recordings]
        try:
            yield store_recordings(self._store, source, paired)
        except ConflictError as error:
            yield Added.failed(file.path, error)

    def _with_audio(self, file: InputFile, recording: Packed, old: FileRow | None) -> Packed:
        candidates = self._candidates(file, recording.part)
        if (audio := self._certain_audio(candidates, old)) is None:
            words, files = [word for segment in recording.segments for word in segment.words], candidates.files
            audio = next((copies(path, files) for path in files if audio_matches(path, words, self._transcribe)), [])
            for path in (path for path in files if path not in audio):
                problem = f"{file.path}: does not say what {path} does, so they are kept apart"
                _log.warning(EarmarkError(problem, "kept-apart", name=file.path.name, audio=path.name))
                if old and old.audio == path:
                    self._store.files.set_audio([old], None)
        self._unpaired.difference_update(audio)
        for path in audio[:1]:
            self._twins.note(path)
        return recording.with_audio(audio[0]) if audio else recording

    def _candidates(self, file: InputFile, part: str) -> Candidates:
        return self._pairing.beside(file.path.parent, part) if part else self._named_like(file.path, self._pairing)

    def _named_like(self, text: Path, pairing: Pairing) -> Candidates:
        """Where no file has the text's name, a recording that was renamed may have it."""
        found, audio = pairing.candidates(text), self._named.get(text_stem(text))
        is_renamed = audio is not None and stem_key(audio) != text_stem(text)
        return Candidates([audio], in_place=False) if audio and is_renamed and not found.files else found

    def _certain_audio(self, candidates: Candidates, old: FileRow | None) -> Sequence[Path] | None:
        if old and old.audio and old.audio in candidates.files and not old.outdated:
            return copies(old.audio, candidates.files)
        return candidates.certain_audio()

    def _known_audio(self, file: InputFile) -> Added | None:
        """Return None if the audio must be transcribed: it has no transcript, or is not transcribed as asked now."""
        if file.recordings:
            if not self._request.is_met_by(file):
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
            if old.segments and not (old.part or old.aligned_audio):
                found.setdefault((old.source.parent, stem_key(old.source)), []).append(old)
        return found


def _unchanged(copy: InputFile, recordings: Sequence[FileRow]) -> Added:
    return Added(copy.path, "unchanged", tuple(old.name for old in recordings))


def _is_blank(path: Path) -> bool:
    try:
        return not read_start(path).strip()
    except EarmarkError:
        return False
