"""Correcting, confirming and undoing. Each action is one transaction, and the original words are never touched."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import accumulate, groupby, pairwise

from earmark.archive.documents import words_within
from earmark.archive.prediction import feedback
from earmark.archive.records import Correction, Entry, Passage, Progress
from earmark.archive.review.retime import with_passage, with_turns
from earmark.archive.storage.corrections import EditRow
from earmark.archive.storage.store import Store
from earmark.errors import ConflictError, EarmarkError
from earmark.formats.imported import tokens_of
from earmark.formats.segmenting import LONGEST_SEGMENT
from earmark.text.words import printable

LONGEST_TEXT, MOST_EDITS = 5000, 200

_LONGEST_WORD = 200
_FEWEST_WORDS_TO_MATCH_ANYWHERE = 3


def correct(store: Store, edits: Sequence[tuple[Passage | Entry, str]], seconds: float = 0.0) -> Correction:
    """Put each text in its passage's place, all or none. `seconds` is the time that the correction took to make."""
    if not 0 < len(edits) <= MOST_EDITS:
        raise EarmarkError(f"a correction changes from 1 to {MOST_EDITS} passages, not {len(edits)}")
    with store.writing():
        edits = [(_relocated(store, passage), text) for passage, text in edits]
        for passage, _ in edits:
            _check(store, passage)
        number = store.corrections.create(datetime.now(UTC).isoformat(timespec="seconds"), seconds)
        for passage, text in edits:
            _edit(store, number, store.segments.get(passage.segment), passage, text)
        return _revised(store, number)


def _relocated(store: Store, passage: Passage | Entry) -> Passage | Entry:
    """Return the passage or, if its file was added again since it was read, the same words in their new segment."""
    if not store.segments.was_replaced(passage.segment):
        return passage
    texts = passage.text.split(" ")
    found = [
        Passage(entry.recording, entry.segment, entry.version, run[0].start, run[-1].end, passage.text)
        for entry in store.segments.of_recording(store.recordings.id_of(passage.recording))
        for run in (entry.words[at : at + len(texts)] for at, word in enumerate(entry.words) if word.text == texts[0])
        if [word.text for word in run] == texts
    ]
    if len(found) != 1 or len(texts) < _FEWEST_WORDS_TO_MATCH_ANYWHERE:
        found = [other for other in found if passage.start <= other.start and other.end <= passage.end]
    if len(found) != 1:
        raise ConflictError(f"{passage.recording}: was added again, and this passage has changed; read it again")
    return found[0]


def _check(store: Store, passage: Passage | Entry) -> None:
    """Refuse a passage that is outside its segment, or that someone has changed or confirmed since it was read."""
    entry = store.segments.get(passage.segment)
    inside = entry.start - 1 <= passage.start <= passage.end <= entry.end + LONGEST_SEGMENT + 1
    if not (math.isfinite(passage.end) and inside):
        raise EarmarkError(f"{passage.start:g} to {passage.end:g} s is not a part of segment {entry.segment}")
    if entry.version != passage.version:
        touched = store.corrections.edited_since(entry.segment, passage.version, passage.start, passage.end)
        words = entry.words[words_within(entry.words, passage.start, passage.end)]
        if touched or passage.version > entry.version or " ".join(word.text for word in words) != passage.text:
            raise ConflictError(f"{entry.recording}: someone has changed this passage since it was read; read it again")


def _edit(store: Store, number: int, entry: Entry, passage: Passage | Entry, text: str) -> None:
    if len(text) > LONGEST_TEXT:
        raise EarmarkError(f"the text is over the limit of {LONGEST_TEXT:,} characters for a passage")
    lines = [[token.text for token in tokens_of(printable(line))] for line in text.split("\n")]
    texts = [word for line in lines for word in line]
    if any(len(word) > _LONGEST_WORD for word in texts):
        raise EarmarkError(f"a word is over the limit of {_LONGEST_WORD} characters")
    part = words_within(entry.words, passage.start, passage.end)
    if len(turns := _turns(entry, part)) == len(lines):
        words = with_turns(entry.words, turns, lines, passage.start, passage.end)
    else:
        words = with_passage(entry.words, part, texts, passage.start, passage.end)
    gain = feedback.gain(store, entry, passage.start, passage.end)
    before, after = " ".join(word.text for word in entry.words[part]), " ".join(texts)
    store.corrections.add_edit(EditRow(number, entry.segment, passage.start, passage.end, before, after, gain), words)


def _turns(entry: Entry, part: slice) -> list[slice]:
    """Cut a slice of the words wherever the speaker changes, or becomes or stops being doubtful."""
    labels = [(own.speaker, own.speaker_doubtful) for own in entry.utterances for _ in own.words]
    sizes = (len(list(turn)) for _, turn in groupby(labels[part]))
    return [slice(first, last) for first, last in pairwise(accumulate(sizes, initial=part.start))]


def _revised(store: Store, number: int) -> Correction:
    """Bring the predictions up to date with a correction that was just made or undone, and return it."""
    changed = store.corrections.segments_of(number)
    for segment, recording in changed.items():
        store.changes.log(recording, segment)
        feedback.revise_segment(store, recording, segment)
    for recording in set(changed.values()):
        feedback.revise_recording(store, recording)
    return store.corrections.get(number)


def undo(store: Store, number: int) -> Correction:
    """Take back a correction. Later ones to the same segments must be taken back first."""
    with store.writing():
        if store.corrections.get(number).undone:
            raise ConflictError(f"correction {number} has already been undone")
        if later := store.corrections.latest_on_top_of(number):
            raise ConflictError(f"correction {later} has changed the same segment since; undo that one first")
        store.corrections.undo(number)
        return _revised(store, number)


def progress(store: Store) -> Progress:
    with store.reading():
        return store.corrections.progress(store.recordings.totals().damage)
