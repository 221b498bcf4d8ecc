"""Files that arrive from a browser, while they wait in the archive's folder to become part of a job."""

import os
import re
import secrets
import shutil
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from earmark.archive.ingest.inputs import is_typed, stem_key, text_stem
from earmark.archive.ingest.pairing import in_parallel_folders, is_generic, untagged
from earmark.archive.storage.own_folder import OwnFolder
from earmark.archive.storage.renamings import safe_name
from earmark.audio.endings import is_audio
from earmark.errors import EarmarkError
from earmark.system.files import name_key
from earmark.system.os_errors import os_errors_reported

LARGEST_UPLOAD = 16_000_000_000

_SPARE_BYTES = 64 << 20  # An upload leaves this much of the disk free, so that corrections can still be saved.
_LONGEST_PREFIX = 40
_ENDING = re.compile(r"(?:\.\w{1,10}){0,2}$", re.ASCII)
_WINDOWS_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Upload:
    id: str
    name: str
    """A name that is safe for a file. It is the only part of what the sender said that reaches the disk."""
    folders: tuple[str, ...]
    """The folders that the sender had it in, which tell what it belongs with."""
    size: int
    path: Path


class Uploads:
    """Each program has a hidden folder of its own for them, locked while it runs, so a later one can clear it away."""

    def __init__(self, folder: OwnFolder) -> None:
        self._folder, self._waiting, self._making = folder, dict[str, Upload](), threading.Lock()
        self._path = folder.path / f".uploads-{secrets.token_hex(8)}"
        self._lock = FileLock(f"{self._path}.lock", thread_local=False)

    def clear_abandoned(self) -> None:
        """Delete what the programs that were killed had received."""
        for lock in self._folder.path.glob(".uploads-*.lock"):
            with suppress(Timeout, OSError):
                with FileLock(lock, timeout=0):
                    shutil.rmtree(lock.with_suffix(""), ignore_errors=True)
                lock.unlink()

    def close(self) -> None:
        shutil.rmtree(self._path, ignore_errors=True)
        self._lock.release(force=True)
        with suppress(OSError):
            Path(self._lock.lock_file).unlink()

    @contextmanager
    def new_folder(self) -> Iterator[Path]:
        """Make an empty folder with a name of its own, which is deleted if the block fails."""
        path = self._path / secrets.token_hex(8)
        try:
            with self._making:
                self._folder.make(self._folder.path)
                self._lock.acquire()
            self._folder.make(self._path)
            yield self._folder.make(path)
        except BaseException:
            shutil.rmtree(path, ignore_errors=True)
            raise

    @contextmanager
    def receiving(self, given: str, size: int = 0) -> Iterator[tuple[str, Callable[[bytes], object]]]:
        """Yield a new upload's id, and the function that writes its content. `size` is the one announced, if any."""
        *folders, last = re.split(r"[/\\]", given)
        name = _file_name(last)
        with os_errors_reported(name), self.new_folder() as folder:
            if size > shutil.disk_usage(folder).free - _SPARE_BYTES:
                raise EarmarkError(f"{name}: the disk has no room for it", "disk-full")
            with (path := folder / name).open("xb") as file:
                self._folder.share(path)
                yield folder.name, file.write
                file.flush()
                os.fsync(file.fileno())
                if not (size := file.tell()):
                    raise EarmarkError(f"{name}: is empty", "empty-file", name=name)
        self._waiting[folder.name] = Upload(folder.name, name, tuple(filter(None, folders)), size, path)

    def get(self, upload: str) -> Upload:
        if (found := self._waiting.get(upload)) is None:
            raise EarmarkError("an uploaded file is no longer there; send it again", "no-upload", upload=upload)
        return found

    def discard(self, upload: str) -> None:
        if found := self._waiting.pop(upload, None):
            shutil.rmtree(found.path.parent, ignore_errors=True)


def _file_name(given: str) -> str:
    """Make a name that any system can store, and keep its ending however long it is."""
    stem = _ENDING.sub("", name := given.rstrip(". "), count=1)
    safe = safe_name(stem) + name[len(stem) :]
    return "_" * bool(_WINDOWS_DEVICE.match(safe)) + safe


def by_recording(uploads: Sequence[Upload]) -> list[list[Upload]]:
    """Group the files that have one name, apart from their endings, in one folder or in folders that go together.

    A typed text that comes with a single recording is taken for its transcript, and so is given its name.
    """
    named: dict[str, list[list[Upload]]] = {}
    for upload in uploads:
        stem = text_stem(upload.path) if is_typed(upload.path) else stem_key(upload.path)
        groups = named.setdefault(untagged(stem), [])
        if own := next((group for group in groups if _belongs(upload, group)), None):
            own.append(upload)
        else:
            groups.append([upload])
    audio, texts = ([upload for upload in uploads if kind(upload.path)] for kind in (is_audio, is_typed))
    if len(uploads) == 2 and len(audio) == len(texts) == 1:
        return [[audio[0], replace(texts[0], name=audio[0].path.stem + texts[0].path.suffix)]]
    return [group for groups in named.values() for group in groups]


def told_apart(groups: Sequence[Sequence[Upload]], taken: Iterable[str]) -> list[list[Upload]]:
    """Put its folder before the name of a recording that shares it with another, or whose name is already `taken`.

    A text without audio keeps its name, by which it finds a recording in the archive.
    """
    sounds = [next((upload for upload in group if is_audio(upload.path)), None) for group in groups]
    names = Counter([*map(name_key, taken), *(stem_key(sound.path) for sound in sounds if sound)])
    result = []
    for group, sound in zip(groups, sounds, strict=True):
        prefix = ""
        if sound and names[stem_key(sound.path)] > 1:
            rivals = [other for other in sounds if other and stem_key(other.path) == stem_key(sound.path)]
            own = [name for name in sound.folders if not is_generic(name)]
            telling = [name for name in own if any(name not in other.folders for other in rivals)] or own[-1:]
            prefix = "".join(f"{name[:_LONGEST_PREFIX]} - " for name in telling[-2:])
        result.append([replace(upload, name=_file_name(prefix + upload.name)) for upload in group])
    return result


def _belongs(upload: Upload, group: Sequence[Upload]) -> bool:
    near = in_parallel_folders(*(Path(*own.folders, own.name) for own in (upload, group[0])))
    return near and all(name_key(other.name) != name_key(upload.name) for other in group)
