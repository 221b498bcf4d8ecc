"""Adding typed transcripts, each aligned with the audio that has its name.

A text file beside a recording may as well be notes, or earmark's own output. So it becomes the recording's text only
once the audio has shown that it is its transcript.
"""

import logging
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from earmark.alignment.aligner import aligned, compare
from earmark.alignment.comparison import Comparison
from earmark.alignment.listening import Listener
from earmark.alignment.recording import hear
from earmark.alignment.script import read_script
from earmark.archive.ingest.copies import Twins
from earmark.archive.ingest.known import InputFile, Request, input_file, link_audio
from earmark.archive.ingest.pairing import copies
from earmark.archive.ingest.reading import packed_file, read_file, store_heard
from earmark.archive.ingest.recordings import store_recordings
from earmark.archive.ingest.takeover import require_uncorrected
from earmark.archive.records import Added
from earmark.archive.storage.files import FileRow
from earmark.archive.storage.originals import Original
from earmark.archive.storage.store import Store
from earmark.captions.voices import NUMBERED, UNKNOWN
from earmark.errors import EarmarkError
from earmark.pipeline.workers import LocalWorkers
from earmark.system.checksums import digest_of
from earmark.system.console import progress_bar
from earmark.system.os_errors import os_errors_reported
from earmark.transcript import GAP, Transcript

_log = logging.getLogger(__name__)

_LEAST_COVERED = 0.5
_MARK = re.compile(rf"\[.*\?\]|/.+/|{re.escape(GAP)}")
_OUR_NAME = re.compile("|".join([NUMBERED, *UNKNOWN.values()]))


