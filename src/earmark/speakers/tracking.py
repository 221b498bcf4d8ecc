"""Telling who speaks in a live stream, at the moment when each word becomes final.

The latest words are clustered again about once a second, as a file's words are, and that is how new voices are found.
Older words count only in their voice's centre, so the work does not grow with time. A change of voice is often noticed
some words late, and then reaches back to where the turn most likely began.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmark.speakers.clustering import (
    chances_of_change,
    distinctness,
    durations,
    follow_voices,
    log_likelihoods,
    speaker_posteriors,
)
from earmark.speakers.head import SpeakerHead
from earmark.transcript import MOST_WORDS_LATE, Seconds, SpeakerChange, Word
from earmark.units import Floats

_RECENT_WORDS, _CONTEXT_WORDS = 100, 12
_CLUSTERING_INTERVAL = 0.9
_NEW_VOICE = 1.45  # readers see every label, so a new voice must lie further off than in a file
_NEW_VOICE_SECONDS = 1.0
_SURE_OF_A_CHANGE = 0.6


@dataclass(eq=False)
class _Voice:
    older: Floats
    """The sum of its older words' places, each times its length, and then their total length."""
    recent: Floats
    number: int | None = None

    @property
    def seconds(self) -> float:
        return float(self.older[-1] + self.recent[-1])

    @property
    def centre(self) -> Floats:
        return np.asarray((self.older + self.recent)[:-1] / self.seconds)


class VoiceTracker:
    """It tells at most `count` voices apart, or any number without one."""

    def __init__(self, head: SpeakerHead, count: int | None) -> None:
        self._head, self._most = head, count or np.inf
        self._words: list[Word] = []
        self._places: Floats = np.zeros((0, head.projection.shape[1]), np.float32)
        self._voices: list[_Voice] = []
        self._numbers: list[int] = []
        """The number of the voice that each of the words is shown under."""
        self._clustered = -np.inf

    def __call__(
        self, features: Floats, offset: Seconds, fresh: Sequence[Word], count: int
    ) -> list[SpeakerChange | None]:
        """Return any change before each of the first `count` fresh words, which become final.

        The features start at `offset`.
        """
        if not count:
            return []
        known, words = len(self._words), [*self._words, *fresh]
        places = np.vstack([self._places, self._head.embed(features, fresh, offset)])
        forgotten = 0
        if words[-1].end - self._clustered >= _CLUSTERING_INTERVAL:
            self._clustered, forgotten = words[-1].end, max(0, known - _RECENT_WORDS)
            self._cluster(words, places, forgotten)
        first, centres = max(0, known - _CONTEXT_WORDS), np.array([voice.centre for voice in self._voices])
        shares = follow_voices(words[first:], places[first:], centres)[known - first :][:count]
        changes = [self._decide(row, words, places) for row in shares]
        self._words, self._places = words[forgotten : known + count], places[forgotten : known + count]
        del self._numbers[:forgotten]
        return changes

    def _cluster(self, words: Sequence[Word], places: Floats, forgotten: int) -> None:
        """Give each cluster of the words to a known voice or to a new one. The `forgotten` words become older ones."""
        sums = np.column_stack([places, np.ones(len(words))]) * durations(words)[:, None]
        labels = speaker_posteriors(words, places, None).argmax(axis=1)
        owned: dict[_Voice, Floats] = {}
        for label in dict.fromkeys(labels.tolist()):
            rows = (labels == label)[:, None] * sums
            voice = self._owner(rows.sum(axis=0))
            owned[voice] = owned.get(voice, 0) + rows
            voice.recent = owned[voice].sum(axis=0)  # without the later clusters, which it may have held by mistake
        for voice in self._voices:
            rows = owned.get(voice, 0 * sums)
            voice.older, voice.recent = voice.older + rows[:forgotten].sum(axis=0), rows[forgotten:].sum(axis=0)
        self._voices = [voice for voice in self._voices if voice.seconds]

    def _owner(self, cluster: Floats) -> _Voice:
        voices = [_Voice(0 * cluster, cluster), *self._voices]
        apart = distinctness(np.array([v.centre for v in voices]), np.array([v.seconds for v in voices]))[0, 1:]
        new = not len(apart) or (apart.min() > _NEW_VOICE and cluster[-1] >= _NEW_VOICE_SECONDS)
        if new and len(self._voices) < self._most:
            self._voices.append(voices[0])
            return voices[0]
        return self._voices[int(apart.argmin())]

    def _decide(self, shares: Floats, words: Sequence[Word], places: Floats) -> SpeakerChange | None:
        """Give a voice to the first of the `words` that has none, whose probabilities are `shares`."""
        voice, taken = self._voices[int(shares.argmax())], {other.number for other in self._voices}
        number = voice.number or next(number for number in range(1, len(taken) + 2) if number not in taken)
        self._numbers.append(current := self._numbers[-1] if self._numbers else number)
        if number == current:
            voice.number = number
            return None
        if shares.max() < _SURE_OF_A_CHANGE and current in taken:
            return None
        first = self._start_of_turn(voice, words, places)
        late = len(self._numbers) - 1 - first
        voice.number, self._numbers[first:] = number, [number] * (late + 1)
        return SpeakerChange(number, late)

    def _start_of_turn(self, voice: _Voice, words: Sequence[Word], places: Floats) -> int:
        """Return the word at which the voice most likely took over, counting any labels that its turn would undo."""
        last = len(self._numbers) - 1
        numbers = np.pad(self._numbers, (0, len(words) - last - 1), "edge")
        fits = log_likelihoods(words, places, np.array([each.centre for each in self._voices]))
        own = self._voices.index(voice)
        columns = {each.number: column for column, each in enumerate(self._voices)}
        gains = fits[:, own] - fits[np.arange(len(words)), [columns.get(number, own) for number in numbers]]
        costs = -np.log(chances_of_change(words))  # of a label after each word
        saved = costs * (numbers[1:] != numbers[:-1])

        def merit(first: int) -> float:
            label = costs[first - 1] * (numbers[first - 1] != voice.number)
            return float(gains[first:].sum() + saved[first:].sum() - label)

        return max(range(last, max(0, last - MOST_WORDS_LATE - 1), -1), key=merit)
