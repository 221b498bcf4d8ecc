"""Recognising recordings on all cores, a piece to a core, with results in order."""

import math
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from threadpoolctl import threadpool_limits

from earmark.audio.pieces import Piece, cut_pieces
from earmark.audio.speech import detect_speech
from earmark.errors import EarmarkError
from earmark.options import RecognizerSettings
from earmark.pipeline.assemble import Assembly
from earmark.pipeline.pieces import Judge, PieceRecognizer, RecognizedPiece
from earmark.recognizer.language import LanguageChoice
from earmark.recognizer.lock import Lock
from earmark.recognizer.model import Model
from earmark.recognizer.prepare import prepared_model
from earmark.speakers.head import SpeakerHead
from earmark.system.processes import usable_cores
from earmark.text.vocabulary import NO_VOCABULARY, Vocabulary
from earmark.transcript import Seconds, Transcript
from earmark.units import SAMPLE_RATE, Floats

Result = Transcript | EarmarkError
"""A recording's transcript or, where its audio cannot be read, the reason."""

_DEFAULTS = RecognizerSettings()
_MOST_STREAM_THREADS = 4
_SHORT_SECONDS_A_CORE = 40
MOST_WORKERS = 8  # each worker takes memory, and the one thread that decodes audio cannot feed more of them


@dataclass(frozen=True, slots=True)
class Job:
    """A recording to transcribe. `progress` is called with the number of seconds recognised so far."""

    blocks: Iterable[Floats]
    language: str | None
    judge: Judge
    progress: Callable[[Seconds], None] | None = None
    speakers: int | None = 1
    """How many people speak, or None to find out. With 1, no segment gets a speaker."""
    vocabulary: Vocabulary = NO_VOCABULARY


Submit = Callable[[Job, Piece, LanguageChoice], Future[RecognizedPiece]]
"""Queues a piece. A job's pieces must start in order, since each waits to learn the language of the one before."""


class Engine:
    """The model loads when the first speech is found, so a wrong file name never starts a download."""

    def __init__(self, settings: RecognizerSettings = _DEFAULTS) -> None:
        self._source = settings.model
        self.lock, self.head = Lock.load(settings.lock), SpeakerHead.load(settings.speaker_model)
        self.workers = settings.threads or min(usable_cores(), MOST_WORKERS)
        self._model: Model | None = None
        self._loading = threading.Lock()

    @property
    def model(self) -> Model:
        return self._loaded(threads=1)

    def _loaded(self, threads: int) -> Model:
        """Return the model, which is loaded again only to go from several threads for each piece down to one.

        Sharing each piece between the cores is a tenth slower than giving each core a piece, once there are enough.
        """
        with self._loading:
            if self._model is None or threads < self._model.threads:
                self._model = None  # so that two copies are never in memory
                self._model = Model(prepared_model(self._source), threads)
            return self._model

    def model_for_one_stream(self) -> Model:
        """Return the model with several cores for each call, since a live stream makes only one call at a time."""
        threads = min(self.workers, _MOST_STREAM_THREADS)
        if self._model and self._model.threads < threads:
            self._model = None
        return self._loaded(threads)

    def run(self, jobs: Iterable[Job], seconds: Seconds = math.inf) -> Iterator[Result]:
        """Yield each job's result. If all last so few `seconds` that cores would be idle, these share each piece."""
        threads = self.workers if seconds < _SHORT_SECONDS_A_CORE * self.workers else 1
        pool = ThreadPoolExecutor(self.workers)

        def submit(job: Job, piece: Piece, choice: LanguageChoice) -> Future[RecognizedPiece]:
            return pool.submit(self.recognizer(self._loaded(threads), job), piece, choice)

        try:
            with threadpool_limits(1, "blas"):
                yield from self.results(jobs, submit, 4 * self.workers)
        finally:
            pool.shutdown(cancel_futures=True)

    def recognizer(self, model: Model, job: Job) -> PieceRecognizer:
        return PieceRecognizer(model, self.lock, self.head, job.judge, job.vocabulary)

    def results(self, jobs: Iterable[Job], submit: Submit, ahead: int) -> Iterator[Result]:
        """Yield each job's result, submitting up to `ahead` pieces beyond the one that is awaited."""
        queued: deque[Callable[[], Result | None]] = deque()

        def collect_results(still_queued: int) -> Iterator[Result]:
            while len(queued) > still_queued:
                if (result := queued.popleft()()) is not None:
                    yield result

        for job in jobs:
            for step in self._steps(job, submit):
                queued.append(step)
                yield from collect_results(ahead)
        yield from collect_results(0)

    def _steps(self, job: Job, submit: Submit) -> Iterator[Callable[[], Result | None]]:
        """Submit each piece and yield a function that collects it. The last function yielded returns the result."""
        assembly, length = Assembly(), 0

        def counted() -> Iterator[Floats]:
            nonlocal length
            for block in job.blocks:
                length += len(block)
                yield block

        def collect(piece: Piece, future: Future[RecognizedPiece]) -> None:
            assembly.add(piece, future.result())
            if job.progress:
                job.progress(piece.span[1])

        choice, pieces = LanguageChoice(self.lock.languages, job.language), cut_pieces(detect_speech(counted()))
        while isinstance(piece := _next_or_error(pieces), Piece):
            future = submit(job, piece, choice)
            future.add_done_callback(partial(_release, choice))
            yield partial(collect, piece, future)
            choice = choice.following()
        yield lambda: piece or assembly.transcript(job.language, length / SAMPLE_RATE, job.speakers)


def _next_or_error(pieces: Iterator[Piece]) -> Piece | EarmarkError | None:
    try:
        return next(pieces, None)
    except EarmarkError as error:
        return error


def _release(choice: LanguageChoice, _: Future[RecognizedPiece]) -> None:
    """Let the next piece go on, even if this one failed or was cancelled before it had chosen its language."""
    choice.abandon()
