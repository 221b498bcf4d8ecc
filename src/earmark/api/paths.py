"""The paths that programs give to the API."""

import os
from os import PathLike
from pathlib import Path

from earmark.errors import EarmarkError

StrPath = str | PathLike[str]

_LONGEST_PATH = 4096


def as_path(given: StrPath) -> Path:
    """Refuse what is often given in a path's place: an open file, or a file's content."""
    if not isinstance(given, str | PathLike):
        raise EarmarkError(f"expected the path of a file, and got {type(given).__name__}; check the arguments' order")
    if isinstance(given, str) and (len(given) > _LONGEST_PATH or ("\n" in given and not os.path.lexists(given))):
        raise EarmarkError("expected the path of a file, and got a text; save the text in a file first")
    return Path(given)


def optional_path(given: StrPath | None) -> Path | None:
    return None if given is None else as_path(given)
