"""What is left of the predictions once people have checked some passages, and what those checks teach."""

import json
import sqlite3
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark.archive.passages import cut_passages, effort
from earmark.archive.segments import tokens_in
from earmark.archive.store import pack, unpack_words
from earmark.audio.pieces import runs
from earmark.text.terms import terms_of
from earmark.transcript import Seconds, Word
from earmark.units import Booleans

SLOT = np.dtype([("start", "<u4"), ("end", "<u4"), ("wrong", "<f2"), ("damage", "<f2"), ("spoken", "?")])
"""How a segment's slots are stored, with times in milliseconds."""

_DOUBTFUL = 0.2
"""A word that is this likely to hide a wrong or missing search term is in doubt."""

Span = tuple[Seconds, Seconds, float, bool]
"""A passage's start, end and damage, and whether most of that is in pauses."""
Stretches = Sequence[Sequence[Seconds]]

_PRIOR_ERRORS = np.array([15.0, 5.0])
"""The prediction for a recording's words, and for its pauses, counts for as much as this many errors found there."""
_PROFILE_STEPS = 60
_TERMS_A_SECOND = 0.7  # in a pause that hides speech


def slots_of(stored: bytes) -> NDArray[Any]:
    return np.frombuffer(stored, SLOT)


def within(slots: NDArray[Any], stretches: Stretches) -> Booleans:
    """Which slots have their middle in one of the stretches."""
    middles, inside = (slots["start"] + slots["end"].astype(float)) / 2000, np.zeros(len(slots), bool)
    for start, end in stretches:
        inside |= (start <= middles) & (middles <= end)
    return inside


def doubtful_words(words: Sequence[Word], slots: NDArray[Any]) -> list[int]:
    """The places of those that the recogniser or the predictor doubts."""
    starts = set(slots["start"][slots["spoken"] & (slots["wrong"] >= _DOUBTFUL)].tolist())
    return [place for place, word in enumerate(words) if word.doubtful or round(1000 * word.start) in starts]


def passages(slots: NDArray[Any], checked: Stretches) -> list[Span]:
    found = []
    for first, last in runs(~within(slots, checked)):
        run = slots[first:last]
        start, end, damage = run["start"] / 1000, run["end"] / 1000, run["damage"].astype(float)
        in_pauses = np.append(0, (damage * ~run["spoken"]).cumsum())
        for low, high, gain in cut_passages(start, end, damage):
            wordless = in_pauses[end.searchsorted(high, "right")] - in_pauses[start.searchsorted(low)] > gain / 2
            found.append((low, high, gain, bool(wordless)))
    return found


def keep_passages(database: sqlite3.Connection, recording: int, found: Mapping[int, list[Span]]) -> None:
    rows = [(segment, *span) for segment, spans in found.items() for span in spans]
    rates = np.array([row[3] for row in rows]) / effort(np.array([row[2] - row[1] for row in rows]))
    database.executemany("DELETE FROM passages WHERE segment = ?", [(segment,) for segment in found])
    database.executemany(
        """INSERT OR IGNORE INTO passages (segment, start, end, damage, wordless, rate, recording)
        VALUES (?, ?, ?, ?, ?, ?, ?)""",
        [(*row, rate, recording) for row, rate in zip(rows, rates.tolist(), strict=True)],
    )


def gain(database: sqlite3.Connection, segment: int, stretch: Sequence[Seconds], checked: Stretches) -> float:
    """The damage expected in a stretch of a segment, outside what is already checked."""
    query = "SELECT slots, wordless, factor FROM forecasts JOIN queues USING (recording) WHERE segment = ?"
    total = 0.0
    for stored, wordless, factor in database.execute(query, (segment,)):
        slots = slots_of(stored)
        own = within(slots, [stretch]) & ~within(slots, checked) & (slots["spoken"] != wordless)
        total += factor * float(slots["damage"][own].sum(dtype=float))
    return total


def revise_segment(database: sqlite3.Connection, segment: int) -> None:
    """What was checked is taken as right: it leaves the queue, and gives back its share of the indexability."""
    query = """SELECT s.recording, s.checked, s.language, s.original, coalesce(s.words, s.original),
        f.predicted, f.slots FROM segments s JOIN forecasts f ON f.segment = s.id WHERE s.id = ?"""
    if (row := database.execute(query, (segment,)).fetchone()) is None:
        return
    recording, stretches, language, original, words, predicted, stored = row
    slots, checked = slots_of(stored), json.loads(stretches)
    done, damage = within(slots, checked), slots["damage"].astype(float) + 1e-9
    lesson = pack(_lesson(slots[done], unpack_words(original), unpack_words(words), language)) if checked else None
    indexability = round(1 - (1 - predicted) * float(damage[~done].sum() / damage.sum()), 4)
    database.execute(
        "UPDATE forecasts SET indexability = ?, lesson = ? WHERE segment = ?", (indexability, lesson, segment)
    )
    keep_passages(database, recording, {segment: passages(slots, checked)})


def _lesson(done: NDArray[Any], original: Sequence[Word], words: Sequence[Word], language: str) -> list[float]:
    """The wrong or missing terms expected among the checked words and in the checked pauses, then those found."""
    pauses, tokens = done[~done["spoken"]], [token for token in tokens_in(words, language) if token.term]
    times = np.array([1000 * words[token.first].middle for token in tokens])[:, None]
    typed_in = ((pauses["start"] < times) & (times < pauses["end"])).any(axis=1)
    before = Counter(terms_of(tokens_in(original, language)))
    after = Counter(token.term for token, new in zip(tokens, typed_in, strict=True) if not new)
    hidden = pauses["wrong"] * np.maximum(_TERMS_A_SECOND * (pauses["end"] - pauses["start"]) / 1000, 1)
    expected = [float(done["wrong"][done["spoken"]].sum(dtype=float)), float(hidden.sum())]
    return [*expected, max((before - after).total(), (after - before).total()), int(typed_in.sum())]


def revise_recording(database: sqlite3.Connection, recording: int) -> None:
    """A factor is the errors found over the errors expected, drawn toward 1: the mean of a Gamma-Poisson model."""
    query = "SELECT start, end, indexability, lesson FROM forecasts WHERE recording = ?"
    if not (rows := database.execute(query, (recording,)).fetchall()):
        return
    start, end, indexability = np.array([row[:3] for row in rows]).T
    lessons = np.array(json.loads(f"[{','.join(row[3] for row in rows if row[3])}]")).reshape(-1, 2, 2)
    expected, found = lessons.sum(axis=0) + _PRIOR_ERRORS
    database.executemany(
        """INSERT OR REPLACE INTO queues
        VALUES (?1, ?2, ?3, ?3 * (SELECT max(rate) FROM passages WHERE recording = ?1 AND wordless = ?2))""",
        [(recording, *pair) for pair in enumerate((found / expected).tolist())],
    )
    steps = np.linspace(0, end.max(), _PROFILE_STEPS + 1)
    overlaps = np.clip(np.minimum(end, steps[1:, None]) - np.maximum(start, steps[:-1, None]), 0, None)
    profile = [round(100 * float(row @ indexability / row.sum())) if row.any() else None for row in overlaps]
    database.execute(
        "UPDATE recordings SET indexability = ?, corrected = ?, profile = ? WHERE id = ?",
        (round(float(indexability.mean()), 4), len(lessons), pack(profile), recording),
    )
