"""Putting recordings into the archive and taking them out, while keeping the counts of their terms right."""

import logging
import shutil
from collections import Counter
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from earmark.archive.documents import document_frequencies, indexed_text, search_language
from earmark.archive.ingest.edit_log import read_log, write_log
from earmark.archive.ingest.identity import identify
from earmark.archive.ingest.inputs import is_typed
from earmark.archive.ingest.packed import Packed
from earmark.archive.ingest.rebase import rebase
from earmark.archive.ingest.relabelling import carried_over
from earmark.archive.ingest.takeover import require_replaceable
from earmark.archive.records import Added, Clash
from earmark.archive.review.speakers import apply_relabellings
from earmark.archive.storage.files import FileRow, SourceFile
from earmark.archive.storage.packing import unpack_texts, unpack_utterances
from earmark.archive.storage.recordings import Description
from earmark.archive.storage.renamings import safe_name
from earmark.archive.storage.segments import SegmentRow
from earmark.archive.storage.store import Store
from earmark.errors import ConflictError
from earmark.system.files import stem_of
from earmark.system.os_errors import os_errors_reported
from earmark.text.terms import written_text

_log = logging.getLogger(__name__)


def store_recordings(store: Store, source: SourceFile, recordings: Sequence[Packed]) -> Added:
    """Store a file's recordings. Those that were added before get their new text, merged with their corrections."""
    with store.writing():
        earlier, left = identify(store, source, recordings)
        for gone in left:
            remove_or_detach(store, gone)
        names, clashes, changed = [], list[Clash](), bool(left)
        for old, packed in zip(earlier, recordings, strict=True):
            if old:
                require_replaceable(store, old, source.path, packed)
            named_after = (is_typed(source.path) and packed.description.audio) or source.path
            name = old.name if old else _free_name(store, packed.part or stem_of(named_after))
            number = old.id if old else store.recordings.create(name)
            store.files.set_source(number, source, packed.part)
            changed |= _update_description(store, number, packed.description)
            if store.recordings.cues(number) != packed.cues:
                store.recordings.set_cues(number, packed.cues)
                changed = True
            found = _replace_text(store, number, packed, is_new=old is None)
            names.append(name)
            clashes += [Clash(name, *clash) for clash in found or ()]
            changed |= found is not None
    if not left and not any(earlier):
        return Added(source.path, "added", tuple(names))
    return Added(source.path, "updated" if changed else "unchanged", tuple(names), clashes=tuple(clashes))


def _update_description(store: Store, number: int, new: Description) -> bool:
    """Store the description, keeping any audio that the recording had. Return whether a reader would see a change."""
    old = store.recordings.description(number)
    store.recordings.set_description(number, new := new._replace(audio=new.audio or old.audio))
    return old != new._replace(origin=old.origin)


def _replace_text(store: Store, number: int, packed: Packed, *, is_new: bool) -> list[tuple[float, str, str]] | None:
    """Store a recording's new text. Return its clashes with the corrections, or None if the text is unchanged."""
    old, edits = read_log(store, number)
    if not is_new and old == packed.segments:
        return None
    rebased = rebase(old, edits, packed.segments) if edits else None
    rows = [SegmentRow.of(s, search_language(s.language)) for s in rebased.segments] if rebased else packed.rows
    speakers = {utterance.speaker for row in rows for utterance in unpack_utterances(row.utterances)}
    had = Counter(written_text([word.text for segment in old for word in segment.words]).split())
    erases = bool(had) and not had <= Counter(token for row in rows for token in row.written.split())
    erases |= not speakers.issuperset(u.speaker for segment in old for u in segment.utterances if u.speaker)
    relabellings = store.relabellings.of_recording(number)
    labelled = store.segments.documents(number) if relabellings else {}
    _delete_text(store, number)
    store.speakers.replace(number, filter(None, speakers))
    order = sorted(range(len(rows)), key=lambda place: (rows[place].start, place < len(packed.rows)))
    inserted = store.segments.insert(number, [rows[place] for place in order])
    if rebased:
        write_log(store, dict(zip(order, inserted, strict=True)), rebased.edits)
    clashes = rebased.clashes if rebased else []
    if relabellings:
        carried, renamed = carried_over(relabellings, labelled, store.segments.documents(number))
        clashes = sorted([*clashes, *renamed])
        store.relabellings.add(number, carried)
        apply_relabellings(store, number)
    if edits or relabellings:
        store.corrections.delete_empty()
    store.terms.add(document_frequencies(row.terms for row in rows))
    store.changes.log(number, erases=erases)
    length = sum(len(row.terms.split()) for row in rows)
    store.recordings.set_size(number, max([0.0, *(row.end for row in rows)]), len(rows), length)
    return clashes


def _free_name(store: Store, wanted: str) -> str:
    """Return a name that is safe for a file, with a number after it if it is taken."""
    base = safe_name(wanted)
    taken = {row.name.casefold() for row in store.files.namesakes(base)}
    return next(name for n in count(1) if (name := base if n == 1 else f"{base}-{n}").casefold() not in taken)


def remove_or_detach(store: Store, old: FileRow) -> None:
    """Remove a recording that its file no longer holds or, if it has corrections, detach it from that file."""
    if store.segments.any_checked(old.id):
        store.files.detach(old.id)
        _log.warning("%s: no longer holds '%s', which stays in the archive for its corrections", old.source, old.name)
    else:
        remove(store, old.id)


def remove_named(store: Store, names: Sequence[str], *, force: bool) -> None:
    """Remove recordings, all or none, and then the uploaded files that no other recording uses."""
    with store.writing():
        recordings = {store.recordings.id_of(name): store.recordings.named(name) for name in names}
        files = {copy.path for number in recordings for copy in store.copies.of(number)}
        for number, recording in recordings.items():
            if not force and store.segments.any_checked(number):
                problem = f"'{recording.name}' has corrections, which would be lost; export it first, then use --force"
                count = store.corrections.count_in(number)
                raise ConflictError(problem, "has-corrections", recording=recording.name, corrections=count)
            remove(store, number)
    files |= {path for recording in recordings.values() for path in (recording.source, recording.audio) if path}
    for folder in {path.parent for path in files if store.folder.holds(path)}:
        delete_unless_used(store, folder)


def delete_unless_used(store: Store, folder: Path) -> None:
    """Delete a folder of uploaded files, unless a recording uses any of them."""
    with os_errors_reported(folder):
        if folder.is_dir() and not any(map(store.files.is_used, folder.iterdir())):
            shutil.rmtree(folder)


def remove(store: Store, recording: int) -> None:
    """Delete a recording. Its file is marked as outdated, so that adding it again brings the recording back."""
    store.files.mark_outdated(recording)
    _delete_text(store, recording)
    store.recordings.delete(recording)
    store.corrections.delete_empty()
    store.changes.log(recording, erases=True)


def _delete_text(store: Store, recording: int) -> None:
    """Terms are counted in the original words, so that a correction changes no other segment's prediction."""
    terms = store.segments.terms([recording])
    originals = store.segments.originals(recording) if (corrected := store.segments.corrected_words(recording)) else {}
    for number in corrected:
        terms[number] = indexed_text(unpack_texts(originals[number].original), originals[number].language).terms
    store.terms.subtract(document_frequencies(terms.values()))
    store.segments.delete(recording)
    store.relabellings.delete(recording)
