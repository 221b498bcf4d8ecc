"""Laying text out as subtitles. A cue is the one or two lines of text that are on screen together."""

import heapq
import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from earmark.captions.marks import Span, check_oracle, segment_spans, with_gaps
from earmark.captions.voices import Voice, voices
from earmark.options import Style
from earmark.transcript import Seconds, Transcript

_log = logging.getLogger(__name__)

_MAX_CUE_SECONDS = 7.0
_MAX_PAUSE_SECONDS = 1.5
_GAP_SECONDS = 0.08  # two video frames, so that the eye sees the change
_MAX_EARLY_SECONDS, _MAX_LATE_SECONDS, _LINGER_SECONDS = 0.5, 0.5, 0.4
_SHORTEST_SHARE_SECONDS, _BREAK_WINDOW_SECONDS = 1.2, 1.0
_CUE_COST, _SHARED_CUE_COST, _SENTENCE_BREAK_COST, _RUSH_COST = 3.0, 6.0, -4.0, 20.0
_KEEP_WITH_NEXT = frozenset(
    """a an the of to in on at by for from with and or but my your his her its our their i mr. mrs. ms. dr. le la les un
    une des du de à au aux en dans par pour sur avec et ou mon ma mes ton ta tes son sa ses notre nos votre vos leur
    leurs ce cet cette ces je tu il ils ne que qui m. mme""".split()
)
_OPENS_CLAUSE = frozenset(
    """and but or because that which who when while if so to of in on at for from with et mais ou car donc parce que qui
    quand si de à dans pour sur avec par""".split()
)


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
        return sum(len(span.text) + 1 for line in self.lines for span in line.spans) - 1


def lay_out(transcript: Transcript, style: Style, name: str = "") -> list[Cue]:
    """Return cues of at most two lines that never overlap. Each new speaker starts a line, with their name."""
    check_oracle(transcript, style)
    spans: list[Span] = []
    speakers: list[Voice | None] = []
    for voice, said in _taking_turns(transcript, style):
        if voice and [voice] != speakers[-1:]:
            label = Span("label", said[0].start, said[0].start, voice.shown_name, "", voice.question_mark + voice.colon)
            said = [label, *said]
        spans += said
        speakers += [voice] * len(said)
    limits = _Limits.of(style)
    return _schedule(list(_break_into_cues(spans, speakers, limits)), limits, name)


def _taking_turns(transcript: Transcript, style: Style) -> Iterator[tuple[Voice | None, list[Span]]]:
    """Yield the segments in order of time. One that someone talks over stops at a good break, and resumes later."""
    voice_of = voices(transcript, doubts=style.marks != "none")
    waiting = [
        (said[0].start, index, voice_of(segment), said)
        for index, (segment, gaps) in enumerate(with_gaps(transcript))
        if (said := segment_spans(segment, gaps, transcript, style, _Limits.of(style).line_length))
    ]
    heapq.heapify(waiting)
    while waiting:
        start, index, voice, said = heapq.heappop(waiting)
        if waiting:
            cut = _interruption(said, max(waiting[0][0], start + _SHORTEST_SHARE_SECONDS))
            if rest := said[cut:]:
                heapq.heappush(waiting, (rest[0].start, index, voice, rest))
            said = said[:cut]
        yield voice, said


def _interruption(said: Sequence[Span], time: Seconds) -> int:
    """Return how many spans to show before giving way to someone who starts at `time`."""
    places: list[int] = []
    for index in (index for index in range(1, len(said)) if said[index].start > time):
        places.append(index)
        if said[index].start > time + _BREAK_WINDOW_SECONDS:
            return min(places, key=lambda place: _break_cost(said[place - 1], said[place]))
    return len(said)


def _break_cost(before: Span, after: Span) -> float:
    """Return how much a line or cue break between two spans hinders reading. A pause lowers the cost."""
    word = before.text.lower().rstrip("\"'”’»)\u00a0")
    if after.kind == "label":
        return _SENTENCE_BREAK_COST - 6 * min(max(after.start - before.end, 0), 1)
    if before.kind == "label" or (after.kind == "sounds" and after.start < before.end):
        return 12.0
    if word in _KEEP_WITH_NEXT:
        cost = 10.0
    elif word.endswith((".", "?", "!", "…")):
        cost = _SENTENCE_BREAK_COST
    elif word.endswith((",", ";", ":")):
        cost = 0.5
    else:
        cost = 3.5 if after.text.lower() in _OPENS_CLAUSE else 4.0 if after.text.lower() in _KEEP_WITH_NEXT else 7.0
    return cost - 6 * min(max(after.start - before.end, 0), 1)


