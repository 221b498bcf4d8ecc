"""Correcting, confirming and undoing. Each action is one transaction, and the original words are never touched."""

import math
import re
from collections.abc import Callable, Sequence
from itertools import accumulate, chain, groupby, pairwise

from earmark.archive.documents import words_within
from earmark.archive.prediction import feedback
from earmark.archive.records import Change, Correction, CorrectionKind, Entry, Passage, Progress, Relabelling, Renaming
from earmark.archive.review.names import undo_renamings
from earmark.archive.review.retime import (
    Step,
    changed_steps,
    deleted_stretches,
    with_doubts_of,
    with_passage,
    with_turns,
)
from earmark.archive.review.speakers import apply_relabellings, blocking
from earmark.archive.storage.corrections import EditRow
from earmark.archive.storage.store import Store
from earmark.errors import ConflictError, EarmarkError
from earmark.formats.segmenting import LONGEST_SEGMENT
from earmark.text.terms import written_text
from earmark.text.words import printable
from earmark.transcript import Word

LONGEST_TEXT, MOST_EDITS = 5000, 20_000

_LONGEST_WORD = 200
_FEWEST_WORDS_TO_MATCH_ANYWHERE = 3
_BEFORE_FRENCH_MARK = re.compile(r"(?<=«) | (?=[?!:;»]+[^\w\s]*(?:\s|$))|(?<=\d) (?=%)")


def correct(
    store: Store,
    edits: Sequence[tuple[Passage | Entry, str]],
    seconds: float = 0.0,
    *,
    only_changes: bool = False,
    kind: CorrectionKind = "edit",
    deletes: bool = False,
) -> Correction:
    """Put each text in its passage's place, all or none. `seconds` is the time that the correction took to make.

    Each passage then counts as checked or, with `only_changes`, just the words of it that changed. If the correction
    `deletes`, a word that only takes over a capital or a full stop stays unchecked, and as doubtful as it was.
    """
    if not 0 < len(edits) <= MOST_EDITS:
        problem = f"a correction changes from 1 to {MOST_EDITS:,} passages, not {len(edits):,}"
        raise EarmarkError(problem, "too-many-places" if edits else "nothing-found", limit=MOST_EDITS)
    with store.writing():
        passages, number = _current(store, [passage for passage, _ in edits]), store.corrections.create(kind, seconds)
        for passage, (_, text) in zip(passages, edits, strict=True):
            _edit(store, number, passage, text, only_changes, deletes)
        if not store.corrections.segments_of(number):
            raise EarmarkError("the text is the same as before, so there is nothing to save", "no-change")
        return _revised(store, number)


def once(store: Store, request: str | None, act: Callable[[], Correction]) -> Correction:
    """Make a correction, unless one was already made under this request's name. In that case, return that one."""
    with store.writing():
        if request and (earlier := store.corrections.requested(request)):
            return earlier
        made = act()
        if request:
            store.corrections.set_request(made.number, request)
        return made


def _current(store: Store, passages: Sequence[Passage | Entry]) -> list[Passage | Entry]:
    """Return the passages where they now are. A refusal's `edits` are the indices of all those in conflict."""
    found, conflicts = [], dict[int, ConflictError]()
    for place, passage in enumerate(passages):
        try:
            found.append(_relocated(store, passage))
            _check(store, found[-1])
        except ConflictError as error:
            conflicts[place] = error
    for first in conflicts.values():
        first.facts["edits"] = list(conflicts)
        raise first
    return found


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
        problem = f"{passage.recording}: was added again, and this passage has changed; read it again"
        raise ConflictError(problem, "recording-changed", **_place(passage))
    return found[0]


def _check(store: Store, passage: Passage | Entry) -> None:
    """Refuse a passage that is outside its segment, or that someone has changed or confirmed since it was read."""
    entry = store.segments.get(passage.segment)
    inside = entry.start - 1 <= passage.start <= passage.end <= entry.end + LONGEST_SEGMENT + 1
    if not (math.isfinite(passage.end) and inside):
        raise EarmarkError(f"{passage.start:g} to {passage.end:g} s is not a part of segment {entry.segment}")
    if entry.version != passage.version:
        touched = store.corrections.edited_since(entry.segment, passage.version, passage.start, passage.end)
        text = " ".join(word.text for word in entry.words[words_within(entry.words, passage.start, passage.end)])
        if touched or passage.version > entry.version or text != passage.text:
            problem = f"{entry.recording}: this passage has been changed since it was read; read it again"
            now = {"text": text, "version": entry.version, "correction": touched}
            raise ConflictError(problem, "passage-changed", **_place(passage), **now)


