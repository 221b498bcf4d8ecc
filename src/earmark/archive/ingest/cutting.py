"""Cutting and joining a transcript's segments into the documents that an archive searches."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from earmark.archive.documents import with_checked
from earmark.archive.storage.utterances import Document
from earmark.formats.segmenting import LONGEST_SEGMENT, cut_on_silences
from earmark.text.words import ends_sentence
from earmark.transcript import Gap, Seconds, Segment, Transcript

_MOST_WORDS = 400  # This is more than anyone says in 30 s. Cutting a segment into passages is quadratic in its words.
_ORIGINS_NEVER_JOINED = ("stm", "ctm")
_MOST_THREADS = 30
_LONG_PAUSE_SECONDS = 2.0
_SHORT_SECONDS, _BEST_SECONDS = 10, 20
_SENTENCE_END_WORTH, _NEW_SPEAKER_WORTH = 0.75, 0.5  # A second of pause is worth 1.


def as_documents(transcript: Transcript) -> Transcript:
    """Return the transcript with ordered documents of 30 s at most for its segments.

    Speech that gave no word and lies in no document becomes an empty one, so that it can be heard and typed.
    """
    spoken = sorted((s for s in transcript.segments if s.words), key=lambda s: s.words[0].start)
    parts = [part for segment in spoken for part in _cut(segment)]
    if transcript.origin in _ORIGINS_NEVER_JOINED:
        groups = [[part] for part in parts]
    else:
        over_pauses = transcript.is_ours or len({part.speaker for part in parts}) > 1
        runs = (run for thread in _threads(parts) for run in _runs(thread, over_pauses=over_pauses))
        groups = [group for run in runs for group in _grouped(run)]
    documents = sorted(map(Document.of, groups), key=lambda document: document.start)
    documents += _wordless(documents, transcript.gaps)
    return replace(transcript, segments=tuple(sorted(documents, key=lambda document: document.start)))


def _cut(segment: Segment) -> list[Segment]:
    """Cut a segment that is too long, and make each part start and end with its words."""
    words = list(segment.words)
    runs = cut_on_silences(words) if words[-1].end - words[0].start > LONGEST_SEGMENT else [words]
    parts = [tuple(run[at : at + _MOST_WORDS]) for run in runs for at in range(0, len(run), _MOST_WORDS)]
    timed = [replace(segment, start=own[0].start, end=max(word.end for word in own), words=own) for own in parts]
    return with_checked(timed, segment.checked)


def _threads(parts: Sequence[Segment]) -> list[list[Segment]]:
    """Sort the segments into threads, in which people speak one at a time, as they must in a document.

    There is one thread unless speakers overlap, as on separate channels. Someone who speaks on stays in their thread.
    Anyone else follows whoever finished last, or starts a thread if all are taken.
    """
    threads: list[list[Segment]] = []
    for part in sorted(parts, key=lambda part: part.start):
        own = [t for t in threads if t[-1].speaker == part.speaker and part.start - t[-1].end < _LONG_PAUSE_SECONDS]
        if free := own or [t for t in threads if _follows(t[-1], part)] or threads[_MOST_THREADS - 1 :]:
            max(free, key=lambda thread: thread[-1].end).append(part)
        else:
            threads.append([part])
    return threads


def _follows(before: Segment, after: Segment) -> bool:
    return before.end <= after.words[0].middle


def _runs(thread: Sequence[Segment], *, over_pauses: bool) -> list[list[Segment]]:
    """Split a thread wherever a document must end: at an overlap, at a change of language, or at a long pause."""
    runs = [[thread[0]]]
    for before, part in pairwise(thread):
        near = over_pauses or part.start - before.end < _LONG_PAUSE_SECONDS
        if near and _follows(before, part) and before.language == part.language:
            runs[-1].append(part)
        else:
            runs.append([part])
    return runs


def _grouped(run: list[Segment]) -> list[list[Segment]]:
    """Group segments into documents, by dynamic programming, so that the sum of the documents' costs is least.

    A document costs what its length does, less the worth of the cut before it. No cut is worth as much as a document
    of one word costs, so a quick reply joins a neighbour even across a long pause.
    """
    worths = [0.0, *(_worth_of_cut(before, after) for before, after in pairwise(run))]
    best = [(0.0, 0)]  # For each number of segments: their least cost, and where their last document starts.
    for last, closing in enumerate(run):
        options, size = [], 0
        for first in range(last, -1, -1):
            seconds, size = closing.end - run[first].start, size + len(run[first].words)
            if first < last and (seconds > LONGEST_SEGMENT or size > _MOST_WORDS):
                break
            options.append((best[first][0] + _cost_of_length(seconds) - worths[first], first))
        best.append(min(options))
    cuts = [len(run)]
    while cuts[-1]:
        cuts.append(best[cuts[-1]][1])
    return [run[first:last] for first, last in pairwise(reversed(cuts))]


def _cost_of_length(seconds: Seconds) -> float:
    """The cost is 0 at 20 s and 1 at 10 s or 30 s, the lengths that the predictor learned from. Below that it soars."""
    return ((seconds - _BEST_SECONDS) / (_BEST_SECONDS - _SHORT_SECONDS)) ** 2 + max(_SHORT_SECONDS - seconds, 0)


def _worth_of_cut(before: Segment, after: Segment) -> float:
    pause, new_speaker = min(after.start - before.end, _LONG_PAUSE_SECONDS), before.speaker != after.speaker
    return pause + _SENTENCE_END_WORTH * ends_sentence(before.words[-1].text) + _NEW_SPEAKER_WORTH * new_speaker


def _wordless(documents: Sequence[Document], gaps: Sequence[Gap]) -> Iterator[Document]:
    starts, latest_end = [d.start for d in documents], np.maximum.accumulate([-1.0] + [d.end for d in documents])
    covered = 0.0
    for gap in sorted(gaps, key=lambda gap: gap.start):
        if gap.end > (start := max(gap.start, covered)) and latest_end[bisect_left(starts, gap.end)] <= start:
            edges = np.linspace(start, covered := gap.end, math.ceil((gap.end - start) / LONGEST_SEGMENT) + 1)
            yield from (Document(low, high, ()) for low, high in pairwise(edges.round(3).tolist()))
