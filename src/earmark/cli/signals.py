"""What a command does when it is asked to stop."""

import _thread
import atexit
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_NUMBERS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
_INTERRUPTED_STATUS, _RETRY_SECONDS = 130, 0.05


@contextmanager
def stopping_quietly() -> Iterator[None]:
    """Make Ctrl-C, a closed terminal and a request to terminate interrupt the block, and exit with no traceback.

    An interruption never cuts a commit short. After the block, these signals end the process at once.
    """
    interrupted, status = False, None

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    atexit.register(lambda: _skip_teardown(status))  # the first to be registered runs last
    sys.unraisablehook = _interrupt_again
    try:
        with _handling(interrupt, afterwards=signal.SIG_DFL):
            yield
    except SystemExit as ending:
        status = ending.code
        raise
    except (KeyboardInterrupt, Exception):  # a library that is interrupted as it loads raises an error of its own
        if not interrupted:
            raise
        sys.exit(status := _INTERRUPTED_STATUS)


def _skip_teardown(status: object) -> None:
    """End the process before Python is torn down, which aborts it if a thread is still inside a native library."""
    if isinstance(status, int):
        with suppress(OSError):  # Python then reports it
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            os._exit(status)


def _interrupt_again(ignored: "sys.UnraisableHookArgs") -> None:
    """Python ignores an exception in a finaliser or a callback, so an interruption that lands there is sent again."""
    if ignored.exc_type is KeyboardInterrupt:
        threading.Timer(_RETRY_SECONDS, _thread.interrupt_main).start()
    else:
        sys.__unraisablehook__(ignored)


@contextmanager
def stopping_gently(stop: Callable[[], None]) -> Iterator[list[int]]:
    """Make Ctrl-C, and the signals that act like it, call `stop`. Yield the list of the signals received so far.

    A further Ctrl-C interrupts as usual. Other signals never do, since a terminal that closes may send two.
    """
    received: list[int] = []

    def handle(number: int, _: object) -> None:
        if received and number == signal.SIGINT:
            raise KeyboardInterrupt
        received.append(number)
        stop()

    with _handling(handle):
        yield received


@contextmanager
def _handling(handle: Callable[[int, object], None], afterwards: signal.Handlers | None = None) -> Iterator[None]:
    """A signal that is ignored, as under nohup, stays so. By default, the earlier handlers return afterwards."""
    earlier = {n: signal.signal(n, handle) for n in _NUMBERS if signal.getsignal(n) != signal.SIG_IGN}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler if afterwards is None else afterwards)
