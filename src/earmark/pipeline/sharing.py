"""One model shared by callers who come and go, each of whom transcribes a file on a thread of their own."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from earmark.audio.container import counted_seconds, display_name, stated_seconds
from earmark.audio.given import as_file
from earmark.audio.pieces import Piece
from earmark.audio.tracks import tracks_of
from earmark.errors import EarmarkError
from earmark.options import RecognizerSettings
from earmark.pipeline.engine import Engine, Job
from earmark.pipeline.pieces import RecognizedPiece
from earmark.pipeline.recordings import GivenFile, Pipeline
from earmark.recognizer.language import LanguageChoice
from earmark.recognizer.model import Model
from earmark.text.espeak import SYNTHESIS_RATE, synthesize
from earmark.transcript import Seconds, Transcript, clock

T = TypeVar("T")

MOST_TRACKS = 16

_WARM_UP = {"en": "The server is ready.", "fr": "Le serveur est prêt."}


class Caller:
    """Whoever waits for a transcript. It is `gone` once it has been dropped."""

    def __init__(self) -> None:
        self.gone = False


@dataclass(frozen=True, eq=False)
class _Waiting(Generic[T]):
    caller: Caller
    due: float
    work: Callable[[], T]
    future: Future[T]


class DeadlinePool(Generic[T]):
    """A pool of threads that starts the work that is due first, or that came first if several are due together."""

    def __init__(self, workers: int) -> None:
        self._threads, self._lock = ThreadPoolExecutor(workers), threading.Lock()
        self._waiting: list[_Waiting[T]] = []
        self._running = 0

    @property
    def unfinished(self) -> int:
        return self._running + len(self._waiting)

    def submit(self, caller: Caller, due: float, work: Callable[[], T]) -> Future[T]:
        with self._lock:
            if caller.gone:
                raise CancelledError
            self._waiting.append(_Waiting(caller, due, work, future := Future[T]()))
        self._threads.submit(self._do_next)
        return future

    def drop(self, caller: Caller) -> None:
        """Cancel the caller's work that has not started, and any that it submits later."""
        with self._lock:
            caller.gone = True
            for dropped in [each for each in self._waiting if each.caller is caller]:
                self._waiting.remove(dropped)
                dropped.future.cancel()

    def _do_next(self) -> None:
        with self._lock:
            if not self._waiting:
                return
            self._waiting.remove(first := min(self._waiting, key=lambda each: each.due))
            self._running += 1
        try:
            settle = partial(first.future.set_result, first.work())
        except Exception as error:
            settle = partial(first.future.set_exception, error)
        with self._lock:
            self._running -= 1
        settle()


class _TooLongError(Exception):
    """This is no `EarmarkError`, which the decoder would take for damage, keeping the part before it."""


class SharedPipeline:
    """Transcribes recordings of up to `most_seconds`, as the command does.

    A recording is due as long after its arrival as it lasts, and the cores take the pieces that are due first. So a
    short recording passes a long one, recordings of one length keep their order, and none waits for ever.
    """

    def __init__(self, settings: RecognizerSettings, most_seconds: Seconds) -> None:
        self._pipeline, self._most_seconds = Pipeline(settings), most_seconds
        self._engine = self._pipeline.engine
        self._on_several_cores = (Engine(settings) if self._engine.workers > 1 else self._engine).model_for_one_stream()
        self._pool = DeadlinePool[RecognizedPiece](self._engine.workers)
        self.drop = self._pool.drop
        for language, text in _WARM_UP.items():  # the first caller should not wait for the tables to load
            with as_file(np.frombuffer(synthesize(text, language), np.int16), SYNTHESIS_RATE, "a test sound") as path:
                self._transcribe(GivenFile(path, language), Caller(), 0)
        threadpool_limits(1, "blas")

    def transcribe(self, file: GivenFile, caller: Caller) -> tuple[Transcript, Seconds]:
        """Return the transcript and the recording's length. Raise `CancelledError` soon after the caller is dropped."""
        name = display_name(file.path)
        if len(tracks_of(file.path)) > MOST_TRACKS:
            raise EarmarkError(f"{name}: has more than {MOST_TRACKS} audio tracks; send only those with the speech")
        seconds = stated_seconds(file.path)
        if seconds is None or seconds > self._most_seconds:  # FFmpeg's guess from a bit rate can be far too long
            seconds = counted_seconds(file.path, self._most_seconds)
        try:
            return self._transcribe(file, caller, seconds, self._most_seconds)
        except _TooLongError:
            raise EarmarkError(f"{name}: lasts longer than the limit of {clock(self._most_seconds)}") from None
        finally:
            self.drop(caller)

    def _model(self) -> Model:
        """Give a piece several cores while some are idle, and otherwise one, which is about a tenth more efficient.

        ONNX Runtime fixes that number as it loads the weights, so the first busy moment loads them a second time.
        """
        return self._on_several_cores if self._pool.unfinished < self._engine.workers else self._engine.model

    def _transcribe(
        self, file: GivenFile, caller: Caller, expected: Seconds, most: Seconds = math.inf
    ) -> tuple[Transcript, Seconds]:
        arrival, decoded = time.monotonic(), 0.0

        def watch(seconds: Seconds) -> None:
            nonlocal decoded
            decoded = max(decoded, seconds)
            if caller.gone:
                raise CancelledError
            if max(decoded, expected) > most:
                raise _TooLongError

        def submit(job: Job, piece: Piece, choice: LanguageChoice) -> Future[RecognizedPiece]:
            def work() -> RecognizedPiece:
                return self._engine.recognizer(self._model(), job)(piece, choice)

            return self._pool.submit(caller, arrival + max(decoded, expected), work)  # a file may understate its length

        watch(0)
        run = partial(self._engine.results, submit=submit, ahead=2 * self._engine.workers)
        (result,) = self._pipeline.results([replace(file, watch=watch)], run)
        if isinstance(result, EarmarkError):
            raise result
        return result, decoded
