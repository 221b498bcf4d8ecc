"""Keeping one recording for files of the same content, wherever they are and however they arrive.

A recording stays with the user's own file where there is one, so that it follows that file's changes and finds the
transcripts beside it. The archive remembers the other copies of its audio, and falls back on them if that file goes.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from earmark.archive.ingest.inputs import stem_key
from earmark.archive.ingest.known import InputFile, has_content_of
from earmark.archive.ingest.recordings import delete_unless_used
from earmark.archive.storage.copies import Copy
from earmark.archive.storage.files import FileRow
from earmark.archive.storage.store import Store
from earmark.archive.storage.whereabouts import Whereabouts
from earmark.system.checksums import digest_of


class Twins:
    """For one run of `add`. A file is read only if another has its size, and one that cannot be read has no twin."""

    def __init__(self, store: Store) -> None:
        self._store, self._digest = store, cache(digest_of)

    def settle(self, audio: Sequence[Path], texts: Sequence[Path]) -> None:
        """Let the user's own files among these take the place of the uploads that have the same content."""
        store, is_upload = self._store, self._store.folder.holds
        for path in (path for path in audio if not is_upload(path)):
            for old in [] if store.files.with_audio(path) else self.with_audio_of(path, uploads_only=True):
                with suppress(OSError), store.writing():
                    store.copies.add(old.id, self._copy(path)._replace(path=old.audio or path))
                    store.files.move_audio({old.name: path})
                    self.note(path)
        for path in (path for path in texts if not is_upload(path)):
            with suppress(OSError):
                same = [] if store.files.read_from(path) else self._with_source_of(path)
                for old in (old for old in same if old.source == same[0].source and is_upload(old.source)):
                    store.files.move_source(old.id, path, path.stat())
                    delete_unless_used(store, old.source.parent)

    def with_audio_of(self, path: Path, *, uploads_only: bool = False) -> list[FileRow]:
        """Return the recordings with words whose audio is another file with the same content."""
        files = self._store.files
        with suppress(OSError):
            size = path.stat().st_size
            others = {*self._audio_by_size[size], *(old.audio for old in files.of_size(size) if old.audio)} - {path}
            for other in sorted(other for other in others if self._store.folder.holds(other) or not uploads_only):
                if found := [old for old in files.with_audio(other) if self._is_audio_of(old, path)]:
                    return found
        return []

    def _is_audio_of(self, old: FileRow, path: Path) -> bool:
        with suppress(OSError):
            if old.source == old.audio:
                return has_content_of(old.source, old) and self._digest(path) == old.digest
            return bool(old.segments and old.audio and self._digest(path) == self._digest(old.audio))
        return False

    @cached_property
    def _audio_by_size(self) -> defaultdict[int, list[Path]]:
        """The audio that has a transcript. The archive itself knows the sizes of the rest."""
        found = defaultdict[int, list[Path]](list)
        for old in self._store.files.all():
            with suppress(OSError):
                if old.audio and old.audio != old.source:
                    found[old.audio.stat().st_size].append(old.audio)
        return found

    def note(self, audio: Path) -> None:
        """Take account of audio that has just been given a transcript."""
        with suppress(OSError):
            self._audio_by_size[audio.stat().st_size].append(audio)

    def with_text_of(self, file: InputFile, audio: Sequence[Path]) -> list[FileRow]:
        """Return the recordings of a transcript that this new one is a copy of, given the audio that may be its own.

        The two must have the same audio or, if the new one has none, the same name unless either was uploaded.
        """
        with suppress(OSError):
            same = [] if file.recordings else self._with_source_of(file.path)
            if same and audio:
                heard = {old.id for path in audio for old in self.with_audio_of(path)}
                return [old for old in same if old.id in heard or old.audio in audio]
            is_upload, name = self._store.folder.holds, stem_key(file.path)
            return [old for old in same if is_upload(file.path) or stem_key(old.source) == name]
        return []

    def _with_source_of(self, path: Path) -> list[FileRow]:
        others = self._store.files.of_size(path.stat().st_size)
        return [old for old in others if old.source != path and old.digest == self._digest(path)]

    def split(self, files: Sequence[InputFile]) -> tuple[list[InputFile], list[InputFile]]:
        """Return one new file of each content, the one with the shortest name, and then the others."""
        sizes, first = Counter(file.size for file in files), dict[str, Path]()
        repeated = set[Path]()
        for file in sorted(files, key=lambda file: (not file.recordings, len(file.path.name))):
            with suppress(OSError):
                if sizes[file.size] > 1 and first.setdefault(self._digest(file.path), file.path) != file.path:
                    repeated.update([] if file.recordings else [file.path])
        return [f for f in files if f.path not in repeated], [f for f in files if f.path in repeated]

    def remember(self, path: Path, recordings: Sequence[FileRow]) -> None:
        """Keep this copy of the recordings' audio in mind. One uploaded copy is enough."""
        is_upload = self._store.folder.holds
        for old in recordings:
            known = [old.audio, *(copy.path for copy in self._store.copies.of(old.id))]
            if not (is_upload(path) and any(other and is_upload(other) and other.is_file() for other in known)):
                with suppress(OSError):
                    self._store.copies.add(old.id, self._copy(path))

    def _copy(self, path: Path) -> Copy:
        return Copy(path, path.stat().st_size, self._digest(path))


def find_audio_again(store: Store) -> None:
    """Store the new place of any audio that has moved with the archive, or that has gone and left a copy."""
    whereabouts, of_copies = Whereabouts(store.folder.archive, store.copies), store.copies.digests()
    found = {}
    for old in store.files.all():
        with suppress(OSError):
            is_source, digests = old.audio == old.source, of_copies[old.id]
            was_replaced = is_source and digests and old.source.is_file() and not has_content_of(old.source, old)
            if not old.audio or (os.path.isfile(old.audio) and not was_replaced):  # noqa: PTH113
                continue
            for path in whereabouts.candidates(old.id, old.source, old.size, old.audio):
                if has_content_of(path, old) if is_source else not digests or digest_of(path) in digests:
                    found[old.name] = path
                    break
    if found:
        store.files.move_audio(found)
