"""Transcribing many files: in this process, in several on a large machine, or on a Dask cluster."""

from __future__ import annotations

import logging
import os
import threading
import warnings
from asyncio import CancelledError
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from earmark.api.transcripts import Transcriber
from earmark.archive.pairing import Hear
from earmark.archive.parallel import spread
from earmark.console import progress_bar, tracked
from earmark.errors import EarmarkError
from earmark.files import explaining
from earmark.pipeline.engine import MOST_WORKERS
from earmark.runtime import usable_cores
from earmark.transcript import Transcript

Result = Transcript | EarmarkError

_CONNECTING = 15.0
_loading = threading.Lock()


@dataclass(frozen=True, slots=True)
class _Task:
    """How another process is to hear each file."""

    language: str | None
    track: int | None
    model: Path | None


def local_hearing(language: str | None, model: Path | None, threads: int | None) -> Hear:
    """The model is loaded once, at the first call that needs it."""
    transcriber = cache(lambda: Transcriber(model=model, threads=threads))

    def hear(paths: Sequence[Path], track: int | None) -> Iterator[Result]:
        """One process keeps eight cores busy, so a larger machine gets one for every eight."""
        cores = threads or usable_cores()
        if (processes := min(-(-cores // MOST_WORKERS), len(paths))) > 1:
            work = partial(_hear, _Task(language, track, model), threads=min(-(-cores // processes), MOST_WORKERS))
            yield from tracked(spread(work, paths, processes), "Transcribing", len(paths))
            return
        with progress_bar() as bar:
            task = bar.add_task("Transcribing", total=len(paths))
            results = transcriber().transcribe_all(
                paths, language, lambda share: bar.update(task, completed=done + share), track=track
            )
            for done in range(len(paths)):  # noqa: B007 - the bar reads it
                yield next(results)

    return hear


@cache
def _transcriber(model: Path | None, threads: int) -> Transcriber:
    return Transcriber(model=model, threads=threads)


def _hear(task: _Task, path: Path, threads: int) -> Result:
    """A worker loads the model once, whatever its number of threads and of files."""
    with _loading:
        transcriber = _transcriber(task.model, threads)
    return next(transcriber.transcribe_all([path], task.language, track=task.track))


def _hear_on_worker(
    path: bytes, stamp: tuple[int, int], content: bytes | None, task: _Task, release: str
) -> Result | None:
    """None if the worker needs the file's content, since it does not see that file."""
    if version("earmark") != release:
        raise EarmarkError(f"a worker has earmark {version('earmark')}; install {release} on all of them")
    original = Path(os.fsdecode(path))
    if content is None:
        return _hear(task, original, 1) if os.path.isfile(path) and _stamp(original) == stamp else None  # noqa: PTH113
    with TemporaryDirectory() as folder:
        (copy := Path(folder, f"audio{original.suffix}")).write_bytes(content)
        result = _hear(task, copy, 1)
    return EarmarkError(str(result).replace(str(copy), str(original))) if isinstance(result, EarmarkError) else result


def _stamp(path: Path) -> tuple[int, int]:
    return path.stat().st_size, path.stat().st_mtime_ns


def hear_on_cluster(
    address: str, language: str | None, model: Path | None, paths: Sequence[Path], track: int | None
) -> Iterator[Result]:
    try:
        import distributed
    except ModuleNotFoundError as error:
        raise EarmarkError("a cluster needs Dask; from earmark's folder, run: pip install '.[cluster]'") from error
    try:
        distributed.comm.addressing.resolve_address(address)  # a client that fails on its address hangs as it closes
        client = distributed.Client(address, timeout=_CONNECTING, set_as_default=False)
    except (OSError, ValueError) as error:
        raise EarmarkError(f"no Dask scheduler answers at {address} ({error})") from error
    with client, client.as_current(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")  # there, a file outlives the worker that was given it
        if not client.nthreads():
            logging.getLogger(__name__).warning("the cluster has no workers yet; waiting for one")
        yield from tracked(_gathered(client, paths, _Task(language, track, model)), "Transcribing", len(paths))


def _gathered(client: Any, paths: Sequence[Path], task: _Task) -> Iterator[Result]:
    """The results in order. Dask runs again what a dead worker held; a file that kills several is reported."""
    from distributed import KilledWorker, wait

    waiting, running, finished = iter(range(len(paths))), dict[Any, int](), dict[int, Result]()

    def submit(number: int, *, send: bool) -> None:
        path = paths[number]
        try:
            with explaining(path):
                job = os.fsencode(path), _stamp(path), path.read_bytes() if send else None
        except EarmarkError as error:
            finished[number] = error
            return
        running[client.submit(_hear_on_worker, *job, task, version("earmark"), pure=False)] = number

    for wanted in range(len(paths)):
        while wanted not in finished:
            try:
                for number in islice(waiting, max(2 * sum(client.nthreads().values()) + 1 - len(running), 0)):
                    submit(number, send=False)
                for future in wait(list(running), return_when="FIRST_COMPLETED").done if running else ():
                    number = running.pop(future)
                    if isinstance(future.exception(), KilledWorker):
                        finished[number] = EarmarkError(f"{paths[number]}: the workers that took it all died")
                    elif (result := future.result()) is None:
                        submit(number, send=True)
                    else:
                        finished[number] = result
            except EarmarkError:
                raise
            except (Exception, CancelledError) as error:
                cause = f"{type(error).__name__}: {' '.join(str(error).partition('Futures: [')[0].split())}"
                raise EarmarkError(
                    f"the cluster failed ({cause}); check that its scheduler runs and that "
                    "its workers have earmark. What was added is safe"
                ) from error
        yield finished.pop(wanted)
