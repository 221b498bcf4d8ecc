"""The queue: what to listen to, by the lasting search damage that it should repair for each second of effort."""

import heapq
import math
from collections.abc import Iterator
from itertools import islice

from earmark.archive.documents import tokens_in, words_within
from earmark.archive.prediction.feedback import within
from earmark.archive.prediction.passages import effort
from earmark.archive.records import Entry, Item, Reason
from earmark.archive.storage.forecasts import QueuedPassage
from earmark.archive.storage.positions import doubtful_words, positions_of
from earmark.archive.storage.store import Store
from earmark.errors import EarmarkError
from earmark.text.words import split_punctuation

_BAD_RECORDING_FACTOR = 1.25
_MOST_DOUBTS = 3


def queue(store: Store, minutes: float, limit: int | None = None) -> list[Item]:
    """Return the most valuable items whose efforts add up to `minutes` at most."""
    if math.isnan(minutes) or minutes < 0:
        raise EarmarkError(f"the minutes must be 0 or more, not {minutes:g}")
    items, left = [], 60 * minutes
    with store.reading():
        total = store.recordings.totals().damage
        for due in islice(_by_priority(store), limit):
            if (left := left - float(effort(due.end - due.start))) < 0:
                break
            items.append(_item(store, due, total))
    return items


def _by_priority(store: Store) -> Iterator[QueuedPassage]:
    """Merge the recordings' own queues. Each is opened only when its best passage is due."""
    heap: list[tuple[QueuedPassage, Iterator[QueuedPassage]]] = []
    following = next(waiting := store.forecasts.queues(), None)
    while heap or following:
        if following and (not heap or following.best_priority >= -heap[0][0].negated_priority):
            own, following = store.forecasts.queued(following), next(waiting, None)
        else:
            best, own = heapq.heappop(heap)
            yield best
        if passage := next(own, None):
            heapq.heappush(heap, (passage, own))


def _item(store: Store, due: QueuedPassage, total: float) -> Item:
    entry, start, end, gain = store.segments.get(due.segment), due.start, due.end, due.gain
    positions = positions_of(store.forecasts.find(entry.segment))
    positions = positions[within(positions, [(start, end)])]
    words = entry.words[words_within(entry.words, start, end)]
    doubtful = doubtful_words(words, positions)
    damage = dict(zip(positions["start"].tolist(), positions["lasting"].tolist(), strict=True))
    tokens = [token for token in tokens_in(words, entry.language) if token.term and token.first in doubtful]
    tokens.sort(key=lambda token: -damage.get(round(1000 * words[token.first].start), 0))
    doubts = [split_punctuation(" ".join(word.text for word in words[t.first : t.last + 1]))[1] for t in tokens]
    reason: Reason = "doubtful-terms" if doubts else "small-risks"
    if due.wordless or due.factor >= _BAD_RECORDING_FACTOR:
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
    return store.segments.least_indexable(threshold, limit)
