"""Finding the cue to which each of a transcript's words belongs, after corrections.

A word that was left alone has the times that its cue gave it. A new one goes by its time and by its sentence.
"""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from earmark.text.words import ends_sentence, word_key
from earmark.transcript import GAP, Seconds, Transcript, Word

_ROOM_FOR_A_CUE_SECONDS, _NEAR_SECONDS = 1.0, 0.5
_WORDS_FOR_A_CUE, _MOST_SPILLED_WORDS = 4, 6


class Said(NamedTuple):
    word: Word
    speaker: str | None


class Slot(NamedTuple):
    """A cue's times, and the words that it had in its file."""

    start: Seconds
    end: Seconds
    said: Sequence[Said]


@dataclass(frozen=True, slots=True)
class Placement:
    groups: list[list[Said]]
    """The words of each slot."""
    pauses: list[Slot]
    """The pauses between cues that now hold enough speech for cues of their own."""

    def without_gaps(self) -> "Placement":
        def words(said: Sequence[Said]) -> list[Said]:
            return [one for one in said if one.word.text != GAP]

        pauses = [pause._replace(said=said) for pause in self.pauses if (said := words(pause.said))]
        return Placement([*map(words, self.groups)], pauses)


def all_said(transcript: Transcript) -> list[Said]:
    """Return the words with their speakers. Each gap is among them, as a word without a speaker."""
    said = [Said(word, segment.speaker) for segment in transcript.segments for word in segment.words]
    return _gaps_in_order([*said, *(Said(Word(GAP, gap.start, gap.end), None) for gap in transcript.gaps)])


def _gaps_in_order(said: Sequence[Said]) -> list[Said]:
    """Put each gap before the first word that starts after it. The words keep their order, since cues may overlap."""
    gaps, merged = sorted((one for one in said if one.word.text == GAP), key=lambda one: -one.word.start), []
    for one in (one for one in said if one.word.text != GAP):
        while gaps and gaps[-1].word.start < one.word.start:
            merged.append(gaps.pop())
        merged.append(one)
    return merged + gaps[::-1]


def place(said: Sequence[Said], slots: Sequence[Slot]) -> Placement | None:
    """Return each slot's words, or None if the words were given new times, so that the slots no longer fit them."""
    if list(said) == [one for slot in slots for one in slot.said]:  # nothing was corrected
        return Placement([list(slot.said) for slot in slots], [])
    return _Placer(said, slots).run()


def _identity(word: Word) -> tuple[str, int, int]:
    return word.text, round(word.start * 1000), round(word.end * 1000)


