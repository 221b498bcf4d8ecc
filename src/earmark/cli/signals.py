"""Letting a command finish its work when it is asked to stop."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager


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

    numbers = [number for number in signal.valid_signals() if signal.getsignal(number) is signal.default_int_handler]
    for number in numbers:
        signal.signal(number, handle)
    try:
        yield received
    finally:
        for number in numbers:
            signal.signal(number, signal.default_int_handler)
