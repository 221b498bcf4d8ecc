"""All of an archive's recordings in one ZIP file, which is sent while it is being made."""

from collections.abc import Callable, Iterable, Iterator
from io import RawIOBase
from itertools import count
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from earmark.errors import EarmarkError
from earmark.system.files import name_key


class _Outbox(RawIOBase):
    """It cannot seek, so `zipfile` never goes back to what has been sent."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def write(self, part: Any) -> int:
        self._parts.append(bytes(part))
        return len(part)

    def take(self) -> bytes:
        parts, self._parts = self._parts, []
        return b"".join(parts)


def zipped(names: Iterable[str], ending: str, export: Callable[[str], bytes]) -> Iterator[bytes]:
    """A recording that cannot be exported gets a text file that says why, since it is too late for a refusal."""
    outbox, taken = _Outbox(), set[str]()
    with ZipFile(outbox, "w", ZIP_DEFLATED) as bundle:
        for name in names:
            stem = next(one for n in count(1) if name_key(one := f"{name}-{n}" if n > 1 else name) not in taken)
            taken.add(name_key(stem))
            try:
                bundle.writestr(stem + ending, export(name))
            except EarmarkError as error:
                cause = str(error).rpartition(": ")[2]  # A path may have a name that was replaced.
                bundle.writestr(f"{stem} - ERROR.txt", f"{name}: {cause}\n".encode(errors="replace"))
            yield outbox.take()
    yield outbox.take()
