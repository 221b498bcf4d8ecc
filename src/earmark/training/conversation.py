"""A simulator of conversation, which cuts read speech into turns, replies and restarts and plays them in one place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from earmark.training import augment
from earmark.transcript import Seconds, Word, shared_by_length
from earmark.units import SAMPLE_RATE, Floats, Integers

_HOP = SAMPLE_RATE // 100
_CUT_REACH_HOPS = 7  # a word's start is known to about 80 ms, so a cut goes to the quietest place near it
_BLIND_CUT_SECONDS = 0.35
_RESTART_CHANCE, _REPLY_CHANCE, _OVERLAP_CHANCE, _PART_CHANCE = 0.25, 0.3, 0.4, 0.4
_ROOM_CHANCE, _TELEPHONE_CHANCE, _NOISE_CHANCE, _CODEC_CHANCE = 0.55, 0.25, 0.7, 0.2


@dataclass(frozen=True, slots=True)
class Phrase:
    """Speech that may be cut at its `edges`, in samples. One of `texts` is said between each edge and the next."""

    samples: Floats
    texts: Sequence[str]
    edges: Integers

    @classmethod
    def of(cls, samples: Floats, words: Sequence[Word] | None = None) -> "Phrase":
        """Without timed `words`, the speech is cut about every third of a second, and has no text."""
        first, last = augment.loud_span(samples)
        blind = np.arange(first / SAMPLE_RATE, max(first + 1, last - 20 * _HOP) / SAMPLE_RATE, _BLIND_CUT_SECONDS)
        starts = [word.start for word in words] if words else blind.tolist()
        levels = np.pad(augment.levels(samples), _CUT_REACH_HOPS, constant_values=np.inf)
        hops = np.clip(np.rint(np.array(starts[1:]) * 100), 0, len(samples) // _HOP - 1).astype(int).tolist()
        cuts = [(hop - _CUT_REACH_HOPS + levels[hop : hop + 2 * _CUT_REACH_HOPS + 1].argmin()) * _HOP for hop in hops]
        edges = np.maximum.accumulate(np.clip([first, *cuts, last], first, last))
        texts = [word.text for word in words] if words else [""] * len(starts)
        return cls(samples[first:last] / (samples[first:last].std() + 1e-9), texts, edges - first)

    def part(self, first: int, last: int) -> "Phrase":
        edges = self.edges[first : last + 1]
        return Phrase(self.samples[edges[0] : edges[-1]], self.texts[first:last], edges - edges[0])


@dataclass(frozen=True, slots=True)
class Conversation:
    samples: Floats
    words: list[tuple[Word, int]]
    """Each word with the number of its voice."""


def spread(texts: Sequence[str], start: Seconds, end: Seconds) -> list[Word]:
    """Return words that share a stretch of time."""
    return [Word(text, *times) for text, times in zip(texts, shared_by_length(texts, start, end - start), strict=True)]


def simulate(voices: Sequence[Sequence[Phrase]], rng: Generator, pitches: Sequence[float] = ()) -> Conversation:
    """Return a conversation that uses each phrase once. Each voice is played `pitches` times as high."""
    said = list(_timeline(voices, pitches or [1.0] * len(voices), rng))
    end = max((start + len(part.samples) for _, part, start in said), default=0)
    tracks = np.zeros((len(voices), end + SAMPLE_RATE // 2), np.float32)
    words = []
    for voice, part, start in said:
        tracks[voice, start : start + len(part.samples)] += _faded(part.samples) * 10 ** (rng.normal(0, 2.5) / 20)
        times = ((start + part.edges) / SAMPLE_RATE).tolist()
        for text, first, last in zip(part.texts, times, times[1:], strict=False):
            words += [(word, voice) for word in spread(text.split() or [""], first, last)]
    return Conversation(_recorded(tracks, rng), sorted(words, key=lambda spoken: spoken[0].start))


def _timeline(
    voices: Sequence[Sequence[Phrase]], pitches: Sequence[float], rng: Generator
) -> Iterator[tuple[int, Phrase, int]]:
    """Yield each stretch of speech with its voice and its first sample. A reply may fall inside another's turn."""
    waiting = [[own[place] for place in rng.permutation(len(own))] for own in voices]
    tempos, staying = rng.uniform(1, 1.3, len(voices)), rng.uniform(0.1, 0.85)
    now, voice = SAMPLE_RATE // 3, -1

    def spoken(voice: int, part: Phrase) -> Phrase:
        samples = augment.played_at(part.samples, pitches[voice], tempos[voice])
        return Phrase(samples, part.texts, part.edges * len(samples) // max(len(part.samples), 1))

    while left := [number for number, own in enumerate(waiting) if own]:
        others = [number for number in left if number != voice]
        changes = voice not in left or (bool(others) and rng.random() > staying)
        voice = int(rng.choice(others)) if changes else voice
        now = max(0, now + int(SAMPLE_RATE * (rng.normal(0.15, 0.3) if changes else rng.exponential(0.35))))
        turn = waiting[voice].pop()
        if len(turn.texts) > 3 and rng.random() < _PART_CHANCE:
            cut = int(rng.integers(2, len(turn.texts) - 1))
            waiting[voice].append(turn.part(cut, len(turn.texts)))
            turn = turn.part(0, cut)
        if len(turn.texts) > 2 and rng.random() < _RESTART_CHANCE:
            yield voice, (restart := spoken(voice, turn.part(0, int(rng.integers(1, 3))))), now
            now += len(restart.samples) + int(SAMPLE_RATE * rng.exponential(0.15))
        yield voice, (turn := spoken(voice, turn)), now
        began, now = now, now + len(turn.samples)
        if len(voices) > 1 and rng.random() < _REPLY_CHANCE:
            listener = int(rng.choice([number for number in range(len(voices)) if number != voice]))
            source = voices[listener][int(rng.integers(len(voices[listener])))]
            reply = spoken(listener, source.part(len(source.texts) - 1, len(source.texts)))
            start = int(rng.integers(began, now + 1)) if rng.random() < _OVERLAP_CHANCE else now
            if len(reply.samples) < SAMPLE_RATE:
                yield listener, reply, start
                now = max(now, start + len(reply.samples))


def _faded(samples: Floats) -> Floats:
    distance = np.minimum(np.arange(len(samples)), np.arange(len(samples))[::-1])
    return np.asarray(samples * np.minimum(distance / _HOP, 1), np.float32)


def _recorded(tracks: Floats, rng: Generator) -> Floats:
    """Mix the voices as one microphone would hear them, each at its own distance in the same room."""
    if rng.random() < _ROOM_CHANCE:
        seconds, nearness = rng.uniform(0.15, 0.7), rng.uniform(-2, 12)
        tracks = np.array([augment.reverberated(track, rng, seconds, nearness + rng.normal(0, 2)) for track in tracks])
    samples = augment.coloured((10 ** (rng.normal(0, 2.5, len(tracks)) / 20)).astype(np.float32) @ tracks, rng)
    if rng.random() < _NOISE_CHANCE:
        samples = augment.noise(samples, rng, (8, 30))
    if rng.random() < _TELEPHONE_CHANCE:
        samples = augment.telephone(samples, rng)
    if rng.random() < _CODEC_CHANCE:
        samples = augment.codec(samples, rng)
    return np.asarray(samples / (2 * np.abs(samples).max() + 1e-9), np.float32)
