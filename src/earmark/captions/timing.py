"""When each cue appears and disappears. A cue always starts within half a second of its speech."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from earmark.transcript import Seconds, to_millisecond

LEEWAY: Seconds = 0.45
"""How early or late a cue may start. The rest of the half second is for the error in a word's time."""

GAP_SECONDS = 0.08
"""The time between two cues: two video frames, so that the eye sees the change."""

LONGEST_CUE: Seconds = 7.0

_LINGER_SECONDS, _ROUNDING_SECONDS = 0.4, 0.002
_LATE_FOR_READING_SECONDS = 0.25  # a cue starts later than this only so that another does not flash by
_SHARES_OF_SHORTEST, _SHARES_OF_READING = (0.01, 0.1, 0.25, 0.5, 0.7, 0.85, 1), (0.6, 0.7, 0.8, 0.9, 1)


class Speech(NamedTuple):
    """What one cue shows."""

    first: Seconds
    """When its first word starts."""
    earliest: Seconds
    """When any of its words starts, which is earlier only where people talk at once."""
    end: Seconds
    reading: Seconds
    """How long it takes to read."""


def schedule(cues: Sequence[Speech], shortest: Seconds) -> list[tuple[Seconds, Seconds]]:
    """Return each cue's start and end. A cue moves off its speech only to give some cue the time to be read."""
    slots, extra = [0.0] * len(cues), GAP_SECONDS + _ROUNDING_SECONDS
    deadlines = [cue.earliest + LEEWAY for cue in cues]
    for share in _SHARES_OF_SHORTEST:
        soonest = _grant([share * (shortest + extra)] * len(cues), slots, cues, deadlines)
    deadlines = [max(cue.earliest + _LATE_FOR_READING_SECONDS, start) for cue, start in zip(cues, soonest, strict=True)]
    for share in _SHARES_OF_READING:
        _grant([share * cue.reading + extra for cue in cues], slots, cues, deadlines)
    latest = _latest_starts(deadlines, slots)
    early = [math.inf] * (len(cues) + 1)
    for index in reversed(range(len(cues))):
        early[index] = min(cues[index].earliest, early[index + 1] - slots[index])
    starts, late, free = [], 0.0, 0.0
    for index, (cue, slot) in enumerate(zip(cues, slots, strict=True)):
        late = max(late, cue.earliest)  # `early` makes all the room by starting sooner, and `late` by starting later
        starts.append(max(free, cue.first - LEEWAY, min((early[index] + late) / 2, latest[index])))
        late, free = late + slot, starts[-1] + slot
    times = []
    for cue, start, following in zip(cues, starts, [*starts[1:], math.inf], strict=False):
        wanted = max(cue.end + _LINGER_SECONDS, start + max(cue.reading, shortest) + _ROUNDING_SECONDS)
        gap = min(GAP_SECONDS, (following - start) / 4)
        times.append((to_millisecond(start), to_millisecond(min(wanted, following - gap, start + LONGEST_CUE))))
    return times


def _grant(
    claims: Sequence[Seconds], slots: list[Seconds], cues: Sequence[Speech], deadlines: Sequence[Seconds]
) -> list[Seconds]:
    """Lengthen each slot, the time from a cue's start to the next's, towards its claim. Return the soonest starts.

    Claims are raised together in small steps, so that where time is short the cues share the shortage.
    """
    latest, starts, free = _latest_starts(deadlines, slots), [], 0.0
    for index, (cue, claim) in enumerate(zip(cues, claims, strict=True)):
        starts.append(max(free, cue.first - LEEWAY))
        slots[index] = max(slots[index], min(claim, latest[index + 1] - starts[-1]))
        free = starts[-1] + slots[index]
    return starts


def _latest_starts(deadlines: Sequence[Seconds], slots: Sequence[Seconds]) -> list[Seconds]:
    latest = [math.inf] * (len(slots) + 1)
    for index in reversed(range(len(slots))):
        latest[index] = min(deadlines[index], latest[index + 1] - slots[index])
    return latest
