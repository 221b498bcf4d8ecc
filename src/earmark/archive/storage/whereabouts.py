"""Finding audio that is no longer where the archive saw it: it has moved along with the archive, or has a copy."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from earmark.archive.storage.copies import Copies


class Whereabouts:
    """It remembers the folders that it has looked at, so each listing or run of `add` needs a new one."""

    def __init__(self, archive: Path, copies: Copies) -> None:
        self._copies, self._bases = copies, archive.parents
        self._moves = cache(self._moves_of)

    def audio(self, recording: int, source: Path, size: int, audio: Path) -> Path:
        """Return where the audio now is or, failing that, where it was. `size` is that of the recording's `source`."""
        return audio if os.path.isfile(audio) else next(self.candidates(recording, source, size, audio), audio)  # noqa: PTH113

    def candidates(self, recording: int, source: Path, size: int, audio: Path) -> Iterator[Path]:
        """The archive knows only the size of a recording's source, so a transcript must have moved with its audio."""
        for old, new in self._moves(audio.parent):
            found = new / audio.relative_to(old)
            if source.is_relative_to(old) and (now := _size(new / source.relative_to(old))) is not None:
                shares_folder = source != audio and old != audio.parent
                if (now == size or shares_folder) and _size(found) is not None:
                    yield found
        for copy in self._copies.of(recording):
            moved = (new / copy.path.relative_to(old) for old, new in self._moves(copy.path.parent))
            yield from (path for path in (copy.path, *moved) if _size(path) == copy.size)

    def _moves_of(self, folder: Path) -> list[tuple[Path, Path]]:
        """Return each folder around this one, with any folder around the archive that it may have become."""
        pairs = ((old, new) for new in self._bases for old in reversed([folder, *folder.parents]) if old != new)
        return [(old, new) for old, new in pairs if os.path.isdir(new / folder.relative_to(old))]  # noqa: PTH112


def _size(path: Path) -> int | None:
    with suppress(OSError):
        return path.stat().st_size
    return None
