"""Renaming, merging and reassigning a recording's speakers. Each action is a correction, which can be undone."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from operator import attrgetter

from earmark.archive.documents import words_within
from earmark.archive.records import Correction, CorrectionKind, Stretch
from earmark.archive.review.voices import Voices
from earmark.archive.storage.relabellings import RelabellingRow
from earmark.archive.storage.speakers import speaker_key
from earmark.archive.storage.store import Store
from earmark.archive.storage.utterances import Utterance
from earmark.errors import ConflictError, EarmarkError
from earmark.text.words import printable
from earmark.transcript import clock

_LONGEST_NAME = 100


def rename(store: Store, recording: str, names: Mapping[str, str]) -> Correction:
    """Give speakers their new names all at once, so that two can exchange theirs."""
    with store.writing():
        number = store.recordings.id_of(recording)
        wanted = {store.speakers.named(speaker, number): valid_name(name) for speaker, name in names.items()}
        if not (changed := {old: new for old, new in wanted.items() if new != old}):
            raise EarmarkError(f"{recording}: no speaker's name would change", "no-change")
        held = {speaker_key(name): name for name in store.speakers.names(number) if name not in changed}
        for old, new in changed.items():
            if taken := held.get(speaker_key(new)):
                problem = f"{recording}: already has a speaker named '{taken}'; merge the two if they are one person"
                raise ConflictError(problem, "speaker-exists", speaker=taken, renamed=old)
            held[speaker_key(new)] = new
        return _relabel(store, number, "rename", [RelabellingRow(0, old, new) for old, new in changed.items()])


def merge(store: Store, recording: str, speaker: str, into: str) -> Correction:
    with store.writing():
        number = store.recordings.id_of(recording)
        old, kept = store.speakers.named(speaker, number), store.speakers.named(into, number)
        if old == kept:
            raise EarmarkError(f"{recording}: '{old}' is one speaker already", "no-change")
        return _relabel(store, number, "merge", [RelabellingRow(0, old, kept)])


def reassign(store: Store, recording: str, stretches: Sequence[Stretch], speaker: str) -> Correction:
    with store.writing():
        number = store.recordings.id_of(recording)
        name = store.speakers.find(speaker, number) or valid_name(speaker)
        if not (rows := [row for stretch in stretches for row in _reassigned(store, number, stretch, name)]):
            when = f" at {clock(stretches[0].start)}" if stretches else ""
            raise EarmarkError(f"{recording}: has no words{when}", "nothing-found")
        return _relabel(store, number, "reassign", rows)


def valid_name(name: str) -> str:
    if not speaker_key(name) or len(name := printable(name)) > _LONGEST_NAME:
        problem = f"a speaker's name must have from 1 to {_LONGEST_NAME} characters"
        raise EarmarkError(problem, "bad-name", limit=_LONGEST_NAME)
    return name


def _reassigned(store: Store, recording: int, stretch: Stretch, name: str) -> Iterator[RelabellingRow]:
    """Yield a row for each turn in the stretch."""
    if stretch.segment is not None:
        store.segments.get(stretch.segment)  # It may have gone since it was read.
    for segment in store.segments.overlapping(recording, stretch.start, stretch.end):
        if stretch.segment in (None, segment):
            for speaker, group in groupby(_sentences_in(store, segment, stretch), attrgetter("speaker")):
                turn = list(group)
                yield RelabellingRow(0, speaker, name, segment, turn[0].start, max(part.end for part in turn))


def _sentences_in(store: Store, segment: int, stretch: Stretch) -> Iterator[Utterance]:
    """Yield each sentence's part in the stretch. A whole sentence takes along the words that were deleted from it."""
    document, words = store.segments.document(segment), store.segments.get(segment).words
    part = words_within(words, stretch.start, stretch.end)
    for sentence, (first, last) in zip(document.sentences, pairwise(document.bounds(words)), strict=True):
        if own := words[max(first, part.start) : min(last, part.stop)]:
            spans = [(word.start, word.end) for word in own] + [sentence[:2]] * (len(own) == last - first)
            yield sentence._replace(start=min(start for start, _ in spans), end=max(end for _, end in spans))


def _relabel(store: Store, recording: int, kind: CorrectionKind, rows: Sequence[RelabellingRow]) -> Correction:
    number = store.corrections.create(kind)
    store.relabellings.add(recording, [row._replace(correction=number) for row in rows])
    apply_relabellings(store, recording)
    return store.corrections.get(number)


def apply_relabellings(store: Store, recording: int) -> None:
    """Give the segments the speakers that follow from their file and from the corrections that stand."""
    voices = Voices(store.segments.documents(recording))
    for _, changes in groupby(store.relabellings.of_recording(recording), attrgetter("correction")):
        voices.apply(changes)
    voices.settle()
    stored = store.segments.relabelled(recording)
    for number, document in voices.documents.items():
        if (utterances := voices.utterances(number)) != stored.get(number, document.utterances):
            store.segments.set_relabelled(number, None if utterances == document.utterances else utterances)
            store.changes.log(recording, number)
    store.speakers.replace(recording, voices.names())


def apply_all_relabellings(store: Store) -> None:
    """After an upgrade, work the speakers out again by this release's rules."""
    with store.writing():
        for recording in store.recordings.with_text():
            if store.relabellings.of_recording(recording.id):
                apply_relabellings(store, recording.id)


def blocking(store: Store, correction: Correction) -> int | None:
    """Return the latest standing change of speakers that builds on this one, so that it must be undone first."""
    found = []
    for recording in {change.recording for change in correction.relabellings}:
        changes = store.relabellings.of_recording(store.recordings.id_of(recording))
        own = [change for change in changes if change.correction == correction.number]
        later = [change for change in changes if change.correction > correction.number and not change.undone]
        found += [other.correction for other in later if any(_builds_on(one, other) for one in own)]
    return max(found, default=None)


def _builds_on(earlier: RelabellingRow, later: RelabellingRow) -> bool:
    if earlier.segment is not None and later.segment is not None:
        return earlier.segment == later.segment and earlier.start < later.end and later.start < earlier.end
    if earlier.segment is not None and earlier.before is not None:
        return later.after == earlier.before  # Undoing would give those words to whoever has that name now.
    return later.after in (earlier.before, earlier.after) or (later.segment is None and later.before == earlier.after)
