"""Telling who speaks in a live stream, at the moment when each word becomes final.

The latest words are clustered again about once a second, as a file's words are, and that is how new voices are found.
Older words count only in their voice's centre, so the work does not grow with time.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmark.speakers.clustering import distinctness, durations, follow_voices, speaker_posteriors
from earmark.speakers.head import SpeakerHead
from earmark.transcript import Seconds, Word
from earmark.units import Floats

_RECENT_WORDS, _CONTEXT_WORDS = 100, 12
_CLUSTERING_INTERVAL = 0.9
_NEW_VOICE = 1.45  # a mark cannot be taken back, so a new voice must lie further off than in a file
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
        self._current: _Voice | None = None
        self._clustered = -np.inf

    def __call__(self, features: Floats, offset: Seconds, fresh: Sequence[Word], count: int) -> list[int]:
        """Return the voice of the first `count` fresh words, which become final. The features start at `offset`."""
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
        self._words, self._places = words[forgotten : known + count], places[forgotten : known + count]
        return [self._decide(row) for row in shares]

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

    def _decide(self, shares: Floats) -> int:
        voice = self._voices[int(shares.argmax())]
        if self._current is None:
            voice.number = 1
        elif shares.max() < _SURE_OF_A_CHANGE and self._current in self._voices:
            voice = self._current
        if voice.number is None:
            taken = {other.number for other in self._voices}
            voice.number = next(number for number in range(1, len(taken) + 2) if number not in taken)
        self._current = voice
        return voice.number
