"""Finding, from the index, the runs of words that sound most like a name."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from earmark.archive.records import Entry
from earmark.archive.search import lookup
from earmark.archive.search.index import Index
from earmark.archive.search.leads import leads
from earmark.archive.search.likeness import likeness, shipped_model
from earmark.archive.search.lookup import Scope
from earmark.archive.search.names import Name
from earmark.archive.search.sounds import MOST_RUN_WORDS, WordRun, runs_of, runs_with, spoken
from earmark.archive.storage.positions import error_probabilities, positions_of
from earmark.archive.storage.store import Store
from earmark.text.words import ends_sentence
from earmark.units import Floats

_LEAST_LIKENESS = -2.0
_TRUSTED_ERROR_PROBABILITY, _NEIGHBOUR_LIKENESS = 0.15, 4.0
"""A trusted word at the edge of a run is taken for the name's neighbour if it adds less likeness than this."""
_MOST_LIKELY_RECORDINGS, _LIKELY_RECORDINGS_SHARE = 2, 0.3


class Heard(NamedTuple):
    """A segment, with the probability that each of its words is wrong."""

    entry: Entry
    wrong: list[float]


class Candidate(NamedTuple):
    heard: Heard
    run: WordRun
    likeness: float
    frequency: int
    """How many segments have the sounds by which the run was found."""


def candidates(
    store: Store, index: Index, name: Name, scope: Scope, limit: int, exact: Mapping[str, int]
) -> list[Candidate]:
    """Return the likeliest runs in about `limit` segments. No two of them overlap.

    `exact` counts each recording's segments in which the name is written as it is. A name recurs in its own recording,
    so some of the segments come from those recordings, and from the one with the most promising lead.
    """
    if not name.readings:
        return []
    segments, frequencies = _split_in_two(index, name, scope, limit)
    share = max(limit // len(name.anchors), 1)
    for anchor in name.anchors:
        found = leads(index, anchor, scope)
        frequencies |= {lead.phones: lead.frequency for lead in found}
        promises, nearby = {lead.entry: lead.promise for lead in found}, int(share * _LIKELY_RECORDINGS_SHARE)
        best = lookup.sounding(index, promises, scope, share - nearby)
        likely = [recording for recording, _ in Counter(exact).most_common(_MOST_LIKELY_RECORDINGS)]
        recordings = scope.recordings or store.recordings.ids(likely, best[:1])
        more = lookup.sounding(index, promises, scope._replace(recordings=recordings), share) if best else []
        segments += best + [segment for segment in more if segment not in best][:nearby]
    runs = [run for heard in _read(store, dict.fromkeys(segments), name) for run in _around(heard, name, frequencies)]
    return _likeliest(name, runs)


def _split_in_two(index: Index, name: Name, scope: Scope, limit: int) -> tuple[list[int], dict[str, int]]:
    """Find a name that was written as two common words, such as "after pay", which have no entry of their own."""
    text = name.letters if len(name.words) == 1 else ""
    segments, frequencies = list[int](), dict[str, int]()
    for halves in ((text[:at], text[at:]) for at in range(2, len(text) - 1)):
        if found := lookup.containing(index, "written", halves, scope, limit):
            segments += found
            frequencies["".join(spoken(half, name.language).phones for half in halves)] = len(found)
    return segments[:limit], frequencies


def _read(store: Store, segments: Iterable[int], name: Name) -> Iterator[Heard]:
    with store.reading():  # A segment that has just been removed may still be in the index, but has no row.
        rows = [(store.segments.find(segment), store.forecasts.find(segment)) for segment in segments]
    for entry, forecast in rows:
        if entry and entry.language == name.language:
            yield Heard(entry, error_probabilities(entry.words, positions_of(forecast), entry.checked))


def _around(heard: Heard, name: Name, frequencies: Mapping[str, int]) -> Iterator[tuple[Heard, WordRun, int]]:
    """Yield each run that overlaps one whose phones have a frequency, with the greatest such frequency."""
    words = [spoken(word.text, name.language) for word in heard.entry.words]
    counts, longest = [0] * len(words), len(name.words) + MOST_RUN_WORDS - 1
    for first, stop, _, phones, _ in runs_with(words, frequencies):
        counts[first:stop] = [max(count, frequencies[phones]) for count in counts[first:stop]]
    firsts = {first for at, count in enumerate(counts) if count for first in range(max(at - longest + 1, 0), at + 1)}
    runs = runs_of(words, longest, sorted(firsts))
    return ((heard, run, count) for run in runs if (count := max(counts[run.first : run.stop])))


def _likeliest(name: Name, runs: list[tuple[Heard, WordRun, int]]) -> list[Candidate]:
    scores = _likenesses(name, [run for _, run, _ in runs])
    kept, taken = [], set[tuple[int, int]]()
    for at in np.argsort(-scores, kind="stable")[: (scores > _LEAST_LIKENESS).sum()].tolist():
        heard, run, count = runs[at]
        if taken.isdisjoint(own := [(heard.entry.segment, place) for place in range(run.first, run.stop)]):
            taken.update(own)
            kept.append(Candidate(heard, run, float(scores[at]), count))
    return kept


def _likenesses(name: Name, runs: list[WordRun]) -> Floats:
    written, confusions = [run.phones for run in runs], shipped_model().confusions(name.language)
    return np.asarray(np.max([likeness(reading, written, confusions) for reading in name.readings], axis=0))


def without_neighbours(name: Name, candidate: Candidate) -> WordRun:
    """Narrow a run to the words that the name should replace: "Hahn as" sounds most like "Hans", but "as" stays.

    A word is left out only if it is trusted, or is in another sentence.
    """
    (entry, wrong), run = candidate.heard, candidate.run
    if run.stop - run.first <= len(name.words):
        return run
    texts, words = [word.text for word in entry.words], [spoken(word.text, name.language) for word in entry.words]
    opens = wrong[run.first] < _TRUSTED_ERROR_PROBABILITY or ends_sentence(texts[run.first])
    closes = wrong[run.stop - 1] < _TRUSTED_ERROR_PROBABILITY or ends_sentence(texts[run.stop - 2])
    spans = [(run.first + 1, run.stop)] * opens + [(run.first, run.stop - 1)] * closes
    if shorter := [r for r in runs_of(words, run.stop - run.first, (run.first, run.first + 1)) if r[:2] in spans]:
        scores = _likenesses(name, shorter)
        if scores.max() > candidate.likeness - _NEIGHBOUR_LIKENESS:
            return without_neighbours(name, candidate._replace(run=shorter[int(scores.argmax())]))
    return run