def _place(passage: Passage | Entry) -> dict[str, object]:
    return {"recording": passage.recording, "segment": passage.segment, "start": passage.start, "end": passage.end}


def _edit(store: Store, number: int, passage: Passage | Entry, text: str, only_changes: bool, deletes: bool) -> None:
    entry = store.segments.get(passage.segment)
    part, start, end = words_within(entry.words, passage.start, passage.end), passage.start, passage.end
    if len(text) > LONGEST_TEXT:
        problem = f"the text is over the limit of {LONGEST_TEXT:,} characters for a passage"
        raise EarmarkError(problem, "text-too-long", limit=LONGEST_TEXT)
    if len(turns := _turns(entry, part)) == len(lines := text.split("\n")):
        typed = [_typed(line, entry.words[turn], entry.language) for turn, line in zip(turns, lines, strict=True)]
        words = with_turns(entry.words, turns, typed, start, end)
    else:
        words = with_passage(entry.words, part, _typed(text, entry.words[part], entry.language), start, end)
    words = with_doubts_of(entry.words, words) if deletes else words
    whole = Step(start, end, entry.words[part], words[part.start : len(words) - len(entry.words) + part.stop], words)
    for step in changed_steps(entry.words, words) if only_changes else [whole]:
        before, after = ([word.text for word in own] for own in (step.old, step.new))
        repairs = written_text(before) != written_text(after)  # A search ignores case and punctuation.
        checked = deleted_stretches(step) if deletes else [(step.start, step.end)]
        gain = sum(feedback.gain(store, entry, *stretch) for stretch in checked) if repairs else 0.0
        row = EditRow(number, entry.segment, step.start, step.end, " ".join(before), " ".join(after), gain)
        store.corrections.add_edit(row, step.words, checked, whole=not only_changes)


def _typed(text: str, old: Sequence[Word], language: str) -> list[str]:
    """Cut a typed text into words. A no-break space is part of its word, as French puts one before a question mark."""
    if printable(text).split() == [part for word in old for part in word.text.split()]:
        return [word.text for word in old]
    spaced = _BEFORE_FRENCH_MARK.sub("\u00a0", printable(text)) if language == "fr" else printable(text)
    texts = [word for part in spaced.split(" ") if (word := part.strip())]
    if any(len(word) > _LONGEST_WORD for word in texts):
        problem = f"a word is over the limit of {_LONGEST_WORD} characters"
        raise EarmarkError(problem, "text-too-long", limit=_LONGEST_WORD)
    return texts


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
    feedback.calibrate(store, changed.values())
    return store.corrections.get(number)


def undo(store: Store, number: int) -> Correction:
    """Take back a correction. Later ones that build on it must be taken back first."""
    with store.writing():
        if (correction := store.corrections.get(number)).undone:
            raise ConflictError(f"correction {number} has already been undone", "already-undone", correction=number)
        on_top = store.corrections.latest_on_top_of(number), store.renamings.latest_on_top_of(number)
        if later := max(filter(None, (*on_top, blocking(store, correction))), default=None):
            raise _blocked(correction, store.corrections.get(later))
        store.corrections.undo(number)
        for recording in {change.recording for change in correction.relabellings}:
            apply_relabellings(store, store.recordings.id_of(recording))
        undo_renamings(store, number)
        return _revised(store, number)


def _blocked(correction: Correction, later: Correction) -> ConflictError:
    segments = {change.segment for change in correction.changes}
    words = [change for change in later.changes if change.segment in segments]
    cause = next(chain[Change | Relabelling | Renaming](words, later.relabellings, later.renamings))
    subject = "segment" if words else "speaker" if later.relabellings else "name"
    return ConflictError(
        f"correction {later.number} has changed the same {subject} since; undo that one first",
        "undo-blocked",
        correction=correction.number,
        later=later.number,
        recording=cause.after if isinstance(cause, Renaming) else cause.recording,
        time=None if isinstance(cause, Renaming) else cause.start,
        before=cause.before,
        after=cause.after,
    )


def progress(store: Store) -> Progress:
    with store.reading():
        return store.corrections.progress(store.recordings.totals().damage)
