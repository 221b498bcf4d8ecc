"""Rebasing: replaying a recording's corrections on a new version of its text, so that each can still be undone."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise, takewhile
from math import isclose
from operator import attrgetter

from rapidfuzz.distance import Postfix, Prefix

from earmark.archive.documents import words_within
from earmark.archive.ingest.matching import Links, match, pairs_of
from earmark.archive.ingest.merge import Disagreement, Merged, merge
from earmark.archive.review.retime import with_passage, with_times_of
from earmark.archive.storage.utterances import Document
from earmark.formats.segmenting import LONGEST_SEGMENT
from earmark.text.words import word_key
from earmark.transcript import Seconds, Word, to_millisecond

_FEWEST_REWORDED, _REWORDED_SHARE = 10, 0.01


@dataclass(frozen=True, slots=True)
class LoggedEdit:
    """One passage of a correction, with all of its segment's words before and after it."""

    correction: int
    segment: int
    """The segment's index in the old list of segments or, once rebased, in the new one."""
    start: Seconds
    end: Seconds
    before: Sequence[Word]
    after: Sequence[Word]
    undone: bool
    gain: float


@dataclass(frozen=True, slots=True)
class Rebased:
    segments: list[Document]
    """The new segments, followed by an empty one for each corrected passage that has no place among them."""
    edits: list[LoggedEdit]
    clashes: list[tuple[Seconds, str, str]]
    """Each clash's time, the words that are kept, and the words that the file has."""


def rebase(old: Sequence[Document], edits: Sequence[LoggedEdit], new: Sequence[Document]) -> Rebased:
    """`old` has the words before any correction, and `edits` are in the order in which they were made."""
    return _Rebase(old, edits, new).run()


@dataclass
class _Target:
    """What an old segment has become in the new text."""

    base: Sequence[Word]
    cells: list[int]
    """The indices of its new words, in the old order."""
    links: Links
    anchors: list[tuple[Word, Word]]
    """Pairs of an old word and its new version, which show how times have shifted."""
    checked: Sequence[slice] = ()
    disagreements: Sequence[Disagreement] = ()

    def new_time(self, time: Seconds) -> Seconds:
        edges = [edge for a, b in self.anchors for edge in ((a.start, b.start), (a.end, b.end))] or [(0.0, 0.0)]
        was, now = min(edges, key=lambda edge: abs(edge[0] - time))
        return to_millisecond(max(time + now - was, 0))


