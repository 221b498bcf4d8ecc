"""Messages on standard error. Errors and warnings may quote users' files, so their control characters are replaced."""

import logging
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

_interruptions: list[Callable[[], AbstractContextManager[None]]] = [nullcontext]


@contextmanager
def interrupting(interruption: Callable[[], AbstractContextManager[None]]) -> Iterator[None]:
    """Print errors and warnings inside `interruption`, with which a command that prints part of a line ends it."""
    _interruptions.append(interruption)
    try:
        yield
    finally:
        _interruptions.pop()


def complain(problem: object, kind: str = "error") -> None:
    text = "".join(c if c.isprintable() or c in "\u00a0\u202f" else "\ufffd" for c in str(problem))
    with _interruptions[-1]():
        print(f"earmark: {kind}: {text}", file=sys.stderr)


def tell(news: str) -> None:
    print(news, file=sys.stderr, flush=True)


class Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        kind = "note" if record.levelno < logging.WARNING else "warning" if record.levelno < logging.ERROR else "error"
        complain(record.getMessage(), kind)
        if record.exc_info:  # a traceback means a bug in earmark itself
            traceback.print_exception(*record.exc_info)
