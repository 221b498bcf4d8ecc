"""Archives: searchable transcripts that predict which of their passages a search will miss."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self

from earmark.api.paths import StrPath, as_path, optional_path
from earmark.archive.records import (
    Added,
    Correction,
    Edit,
    Entry,
    Hit,
    Item,
    Offer,
    Passage,
    Progress,
    Recording,
    Replacement,
    Stretch,
)
from earmark.errors import EarmarkError
from earmark.formats.vocabulary import GivenVocabulary, vocabulary_of
from earmark.formats.write import OUTPUT_FORMATS, write_bytes
from earmark.options import Confidence, Format, Method, RecognizerSettings, Style, require_choice
from earmark.text.languages import recognised_language
from earmark.transcript import Transcript

if TYPE_CHECKING:
    from earmark.api.jobs import Jobs
    from earmark.archive.search.index import Index
    from earmark.evaluation.indexability.experiment import Evaluation

_RESIZE_TOLERANCE = 0.1
"""A recording is predicted again once the archive's size changes by this share, since its terms' rarity changes too."""


class Archive:
    """Searchable transcripts in one file, which several threads and programs may use at once.

    A segment's indexability, from 0 to 1, is how far searches find it as they would find its correct text. Its search
    damage is the number of queries that miss it or find it wrongly. The archive predicts both.
    """

    def __init__(self, path: StrPath, *, create: bool = False) -> None:
        """Open the archive, or make it if `create` allows. Close it afterwards, or use it in a `with` block."""
        from earmark.archive.storage.store import Store

        self.store = Store(as_path(path), create=create)
        if self.store.migrated and not self.store.read_only:
            from earmark.archive.review.speakers import apply_all_relabellings

            apply_all_relabellings(self.store)
            self.refresh()  # searching by sound needs new predictions, and the old index may hold removed text

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the archive's file, and stop any job that the review page is running on it."""
        if "jobs" in vars(self):
            self.jobs.close()
        self.store.close()

    @cached_property
    def _index(self) -> Index:
        from earmark.archive.search.index import Index

        return Index(self.store)

    @cached_property
    def jobs(self) -> Jobs:
        """The queue of the recordings that were uploaded in the review page."""
        from earmark.api.jobs import Jobs

        return Jobs(self.store)

    def add(
        self,
        paths: StrPath | Iterable[StrPath],
        language: str | None = None,
        *,
        track: int | None = None,
        speakers: int | None = None,
        vocabulary: GivenVocabulary = None,
        learned_names: bool = True,
        cluster: str | None = None,
        model: StrPath | None = None,
        lock: StrPath | None = None,
        estimator: StrPath | None = None,
        speaker_model: StrPath | None = None,
        threads: int | None = None,
        report: Callable[[Added], None] | None = None,
        progress: Callable[[float], None] | None = None,
    ) -> list[Added]:
        """Add audio files, transcripts and folders of them, and return what became of each file, even a failed one.

        `report` is called with each result as soon as it is stored, and `progress` with the share of the audio that
        this machine has transcribed. `cluster` is the address of a Dask scheduler to transcribe on, and `estimator` a
        file from `earmark train confidence`. `Transcriber` explains the other options.
        Audio is transcribed with the `vocabulary` and, unless `learned_names` is false, with the archive's `names`.
        """
        from earmark.archive.ingest.add import Ingest
        from earmark.archive.ingest.known import Request
        from earmark.archive.review.learning import with_learned_terms
        from earmark.pipeline.cluster import transcribe_on_cluster
        from earmark.pipeline.workers import LocalWorkers, Task

        confidence, results = Confidence(estimator=optional_path(estimator)), []
        settings = RecognizerSettings(
            confidence,
            model=optional_path(model),
            lock=optional_path(lock),
            speaker_model=optional_path(speaker_model),
            threads=threads,
        )
        terms = vocabulary_of(vocabulary, code := recognised_language(language))
        task = Task.of(settings, code, speakers, with_learned_terms(terms, self.store) if learned_names else terms)
        request, workers = Request(task.language, track, speakers), LocalWorkers(task, progress)
        transcribe = partial(transcribe_on_cluster, cluster, task) if cluster else workers
        with self._erasing():
            for result in Ingest(self.store, _paths(paths), request, transcribe, workers).run():
                results.append(result)
                if report:
                    report(result)
        return results

    @contextmanager
    def _erasing(self) -> Iterator[None]:
        """After the block, update the predictions and the index, and wipe any removed text from the disk."""
        before = self.store.changes.latest()
        yield
        self.refresh(resized=True)
        if self.store.changes.erased_since(before):
            self.store.compact()

    def remove(self, *names: str, force: bool = False) -> None:
        """Remove recordings, with any files that were uploaded for them. Your own source files are never touched.

        A recording that has corrections is refused without `force`.
        """
        from earmark.archive.ingest.recordings import remove_named

        with self._erasing():
            remove_named(self.store, names, force=force)

    def rename(self, recording: str, name: str) -> Correction:
        """Give a recording a name that no other has. Its files keep theirs, and adding them again keeps the new one."""
        from earmark.archive.review.names import rename_recording

        return rename_recording(self.store, recording, name)

    def relink(self, places: StrPath | Iterable[StrPath]) -> dict[str, Path | None]:
        """Look in these folders or files for missing audio. Return the file found for each such recording, or None."""
        from earmark.archive.ingest.copies import find_audio_again
        from earmark.archive.ingest.relinking import relink
        from earmark.pipeline.workers import LocalWorkers, Task

        find_audio_again(self.store)
        return relink(self.store, _paths(places), LocalWorkers(Task.of(RecognizerSettings())))

    def predict(
        self, method: Method = "ours", model: StrPath | None = None, backgrounds: Sequence[StrPath] = ()
    ) -> None:
        """Predict indexability again, and keep these settings for later predictions.

        The paper's methods use the mean confidence (`mc`), how well the words go together (`ics`), or both. `model` is
        a file from `earmark train indexability`, and `backgrounds` are files from `earmark train background`.
        """
        from earmark.archive.prediction.settings import PredictionSettings

        require_choice("the method", method, Method)
        PredictionSettings.from_files(method, optional_path(model), _paths(backgrounds)).keep(self.store)
        self.refresh()

    def refresh(self, *, resized: bool = False) -> None:
        """Update the predictions and the search index now, instead of when they are next needed. With `resized`, also
        redo the predictions that were made when the archive's size differed by more than a tenth."""
        self._finish_predicting(resized=resized)
        self._index.searcher()

    def warm_up(self) -> None:
        """Do `refresh` and load what searches and corrections need, so that the first is as quick as the others."""
        from earmark.archive.review.offers import warm_up

        self.refresh()
        warm_up(self.store, self._index)

    def _finish_predicting(self, *, resized: bool = False) -> None:
        tolerance = _RESIZE_TOLERANCE if resized else None
        if not self.store.read_only and (due := self.store.recordings.due_for_prediction(tolerance)):
            from earmark.archive.prediction.forecast import bring_up_to_date

            bring_up_to_date(self.store, due)

    def recordings(self) -> list[Recording]:
        """Return every recording, in the order of their names."""
        self._finish_predicting()
        return self.store.recordings.all()

    def transcript(self, name: str) -> Transcript:
        """Return a recording's transcript, with its corrections, its speakers and its predicted indexability."""
        from earmark.archive.review.export import transcript

        self._finish_predicting()
        return transcript(self.store, name)

    def export(self, name: str, format: Format = "json", style: Style | None = None) -> bytes:
        """Return the content of a recording's file in any output format. HTML embeds the audio."""
        from earmark.archive.review.export import audio_for

        recording = self.store.recordings.named(name)
        audio = audio_for(self.store, recording, format)
        return write_bytes(self.transcript(name), format, style or Style(), recording.name, audio)

    def export_all(self, format: Format = "json", style: Style | None = None) -> Iterator[bytes]:
        """Yield the content of a ZIP file that has a file for each recording, one recording at a time."""
        from earmark.archive.review.bundle import zipped

        require_choice("the format", format, Format)
        export = partial(self.export, format=format, style=style)
        return zipped(self.store.recordings.names(), OUTPUT_FORMATS[format].ending, export)

    def segment(self, number: int) -> Entry:
        """Return a segment as it now stands. `number` is the `segment` of a hit or of a queue's item."""
        return self.store.segments.get(number)

    def search(
        self,
        query: str,
        limit: int = 20,
        *,
        recording: str | None = None,
        speaker: str | None = None,
        exact: bool = False,
    ) -> list[Hit]:
        """Return the segments that best match a query of words and "quoted phrases", the best first.

        After the exact hits come those where the query is among a word's alternatives, and then those that sound like
        it; `exact` leaves both out. To write the query into some of them, give their `edits` to `accept`.
        `recording` limits the search to one recording, and `speaker` to the words that a speaker of that name said.
        """
        from earmark.archive.search.hits import search

        return search(self.store, self._index, query, limit, recording, speaker, exact=exact)

    def queue(self, minutes: float, limit: int | None = None) -> list[Item]:
        """Return the passages to check in that many minutes, ranked by the search damage repaired per second."""
        from earmark.archive.review.queue import queue

        self._finish_predicting()
        return queue(self.store, minutes, limit)

    def not_indexable(self, threshold: float, limit: int | None = None) -> list[Entry]:
        """Return the segments whose predicted indexability is under the threshold, the lowest first."""
        from earmark.archive.review.queue import not_indexable

        self._finish_predicting()
        return not_indexable(self.store, threshold, limit)

    def correct(
        self, passage: Passage | Entry, text: str, *, seconds: float = 0.0, only_changes: bool = False
    ) -> Correction:
        """Replace the words of a passage or of a whole segment with `text`, and return the correction once stored.

        The whole passage then counts as checked or, with `only_changes`, just the words that changed.
        In a conversation, give a line of text for each turn, so that it is certain who says the new words.
        `seconds` is the time that the work took. Raises `ConflictError` if the passage has changed since it was read.
        """
        return self.correct_all([(passage, text)], seconds=seconds, only_changes=only_changes)

    def confirm(self, passage: Passage | Entry, *, seconds: float = 0.0) -> Correction:
        """Record that a passage is right as it stands, and return that as a correction."""
        return self.correct(passage, passage.text, seconds=seconds)

    def offers(self, correction: Correction, limit: int | None = None) -> list[Offer]:
        """Return the other places where the same correction may apply, the likeliest first.

        A common word has thousands in a large archive. A `limit` ends the search early, after the same recording's.
        """
        from earmark.archive.review.offers import offers

        return offers(self.store, self._index, correction, limit)

    def accept(self, offers: Iterable[Edit], *, seconds: float = 0.0) -> Correction:
        """Apply these offers or hits' edits, and return the single correction that they make."""
        return self.correct_all([(offer, offer.replacement) for offer in offers], seconds=seconds)

    def correct_all(
        self, edits: Iterable[tuple[Passage | Entry, str]], *, seconds: float = 0.0, only_changes: bool = False
    ) -> Correction:
        """Apply pairs of a passage and its new text, all or none, and return the single correction that they make."""
        from earmark.archive.review.corrections import correct

        return correct(self.store, list(edits), seconds, only_changes=only_changes)

    def replacements(
        self,
        text: str,
        replacement: str,
        *,
        recording: str | None = None,
        whole_words: bool = True,
        match_case: bool = False,
    ) -> list[Replacement]:
        """Return every place where replacing `text` would change something, names included. Give them to `replace`."""
        from earmark.archive.review.patterns import Wanted
        from earmark.archive.review.replacing import replacements

        return replacements(self.store, self._index, Wanted(text, replacement, whole_words, match_case), recording)

    def replace(self, places: Iterable[Replacement]) -> Correction:
        """Make these replacements, all or none, and return the single correction that they make."""
        from earmark.archive.review.replacing import replace

        return replace(self.store, list(places))

    def speakers(self, recording: str) -> list[str]:
        """Return the names of a recording's speakers."""
        return self.store.speakers.names(self.store.recordings.id_of(recording))

    def rename_speaker(self, recording: str, speaker: str, name: str) -> Correction:
        """Give one of a recording's speakers a name that no other has there."""
        return self.rename_speakers(recording, {speaker: name})

    def rename_speakers(self, recording: str, names: Mapping[str, str]) -> Correction:
        """Map several speakers' present names to new ones in one correction, in which two may exchange theirs."""
        from earmark.archive.review.speakers import rename

        return rename(self.store, recording, names)

    def merge_speakers(self, recording: str, speaker: str, into: str) -> Correction:
        """Give all that one of a recording's speakers says to another."""
        from earmark.archive.review.speakers import merge

        return merge(self.store, recording, speaker, into)

    def reassign(self, recording: str, stretches: Stretch | Iterable[Stretch], speaker: str) -> Correction:
        """Give the words of these stretches, such as a sentence or a turn, to another speaker or to a new one."""
        from earmark.archive.review.speakers import reassign

        return reassign(self.store, recording, [stretches] if isinstance(stretches, Stretch) else [*stretches], speaker)

    def undo(self, correction: Correction | int) -> Correction:
        """Take back a correction, given itself or its number, and return it marked as undone."""
        from earmark.archive.review.corrections import undo

        return undo(self.store, correction.number if isinstance(correction, Correction) else correction)

    def correction(self, number: int) -> Correction:
        """Return the correction that has this number."""
        return self.store.corrections.get(number)

    def history(self, limit: int = 100, segment: int | None = None) -> list[Correction]:
        """Return the corrections of the whole archive, or of one segment, the latest first."""
        return self.store.corrections.history(limit, segment=segment)

    def names(self) -> list[str]:
        """Return the names and rare terms that the archive has learned from its corrections, the latest first."""
        from earmark.archive.review.learning import learned_terms

        return [term.written for term in learned_terms(self.store)]

    def progress(self) -> Progress:
        """Return how many corrections stand, how long they took, and how much search damage they should repair."""
        from earmark.archive.review.corrections import progress

        return progress(self.store)

    def evaluate(self, references: StrPath, queries: StrPath | None = None, *, simulate: bool = True) -> Evaluation:
        """Return how well indexability is predicted for the recordings whose true text is in `references`.

        `queries` is a file with one query on each line; by default, queries are sampled from the references. With
        `simulate`, the result also compares orders of correction by simulating an archivist.
        """
        from earmark.evaluation.indexability.experiment import evaluate

        return evaluate(self.store, as_path(references), optional_path(queries), simulate=simulate)


def _paths(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    found = [paths] if isinstance(paths, str | PathLike) else list(paths)
    if "" in found:
        raise EarmarkError("a path is empty")
    return [as_path(path) for path in found]