class _Placer:
    def __init__(self, said: Sequence[Said], slots: Sequence[Slot]) -> None:
        self._said, self._slots, self._words = said, slots, [one.word for one in said]
        unclaimed = defaultdict[tuple[str, int, int], deque[int]](deque)
        for number, slot in enumerate(slots):
            for one in slot.said:
                unclaimed[_identity(one.word)].append(number)
        self._homes = [own.popleft() if (own := unclaimed.get(_identity(word))) else None for word in self._words]
        self._new = {index for index, home in enumerate(self._homes) if home is None}
        self._vacated = defaultdict[int, list[tuple[int, int]]](list)
        for (_, start, end), numbers in unclaimed.items():
            for number in numbers:
                self._vacated[number].append((start, end))
        self._by_start = sorted(range(len(slots)), key=lambda number: slots[number].start)
        self._by_end = sorted(range(len(slots)), key=lambda number: slots[number].end)

    def run(self) -> Placement | None:
        self._place_inside_cues()
        if self._new and self._was_retimed():
            return None
        in_order = [(number, one.word.text) for number in self._by_start for one in self._slots[number].said]
        if self._new and [text for _, text in in_order] == [word.text for word in self._words]:
            self._homes = [number for number, _ in in_order]  # the cues were fitted before, as those in JSON are
        else:
            self._gather_replacements()
            self._move_openings()
        pauses = [pause for run in list(self._runs_in_pauses()) if (pause := self._place_in_pause(run))]
        groups: list[list[Said]] = [[] for _ in self._slots]
        for one, home in zip(self._said, self._homes, strict=True):
            if home is not None:
                groups[home].append(one)
        return Placement([*map(_gaps_in_order, groups)], pauses)

    def _place_inside_cues(self) -> None:
        waiting, showing = deque(self._by_start), list[int]()
        for index in sorted(self._new, key=lambda index: self._words[index].middle):
            time = self._words[index].middle
            while waiting and self._slots[waiting[0]].start <= time:
                showing.append(waiting.popleft())
            showing = [n for n in showing if max(self._slots[n].end, self._slots[n].said[-1].word.end) >= time]
            self._homes[index] = max(showing, key=lambda number: self._claim(number, index), default=None)

    def _claim(self, number: int, index: int) -> tuple[bool, bool, int]:
        """Rank cues that overlap: first one that lost a word at that time, then that of the word's neighbours."""
        _, start, end = _identity(self._words[index])
        lost = self._vacated[number]
        neighbours = self._homes[max(index - 1, 0) : index + 2].count(number)
        return any(a == start or b == end for a, b in lost), any(a < end and start < b for a, b in lost), neighbours

    def _was_retimed(self) -> bool:
        """Whether most cues now hold no word that starts or ends where one of their own did."""
        edges = [{edge for one in slot.said for edge in enumerate(_identity(one.word)[1:])} for slot in self._slots]
        in_step = defaultdict[int, bool](bool)
        for word, home in zip(self._words, self._homes, strict=True):
            if home is not None:
                in_step[home] |= not edges[home].isdisjoint(enumerate(_identity(word)[1:]))
        return 2 * sum(in_step.values()) < max(len(in_step), 1)

    def _gather_replacements(self) -> None:
        """Words that replace a cue's first or last may take their time from outside it, but they belong to it."""
        near = {index + step for index in self._new for step in (-1, 0, 1)} - {-1, len(self._words)}
        for index in sorted(near):
            for edge, outwards in ((0, -1), (-1, 1)):
                if self._homes[index] is not None and not self._is_edge(index, edge):
                    for spilled in self._spill(index, outwards):
                        self._homes[spilled] = self._homes[index]

    def _spill(self, index: int, outwards: int) -> list[int]:
        """Return the few new words of one sentence between a word and the next cue, if that cue's edge is unchanged."""
        spill, beside, edge = list[int](), index + outwards, -1 if outwards < 0 else 0
        while 0 <= beside < len(self._words) and not self._is_edge(beside, edge):
            is_outside = beside in self._new and self._homes[beside] != self._homes[index]
            is_parted = ends_sentence(self._words[min(beside, beside - outwards)].text)
            if not is_outside or is_parted or len(spill) == _MOST_SPILLED_WORDS:
                return []
            spill.append(beside)
            beside += outwards
        return spill

    def _is_edge(self, index: int, edge: int) -> bool:
        """Whether the word is still its cue's first (0) or last (-1), though it may have given up some of its time."""
        if (home := self._homes[index]) is None:
            return False
        word, own = self._words[index], self._slots[home].said[edge].word
        return word_key(word.text) == word_key(own.text) and own.start <= word.middle <= own.end

    def _move_openings(self) -> None:
        """Words added between two cues take their time from the first. Those that open a sentence go to the second."""
        for index in sorted(self._new - {0, len(self._words) - 1}):
            home = self._homes[index]
            if home is None or home != self._homes[index - 1] or not ends_sentence(self._words[index - 1].text):
                continue
            last = index
            ended = word_key(self._slots[home].said[-1].word.text) == word_key(self._words[index - 1].text)
            while last in self._new and self._homes[last] in (home, None) and not ends_sentence(self._words[last].text):
                last += 1
            following = self._homes[last] if last < len(self._words) else None
            if ended and following not in (home, None) and self._pause_before(last) < _NEAR_SECONDS:
                self._homes[index:last] = [following] * (last - index)

    def _pause_before(self, index: int) -> Seconds:
        return self._words[index].start - self._words[index - 1].end

    def _runs_in_pauses(self) -> Iterator[list[int]]:
        def pause(index: int) -> int | None:
            return None if self._homes[index] is not None else self._cues_before(self._words[index].middle)

        return (list(run) for key, run in groupby(range(len(self._words)), pause) if key is not None)

    def _cues_before(self, time: Seconds) -> int:
        return bisect_right(self._by_end, time, key=lambda number: self._slots[number].end)

    def _place_in_pause(self, run: list[int]) -> Slot | None:
        """Add the words to the cues on either side, or return the pause if they need cues of their own."""
        words, time = [self._words[index] for index in run], self._words[run[0]].middle
        ended = self._cues_before(time)
        started = bisect_left(self._by_start, time, key=lambda number: self._slots[number].start)
        before = self._by_end[ended - 1] if ended else None
        after = self._by_start[started] if started < len(self._slots) else None
        opens = 0.0 if before is None else self._slots[before].end
        closes = math.inf if after is None else self._slots[after].start
        lead, trail = math.inf if before is None else words[0].start - opens, closes - words[-1].end
        starts_sentence = not run[0] or ends_sentence(self._words[run[0] - 1].text)
        is_sentence = starts_sentence and ends_sentence(words[-1].text)
        side = trail if starts_sentence and not is_sentence else lead
        retyped = run[0] - 1 in self._new and run[-1] + 1 in self._new
        stands_alone = is_sentence or len(run) >= _WORDS_FOR_A_CUE or min(lead, trail) > _NEAR_SECONDS
        if stands_alone and not retyped and closes - opens >= _ROOM_FOR_A_CUE_SECONDS:
            return Slot(opens, closes, [self._said[index] for index in run])
        stops = [count for count, word in enumerate(words, 1) if ends_sentence(word.text)]
        if side > _NEAR_SECONDS or (retyped and not stops and not starts_sentence):
            count = sum(word.middle - opens < closes - word.middle for word in words)
        else:
            count = stops[-1] if stops else 0 if starts_sentence else len(run)
        count = 0 if before is None else len(run) if after is None else count
        for position, index in enumerate(run):
            self._homes[index] = before if position < count else after
        return None
