"""Adding uploaded recordings in the background, one at a time, while the archive stays in use.

Each job runs in a process of its own, at a low priority. It thus never holds up a search, and can be stopped at once.
"""

import json
import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from earmark.archive.ingest.jobs import Job, JobQueue
from earmark.archive.ingest.uploads import Uploads, by_recording, told_apart
from earmark.archive.storage.store import Store
from earmark.errors import EarmarkError
from earmark.formats.vocabulary import vocabulary_of
from earmark.options import require_speakers
from earmark.system.files import stem_of
from earmark.text.languages import recognised_language
from earmark.text.vocabulary import Vocabulary

_log = logging.getLogger(__name__)

_IDLE_SECONDS, _WATCH_SECONDS, _CANCEL_SECONDS = 2.0, 0.1, 5.0
_TYPED = "vocabulary.txt"


class Jobs:
    def __init__(self, store: Store) -> None:
        self._store, self._queue, self.uploads = store, JobQueue(store), Uploads(store.folder)
        self._wake, self._stopping = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)

    def start(self) -> None:
        """Run the jobs that an earlier program left, and then any new ones, until `close`."""
        if not self._store.read_only and self._thread.ident is None:
            self.uploads.clear_abandoned()
            self._thread.start()

    def close(self) -> None:
        """Stop at once. A job that was running starts again the next time."""
        self._stopping.set()
        self._wake.set()
        if self._thread.is_alive():
            self._thread.join()
        self.uploads.close()

    def all(self) -> list[Job]:
        """A job names its recordings as they are now called."""
        jobs = self._queue.all()
        now = self._store.renamings.present_names() if jobs else {}
        return [replace(job, recordings=[now.get(name, name) for name in job.recordings]) for job in jobs]

    def receiving(self, name: str, size: int = 0) -> AbstractContextManager[tuple[str, Callable[[bytes], object]]]:
        self._require_writable()
        return self.uploads.receiving(name, size)

    def submit(
        self,
        uploads: Sequence[str],
        language: str | None = None,
        speakers: int | None = None,
        vocabulary: str = "",
        vocabulary_uploads: Sequence[str] = (),
        request: str | None = None,
    ) -> None:
        """Queue a job for each recording among the uploads, unless that was already done under this `request`."""
        self._require_writable()
        require_speakers(speakers)
        model = Job("", (), datetime.now(UTC).isoformat(), recognised_language(language), speakers, request)
        with self._queue.changing():
            if request and any(job.request == request for job in self.all()):
                return
            groups = by_recording([self.uploads.get(upload) for upload in dict.fromkeys(uploads)])
            queued = [name for job in self.all() if job.state in ("waiting", "running") for name in job.files]
            groups = told_apart(groups, [*map(stem_of, map(Path, queued)), *(r.name for r in self._store.files.all())])
            terms = self._vocabulary(vocabulary, vocabulary_uploads, model.language)
            self._queue.add(model, groups, terms, self.uploads)
        for upload in vocabulary_uploads:
            self.uploads.discard(upload)
        self._wake.set()

    def _vocabulary(self, typed: str, uploads: Sequence[str], language: str | None) -> Vocabulary:
        """Typed terms are read as a file of them would be."""
        with ExitStack() as stack:
            given = list(map(self.uploads.get, uploads))
            if typed.strip():
                with self.uploads.receiving(_TYPED) as (own, write):
                    write(typed.encode(errors="replace"))
                stack.callback(self.uploads.discard, own)
                given.insert(0, self.uploads.get(own))
            try:
                return vocabulary_of([upload.path for upload in given], language)
            except EarmarkError as error:
                bad = next((upload for upload in given if str(upload.path) in str(error)), given[-1])
                problem = str(error).replace(str(bad.path), bad.name)
                raise EarmarkError(problem, "bad-vocabulary", name=bad.name if bad.id in uploads else None) from error

    def cancel(self, job: str) -> None:
        """Stop a job and delete its files. Whichever program is running it does so within moments."""
        with self._queue.changing():
            if (found := self._queue.get(job)).state == "waiting":
                self._queue.drop_cancelled(found)
            elif found.state == "running":
                self._queue.ask_to_cancel(found)
        self._wake.set()
        deadline = time.monotonic() + _CANCEL_SECONDS
        while self._queue.is_cancelled(found) and time.monotonic() < deadline:
            time.sleep(_WATCH_SECONDS / 2)

    def retry(self, job: str) -> None:
        with self._queue.changing():
            if (found := self._queue.get(job)).state == "failed":
                self._queue.save(replace(found, state="waiting", failure=None, warnings=()))
        self._wake.set()

    def dismiss(self, job: str) -> None:
        """Take a job that has ended off the list. The files of one that added nothing are deleted."""
        with self._queue.changing():
            if (found := self._queue.get(job)).state in ("done", "failed"):
                self._queue.forget(found)

    def _require_writable(self) -> None:
        if self._store.read_only:
            raise EarmarkError(f"{self._store.path}: is read-only, so nothing can be added to it", "read-only")

    def _work(self) -> None:
        while not self._stopping.is_set():
            self._wake.clear()
            try:
                if self._due() and self._run_next():
                    continue
            except EarmarkError as error:
                _log.warning("cannot run the jobs that wait: %s", error)
            self._wake.wait(_IDLE_SECONDS)

    def _due(self) -> Job | None:
        """To the program whose turn it is, a job that is said to be running is one that was interrupted."""
        return next((job for job in self.all() if job.state in ("running", "waiting")), None)

    def _run_next(self) -> bool:
        with self._queue.turn() as granted:
            with self._queue.changing():
                if not granted or (job := self._due()) is None:
                    return False
                self._queue.save(job := replace(job, state="running"))
            ended = self._run(job)
            with self._queue.changing():
                if self._queue.is_cancelled(job):
                    self._queue.drop_cancelled(job)
                else:
                    self._queue.end(ended)
        return True

    def _run(self, job: Job) -> Job:
        """The process ends when its standard input closes, so it cannot outlive this one, even after a kill."""
        command = [sys.executable, "-P", "-m", "earmark.api.job_process", str(self._store.folder.archive), job.id]
        with ExitStack() as stack:
            for end in (pipe := os.pipe()):
                stack.callback(os.close, end)
            try:
                process = subprocess.Popen(
                    command, stdin=pipe[0], stdout=subprocess.PIPE, stderr=subprocess.PIPE, process_group=0
                )
            except OSError as error:
                return _crashed(job, str(error))
            stack.enter_context(process)
            stack.callback(process.kill)
            while not (self._stopping.is_set() or self._queue.is_cancelled(job)):
                with suppress(subprocess.TimeoutExpired):
                    output, errors = process.communicate(timeout=_WATCH_SECONDS)
                    if process.returncode:
                        return _crashed(job, errors.decode(errors="replace").strip() or f"status {process.returncode}")
                    return replace(job, **json.loads(output.splitlines()[-1]))
        return replace(job, state="waiting")


def _crashed(job: Job, details: str) -> Job:
    _log.warning("%s: the process that was adding it ended unexpectedly: %s", job.files[0], details[-2000:])
    problem = f"{job.files[0]}: the work stopped unexpectedly, perhaps for lack of memory"
    return replace(job, state="failed", failure={"error": problem, "code": "crashed", "facts": {}})
