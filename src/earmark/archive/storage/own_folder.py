"""The folder beside an archive that holds the files uploaded to it."""

import os
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_JOB_FOLDER = re.compile("[0-9a-f]{16}")


class OwnFolder:
    """The archive stores the paths of these files relative to the folder, so the two can be moved or copied together.

    Each job's files are in a subfolder of their own, so that they keep their names and never replace another's.
    """

    def __init__(self, archive: Path) -> None:
        self.archive = archive.resolve()
        self.path = Path(os.path.realpath(f"{self.archive}-files"))

    def holds(self, path: Path) -> bool:
        """Whether earmark put the file there. One that a user saved in the folder is still the user's."""
        return path.parent.parent == self.path and bool(_JOB_FOLDER.fullmatch(path.parent.name))

    def take_back(self, is_used: Callable[[Path], bool]) -> None:
        """If the archive was renamed without its folders, rename them too. Its uploads tell which folder is its own."""
        with suppress(OSError):
            for other in [] if os.path.lexists(self.path) else self.archive.parent.glob("*-files"):
                uploads = (self.path / path.relative_to(other) for path in other.glob("*/*"))
                former = str(other).removesuffix("-files")
                if not os.path.lexists(former) and any(self.holds(path) and is_used(path) for path in uploads):
                    other.rename(self.path)
                    Path(f"{former}-index").rename(f"{self.archive}-index")
                    return

    def make(self, folder: Path) -> Path:
        """Make this folder or one inside it, if need be, and give it the archive's permissions."""
        folder.mkdir(0o700, exist_ok=True)
        self.share(folder)
        return folder

    def share(self, path: Path) -> None:
        share_like(self.archive, path)

    def packed(self, path: Path) -> bytes:
        """Paths are kept as bytes, since a file's name need not be text."""
        return f"{path.parent.name}/".encode() + os.fsencode(path.name) if self.holds(path) else os.fsencode(path)

    def unpacked(self, stored: bytes) -> Path:
        name = os.fsdecode(stored)
        return self.path / name if _JOB_FOLDER.fullmatch(name.partition("/")[0]) else Path(name)


def delete_empty_archive(folder: OwnFolder) -> bool:
    """Delete an archive that has no recordings, with its folders, unless files wait there. Return whether it went."""
    if any(path.suffix != ".lock" for path in folder.path.glob("*")):
        return False
    for path in (folder.path, f"{folder.archive}-index"):
        shutil.rmtree(path, ignore_errors=True)
    folder.archive.unlink(missing_ok=True)
    return True


def share_like(archive: Path, path: Path) -> None:
    """Give the path the archive's owner, group and permissions, as far as this user may."""
    model, own = archive.stat(), path.stat()
    mode = model.st_mode & 0o666 | 0o600
    if (own.st_uid, own.st_gid) != (model.st_uid, model.st_gid):
        try:
            os.chown(path, model.st_uid if os.geteuid() == 0 else -1, model.st_gid)
        except OSError:
            mode &= ~0o070  # Its group is not the one that the archive is shared with.
    mode |= (mode & 0o444) >> 2 if path.is_dir() else 0
    if own.st_mode & 0o777 != mode:
        with suppress(OSError):
            path.chmod(mode)
