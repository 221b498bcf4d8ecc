"""A recording's positions, the places where a search term may be wrong or missing: its words and its longer pauses."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earmark.archive.documents import search_language, tokens_in
from earmark.formats.segmenting import LONGEST_SEGMENT
from earmark.text.terms import SearchToken
from earmark.transcript import Seconds, Transcript, Word
from earmark.units import Floats, Integers

_SHORTEST_PAUSE_SECONDS, _LONG_PAUSE_SECONDS = 0.4, 1.5


@dataclass(frozen=True)
class Positions:
    """A pause is stored as a word with no text. The pause after a segment belongs to that segment."""

    words: list[Word]
    terms: list[str]
    """Each position's last search term, or an empty string if it has none."""
    start: Floats
    end: Floats
    bounds: Integers
    """Segment n has the positions from `bounds[n]` up to `bounds[n + 1]`."""
    tokens: list[list[SearchToken]]
    languages: list[str]

    @cached_property
    def segment(self) -> Integers:
        return np.repeat(np.arange(len(self.tokens)), np.diff(self.bounds))

    @classmethod
    def of(cls, transcript: Transcript) -> "Positions":
        found: list[tuple[Word, str]] = []
        bounds, segments = [0], transcript.segments
        languages = [search_language(segment.language, transcript.language) for segment in segments]
        tokens = [tokens_in(segment.words, language) for segment, language in zip(segments, languages, strict=True)]

        starts = [*sorted(word.start for segment in segments for word in segment.words), math.inf]

        def next_word(time: Seconds) -> Seconds:
            """A pause ends when anyone speaks, which may be in another segment if there are separate channels."""
            return starts[bisect_left(starts, time)]

        def may_hide_speech(start: Seconds, end: Seconds) -> bool:
            """Earmark reports the speech that gave no word as gaps, so its other long pauses are silent."""
            if transcript.is_ours and end - start >= _LONG_PAUSE_SECONDS:
                return any(gap.start < end and start < gap.end for gap in transcript.gaps)
            return end - start >= _SHORTEST_PAUSE_SECONDS

        for number, segment in enumerate(segments):
            own = [""] * len(segment.words)
            for _, term, first, last in tokens[number]:
                if term:
                    own[first : last + 1] = [term] * (last - first + 1)
            clock = segment.start
            for word, term in zip(segment.words, own, strict=True):
                if word.start > clock and may_hide_speech(clock, closes := next_word(clock)):
                    found.append((Word("", clock, closes), ""))
                found.append((word, term))
                clock = word.end
            following = segments[number + 1].start if number + 1 < len(segments) else 0
            closes = max(segment.end, min(following, next_word(segment.end), segment.end + LONGEST_SEGMENT))
            if may_hide_speech(clock, closes) or not segment.words:
                found.append((Word("", clock, closes), ""))
            bounds.append(len(found))
        words, terms = [word for word, _ in found], [term for _, term in found]
        start, end = np.array([word.start for word in words]), np.array([word.end for word in words])
        return cls(words, terms, start, end, np.array(bounds), tokens, languages)
