"""The queue of uploaded recordings that wait to be added. It is kept on the disk, and several programs may share it.

A job is a subfolder of the archive's own folder, with a recording's files and a hidden note that describes the job.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout

from earmark.archive.ingest.recordings import delete_unless_used
from earmark.archive.ingest.uploads import Upload, Uploads
from earmark.archive.storage.files import FileRow
from earmark.archive.storage.store import Store
from earmark.errors import EarmarkError
from earmark.system.os_errors import os_errors_reported
from earmark.system.writing import write_whole
from earmark.text.vocabulary import Term, Vocabulary

_NOTE, _TERMS, _PROGRESS, _CANCEL = ".job.json", ".terms.json", ".progress", ".cancel"
_ALREADY_THERE = ("already-added", "heard-again")


@dataclass(frozen=True, slots=True)
class Job:
    id: str
    files: Sequence[str]
    time: str
    """When it was queued, in UTC and in ISO 8601 format."""
    language: str | None = None
    speakers: int | None = None
    request: str | None = None
    state: Literal["waiting", "running", "done", "failed"] = "waiting"
    progress: float | None = None
    recordings: Sequence[str] = ()
    warnings: Sequence[dict[str, Any]] = ()
    """What the user should know although it is no failure, each in the form of `failure`."""
    failure: dict[str, Any] | None = None
    """The `error`, `code` and `facts` of the `EarmarkError` that ended it."""


class JobQueue:
    def __init__(self, store: Store) -> None:
        self._store, self._folder = store, store.folder
        self._unsaved: dict[str, Job] = {}

    def folder_of(self, job: Job) -> Path:
        return self._folder.path / job.id

    def all(self) -> list[Job]:
        """The oldest comes first."""
        jobs = []
        for note in filter(self._folder.holds, self._folder.path.glob(f"*/{_NOTE}")):
            with suppress(OSError, ValueError, TypeError):  # It has just been dismissed, or is damaged.
                job = self._unsaved.get(note.parent.name) or Job(**json.loads(note.read_bytes()))
                jobs.append(replace(job, id=note.parent.name, progress=self._progress_of(job)))
        return sorted(jobs, key=lambda job: (job.time, job.files))

    def get(self, wanted: str) -> Job:
        if (job := next((job for job in self.all() if job.id == wanted), None)) is None:
            raise EarmarkError("there is no such job; it may have been cancelled or dismissed", "no-job", job=wanted)
        return job

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Keep other threads and programs from changing the queue during the block."""
        with os_errors_reported(self._folder.path), self._lock(".queue.lock", -1):
            yield

    @contextmanager
    def turn(self) -> Iterator[bool]:
        """Yield whether this program may run a job during the block. One that is killed loses its turn at once."""
        with ExitStack() as stack:
            granted = False
            with os_errors_reported(self._folder.path), suppress(Timeout):
                stack.enter_context(self._lock(".turn.lock", 0))
                granted = True
            yield granted

    @contextmanager
    def _lock(self, name: str, timeout: float) -> Iterator[None]:
        with FileLock(path := self._folder.make(self._folder.path) / name, timeout=timeout):
            self._folder.share(path)
            yield

    def add(self, model: Job, groups: Sequence[Sequence[Upload]], vocabulary: Vocabulary, uploads: Uploads) -> None:
        """Queue a job like `model` for each group. All that needs room is written before any upload is moved."""
        terms = json.dumps([[term.written, term.sound] for term in vocabulary.terms]).encode()
        with ExitStack() as stack:
            drafts = [stack.enter_context(uploads.new_folder()) for _ in groups]
            for draft, group in zip(drafts, groups, strict=True):
                if vocabulary.terms:
                    self._write(draft / _TERMS, terms)
                self._write_note(draft, replace(model, id=draft.name, files=[upload.name for upload in group]))
            for draft, group in zip(drafts, groups, strict=True):
                for upload in group:
                    upload.path.rename(draft / upload.name)
                    uploads.discard(upload.id)
                draft.rename(self._folder.path / draft.name)

    def vocabulary_in(self, folder: Path) -> Vocabulary:
        """Return the terms that the files in a job's folder came with. They stay for as long as the files do."""
        with os_errors_reported("the job's vocabulary"):
            terms = json.loads(path.read_bytes()) if (path := folder / _TERMS).exists() else []
        return Vocabulary(tuple(Term(*term) for term in terms))

    def has_new_terms(self, job: Job, old: FileRow) -> bool:
        """Whether the job has terms that did not come with any uploaded copy of the recording's audio."""
        files = [old.source, *(copy.path for copy in self._store.copies.of(old.id))]
        earlier = {term for path in filter(self._folder.holds, files) for term in self.vocabulary_in(path.parent).terms}
        return not earlier.issuperset(self.vocabulary_in(self.folder_of(job)).terms)

    def save(self, job: Job) -> None:
        """If the disk is full, this program remembers the job's state, and the next one runs the job again."""
        if not (self.folder_of(job) / _NOTE).exists():  # Its recording has been removed meanwhile.
            return
        try:
            (self.folder_of(job) / _PROGRESS).unlink(missing_ok=True)
            self._write_note(self.folder_of(job), job)
            self._unsaved.pop(job.id, None)
        except (EarmarkError, OSError):
            self._unsaved[job.id] = job

    def forget(self, job: Job) -> None:
        """Take a job off the list, and delete its files unless a recording uses them."""
        delete_unless_used(self._store, self.folder_of(job))
        for name in (_NOTE, _PROGRESS, _CANCEL):
            (self.folder_of(job) / name).unlink(missing_ok=True)

    def end(self, job: Job) -> None:
        """Save how a job ended, and then delete its files if the archive already had an uploaded copy of them."""
        self.save(job)
        if job.id not in self._unsaved and any(warning["code"] in _ALREADY_THERE for warning in job.warnings):
            for path in (self.folder_of(job) / name for name in job.files):
                if not self._store.files.is_used(path):
                    path.unlink(missing_ok=True)

    def set_progress(self, job: Job, share: float) -> None:
        path = self.folder_of(job) / _PROGRESS
        with suppress(OSError):
            with path.open("r+" if path.exists() else "w") as file:
                file.write(f"{share:.3f}")  # Each figure covers the last, so a reader never finds the file empty.
            self._folder.share(path)

    def _progress_of(self, job: Job) -> float | None:
        with suppress(OSError, ValueError):
            return float((self.folder_of(job) / _PROGRESS).read_text()) if job.state == "running" else None
        return None

    def ask_to_cancel(self, job: Job) -> None:
        (self.folder_of(job) / _CANCEL).touch(0o600)

    def is_cancelled(self, job: Job) -> bool:
        return (self.folder_of(job) / _CANCEL).exists()

    def drop_cancelled(self, job: Job) -> None:
        """End a cancelled job that nothing is running. If it had already stored its recording, it is done instead."""
        rows = (row for name in job.files for row in self._store.files.read_from(self.folder_of(job) / name))
        if names := [row.name for row in rows]:
            self.save(replace(job, state="done", recordings=names))
            (self.folder_of(job) / _CANCEL).unlink(missing_ok=True)
        else:
            self.forget(job)

    def _write_note(self, folder: Path, job: Job) -> None:
        self._write(folder / _NOTE, json.dumps(asdict(job)).encode())

    def _write(self, path: Path, content: bytes) -> None:
        write_whole(path, content, overwrite=True)
        self._folder.share(path)
