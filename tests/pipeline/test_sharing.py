import threading
from concurrent.futures import CancelledError
from functools import partial

import pytest

from earmark.pipeline.sharing import Caller, DeadlinePool


def test_work_starts_by_its_deadline_then_in_order_and_a_dropped_callers_never():
    pool, started, free, done = DeadlinePool(1), threading.Event(), threading.Event(), []
    staying, leaving = Caller(), Caller()
    running = pool.submit(leaving, 0, lambda: started.set() or free.wait(30))
    assert started.wait(30)
    late = [pool.submit(staying, 9, partial(done.append, name)) for name in ("late", "later")]
    dropped, failing = pool.submit(leaving, 1, partial(done.append, "no")), pool.submit(staying, 2, lambda: 1 / 0)
    pool.submit(staying, 3, partial(done.append, "soon"))
    pool.drop(leaving)
    with pytest.raises(CancelledError):
        pool.submit(leaving, 0, partial(done.append, "no"))
    assert pool.unfinished == 5
    free.set()
    late[1].result(30)
    assert done == ["soon", "late", "later"] and not pool.unfinished
    assert running.result() and dropped.cancelled() and isinstance(failing.exception(), ZeroDivisionError)
