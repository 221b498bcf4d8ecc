"""Laying text out as subtitles. A cue is the one or two lines of text that are on screen together."""

import heapq
import logging
import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

from earmark.captions.breaks import BOUND_COST, SENTENCE_COST, break_costs, pause_between
from earmark.captions.marks import Span, check_oracle, segment_spans, with_gaps
from earmark.captions.timing import GAP_SECONDS, LEEWAY, LONGEST_CUE, Speech, schedule
from earmark.captions.voices import Voice, voices
from earmark.options import Style
from earmark.transcript import Seconds, Transcript

_log = logging.getLogger(__name__)

_MAX_PAUSE_SECONDS, _MAX_PAUSE_IN_PHRASE_SECONDS = 1.5, 3.0
_OVERRUN_SECONDS = 2 * LEEWAY - 0.05
"""How long someone's words may go on being shown after another's have started. Any longer would make a cue late."""

_CUE_COST, _SHARED_CUE_COST, _STRADDLE_COST = 3.0, 6.0, 6.0
_BRIEF_COST, _RUSH_COST, _HURRY_COST = 8.0, 30.0, 4.0  # for each second that is missing
_LINE_BREAK_WEIGHT, _IMBALANCE_COST, _LONE_WORD_COST = 0.7, 3.0, 3.0


@dataclass(frozen=True, slots=True)
class _Limits:
    line_length: int
    reading_speed: float
    shortest_cue: Seconds

    @classmethod
    def of(cls, style: Style) -> "_Limits":
        return cls(style.line_length or 42, style.reading_speed or 20.0, style.shortest_cue or 1.0)


@dataclass(frozen=True, slots=True)
class Line:
    voice: Voice | None
    spans: Sequence[Span]
    """The first is a label if the voice has just changed."""


@dataclass(frozen=True, slots=True)
class Cue:
    start: Seconds
    end: Seconds
    lines: tuple[Line, ...]

    @property
    def characters(self) -> int:
        return _characters(self.lines)


def _characters(lines: Sequence[Line]) -> int:
    return sum(len(span.text) + 1 for line in lines for span in line.spans) - 1


def lay_out(transcript: Transcript, style: Style, name: str = "") -> list[Cue]:
    """Return cues of at most two lines that never overlap. Each new speaker starts a line, with their name.

    No word is ever dropped and the cues stay in step, so speech that outruns the reader gets cues that are too brief.
    A warning counts those, under the recording's `name`.
    """
    check_oracle(transcript, style)
    limits = _Limits.of(style)
    texts = list(_Text(transcript, style, limits).cut())
    times = schedule([_speech(lines, limits) for lines in texts], limits.shortest_cue)
    cues = [Cue(start, end, lines) for (start, end), lines in zip(times, texts, strict=True)]
    needed = (max(limits.shortest_cue, min(cue.characters / limits.reading_speed, LONGEST_CUE)) for cue in cues)
    if too_fast := sum(cue.end - cue.start < need - 0.001 for cue, need in zip(cues, needed, strict=True)):
        message = "%s%d of %d subtitles exceed %g characters a second or last under %g s, to keep up with the speech"
        _log.warning(message, name and f"{name}: ", too_fast, len(cues), limits.reading_speed, limits.shortest_cue)
    return cues


def _speech(lines: Sequence[Line], limits: _Limits) -> Speech:
    spans = [span for line in lines for span in line.spans]
    reading = min(_characters(lines) / limits.reading_speed, LONGEST_CUE)
    return Speech(spans[0].start, min(span.start for span in spans), max(span.end for span in spans), reading)


def _taking_turns(
    transcript: Transcript, style: Style, width: int
) -> Iterator[tuple[Voice | None, str | None, list[Span]]]:
    """Yield the segments in order of time. One that someone talks over stops at a good break, and resumes later."""
    voice_of = voices(transcript, doubts=False)
    waiting = [
        (said[0].start, index, voice_of(segment), segment.language or transcript.language, said)
        for index, (segment, gaps) in enumerate(with_gaps(transcript, LONGEST_CUE))
        if (said := segment_spans(segment, gaps, transcript, style, width))
    ]
    heapq.heapify(waiting)
    while waiting:
        _, index, voice, language, said = heapq.heappop(waiting)
        cut = _interruption(said, waiting[0][0], language) if waiting else len(said)
        if rest := said[cut:]:
            heapq.heappush(waiting, (rest[0].start, index, voice, language, rest))
        yield voice, language, said[:cut]


def _interruption(said: Sequence[Span], time: Seconds, language: str | None) -> int:
    """Return how many spans to show before giving way to someone who starts at `time`."""
    most = bisect_right(said, time + _OVERRUN_SECONDS, key=lambda span: span.start)
    if most == len(said):
        return most
    costs = dict(enumerate(break_costs(said[: most + 1], language), 1))
    places = (place for place in costs if said[place].start > time - LEEWAY)
    return min(places, key=lambda place: costs[place] + _BRIEF_COST * max(1 - said[place].start + said[0].start, 0))