@dataclass(frozen=True)
class TypedIngest:
    store: Store
    request: Request
    workers: LocalWorkers
    twins: Twins
    unpaired: set[Path]
    """The audio that is being added and has no text yet. This takes out what it gives a text."""
    passed_over: list[str] = field(default_factory=list)
    """Why each text was not tried that the user did not name. A folder may hold a thousand of them."""

    def add(self, file: InputFile, candidates: Sequence[Path], *, is_named: bool) -> Iterator[Added]:
        """Add a text, given the audio files that it may belong to. One that the user did not name never fails, unless
        the archive holds its earlier version."""
        old = next(iter(file.recordings), None)
        own = [old.audio] if old and old.audio and os.path.isfile(old.audio) else []  # noqa: PTH113 - never raises
        candidates = list(dict.fromkeys([*own, *candidates]))
        try:
            if not candidates:
                yield from self._without_audio(file, old, is_named=is_named)
            elif old and self.request.is_met_by(file) and (audio := self._aligned_audio(old, candidates)):
                self.unpaired.difference_update(copies(audio, candidates))
                yield link_audio(self.store, file.path, [old], audio)
            else:
                yield from self._with_audio(file, old, self._free(file.path, candidates, old), is_named=is_named)
        except EarmarkError as error:
            if old or is_named:
                kept = "; the archive keeps its earlier text" * bool(old)
                yield Added.failed(file.path, _followed_by(error, kept))
            else:
                self.passed_over.append(str(error))

    def _without_audio(self, file: InputFile, old: FileRow | None, *, is_named: bool) -> Iterator[Added]:
        """Time stamps can stand in for audio that was never there, but in a folder they may be a diary's."""
        if old and self.request.is_current(file):
            yield link_audio(self.store, file.path, [old], None)
        elif old and old.aligned_audio:
            raise EarmarkError(
                f"{file.path}: has changed, but its audio is missing; find it with earmark archive relink"
            )
        elif not (old or is_named):
            raise EarmarkError(f"{file.path}: no audio has its name; if it has time stamps, name it to add it alone")
        elif isinstance(result := read_file(file, self.request.language), EarmarkError):
            read_script(file.path, self.request.language)  # this raises if the file itself is at fault
            problem = f"{file.path}: has no time stamps; put its audio beside it, under the same name"
            raise EarmarkError(problem, "needs-audio", name=file.path.name)
        else:
            yield store_recordings(self.store, *result)

    def _with_audio(
        self, file: InputFile, old: FileRow | None, candidates: Sequence[Path], *, is_named: bool
    ) -> Iterator[Added]:
        script, problems = read_script(file.path, self.request.language), list[EarmarkError]()
        left, is_settled = list(candidates), False
        while left:
            same = copies(left[0], left)
            audio, left = same[0], [path for path in left if path not in same]
            is_settled |= not self.unpaired.isdisjoint(same)
            heard, listener = self._own_text(audio), None
            if not heard or not (problem := _problem(compare(script, heard), file.path, audio)):
                for transcribed in self.store.files.read_from(audio) if heard else ():
                    require_uncorrected(self.store, transcribed, file.path)
                heard = self._hear(audio, listener := Listener(script), old)
                if not (problem := _problem(comparison := compare(script, heard), file.path, audio)):
                    yield self._store(file, audio, aligned(comparison, heard, listener.answers, file.path))
                    self.unpaired.difference_update(same)
                    return
            if old and old.audio == audio:
                if self._aligned_audio(old, [audio]):
                    self.unpaired.difference_update(same)
                    raise problem
                self.store.files.set_audio([old], None)  # another recording has taken the audio's name
            if listener and audio in self.unpaired and not self.twins.with_audio_of(audio):
                self.unpaired.remove(audio)
                yield store_heard(self.store, input_file(self.store, audio), heard, self.request.speakers)
            problems.append(_followed_by(problem, ", so that recording has earmark's own text" * is_settled))
        if not (file.unchanged if old else is_settled or not is_named):
            raise problems[0]
        _log.warning(problems[0])
        yield from [link_audio(self.store, file.path, [old], None)] if old else []

    def _free(self, path: Path, candidates: Sequence[Path], old: FileRow | None) -> list[Path]:
        """Return the candidates that have no other transcript, or that are already this text's."""
        free = list(candidates)
        for audio in () if old and old.audio in candidates else candidates:
            for rival in self.store.files.with_audio(audio):
                if rival.segments and rival.source not in (path, audio) and os.path.lexists(rival.source):
                    taken = copies(audio, free)
                    if not (free := [other for other in free if other not in taken]):
                        raise EarmarkError(
                            f"{path}: {audio.name} already has the text of {rival.source.name}; to use this one, "
                            f"move that file away and remove '{rival.name}' from the archive"
                        )
        return free

    def _own_text(self, audio: Path) -> Transcript | None:
        """Return what the archive has already heard in the audio, which spares recognising it again for notes."""
        file = input_file(self.store, audio)
        return Original.read(self.store, file.recordings[0].id).transcript() if self.request.is_met_by(file) else None

    def _hear(self, audio: Path, listener: Listener, old: FileRow | None) -> Transcript:
        """A track, a language or a number of speakers that was given before still holds for the same audio."""

        def show(share: float) -> None:
            bar.update(row, completed=share)
            self.workers.progress(share)

        language, track, speakers = self.request.language, self.request.track, self.request.speakers
        if old and self._aligned_audio(old, [audio]):
            language, speakers = language or old.language, speakers or old.speakers_given
            track = track or (old.tracks[0] if len(old.tracks) == 1 else None)
        with progress_bar() as bar:
            row, terms = bar.add_task("Aligning", total=1), self.workers.task.vocabulary
            return hear(self.workers.pipeline(), audio, [listener], language, track, show, speakers, terms)

    def _store(self, file: InputFile, audio: Path, transcript: Transcript) -> Added:
        if isinstance(result := packed_file(file, {"": transcript}), EarmarkError):
            raise result
        source, (recording,) = result
        with os_errors_reported(audio):
            state = f"{audio.stat().st_size} {audio.stat().st_mtime_ns} {digest_of(audio)}"
        speakers = self.request.speakers or next((old.speakers_given for old in file.recordings), None)
        source = source._replace(speakers_given=speakers, aligned_audio=state)
        self.twins.note(audio)
        return store_recordings(self.store, source, [recording.with_audio(audio)])

    @staticmethod
    def _aligned_audio(old: FileRow, candidates: Sequence[Path]) -> Path | None:
        """Return the file that holds the audio which the recording was aligned with."""
        size, modified, digest = (old.aligned_audio or "-1 0 0").split()
        for path in candidates:
            with suppress(OSError):
                status = path.stat()
                if status.st_size == int(size) and (status.st_mtime_ns == int(modified) or digest_of(path) == digest):
                    return path
        return None


def _problem(comparison: Comparison, text: Path, audio: Path) -> EarmarkError | None:
    """Return why the text cannot be the audio's transcript, if it cannot."""
    names = {"name": text.name, "audio": audio.name}
    if not comparison.is_same_speech:
        return EarmarkError(f"{text}: is not what is said in {audio.name}", "wrong-text", **names)
    if (covered := comparison.accounted.mean()) < _LEAST_COVERED:
        percent = int(100 * covered)
        return EarmarkError(f"{text}: covers only {percent}% of {audio.name}", "partial-text", percent=percent, **names)
    if _is_our_output(comparison):
        return EarmarkError(f"{text}: is earmark's uncorrected transcript of {audio.name}", "own-text", **names)
    return None


def _followed_by(error: EarmarkError, outcome: str) -> EarmarkError:
    return EarmarkError(f"{error}{outcome}", error.code, **error.facts)


def _is_our_output(comparison: Comparison) -> bool:
    """Whether the text is the recognised one to the last comma, apart from its marks, and names nobody."""
    script = comparison.script
    typed = Counter(word.text for word in script if word.heading is None and not _MARK.search(word.text))
    every = Counter(word.text for word in comparison.words)
    sure = Counter(word.text for word in comparison.words if not word.doubtful)
    return sure <= typed <= every and all(_OUR_NAME.fullmatch(word.speaker) for word in script if word.speaker)
