"""Removing the repeats from subtitles that show each word several times.

Rolling subtitles carry the end of each cue over into the next. Others repeat a line to highlight each word in turn.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from earmark.formats.imported import ImportedToken
from earmark.text.words import ends_sentence
from earmark.transcript import Seconds

_TOUCHING_SECONDS = 0.05
_NEAR_SECONDS = 1.0


@dataclass(frozen=True, slots=True)
class ReadCue:
    start: Seconds
    end: Seconds
    markup: str
    """The cue's text with its tags, as the file has it."""
    lines: list[list[ImportedToken]]
    places: tuple[int, ...]
    """The cue's index in its file, followed by those of the cues that show the same words again."""

    @property
    def tokens(self) -> list[ImportedToken]:
        return [token for line in self.lines for token in line]

    @property
    def texts(self) -> list[str]:
        return [token.text for token in self.tokens]


def is_rolling(cues: Sequence[ReadCue]) -> bool:
    """Whether the cues carry words over. Speakers repeat themselves too, so enough of the file's cues must do so."""
    near = [(a, b) for a, b in pairwise(cues) if b.start - a.end <= _NEAR_SECONDS]
    signs = [before for before, cue in near if _shows_rolling(before, cue)]
    unfinished = sum(not ends_sentence(before.texts[-1]) for before in signs)  # half sentences are rarely said twice
    return 2 <= len(signs) == len(near) or (unfinished >= 2 and 3 * len(signs) >= len(near))


def unrolled(cues: Sequence[ReadCue], *, across_pauses: bool) -> list[ReadCue]:
    """Drop the words that each cue carries over from the one before."""
    fresh = list(cues[:1])
    for before, cue in pairwise(cues):
        follows = across_pauses or cue.start - before.end <= _NEAR_SECONDS
        fresh.append(replace(cue, lines=[cue.tokens[_carried_over(before, cue) :]]) if follows else cue)
    return fresh


def highlights_joined(cues: Sequence[ReadCue]) -> list[ReadCue]:
    """Merge cues that touch and differ only in their styling, and cues that a stream sent twice."""
    joined = list(cues[:1])
    for before, cue in pairwise(cues):
        restyled = cue.markup != before.markup and before.start <= cue.start <= before.end + _TOUCHING_SECONDS
        if cue.tokens == before.tokens and (restyled or (cue.start, cue.end) == (before.start, before.end)):
            joined[-1] = replace(joined[-1], end=max(cue.end, joined[-1].end), places=joined[-1].places + cue.places)
        else:
            joined.append(cue)
    return joined


def _shows_rolling(before: ReadCue, cue: ReadCue) -> bool:
    """Whether the cue repeats text straight after the previous cue, and either changes it or is too brief to read."""
    changes = cue.texts != before.texts or cue.end - cue.start <= _TOUCHING_SECONDS
    return changes and cue.start - before.end <= _TOUCHING_SECONDS and bool(_carried_over(before, cue))


def _carried_over(before: ReadCue, cue: ReadCue) -> int:
    """Count the cue's first words that ended the previous cue. A single word counts only if it was a whole line."""
    old, new = before.texts, cue.texts
    sizes = range(min(len(old), len(new), 100), 0, -1)
    return next((n for n in sizes if old[-n:] == new[:n] and (n > 1 or len(before.lines[-1]) == 1)), 0)