class _Text:
    """All the spans in the order in which they are shown. A place is the index of the span that follows it."""

    def __init__(self, transcript: Transcript, style: Style, limits: _Limits) -> None:
        self._limits, self._width = limits, limits.line_length + 1
        self._spans: list[Span] = []
        self._voices: list[Voice | None] = []
        self._costs: list[float] = []
        for (voice, language), parts in groupby(_taking_turns(transcript, style, limits.line_length), lambda t: t[:2]):
            self._add([span for *_, said in parts for span in said], voice, language)
        self._costs.append(0.0)
        self._offsets = [0, *accumulate(len(span.text) + 1 for span in self._spans)]
        self._due = [*accumulate((span.start for span in reversed(self._spans)), min, initial=math.inf)][::-1]
        """For each place, when the earliest of all the later words starts."""
        self._line_ends = self._find_line_ends()

    def _add(self, said: list[Span], voice: Voice | None, language: str | None) -> None:
        self._costs.append(SENTENCE_COST * (1 + pause_between(self._spans[-1], said[0])) if self._spans else 0.0)
        if voice and [voice] != self._voices[-1:]:
            start = said[0].start
            self._spans.append(Span("label", start, start, voice.shown_name, "", voice.colon))
            self._costs.append(BOUND_COST)
        self._spans += said
        self._costs += break_costs(said, language)
        self._voices += [voice] * (len(self._spans) - len(self._voices))

    def _find_line_ends(self) -> list[int]:
        """Return, for each place, the furthest place at which a line that starts there can end."""
        spans, offsets, ends, far = self._spans, self._offsets, [], 0
        for first in range(len(spans)):
            far = max(far, first + 1)
            while far < len(spans) and offsets[far + 1] - offsets[first] <= self._width and spans[far].kind != "label":
                far += 1
            ends.append(far)
        return [*ends, len(spans)]

    def cut(self) -> Iterator[tuple[Line, ...]]:
        """Cut the text into cues and lines at the lowest total cost, by dynamic programming."""
        size = len(self._spans)
        best, edges = [0.0] + [math.inf] * size, [(0, 0)] * (size + 1)
        for first in (place for place in range(size) if best[place] < math.inf):
            for last, cost in self._cues_from(first):
                total, middle = best[first] + cost, first
                if last > self._line_ends[first] and total + _LINE_BREAK_WEIGHT * SENTENCE_COST < best[last]:
                    extra, middle = self._line_break(first, last)
                    total += extra
                elif last > self._line_ends[first]:
                    continue
                if total < best[last]:
                    best[last], edges[last] = total, (first, middle)
        bounds = [size]
        while bounds[-1]:
            bounds.append(edges[bounds[-1]][0])
        for last in reversed(bounds[:-1]):
            lines = ((a, b) for a, b in pairwise([*edges[last], last]) if a < b)
            yield tuple(Line(self._voices[a], self._spans[a:b]) for a, b in lines)

    def _cues_from(self, first: int) -> Iterator[tuple[int, float]]:
        """Yield each place at which a cue that starts at `first` can end, and its cost without that of its line break.

        Two speakers share a cue, with a line each, where a cue for each would be gone before it could be read.
        """
        spans, costs, start, shortest = self._spans, self._costs, self._spans[first].start, self._limits.shortest_cue
        fewest, has_stop = first + 1 + (spans[first].kind == "label"), False
        for last in range(fewest, self._line_ends[self._line_ends[first]] + 1):
            final, seconds = spans[last - 1], spans[last - 1].end - start
            if last > fewest:
                pause = final.start - spans[last - 2].end
                longest = _MAX_PAUSE_IN_PHRASE_SECONDS if costs[last - 1] > BOUND_COST / 2 else _MAX_PAUSE_SECONDS
                if seconds > LONGEST_CUE or pause > longest:
                    return
                has_stop |= costs[last - 1] <= SENTENCE_COST
            if final.kind == "label":
                continue
            cost, room = costs[last] + _CUE_COST, self._due[last] - start - GAP_SECONDS
            reading = (self._offsets[last] - self._offsets[first]) / self._limits.reading_speed
            if seconds < shortest:
                cost += _BRIEF_COST * (shortest - max(seconds, 0))
            if room < shortest:
                cost += _RUSH_COST * (shortest - room)
            if room + LEEWAY < reading:
                cost += _HURRY_COST * (reading - room - LEEWAY)
            if self._voices[first] != self._voices[last - 1]:
                cost += _SHARED_CUE_COST
            elif has_stop and costs[last] > SENTENCE_COST:  # one sentence ends here, and the next only starts
                cost += _STRADDLE_COST
            yield last, cost

    def _line_break(self, first: int, last: int) -> tuple[float, int]:
        """Return the cost and the place of the best line break in a cue. Lines of like length are easier to read."""
        offsets, found = self._offsets, (math.inf, first)
        lone = first + 1 + (self._spans[first].kind == "label")
        for middle in range(self._line_ends[first], first, -1):
            if self._line_ends[middle] < last:
                break
            imbalance = (2 * offsets[middle] - offsets[first] - offsets[last]) / self._width
            cost = _LINE_BREAK_WEIGHT * max(self._costs[middle], SENTENCE_COST / 2) + _IMBALANCE_COST * imbalance**2
            if self._costs[middle] > SENTENCE_COST and middle in (lone, last - 1):
                cost += _LONE_WORD_COST
            found = min(found, (cost, middle))
        return found
