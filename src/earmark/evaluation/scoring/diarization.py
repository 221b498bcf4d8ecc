"""Errors in who spoke when: the diarisation error rate, and the words that are given to the wrong speaker."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from earmark.errors import EarmarkError
from earmark.evaluation.scoring.compare import every_word
from earmark.formats.nist.rttm import Diarization, Turn
from earmark.formats.nist.stm import StmSegment
from earmark.text.words import word_key
from earmark.transcript import Seconds, Word
from earmark.units import Floats, Integers

_BLOCK_SECONDS = 30.0
_MAX_SPEAKER_PAIRS = 25_000_000


@dataclass(frozen=True, slots=True)
class Tally:
    """Amounts, a row each, at the times that the columns stand for."""

    times: Floats
    amounts: Floats

    def blocks(self) -> Floats:
        """Return the sums over each 30 s in which something happens, a row for each block."""
        used = self.amounts.any(axis=0)
        _, block_of = np.unique(self.times[used] // _BLOCK_SECONDS, return_inverse=True)
        return np.stack([np.bincount(block_of, row[used]) for row in self.amounts], axis=1).astype(float)


def time_errors(reference: Diarization, hypothesis: Sequence[Turn], collar: Seconds) -> Tally:
    """Return the seconds of reference speech, of missed speech, of false alarms and of confusion, as NIST defines them.

    Overlapping speech is scored, and counts once for each speaker. The `collar`, on either side of each start and end
    in the reference, is not. Labels are mapped one to one so that they agree for as long as possible.
    """
    said = [turn for turn in reference.turns if turn.end > turn.start]
    collars = [Turn("", time - collar, time + collar) for turn in said if collar for time in (turn.start, turn.end)]
    skipped = [Turn("", turn.start, turn.end) for turn in reference.unscored] + collars
    edges = np.unique([time for turn in chain(said, hypothesis, skipped) for time in (turn.start, turn.end)] or [0.0])
    true, found = _speaking(said, edges), _speaking(hypothesis, edges)
    seconds = np.diff(edges) * (_speaking(skipped, edges).sum(axis=0) == 0)
    speakers, labels = true.sum(axis=0), found.sum(axis=0)
    missed, false_alarms = np.maximum(speakers - labels, 0), np.maximum(labels - speakers, 0)
    confused = np.minimum(speakers, labels) - _agreement(true, found, seconds)
    return Tally(edges[:-1], np.stack([speakers, missed, false_alarms, confused]) * seconds)


def word_errors(
    reference: Diarization, segments: Sequence[StmSegment], hypothesis: Sequence[tuple[str, Word]]
) -> Tally:
    """Return which words can be scored, and which of those have the wrong speaker under the best mapping of labels.

    A word is right if its speaker is among those speaking during it. If the reference's `segments` show that only some
    of those said that word, it must be one of them. A word during which nobody speaks is not scored.
    """
    spoken = sorted(hypothesis, key=lambda pair: pair[1].start)
    words = [word for _, word in spoken]
    speaking: list[list[str]] = [[] for _ in words]
    saying: list[list[str]] = [[] for _ in words]
    keys = [word_key(word.text) for word in words]
    turns: Sequence[Turn | StmSegment] = segments or reference.turns
    for turn, during in zip(turns, _words_during(turns, words), strict=True):
        text = set(map(word_key, every_word(turn.text))) if isinstance(turn, StmSegment) else set()
        for index in during:
            speaking[index].append(turn.speaker)
            saying[index] += [turn.speaker] * (keys[index] in text)
    skipped = set(chain.from_iterable(_words_during(reference.unscored, words)))
    allowed = [(name, i) for i in range(len(words)) if i not in skipped for name in saying[i] or speaking[i]]
    true = _table([name for name, _ in allowed], [[index] for _, index in allowed], len(words))
    found = _table([label for label, _ in spoken], [[index] for index in range(len(words))], len(words))
    scored = (true.sum(axis=0) > 0) * 1.0
    return Tally(np.array([word.start for word in words]), np.stack([scored, scored - _agreement(true, found, scored)]))


def _words_during(turns: Sequence[Turn | StmSegment], words: Sequence[Word]) -> Iterator[list[int]]:
    """Yield the indices of the words that overlap each turn. The words are in order of their start."""
    starts, ends = np.array([word.start for word in words]), np.array([word.end for word in words])
    reached = np.maximum.accumulate(ends)
    for turn in turns:
        first, last = reached.searchsorted(turn.start, "right"), starts.searchsorted(turn.end)
        yield (first + np.flatnonzero(ends[first:last] > turn.start)).tolist()


def _speaking(turns: Sequence[Turn], edges: Floats) -> csr_array:
    """Return a row for each speaker, which is 1 between the neighbouring edges where they speak."""
    bounds = edges.searchsorted([(turn.start, turn.end) for turn in turns])
    return _table([turn.speaker for turn in turns], [np.arange(*pair) for pair in bounds], len(edges) - 1)


def _table(names: Sequence[str], columns: Sequence[Sequence[int] | Integers], width: int) -> csr_array:
    """Return a row for each distinct name, which is 1 in all the columns that are listed with that name."""
    numbers: dict[str, int] = {}
    rows = np.array([numbers.setdefault(name, len(numbers)) for name in names], int).repeat(list(map(len, columns)))
    cells = rows, np.concatenate([np.zeros(0, int), *columns])
    return csr_array((np.ones(len(rows)), cells), shape=(len(numbers), width)).sign()


def _agreement(true: csr_array, found: csr_array, weights: Floats) -> Floats:
    """Return how many speakers have their own label in each column, under the mapping with the most weight."""
    if true.shape[0] * found.shape[0] > _MAX_SPEAKER_PAIRS:
        raise EarmarkError(f"{true.shape[0]:,} and {found.shape[0]:,} speakers in one recording are too many to match")
    speakers, labels = _best_pairs((true.multiply(weights) @ found.T).toarray())
    return np.asarray(true[speakers].multiply(found[labels]).sum(axis=0), float)


def _best_pairs(weights: Floats) -> Sequence[Integers]:
    """Return the rows and the columns of the one-to-one mapping with the most weight."""
    if min(weights.shape) == 1:  # the usual case, which spares loading SciPy's optimisers for a third of a second
        return np.unravel_index([weights.argmax()], weights.shape)
    from scipy.optimize import linear_sum_assignment

    return tuple(linear_sum_assignment(weights, maximize=True))
