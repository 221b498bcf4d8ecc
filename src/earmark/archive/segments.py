"""A transcript as the documents of an archive, and back."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from earmark.formats.imported import LONGEST_SEGMENT, cut_on_silences
from earmark.text.terms import Token, analyse, terms_of
from earmark.transcript import Seconds, Segment, Transcript, Word

_MOST_WORDS = 400  # more than anyone says in 30 s; cutting passages takes the square of it


def as_documents(transcript: Transcript, *, join: bool) -> Transcript:
    """Segments of 30 s at most, in order. With `join`, those that follow one another, such as cues, are cut anew.

    Speech that gave no word and lies in no segment becomes an empty one, so that it can be heard and typed.
    """
    segments = [
        replace(first, start=words[0].start, end=max(word.end for word in words), words=words, indexability=None)
        for first, run in _runs(transcript.segments, join=join)
        for part in (cut_on_silences(run) if join or run[-1].end - run[0].start > LONGEST_SEGMENT else [run])
        for words in (tuple(part[at : at + _MOST_WORDS]) for at in range(0, len(part), _MOST_WORDS))
    ]
    starts, reach = [s.start for s in segments], np.maximum.accumulate([-1.0] + [s.end for s in segments])
    covered = 0.0
    for gap in sorted(transcript.gaps, key=lambda gap: gap.start):
        if gap.end > (start := max(gap.start, covered)) and reach[bisect_left(starts, gap.end)] <= start:
            edges = np.linspace(start, covered := gap.end, math.ceil((gap.end - start) / LONGEST_SEGMENT) + 1)
            segments += [Segment(low, high, ()) for low, high in pairwise(edges.round(3).tolist())]
    return replace(transcript, segments=tuple(sorted(segments, key=lambda segment: segment.start)))


def _runs(segments: Sequence[Segment], *, join: bool) -> Iterator[tuple[Segment, list[Word]]]:
    runs: list[tuple[Segment, list[Word]]] = []
    for segment in sorted((s for s in segments if s.words), key=lambda s: s.words[0].start):
        first, words = runs[-1] if runs else (segment, [])
        alike = (first.speaker, first.language) == (segment.speaker, segment.language)
        if join and words and alike and words[-1].end <= segment.words[0].middle:
            words += segment.words
        else:
            runs.append((segment, list(segment.words)))
    return iter(runs)


def search_language(*stated: str | None) -> str:
    """The first language that is known. A text too short to show its own is searched by the rules of English."""
    return next((language for language in stated if language), "en")


def tokens_in(words: Sequence[Word], language: str) -> list[Token]:
    return analyse([word.text for word in words], language)


def indexed_text(words: Sequence[Word], language: str) -> tuple[str, str]:
    """The tokens and the terms, as the search index takes them."""
    tokens = tokens_in(words, language)
    return " ".join([token.text for token in tokens]), " ".join(terms_of(tokens))


def words_within(words: Sequence[Word], start: Seconds, end: Seconds) -> slice:
    """Those whose middle is from `start` to `end` or, if there is none, where such words would go."""
    first = next((place for place, word in enumerate(words) if word.middle >= start), len(words))
    return slice(first, next((place for place in range(first, len(words)) if words[place].middle > end), len(words)))
