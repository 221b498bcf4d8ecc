"""Following files that were moved or renamed since they were added, even where another has taken their name."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from earmark.archive.ingest.identity import SAME_RECORDING_SIMILARITY
from earmark.archive.ingest.known import has_content_of
from earmark.archive.ingest.matching import text_similarity
from earmark.archive.ingest.recordings import remove_or_detach
from earmark.archive.storage.files import FileRow
from earmark.archive.storage.originals import Original
from earmark.archive.storage.store import Store
from earmark.audio.endings import is_audio
from earmark.errors import EarmarkError
from earmark.formats.read import read_transcripts
from earmark.system.checksums import digest_of


def follow_moves(store: Store, paths: Sequence[Path]) -> None:
    """Point stored recordings at these paths, where their files have moved there with the same content."""
    detached, moves = store.files.all(detached=True), dict[Path, list[FileRow]]()
    claimed = set[int]()
    for path in paths:
        with suppress(OSError):  # The error is reported when the file is added.
            if found := _moved_to(store, path, detached, claimed):
                moves[path] = found
                claimed.update(old.id for old in found)
    if not moves:
        return
    with store.writing():
        for path, found in moves.items():
            for old in store.files.read_from(path):
                if old.id not in claimed:
                    remove_or_detach(store, old)
            for old in found:
                store.files.move_source(old.id, path, path.stat())


def _moved_to(store: Store, path: Path, detached: Sequence[FileRow], claimed: set[int]) -> list[FileRow]:
    others = [*store.files.of_size(path.stat().st_size), *detached]
    others = [old for old in others if old.source != path and old.id not in claimed]
    if not others or any(has_content_of(path, old) for old in store.files.read_from(path)[:1]):
        return []
    digest = digest_of(path)
    same = sorted((old for old in others if old.digest == digest), key=lambda old: old.source.name != path.name)
    left = next((old.source for old in same if _has_left(store, old)), None)
    return [old for old in same if old.source == left]


def _has_left(store: Store, recording: FileRow) -> bool:
    """Whether the recording's file is gone or replaced. A transcript that was only edited in place is neither."""
    if recording.detached or not os.path.lexists(recording.source):
        return True
    if has_content_of(recording.source, recording):
        return False
    if is_audio(recording.source) or recording.source == recording.audio:
        return True
    try:
        if recording.aligned_audio:
            from earmark.alignment.script import read_script

            now = [[word.text for word in read_script(recording.source, recording.language)]]
        else:
            now = [[word.text for word in t.words] for t in read_transcripts(recording.source).transcripts.values()]
    except EarmarkError:
        return True
    before = Original.read(store, recording.id).texts
    return all(text_similarity(before, texts) < SAME_RECORDING_SIMILARITY for texts in now)
