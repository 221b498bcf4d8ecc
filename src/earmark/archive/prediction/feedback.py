"""Revising predictions once passages are checked: those count as right, and their errors rescale the others."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark.archive.documents import tokens_in
from earmark.archive.prediction.calibration import odds_factors, surprises
from earmark.archive.prediction.passages import cut_passages, effort
from earmark.archive.records import Entry
from earmark.archive.search.entries import guess_entries
from earmark.archive.storage.forecasts import PassageRow
from earmark.archive.storage.positions import error_probabilities, positions_of
from earmark.archive.storage.recordings import Evidence
from earmark.archive.storage.store import Store
from earmark.audio.pieces import runs
from earmark.text.terms import terms_of
from earmark.transcript import Seconds, Word
from earmark.units import Booleans

Stretches = Sequence[Sequence[Seconds]]

_PRIOR_ERRORS = np.array([15.0, 5.0])
"""The prediction for a recording's words, and for its pauses, counts for as much as this many errors found there."""
_SHORTEST_SAMPLE_SECONDS = 2.0
_PROFILE_STEPS = 60
_TERMS_PER_SECOND = 0.7  # This is the rate assumed in a pause that hides speech.


def within(positions: NDArray[Any], stretches: Stretches) -> Booleans:
    """Return which positions have their middle in one of the stretches."""
    middles, inside = (positions["start"] + positions["end"].astype(float)) / 2000, np.zeros(len(positions), bool)
    for start, end in stretches:
        inside |= (start <= middles) & (middles <= end)
    return inside


def passages(positions: NDArray[Any], checked: Stretches) -> list[PassageRow]:
    found = []
    for first, last in runs(~within(positions, checked)):
        run = positions[first:last]
        start, end, damage = run["start"] / 1000, run["end"] / 1000, run["lasting"].astype(float)
        in_pauses = np.append(0, (damage * ~run["spoken"]).cumsum())
        for low, high, gain in cut_passages(start, end, damage):
            wordless = in_pauses[end.searchsorted(high, "right")] - in_pauses[start.searchsorted(low)] > gain / 2
            found.append(PassageRow(low, high, gain, bool(wordless), gain / float(effort(high - low))))
    return found


def gain(store: Store, entry: Entry, start: Seconds, end: Seconds) -> float:
    """Return the lasting search damage expected in a stretch of a segment, outside what is already checked."""
    positions = positions_of(store.forecasts.find(entry.segment))
    fresh = positions[within(positions, [(start, end)]) & ~within(positions, entry.checked)]
    factors = store.forecasts.factors(entry.segment).items()
    return sum(f * float(fresh["lasting"][fresh["spoken"] != wordless].sum(dtype=float)) for wordless, f in factors)


def revise_segment(store: Store, recording: int, segment: int) -> None:
    """Take a segment's checked parts out of the queue, and restore the indexability that they were to cost."""
    if (forecast := store.forecasts.find(segment)) is None:
        return
    positions, entry = positions_of(forecast), store.segments.get(segment)
    original = store.segments.original_words(segment)
    done, damage = within(positions, entry.checked), positions["damage"].astype(float) + 1e-9
    findings = None
    if entry.checked:
        findings = _findings(positions[done], original, entry.words, entry.language)
        findings += _surprises(positions, original, entry, store.corrections.checked_whole(segment))
    indexability = round(1 - (1 - forecast.original_indexability) * float(damage[~done].sum() / damage.sum()), 4)
    entries = guess_entries(entry.words, error_probabilities(entry.words, positions, entry.checked), entry.language)
    store.forecasts.revise(segment, indexability, findings, entries)
    store.forecasts.set_passages(recording, {segment: passages(positions, entry.checked)})


def _findings(done: NDArray[Any], original: Sequence[Word], words: Sequence[Word], language: str) -> list[float]:
    """Count the wrong or missing terms expected in the checked words and in the checked pauses, then those found."""
    pauses, tokens = done[~done["spoken"]], [token for token in tokens_in(words, language) if token.term]
    times = np.array([1000 * words[token.first].middle for token in tokens])[:, None]
    typed_in = ((pauses["start"] < times) & (times < pauses["end"])).any(axis=1)
    before = Counter(terms_of(tokens_in(original, language)))
    after = Counter(token.term for token, new in zip(tokens, typed_in, strict=True) if not new)
    hidden = pauses["wrong"] * np.maximum(_TERMS_PER_SECOND * (pauses["end"] - pauses["start"]) / 1000, 1)
    expected = [float(done["wrong"][done["spoken"]].sum(dtype=float)), float(hidden.sum())]
    return [*expected, max((before - after).total(), (after - before).total()), int(typed_in.sum())]


def _surprises(
    positions: NDArray[Any], original: Sequence[Word], entry: Entry, whole: Stretches
) -> tuple[float, float]:
    """Compare the predictions with what was found in the passages that were checked `whole`.

    A very short one is a word that someone changed because it was wrong, which says nothing of how many are.
    """
    whole = [(start, end) for start, end in whole if end - start >= _SHORTEST_SAMPLE_SECONDS]
    before, after = (
        {
            (token.term, round(1000 * words[token.first].middle))
            for token in tokens_in(words, entry.language)
            if token.term
        }
        for words in (original, entry.words)
    )
    surplus = Counter(term for term, _ in before)
    surplus.subtract(term for term, _ in after)
    times = [time for term, time in before - after if surplus[term] > 0]
    times += [time for term, time in after - before if surplus[term] < 0]
    wrong = np.isin(np.arange(len(positions)), positions["start"].searchsorted(times, "right") - 1)
    sample = within(positions, whole) & positions["spoken"]
    return surprises(positions["wrong"][sample].astype(float), wrong[sample])


def revise_recording(store: Store, recording: int) -> None:
    """Update the profile, and each queue's factor: errors found over errors expected, with a Gamma prior of mean 1."""
    if not (states := store.forecasts.states(recording)):
        return
    start, end, indexability = np.array([(state.start, state.end, state.indexability) for state in states]).T
    findings = np.array([state.findings for state in states if state.findings]).reshape(-1, 3, 2)
    expected, found, surprised = findings.sum(axis=0)
    store.forecasts.set_factors(recording, *((found + _PRIOR_ERRORS) / (expected + _PRIOR_ERRORS)).tolist())
    store.recordings.set_evidence(Evidence(recording, *surprised.tolist()))
    steps = np.linspace(0, end.max(), _PROFILE_STEPS + 1)
    overlaps = np.clip(np.minimum(end, steps[1:, None]) - np.maximum(start, steps[:-1, None]), 0, None)
    profile = [round(100 * float(row @ indexability / row.sum())) if row.any() else None for row in overlaps]
    store.recordings.set_indexability(recording, round(float(indexability.mean()), 4), profile, len(findings))


def calibrate(store: Store, recordings: Iterable[int]) -> None:
    """Move the predictions of every recording that has the same recogniser as one of these, by all of their checks."""
    for like in store.recordings.one_of_each_recogniser(recordings):
        shared, own = odds_factors(evidence := store.recordings.evidence(like))
        store.recordings.set_odds(like, shared, {row.recording: odds for row, odds in zip(evidence, own, strict=True)})
