"""The correction queue: what to listen to, by the search damage that it should repair for each second of effort."""

import heapq
import math
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from earmark.archive.outlook import doubtful_words, slots_of, within
from earmark.archive.passages import effort
from earmark.archive.records import Entry, Item, Reason
from earmark.archive.segments import tokens_in, words_within
from earmark.archive.store import ENTRY, Store, entry_of
from earmark.errors import EarmarkError
from earmark.text.words import split_punctuation

_BAD_RECORDING = 1.25
_MOST_DOUBTS = 3


class _Due(NamedTuple):
    lateness: float
    """Minus its priority, so that the best sorts first."""
    segment: int
    start: float
    end: float
    gain: float
    factor: float
    wordless: bool


def queue(store: Store, minutes: float, limit: int | None = None) -> list[Item]:
    """The most valuable items whose efforts add up to `minutes` at most."""
    if math.isnan(minutes) or minutes < 0:
        raise EarmarkError(f"the minutes must be 0 or more, not {minutes:g}")
    items, left = [], 60 * minutes
    with store.reading():
        total = store.value("SELECT total(predicted_damage) FROM recordings")
        for due in islice(_by_priority(store), limit):
            if (left := left - float(effort(due.end - due.start))) < 0:
                break
            items.append(_item(store, due, total))
    return items


def _by_priority(store: Store) -> Iterator[_Due]:
    """A merge of the recordings' own queues, each of which is opened only when its best passage is due."""
    heap: list[tuple[_Due, Iterator[Any]]] = []

    def advance(own: Iterator[Any]) -> None:
        if (row := next(own, None)) is not None:
            heapq.heappush(heap, (_Due(*row), own))

    with store.reading() as database:
        waiting = database.execute(
            "SELECT recording, wordless, factor, urgency FROM queues WHERE urgency >= 0 ORDER BY urgency DESC"
        )
        query = """SELECT -rate * ?3, segment, start, end, damage * ?3, ?3, wordless FROM passages
            WHERE recording = ?1 AND wordless = ?2 ORDER BY rate DESC"""
        following = waiting.fetchone()
        while heap or following:
            if following and (not heap or following[3] >= -heap[0][0].lateness):
                advance(database.execute(query, following[:3]))
                following = waiting.fetchone()
            else:
                due, own = heapq.heappop(heap)
                yield due
                advance(own)


def _item(store: Store, due: _Due, total: float) -> Item:
    entry, start, end, gain = store.entry(due.segment), due.start, due.end, due.gain
    slots = slots_of(store.value("SELECT slots FROM forecasts WHERE segment = ?", entry.segment))
    slots = slots[within(slots, [(start, end)])]
    words = entry.words[words_within(entry.words, start, end)]
    doubtful, damage = (
        doubtful_words(words, slots),
        dict(zip(slots["start"].tolist(), slots["damage"].tolist(), strict=True)),
    )
    tokens = [token for token in tokens_in(words, entry.language) if token.term and token.first in doubtful]
    tokens.sort(key=lambda token: -damage.get(round(1000 * words[token.first].start), 0))
    doubts = [split_punctuation(" ".join(word.text for word in words[t.first : t.last + 1]))[1] for t in tokens]
    reason: Reason = "doubtful-terms" if doubts else "small-risks"
    if due.wordless or due.factor >= _BAD_RECORDING:
        reason = "wordless-speech" if due.wordless else "bad-recording"
    return Item(
        *(entry.recording, entry.segment, entry.version, start, end, " ".join(word.text for word in words)),
        effort=round(float(effort(end - start)), 3),
        gain=round(gain, 4),
        share=gain / total if total else 0.0,
        indexability=entry.indexability or 0.0,
        reason=reason,
        doubts=tuple(dict.fromkeys(doubts))[:_MOST_DOUBTS],
    )


def not_indexable(store: Store, threshold: float, limit: int | None) -> list[Entry]:
    if not 0 <= threshold <= 1:
        raise EarmarkError(f"the threshold must be from 0 to 1, such as 0.7, not {threshold:g}")
    lowest = "SELECT segment FROM forecasts WHERE indexability < ? ORDER BY indexability, segment LIMIT ?"
    rows = store.rows(
        f"{ENTRY} WHERE s.id IN ({lowest}) ORDER BY f.indexability, s.id", threshold, -1 if limit is None else limit
    )
    return list(map(entry_of, rows))