def _line_ends(spans: Sequence[Span], offsets: Sequence[int], width: int) -> list[int]:
    """Return, for each span, the index of the first span that cannot be on a line that starts with it."""
    ends, far = [], 0
    for first in range(len(spans)):
        far = max(far, first + 1)
        while far < len(spans) and offsets[far + 1] - offsets[first] <= width and spans[far].kind != "label":
            far += 1
        ends.append(far)
    return [*ends, len(spans)]


def _break_into_cues(spans: list[Span], speakers: Sequence[Voice | None], limits: _Limits) -> Iterator[Cue]:
    """Cut the text into cues at the lowest total cost, by dynamic programming, and each cue into lines.

    Two speakers share a cue, with a line each, where a cue for each would be gone before it could be read.
    """
    width = limits.line_length + 1
    offsets = [0, *accumulate(len(span.text) + 1 for span in spans)]
    costs = [0.0, *(_break_cost(*pair) for pair in pairwise(spans)), 0.0]
    starts, line_end = [*(span.start for span in spans), math.inf], _line_ends(spans, offsets, width)
    best, previous = [0.0] + [math.inf] * len(spans), [0] * (len(spans) + 1)
    for first, opening in enumerate(spans):
        fewest = first + 1 + (opening.kind == "label")
        for last in range(fewest, line_end[line_end[first]] + 1):
            seconds = spans[last - 1].end - opening.start
            pause = spans[last - 1].start - spans[last - 2].end
            if last > fewest and (seconds > _MAX_CUE_SECONDS or pause > _MAX_PAUSE_SECONDS):
                break
            if spans[last - 1].kind == "label":
                continue
            total = best[first] + costs[last] + _CUE_COST
            if seconds < limits.shortest_cue:
                total += 8 * (limits.shortest_cue - seconds)
            if (room := starts[last] - opening.start - _GAP_SECONDS) < limits.shortest_cue:
                total += _RUSH_COST * (limits.shortest_cue - room)
            if speakers[first] != speakers[last - 1]:
                total += _SHARED_CUE_COST
            elif last > line_end[first]:  # the fuller two lines are, the fewer places there are to break them
                total += 1 + 3 * ((offsets[last] - offsets[first]) / width - 1) ** 2
            if total < best[last]:
                best[last], previous[last] = total, first
    bounds = [len(spans)]
    while bounds[-1]:
        bounds.append(previous[bounds[-1]])
    for first, last in pairwise(reversed(bounds)):
        edges = [first, last]
        if last > line_end[first]:
            fitting = (m for m in range(first + 1, line_end[first] + 1) if line_end[m] >= last)
            imbalance = {m: abs(2 * offsets[m] - offsets[first] - offsets[last]) for m in fitting}
            edges.insert(1, min(imbalance, key=lambda m: costs[m] + 6 * imbalance[m] / width))
        lines = tuple(Line(speakers[a], spans[a:b]) for a, b in pairwise(edges))
        yield Cue(min(starts[first:last]), max(span.end for span in spans[first:last]), lines)


def _schedule(cues: list[Cue], limits: _Limits, name: str) -> list[Cue]:
    """Give each cue the time to be read, by starting it a little early or letting the next one start a little late.

    No word is ever dropped and the cues stay in step, so speech that outruns the reader gets cues that are too brief.
    """
    shortest = limits.shortest_cue + 0.001
    needed = [max(shortest, min(cue.characters / limits.reading_speed, _MAX_CUE_SECONDS) + 0.001) for cue in cues]
    starts = [cue.start for cue in cues] + [math.inf]
    due = [start - _GAP_SECONDS for start in starts[1:]]
    for index in reversed(range(len(cues))):
        wanted = starts[index + 1] - _GAP_SECONDS - needed[index]
        starts[index] = max(0, starts[index] - _MAX_EARLY_SECONDS, min(starts[index], wanted))
    timed, free, too_fast = [], 0.0, 0
    for cue, need, wanted, following, deadline in zip(cues, needed, starts, starts[1:], due, strict=False):
        start = max(wanted, free)
        relaxed = min(cue.end + _LINGER_SECONDS, following - _GAP_SECONDS, start + _MAX_CUE_SECONDS)
        read, seen = min(start + need, deadline + _MAX_LATE_SECONDS), min(start + shortest, deadline + shortest)
        end = max(relaxed, read, seen, start + shortest / 2)
        too_fast += end < start + need
        timed.append(replace(cue, start=start, end=end))
        free = end + _GAP_SECONDS
    if too_fast:
        message = "%s%d of %d subtitles exceed %g characters a second or last under %g s, to keep up with the speech"
        _log.warning(message, name and f"{name}: ", too_fast, len(cues), limits.reading_speed, limits.shortest_cue)
    return timed
