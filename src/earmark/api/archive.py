"""Archives."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self

from earmark.api.transcripts import StrPath
from earmark.archive.records import Added, Correction, Entry, Hit, Item, Offer, Passage, Progress, Recording
from earmark.errors import EarmarkError
from earmark.options import Method, require_choice
from earmark.text.languages import recognised_language
from earmark.transcript import Transcript

if TYPE_CHECKING:
    from earmark.archive.index import Index
    from earmark.evaluation.archive import Evaluation

_DRIFT = 0.1
"""A recording is predicted again once the archive has grown or shrunk by this share, since rarity changes with it."""


class Archive:
    """Searchable transcripts in one file, which several threads and programs may use at once.

    It is made if `create` allows. Close it, or use it in a `with` block.
    """

    def __init__(self, path: StrPath, *, create: bool = False) -> None:
        from earmark.archive.store import Store

        self.store = Store(Path(path), create=create)
        if self.store.migrated and not self.store.read_only:
            self._index.searcher()  # the old index may hold removed text, and be open to other users

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.close()

    @cached_property
    def _index(self) -> Index:
        from earmark.archive.index import Index

        return Index(self.store)

    def add(
        self,
        paths: StrPath | Iterable[StrPath],
        language: str | None = None,
        *,
        track: int | None = None,
        cluster: str | None = None,
        model: StrPath | None = None,
        threads: int | None = None,
        report: Callable[[Added], None] | None = None,
    ) -> list[Added]:
        """Add audio, transcripts and folders of them. A bad file is a result like the others, not an exception.

        `report` is told of each as soon as it is safe in the archive. `cluster` is a Dask scheduler's address.
        """
        from earmark.api.hearing import hear_on_cluster, local_hearing
        from earmark.archive.ingest import Ingest

        code, folder, results = recognised_language(language), None if model is None else Path(model), []
        hear = partial(hear_on_cluster, cluster, code, folder) if cluster else local_hearing(code, folder, threads)
        with self._erasing():
            for result in Ingest(self.store, _paths(paths), code, track, hear).run():
                results.append(result)
                if report:
                    report(result)
        return results

    @contextmanager
    def _erasing(self) -> Iterator[None]:
        """Afterwards, bring everything up to date, and leave no trace on the disk of any text that went."""
        before = self.store.value("SELECT coalesce(max(serial), 0) FROM changes")
        yield
        self.refresh(resized=True)
        if self.store.value("SELECT 1 FROM changes WHERE serial > ? AND erases", before):
            self.store.compact()

    def remove(self, *names: str, force: bool = False) -> None:
        """Take recordings out; one that has corrections, only with `force`. Their files stay where they are."""
        from earmark.archive.shelving import remove

        with self._erasing(), self.store.writing() as database:
            for number, name in {self.store.recording_id(name): name for name in names}.items():
                if not force and self.store.has_corrections(number):
                    raise EarmarkError(f"'{name}' has corrections, which would be lost; export it, then use --force")
                remove(database, number)

    def relink(self, places: StrPath | Iterable[StrPath]) -> dict[str, Path | None]:
        """For each recording whose audio is missing, the file found for it in those folders, or None."""
        from earmark.api.hearing import local_hearing
        from earmark.archive.relinking import relink

        return relink(self.store, _paths(places), local_hearing(None, None, None))

    def predict(
        self, method: Method = "ours", model: StrPath | None = None, backgrounds: Sequence[StrPath] = ()
    ) -> None:
        """Predict anew, and from now on, with the paper's methods or with files from `earmark train`."""
        from earmark.archive.settings import Settings

        require_choice("the method", method, Method)
        Settings.from_files(method, None if model is None else Path(model), _paths(backgrounds)).keep(self.store)
        self.refresh()

    def refresh(self, *, resized: bool = False) -> None:
        """Bring the predictions and the search index up to date now, instead of when they are next needed."""
        self._finish_predicting(resized=resized)
        self._index.searcher()

    def _finish_predicting(self, *, resized: bool = False) -> None:
        query = "SELECT id, segments FROM recordings WHERE forecast_among IS NULL"
        if resized:
            query += f" OR abs(forecast_among / (SELECT total(segments) FROM recordings) - 1) > {_DRIFT}"
        if not self.store.read_only and (due := self.store.rows(query)):
            from earmark.archive.forecast import bring_up_to_date

            bring_up_to_date(self.store, due)

    def recordings(self) -> list[Recording]:
        from earmark.archive.catalogue import recordings

        self._finish_predicting()
        return recordings(self.store)

    def transcript(self, name: str) -> Transcript:
        """A recording with its corrections, and each segment's indexability."""
        from earmark.archive.catalogue import transcript

        self._finish_predicting()
        return transcript(self.store, name)

    def segment(self, number: int) -> Entry:
        return self.store.entry(number)

    def search(self, query: str, limit: int = 20) -> list[Hit]:
        from earmark.archive.search import search

        return search(self.store, self._index, query, limit)

    def queue(self, minutes: float, limit: int | None = None) -> list[Item]:
        """What to listen to with that much effort, the most valuable first."""
        from earmark.archive.queue import queue

        self._finish_predicting()
        return queue(self.store, minutes, limit)

    def not_indexable(self, threshold: float, limit: int | None = None) -> list[Entry]:
        """The paper's view: the segments whose predicted indexability is under the threshold, the lowest first."""
        from earmark.archive.queue import not_indexable

        self._finish_predicting()
        return not_indexable(self.store, threshold, limit)

    def correct(self, passage: Passage | Entry, text: str, *, seconds: float = 0.0) -> Correction:
        """Put `text` in the place of a queue's item, or of a whole segment. It is on the disk when this returns.

        Raises `ConflictError` if someone changed the passage after it was read. `seconds` is the time that it took.
        """
        return self.correct_all([(passage, text)], seconds=seconds)

    def confirm(self, passage: Passage | Entry, *, seconds: float = 0.0) -> Correction:
        return self.correct(passage, passage.text, seconds=seconds)

    def offers(self, correction: Correction) -> list[Offer]:
        """The other places where that correction may apply, the likeliest first."""
        from earmark.archive.offers import offers

        return offers(self.store, self._index, correction)

    def accept(self, offers: Iterable[Offer], *, seconds: float = 0.0) -> Correction:
        return self.correct_all([(offer, offer.replacement) for offer in offers], seconds=seconds)

    def correct_all(self, edits: Iterable[tuple[Passage | Entry, str]], *, seconds: float = 0.0) -> Correction:
        """Several corrections as one, all or none."""
        from earmark.archive.corrections import correct

        return correct(self.store, list(edits), seconds)

    def undo(self, correction: Correction | int) -> Correction:
        from earmark.archive.corrections import undo

        return undo(self.store, correction.number if isinstance(correction, Correction) else correction)

    def correction(self, number: int) -> Correction:
        from earmark.archive.corrections import numbered

        return numbered(self.store, number)

    def history(self, limit: int = 100, segment: int | None = None) -> list[Correction]:
        """The latest first."""
        from earmark.archive.corrections import history

        return history(self.store, limit, segment=segment)

    def progress(self) -> Progress:
        from earmark.archive.corrections import progress

        return progress(self.store)

    def evaluate(self, references: StrPath, queries: StrPath | None = None, *, simulate: bool = True) -> Evaluation:
        """The paper's experiment on the recordings that have references and, with `simulate`, the queue's."""
        from earmark.evaluation.archive import evaluate

        return evaluate(self.store, Path(references), None if queries is None else Path(queries), simulate=simulate)


def _paths(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    found = [paths] if isinstance(paths, str | PathLike) else list(paths)
    if "" in found:
        raise EarmarkError("a path is empty")
    return [Path(path) for path in found]
