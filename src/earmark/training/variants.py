"""Simulated archives made from a real one, so that the predictor also fits sizes and recognisers that it never met."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator

from earmark.boosting.trees import probability
from earmark.evaluation.indexability.truth import Checked
from earmark.evaluation.scoring.compare import compare
from earmark.transcript import Segment, Transcript, Word, shared_by_length

_TINY_ARCHIVES = 40
_NO_LANGUAGE = "xx"


def variants(recordings: list[Checked], rng: Generator) -> Iterator[list[Checked]]:
    changes: list[tuple[float, Callable[[Checked], Transcript]]] = [
        (0.04, lambda recording: recording.transcript),
        (0.12, lambda recording: recording.transcript),
        (0.12, lambda recording: replace(recording.transcript, language=_NO_LANGUAGE)),
        (0.2, partial(_without_confidence, timed=True)),
        (0.3, partial(_without_confidence, timed=False)),
        (0.4, partial(_with_simulated_confidence, rng=rng)),
    ]
    for share, change in changes:
        chosen = rng.choice(len(recordings), max(round(share * len(recordings)), 1), replace=False)
        yield [_changed(recordings[place], change, slice(None)) for place in chosen]
    for _ in range(_TINY_ARCHIVES):
        recording, change = recordings[rng.integers(len(recordings))], changes[rng.choice([0, 2, 3, 4, 5, 5])][1]
        first = rng.integers(len(recording.said))
        yield [_changed(recording, change, slice(first, first + int(rng.choice([2, 5, 12, 30]))))]


def _changed(recording: Checked, change: Callable[[Checked], Transcript], part: slice) -> Checked:
    segments = tuple(replace(segment, language=None) for segment in recording.transcript.segments[part])
    kept = replace(recording, transcript=replace(recording.transcript, segments=segments), said=recording.said[part])
    return Checked.of(recording.name, change(kept), [word.text for words in kept.said for word in words])


def _without_confidence(recording: Checked, *, timed: bool) -> Transcript:
    """Strip the confidences, which some recognisers do not give. Unless `timed`, spread the words as subtitles do."""

    def bare(segment: Segment) -> Segment:
        even = shared_by_length((word.text for word in segment.words), segment.start, segment.end - segment.start)
        spans = [(word.start, word.end) for word in segment.words] if timed else even
        return replace(segment, words=tuple(Word(w.text, *span) for w, span in zip(segment.words, spans, strict=True)))

    return replace(recording.transcript, segments=tuple(map(bare, recording.transcript.segments)), gaps=(), origin=None)


def _with_simulated_confidence(recording: Checked, rng: Generator) -> Transcript:
    """Give calibrated confidences from a simulated judge of random skill, which sees the truth through normal noise."""
    transcript, skill = recording.transcript, rng.uniform(1.5, 3.5)
    said, heard = [word.text for words in recording.said for word in words], [word.text for word in transcript.words]
    right = np.array([verdict is not False for verdict in compare(said, heard, transcript.language or "").right])
    prior = np.log((right.sum() + 9) / ((~right).sum() + 1))
    confidences = probability(prior + skill * (skill * (right - 0.5) + rng.standard_normal(len(right))))
    if rng.random() < 0.3:  # some recognisers give only a few levels
        confidences = np.where(confidences < 0.5, rng.uniform(0.05, 0.45), rng.uniform(0.9, 1))
    remaining = iter(confidences.tolist())
    judged = transcript.map_words(lambda word: Word(word.text, word.start, word.end, next(remaining)))
    return replace(judged, origin=transcript.origin if transcript.gaps else None)  # as from any other recogniser