class _Rebase:
    """Each new word has a cell, which holds the words that the corrections so far have turned it into."""

    def __init__(self, old: Sequence[Document], edits: Sequence[LoggedEdit], new: Sequence[Document]) -> None:
        self._old_segments, self._edits, self._segments = old, edits, list(new)
        self._old, self._new = ([word for segment in side for word in segment.words] for side in (old, new))
        self._order, self._links = match(self._old, self._new)
        self._pairs = pairs_of(self._links)
        self._cells = [[word.text] for word in self._new]
        self._segment_of = [number for number, segment in enumerate(new) for _ in segment.words]
        bounds = accumulate((len(segment.words) for segment in new), initial=0)
        self._cells_of = [list(range(first, last)) for first, last in pairwise(bounds)]
        self._words: list[Sequence[Word]] = [segment.words for segment in new]
        self._starts = sorted(segment.start for segment in new)
        self._recognised_again = self._is_new_recognition()

    def _is_new_recognition(self) -> bool:
        """Whether a recogniser made the new text, in which case its changes never override a checked passage.

        Editing by hand leaves the unchanged words much as they were. A recogniser gives most of them new confidences,
        or rewords many places and gives them new durations.
        """
        pairs = [(self._old[i], self._new[self._order[j]]) for i, j in self._pairs]
        if not pairs:
            return any(word.confidence is not None for word in self._new)
        rescored = sum(new.confidence not in (None, 1, old.confidence) for old, new in pairs)
        retimed = sum(not isclose(old.end - old.start, new.end - new.start, rel_tol=0.05) for old, new in pairs)
        reworded = sum(i + 1 < next_i and j + 1 < next_j for (i, j), (next_i, next_j) in pairwise(self._pairs))
        many = max(_FEWEST_REWORDED, _REWORDED_SHARE * len(pairs))
        return 2 * rescored > len(pairs) or (reworded >= many and 3 * retimed > len(pairs))

    def run(self) -> Rebased:
        bounds = list(accumulate((len(segment.words) for segment in self._old_segments), initial=0))
        targets, claimed = {}, 0
        for number, own in groupby(sorted(self._edits, key=attrgetter("segment")), attrgetter("segment")):
            targets[number], claimed = self._target(number, bounds[number], list(own), claimed)
        edits = [made for edit in self._edits for made in self._replayed(edit, targets[edit.segment])]
        for number, target in targets.items():
            self._keep_speakers(self._old_segments[number], target)
        clashes = [
            (
                self._time_of(target, disagreement.their_index),
                " ".join(disagreement.ours),
                " ".join(disagreement.theirs),
            )
            for target in targets.values()
            for disagreement in target.disagreements
        ]
        return Rebased(self._segments, edits, sorted(clashes))

    def _target(self, number: int, first: int, edits: Sequence[LoggedEdit], claimed: int) -> tuple[_Target, int]:
        """Return an old segment's target and its end: its linked words, all between, and new words at its edges."""
        segment, last = self._old_segments[number], first + len(self._old_segments[number].words)
        at, until = bisect_left(self._pairs, (first, 0)), bisect_left(self._pairs, (last, 0))
        own = self._pairs[at:until]
        before = self._pairs[at - 1] if at else (-1, -1)
        after = self._pairs[until] if until < len(self._pairs) else (len(self._old), len(self._new))
        nearest = own or self._pairs[max(at - 1, 0) :][:1]
        target = _Target(segment.words, [], [], [(self._old[i], self._new[self._order[j]]) for i, j in nearest])
        start = target.new_time(min(segment.start, *(edit.start for edit in edits)))
        end = target.new_time(max(segment.end, *(edit.end for edit in edits)))
        typed = {word_key(w.text) for edit in edits for w in edit.after} - {word_key(w.text) for w in segment.words}

        def belongs(place: int) -> bool:
            word = self._new[self._order[place]]
            return start <= word.middle <= end or word_key(word.text) in typed

        floor = max(before[1] + 1, claimed)
        if own:
            lead, trail = range(own[0][1] - 1, floor - 1, -1), range(own[-1][1] + 1, after[1])
            replaced = min(own[0][0] - first, len(lead) - (first - before[0] - 1))
            low = own[0][1] - max(len(list(takewhile(belongs, lead))), replaced)
            replaced = min(last - own[-1][0] - 1, len(trail) - (after[0] - last))
            high = own[-1][1] + 1 + max(len(list(takewhile(belongs, trail))), replaced)
        else:
            inside = [p for p in range(floor, after[1]) if start <= self._new[self._order[p]].middle <= end]
            low, high = (inside[0], inside[-1] + 1) if inside else (floor, floor)
        target.cells = self._order[low:high]
        target.links = [None if link is None else link - low for link in self._links[first:last]]
        return target, high

    def _replayed(self, edit: LoggedEdit, target: _Target) -> Iterator[LoggedEdit]:
        """Yield the edit again for each new segment that it touches. An undone edit is recorded but not applied."""
        part = words_within(target.base, edit.start, edit.end)
        before = self._merged(target, edit.before, target.checked)
        after = self._merged(target, edit.after, [*target.checked, part])
        if edit.undone and after.disagreements:  # The history must not keep words that were taken out of the file.
            return
        if not target.cells:
            if target.base and not any(before.cells) and not any(after.cells):
                return
            self._add_cell(edit, target)
        checked = {target.cells[link] for link in target.links[part] if link is not None}
        states = [dict(zip(target.cells, merged.cells, strict=True)) for merged in (before, after)]
        touched = checked | {cell for cell in target.cells if states[0][cell] != states[1][cell]}
        middle = target.new_time((edit.start + edit.end) / 2)
        nearest = min(target.cells, key=lambda cell: abs(self._new[cell].middle - middle))
        for count, number in enumerate(sorted({self._segment_of[cell] for cell in touched or [nearest]})):
            made = self._in_segment(edit, target, number, states, checked)
            yield replace(made, gain=0.0) if count else made
            if not edit.undone:
                self._words[number] = made.after
        if not edit.undone:
            target.disagreements, target.checked = after.disagreements, [*target.checked, part]
            for cell, texts in states[1].items():
                self._cells[cell] = texts

    def _merged(self, target: _Target, ours: Sequence[Word], checked: Sequence[slice]) -> Merged:
        theirs = [self._new[cell].text for cell in target.cells if self._new[cell].text]
        return merge(_texts(target.base), _texts(ours), theirs, target.links, checked if self._recognised_again else ())

    def _add_cell(self, edit: LoggedEdit, target: _Target) -> None:
        """Give a cell to a passage that has no new words, in a gap's empty segment or else in a new segment."""
        old = self._old_segments[edit.segment]
        start, end = target.new_time(old.start), target.new_time(old.end)
        empty = (n for n, s in enumerate(self._segments) if not s.words and s.start <= (start + end) / 2 <= s.end)
        if (number := next(empty, len(self._segments))) == len(self._segments):
            self._segments.append(replace(old, start=start, end=end, words=(), checked=(), utterances=()))
            self._cells_of.append([])
            self._words.append(())
        target.cells = [len(self._cells)]
        self._cells_of[number] += target.cells
        self._cells.append([])
        self._new.append(Word("", start, end))
        self._segment_of.append(number)

    def _in_segment(
        self, edit: LoggedEdit, target: _Target, number: int, states: Sequence[dict[int, list[str]]], checked: set[int]
    ) -> LoggedEdit:
        segment, own_cells = self._segments[number], self._cells_of[number]
        before, after = ([state.get(cell, self._cells[cell]) for cell in own_cells] for state in states)
        old, new = ([text for cell in cells for text in cell] for cells in (before, after))
        following = self._starts[bisect_left(self._starts, segment.end) :][:1]
        limit = min([segment.end + LONGEST_SEGMENT, *following])
        words = self._words[number]
        if _texts(words) != old:  # The edit came on top of others that were undone too.
            words = with_passage(words, slice(0, len(words)), old, segment.start, segment.end)
        start, end = target.new_time(edit.start), target.new_time(edit.end)
        offsets = list(accumulate(map(len, before), initial=0))
        edges = [offsets[at + side] for at, cell in enumerate(own_cells) if cell in checked for side in (0, 1)]
        if old != new:
            same = Prefix.similarity(old, new)
            edges += [same, len(old) - Postfix.similarity(old[same:], new[same:])]
        edges = edges or [words_within(words, start, end).stop]
        part = slice(min(edges), max(edges))
        low = words[part.start - 1].end if part.start else min([segment.start, *(word.start for word in words[:1])])
        high = words[part.stop].start if part.stop < len(words) else max([limit, *(word.end for word in words[-1:])])
        start = min([max(start, low), high, *(word.start for word in words[part])])
        end = max([min(end, high), start, *(word.end for word in words[part])])
        texts = new[part.start : len(new) - (len(old) - part.stop)]
        edited = with_passage(words, part, texts, start, end)
        if old != new:  # The times of typed words tell whose they are.
            untouched = {(word_key(w.text), w.start, w.end) for w in edit.before}
            typed = (w for w in edit.after if (word_key(w.text), w.start, w.end) not in untouched)
            timed = {word: (target.new_time(word.start), target.new_time(word.end)) for word in typed}
            edited = with_times_of(edited, edit.after, timed, start, end)
        return replace(edit, segment=number, start=start, end=end, before=words, after=edited)

    def _keep_speakers(self, old: Document, target: _Target) -> None:
        """Carry over each utterance that the file dropped, if corrections keep words in its place."""
        for utterance, (first, last) in zip(old.utterances, pairwise(old.bounds(old.words)), strict=False):
            if not utterance.speaker or pairs_of(target.links[first:last]):
                continue
            start, end = target.new_time(utterance.start), target.new_time(utterance.end)
            for number in {self._segment_of[cell] for cell in target.cells}:
                new = self._segments[number]
                taken = any(other.start < (start + end) / 2 < other.end for other in new.utterances)
                if not taken and (new.utterances or not new.words):
                    kept = utterance._replace(start=start, end=end, size=0)
                    place = sum(other.start < start for other in new.utterances)
                    new = replace(new, utterances=(*new.utterances[:place], kept, *new.utterances[place:]))
                    low, high = new.bounds(self._words[number])[place : place + 2]
                    if low < high:
                        self._segments[number] = new

    def _time_of(self, target: _Target, place: int) -> Seconds:
        cells = target.cells[place:] or target.cells[-1:]
        return self._new[cells[0]].start if cells else 0.0


def _texts(words: Sequence[Word]) -> list[str]:
    return [word.text for word in words]
