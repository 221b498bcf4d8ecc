"""Deciding which of the archive's recordings a file's recordings are new versions of."""

import os
from collections.abc import Callable, Sequence
from functools import cache, partial

from earmark.archive.ingest.matching import text_similarity
from earmark.archive.ingest.packed import Packed
from earmark.archive.storage.files import FileRow, SourceFile
from earmark.archive.storage.originals import Original
from earmark.archive.storage.renamings import safe_name
from earmark.archive.storage.store import Store
from earmark.system.files import stem_of

SAME_RECORDING_SIMILARITY, _ORPHAN_SIMILARITY = 0.5, 0.8


def identify(store: Store, source: SourceFile, parts: Sequence[Packed]) -> tuple[list[FileRow | None], list[FileRow]]:
    """Return the stored recording that each of the file's parts replaces, and those that the file no longer holds.

    A corrected recording is replaced only by a similar text, or by another parse of the very same file.
    """
    own, found = store.files.read_from(source.path, detached_too=True), dict[int, FileRow]()
    words_of = cache(lambda recording: Original.read(store, recording).texts)
    corrected = cache(store.segments.any_checked)

    def alike(old: FileRow, new: Packed, least: float = SAME_RECORDING_SIMILARITY) -> bool:
        return text_similarity(words_of(old.id), new.texts) >= least

    def assign(candidates: Callable[[Packed], Sequence[FileRow]], fits: Callable[[FileRow, Packed], bool]) -> None:
        for place, new in enumerate(parts):
            free = (old for old in ([] if place in found else candidates(new)) if old.id not in taken)
            if old := next((old for old in free if fits(old, new)), None):
                found[place] = old
                taken.add(old.id)

    taken, by_part = set[int](), {old.part: [old] for old in own if not old.detached}
    assign(lambda new: by_part.get(new.part, []), lambda old, new: old.digest == source.digest or alike(old, new))
    assign(lambda _: [old for old in own if corrected(old.id) or not old.part], alike)
    assign(lambda new: by_part.get(new.part, []), lambda old, _: not corrected(old.id))
    assign(partial(_with_same_audio, store, source), lambda old, new: not corrected(old.id) or alike(old, new))
    assign(partial(_orphans, store, source), lambda old, new: alike(old, new, _ORPHAN_SIMILARITY))
    left = [old for old in own if old.id not in taken and not old.detached]
    return list(map(found.get, range(len(parts)))), left


def _with_same_audio(store: Store, source: SourceFile, new: Packed) -> list[FileRow]:
    """Return what `new` may replace: a transcript replaces earmark's own text, which replaces an empty transcript."""
    found = store.files.with_audio(audio) if (audio := new.description.audio) else []
    is_audio = audio == source.path
    return [old for old in found if new.texts and (not old.segments if is_audio else old.source == old.audio)]


def _orphans(store: Store, source: SourceFile, new: Packed) -> list[FileRow]:
    """Return the recordings with this name or audio whose file has gone, as when it is both edited and moved."""
    name = safe_name(new.part or stem_of(source.path))
    namesakes = store.files.namesakes(name) + store.files.numbered(store.renamings.once_named(name))
    namesakes += store.files.with_audio(audio) if (audio := new.description.audio) else []
    return [old for old in namesakes if not old.detached and not os.path.lexists(old.source)]
