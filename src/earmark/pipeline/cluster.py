"""Transcribing many files on a Dask cluster."""

import logging
import os
import warnings
from asyncio import CancelledError
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

from earmark.errors import EarmarkError
from earmark.pipeline.engine import Result
from earmark.pipeline.workers import Task
from earmark.system.console import tracked
from earmark.system.os_errors import os_errors_reported
from earmark.system.scratch import scratch_folder

_CONNECT_SECONDS = 15.0


def _transcribe_on_worker(
    path: bytes, stamp: tuple[int, int], content: bytes | None, task: Task, release: str
) -> Result | None:
    """Return None if this worker cannot see the file, so that the client sends its content."""
    if version("earmark") != release:
        raise EarmarkError(f"a worker has earmark {version('earmark')}; install {release} on all of them")
    original = Path(os.fsdecode(path))
    if content is None:
        return task.run(original, 1) if os.path.isfile(path) and _size_and_time(original) == stamp else None  # noqa: PTH113
    with scratch_folder() as folder:
        (copy := folder / f"audio{original.suffix}").write_bytes(content)
        result = task.run(copy, 1)
    return EarmarkError(str(result).replace(str(copy), str(original))) if isinstance(result, EarmarkError) else result


def _size_and_time(path: Path) -> tuple[int, int]:
    return path.stat().st_size, path.stat().st_mtime_ns


def transcribe_on_cluster(address: str, task: Task, paths: Sequence[Path], track: int | None) -> Iterator[Result]:
    try:
        import distributed
    except ModuleNotFoundError as error:
        raise EarmarkError("a cluster needs Dask; from earmark's folder, run: pip install '.[cluster]'") from error
    try:
        distributed.comm.addressing.resolve_address(address)  # a client that fails on its address hangs as it closes
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise EarmarkError(f"no Dask scheduler answers at {address} ({error})") from error
    with client, client.as_current(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")  # a file sent in the graph outlives a worker's death
        if not client.nthreads():
            logging.getLogger(__name__).warning("the cluster has no workers yet; waiting for one")
        yield from tracked(_results_in_order(client, paths, replace(task, track=track)), "Transcribing", len(paths))


def _results_in_order(client: Any, paths: Sequence[Path], task: Task) -> Iterator[Result]:
    """Dask runs a dead worker's files again. A file that kills several workers gets an error as its result."""
    from distributed import KilledWorker, wait

    waiting, running, finished = iter(range(len(paths))), dict[Any, int](), dict[int, Result]()

    def submit(number: int, *, send: bool) -> None:
        path = paths[number]
        try:
            with os_errors_reported(path):
                job = os.fsencode(path), _size_and_time(path), path.read_bytes() if send else None
        except EarmarkError as error:
            finished[number] = error
            return
        running[client.submit(_transcribe_on_worker, *job, task, version("earmark"), pure=False)] = number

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
                remedy = "check that its scheduler runs and that its workers have earmark. What was added is safe"
                raise EarmarkError(f"the cluster failed ({cause}); {remedy}") from error
        yield finished.pop(wanted)
