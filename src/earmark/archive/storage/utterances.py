"""Who said each word of a stored segment.

A transcript's own segments, such as sentences or subtitle cues, are too short to search, so an archive joins them into
documents, and keeps each as an utterance. Corrections change only the words, which are then shared out again.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from earmark.text.words import ends_sentence, word_key
from earmark.transcript import Seconds, Segment, Word

_SENTENCE_END_SECONDS = 1.0  # A boundary moves this far, at most, to follow the end of a typed sentence.


class Utterance(NamedTuple):
    start: Seconds
    end: Seconds
    size: int
    """Its number of words before any correction."""
    speaker: str | None
    speaker_confidence: float | None


@dataclass(frozen=True, slots=True)
class Document(Segment):
    """A segment of an archive, before any correction. Its speakers are in its utterances, and not in `speaker`."""

    utterances: tuple[Utterance, ...] = ()
    """They are in order of time. There is none if the document is a single utterance with no speaker."""

    @classmethod
    def of(cls, parts: Sequence[Segment]) -> "Document":
        utterances = tuple(Utterance(s.start, s.end, len(s.words), s.speaker, s.speaker_confidence) for s in parts)
        return cls(
            parts[0].start,
            max(part.end for part in parts),
            tuple(word for part in parts for word in part.words),
            language=parts[0].language,
            checked=tuple(stretch for part in parts for stretch in part.checked),
            utterances=utterances if parts[1:] or parts[0].speaker else (),
        )

    @property
    def sentences(self) -> tuple[Utterance, ...]:
        """Its utterances, of which there is always at least one."""
        return self.utterances or (Utterance(self.start, self.end, len(self.words), None, None),)

    def split(self, words: tuple[Word, ...]) -> tuple[Segment, ...]:
        """Share out a version of the document's words, and return a segment for each utterance that gets any."""
        return tuple(
            Segment(own[0].start, max(w.end for w in own), own, u.speaker, speaker_confidence=u.speaker_confidence)
            for u, (first, last) in zip(self.sentences, pairwise(self.bounds(words)), strict=True)
            if (own := words[first:last])
        )

    def bounds(self, words: Sequence[Word]) -> list[int]:
        """Return where each utterance starts in a version of the words, and then where the last one ends."""
        if len(self.utterances) < 2:
            return [0, len(words)]
        if words is self.words:
            return list(accumulate((utterance.size for utterance in self.utterances), initial=0))
        owners, bounds = self._owners(words), [0]
        for number, (ending, opening) in enumerate(pairwise(self.utterances)):
            first = bounds[-1]
            high = next((place for place in range(first, len(words)) if owners[place] > number), len(words))
            low = next((place for place in range(high, first, -1) if owners[place - 1] >= 0), first)
            costs = {place: _misfit(words, first, place, ending, opening) for place in range(high, low - 1, -1)}
            bounds.append(min(costs, key=costs.__getitem__))
        return [*bounds, len(words)]

    def _owners(self, words: Sequence[Word]) -> list[int]:
        """Return the utterance of each word that no correction replaced, and -1 for each word that was typed."""
        numbers = [number for number, utterance in enumerate(self.utterances) for _ in range(utterance.size)]
        by_start = {(word_key(word.text), word.start): n for word, n in zip(self.words, numbers, strict=True)}
        by_end = {(word_key(word.text), word.end): n for word, n in zip(self.words, numbers, strict=True)}
        return [by_start.get((word_key(w.text), w.start), by_end.get((word_key(w.text), w.end), -1)) for w in words]


def _misfit(words: Sequence[Word], first: int, place: int, ending: Utterance, opening: Utterance) -> Seconds:
    """Say how badly the boundary between two utterances fits before `place`, when the earlier one starts at `first`.

    If the pause between them is still there, it is the boundary. Otherwise the nearest place wins, but the end of a
    sentence is preferred, unless it would give all of one utterance's words to the other.
    """
    closes = words[place - 1].end if place else -math.inf
    opens = words[place].start if place < len(words) else math.inf
    if closes < (ending.end + opening.start) / 2 < opens:
        return -math.inf
    swallows = closes >= opening.end or (place == first and all(w.end <= opening.start for w in words[place:][:1]))
    at_sentence_end = not swallows and (not place or ends_sentence(words[place - 1].text))
    return max(closes - opening.start, ending.end - opens, 0) - _SENTENCE_END_SECONDS * at_sentence_end
