"""What a live event needs besides its words to go on after a crash. It is private, so it lies apart from the files."""

import hashlib
import json
import logging
import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from earmark.errors import EarmarkError
from earmark.system.os_errors import os_errors_reported
from earmark.system.state import state_folder
from earmark.system.writing import write_whole

_log = logging.getLogger(__name__)

_FORMAT = "earmark-live-note/1"


def private_folder() -> Path:
    """Return the folder of the notes, and of the journals that have no file. Only the user can open it."""
    with os_errors_reported(f"cannot write in {(folder := state_folder('live'))}"):
        for each in (folder.parent, folder):
            each.mkdir(0o700, parents=True, exist_ok=True)
    return folder


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


class Note:
    """A few `fields` about the event that is being saved in a file. The note exists until the event ends."""

    def __init__(self, file: Path) -> None:
        self.path = state_folder("live", f"{digest(os.fsencode(file.resolve()))}.json")
        self.fields: dict[str, Any] = {}
        self._lock, self._writable = threading.Lock(), True
        with suppress(OSError, ValueError):
            if isinstance(found := json.loads(self.path.read_bytes()), dict) and found.get("format") == _FORMAT:
                self.fields = found

    def update(self, **fields: object) -> None:
        """Captions matter more than a note, so a failure to write it is only a warning."""
        with self._lock:
            self.fields = self.fields | fields | {"format": _FORMAT}
            try:
                if self._writable:
                    private_folder()
                    write_whole(self.path, json.dumps(self.fields).encode(), overwrite=True)
            except EarmarkError as error:
                self._writable = False
                _log.warning("%s; after a crash, the links would change", error)

    def delete(self) -> None:
        with self._lock, suppress(OSError):
            self._writable = False
            self.path.unlink()
