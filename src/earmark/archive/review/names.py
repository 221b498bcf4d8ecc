"""Renaming recordings, and finding and replacing in the names of recordings and of their speakers."""

import re
from collections.abc import Iterator, Sequence
from itertools import count, groupby
from operator import attrgetter
from typing import Literal

from earmark.archive.records import Correction, Replacement
from earmark.archive.review.patterns import Wanted
from earmark.archive.review.speakers import apply_relabellings, valid_name
from earmark.archive.storage.relabellings import RelabellingRow
from earmark.archive.storage.renamings import RenamingRow, safe_name
from earmark.archive.storage.speakers import speaker_key
from earmark.archive.storage.store import Store
from earmark.captions.voices import NUMBERED
from earmark.errors import ConflictError, EarmarkError
from earmark.system.files import name_key
from earmark.text.words import printable

_LONGEST_NAME = 200


def rename_recording(store: Store, recording: str, name: str) -> Correction:
    """The name becomes that of the exported files, so characters that a file's name cannot have are replaced."""
    if not (name := printable(name)) or len(name) > _LONGEST_NAME:
        problem = f"a recording's name must have from 1 to {_LONGEST_NAME} characters"
        raise EarmarkError(problem, "bad-name", limit=_LONGEST_NAME)
    with store.writing():
        old = store.recordings.named(recording).name
        if (new := safe_name(name)) == old:
            raise EarmarkError(f"'{old}' already has that name", "no-change")
        _rename(store, number := store.corrections.create("rename-recording"), [(old, new)])
        return store.corrections.get(number)


def _rename(store: Store, correction: int, names: Sequence[tuple[str, str]]) -> None:
    rows = [RenamingRow(correction, store.recordings.id_of(old), old, new) for old, new in names]
    for row in rows:
        store.renamings.add(row)
    _apply(store, rows)


def _apply(store: Store, rows: Sequence[RenamingRow]) -> None:
    held = {name_key(name): name for name in (store.recordings.names() if rows else ())}
    for row in rows:
        if (taken := held.setdefault(name_key(row.after), row.before)) != row.before:
            raise ConflictError(f"another recording is named '{taken}'", "recording-exists", recording=taken)
        store.renamings.set_name(row.recording, row.after)


def undo_renamings(store: Store, correction: int) -> None:
    rows = store.renamings.of_correction(correction)
    _apply(store, [row._replace(before=row.after, after=row.before) for row in rows])


def places_in_names(store: Store, wanted: Wanted, recording: str | None) -> Iterator[Replacement]:
    """Yield the names that would change. A speaker who gets another's name is merged into them.

    A name of earmark's own, such as "Speaker 2", matches only as a whole. A name that is left empty gets such a one.
    """
    in_speakers, in_recordings = wanted.in_names(of_files=False), wanted.in_names(of_files=True)

    def replaced(name: str, pattern: re.Pattern[str] = in_speakers) -> str:
        return printable(pattern.sub(lambda _: wanted.replacement, name)).strip(" _-")

    def matches(speaker: str) -> bool:
        return bool((in_speakers.fullmatch if re.fullmatch(NUMBERED, speaker) else in_speakers.search)(speaker))

    names = store.recordings.names()
    taken, speakers = set(map(name_key, names)), set(filter(matches, store.speakers.names()))
    for name in names if recording is None else [store.recordings.named(recording).name]:
        if in_recordings.search(name) and (base := safe_name(replaced(name, in_recordings))) != name:
            numbered = (base if n == 1 else f"{base}-{n}" for n in count(1))
            free = next(one for one in numbered if name_key(one) not in taken or name_key(one) == name_key(name))
            taken.add(name_key(free))
            yield from [_place("recording", name, name, free)] * (free != name)
        if speakers and speakers.intersection(own := store.speakers.names(number := store.recordings.id_of(name))):
            label = "Locuteur" if store.recordings.description(number).language == "fr" else "Speaker"
            unused = (one for n in count(1) if (one := f"{label} {n}") not in own)
            spelled = {speaker_key(one): one for one in own if one not in speakers}
            for old in (one for one in own if one in speakers):
                new = replaced(old) if speaker_key(replaced(old)) else next(unused)
                if (new := spelled.setdefault(speaker_key(new), new)) != old:
                    yield _place("speaker", name, old, new)


def _place(kind: Literal["speaker", "recording"], recording: str, old: str, new: str) -> Replacement:
    return Replacement(f"{kind}:{recording}/{old}", recording, 0, 0, 0, "", old, new, "", 0, 0, (), kind)


def replace_names(store: Store, correction: int, places: Sequence[Replacement]) -> None:
    """Make the places that are names part of this correction."""
    speakers = sorted((place for place in places if place.kind == "speaker"), key=attrgetter("recording"))
    for recording, own in groupby(speakers, attrgetter("recording")):
        number = store.recordings.id_of(recording)
        pairs = ((store.speakers.named(place.text, number), valid_name(place.replacement)) for place in own)
        store.relabellings.add(number, [RelabellingRow(correction, *pair) for pair in pairs])
        apply_relabellings(store, number)
    _rename(store, correction, [(one.text, safe_name(one.replacement)) for one in places if one.kind == "recording"])
