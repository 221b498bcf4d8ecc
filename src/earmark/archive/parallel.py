"""Spreading work over the machine's cores, when there is enough of it to pay for starting them."""

import gc
import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

from earmark.errors import EarmarkError
from earmark.transcript import RARE_COLLECTION

T = TypeVar("T")
U = TypeVar("U")


def spread(work: Callable[[T], U], items: Iterable[T], processes: int) -> Iterator[U]:
    """Results in order. Few items are under way at once, so a slow reader does not fill the memory."""
    if processes <= 1:
        yield from map(work, items)
        return
    from joblib.externals.loky import BrokenProcessPool, get_reusable_executor

    warnings.filterwarnings("ignore", "A worker stopped")  # one that has grown is replaced, and no work is lost
    pool, waiting = (
        get_reusable_executor(processes, timeout=5, initializer=gc.set_threshold, initargs=[RARE_COLLECTION]),
        iter(items),
    )
    running = [pool.submit(work, item) for item in islice(waiting, 3 * processes)]
    try:
        while running:
            result = running.pop(0).result()
            running += [pool.submit(work, item) for item in islice(waiting, 1)]
            yield result
    except BrokenProcessPool as error:
        raise EarmarkError("a worker process was killed, perhaps for lack of memory; what was saved is safe") from error
    finally:
        if running:
            pool.shutdown(wait=False, kill_workers=True)
