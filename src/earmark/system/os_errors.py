"""Turning the operating system's refusals into messages, all worded the same way."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from earmark.errors import EarmarkError

_CODES: dict[int | None, str] = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), "disk-full"),
    errno.EROFS: "read-only",
}


def cause_of(error: OSError) -> str:
    """Return the system's own words for the error, such as "permission denied"."""
    return str(error.strerror or error).partition(" (while ")[0].lower()  # sockets add the address in brackets


@contextmanager
def os_errors_reported(subject: object, remedy: str = "") -> Iterator[None]:
    """Raise an `EarmarkError` that reads "subject: cause; remedy" in place of any `OSError` but a closed pipe's."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        message = f"{subject}: {cause_of(error)}{'; ' * bool(remedy)}{remedy}"
        raise EarmarkError(message, _CODES.get(error.errno, "refused")) from error


def require_existing(path: Path, remedy: str = "") -> None:
    with os_errors_reported(path, remedy):
        path.stat()
