"""Transcribing many files in this process or, on a large machine, in several."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from itertools import repeat
from pathlib import Path

from earmark.options import RecognizerSettings, require_speakers
from earmark.pipeline.engine import MOST_WORKERS, Result
from earmark.pipeline.recordings import Pipeline
from earmark.system.console import progress_bar, tracked
from earmark.system.files import read_bytes
from earmark.system.processes import parallel_map, usable_cores
from earmark.system.scratch import scratch_folder
from earmark.text.vocabulary import NO_VOCABULARY, Vocabulary

_loading = threading.Lock()


@dataclass(frozen=True, slots=True)
class Task:
    """How to transcribe each file. `files` holds a user's own models, whose paths a worker may not see."""

    settings: RecognizerSettings
    language: str | None
    files: tuple[bytes | None, ...]
    speakers: int | None = None
    vocabulary: Vocabulary = NO_VOCABULARY
    track: int | None = None

    @classmethod
    def of(
        cls,
        settings: RecognizerSettings,
        language: str | None = None,
        speakers: int | None = None,
        vocabulary: Vocabulary = NO_VOCABULARY,
    ) -> "Task":
        require_speakers(speakers)
        paths = settings.lock, settings.confidence.estimator, settings.speaker_model
        if any(paths):
            Pipeline(settings)  # a wrong file is reported now, and under its own name
        files = tuple(read_bytes(path) if path else None for path in paths)
        return cls(settings, language, files, speakers, vocabulary)

    def run(self, path: Path, threads: int) -> Result:
        """A worker loads the model once, whatever its number of threads and of files."""
        with _loading:
            pipeline = _worker_pipeline(replace(self.settings, threads=threads), self.files)
        return next(pipeline.transcribe([(path, self.language)], self.track, None, self.speakers, self.vocabulary))


@lru_cache(maxsize=1)
def _worker_pipeline(settings: RecognizerSettings, files: tuple[bytes | None, ...]) -> Pipeline:
    with scratch_folder() as folder:
        lock, estimator, speaker_model = paths = [
            Path(folder, str(n)) if content else None for n, content in enumerate(files)
        ]
        for path, content in zip(paths, files, strict=True):
            if path and content:
                path.write_bytes(content)
        confidence = replace(settings.confidence, estimator=estimator)
        return Pipeline(replace(settings, lock=lock, confidence=confidence, speaker_model=speaker_model))


class LocalWorkers:
    """Transcribes files on this machine, with one process for every `MOST_WORKERS` cores.

    `progress` is called with the share of the files that is done.
    """

    def __init__(self, task: Task, progress: Callable[[float], None] | None = None) -> None:
        self.task, self.pipeline = task, cache(partial(Pipeline, task.settings))
        self.progress = progress or (lambda _: None)

    def __call__(self, paths: Sequence[Path], track: int | None) -> Iterator[Result]:
        cores = self.task.settings.threads or usable_cores()
        if (processes := min(-(-cores // MOST_WORKERS), len(paths))) > 1:
            work = partial(replace(self.task, track=track).run, threads=min(-(-cores // processes), MOST_WORKERS))
            for done, result in enumerate(tracked(parallel_map(work, paths, processes), "Transcribing", len(paths)), 1):
                self.progress(done / len(paths))
                yield result
            return

        def show(share: float) -> None:
            bar.update(row, completed=done + share)
            self.progress((done + share) / len(paths))

        with progress_bar() as bar:
            row, recordings = bar.add_task("Transcribing", total=len(paths)), zip(paths, repeat(self.task.language))
            results = self.pipeline().transcribe(
                recordings,
                track,
                show,
                self.task.speakers,
                self.task.vocabulary,
            )
            for done in range(len(paths)):  # noqa: B007 - the bar reads it
                yield next(results)
