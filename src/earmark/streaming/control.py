"""Pausing and ending live captions, and adding terms to them, while they run."""

import math
import threading
import time
from collections.abc import Generator, Iterator
from typing import Protocol

from earmark.formats.terms.entries import term_of
from earmark.text.vocabulary import Term, Vocabulary
from earmark.transcript import Event, Seconds

_RESUME_MARGIN_SECONDS = 0.1  # a sound card holds back about this much audio
_STALL_SECONDS, _STEADY_SECONDS, _LONGEST_DELAY_SECONDS = 0.5, 1.0, 30.0
_STEADY_SPEED = 1.1


class Switch:
    """Whether audio may be captioned. It takes no lock, so any thread or signal handler may set it.

    Its times are those of the monotonic clock.
    """

    def __init__(self) -> None:
        self.ended = False
        self._last_pause = (-math.inf, -math.inf)

    @property
    def resumed_at(self) -> float:
        """When the last pause ended, which is infinity while it lasts."""
        return self._last_pause[1]

    @property
    def paused(self) -> bool:
        return self.resumed_at == math.inf

    def pause(self) -> None:
        if not self.paused:
            self._last_pause = (time.monotonic(), math.inf)

    def resume(self) -> None:
        if self.paused:
            self._last_pause = (self._last_pause[0], time.monotonic())

    def withholds(self, spoken_at: float) -> bool:
        """Whether to discard audio that has just come. Audio that was spoken in a pause may come after it."""
        return spoken_at < self.resumed_at + _RESUME_MARGIN_SECONDS

    def paused_between(self, start: float, end: float) -> Seconds:
        return max(0.0, min(end, self._last_pause[1]) - max(start, self._last_pause[0]))


class SpeechClock:
    """Tells when a connection's audio was spoken, by the monotonic clock.

    Audio that stalls and then comes in a burst was spoken well before it came. Audio that keeps a steady pace is fresh.
    """

    def __init__(self) -> None:
        self._spoken = math.inf
        self._came = self._measured_from = -math.inf
        self._measured: Seconds = 0.0

    def start_of(self, seconds: Seconds, now: float) -> float:
        """Return when the next block began, given its length and when it came."""
        self._spoken = min(now, max(self._spoken + seconds, now - _LONGEST_DELAY_SECONDS))
        self._measured += seconds
        stalled, self._came = now - self._came > seconds + _STALL_SECONDS, now
        if stalled or self._measured >= _STEADY_SECONDS:
            if not stalled and self._measured < _STEADY_SPEED * (now - self._measured_from):
                self._spoken = now
            self._measured_from, self._measured = now, 0.0
        return self._spoken - seconds


class Listener(Protocol):
    """A recogniser whose vocabulary can be replaced while it runs."""

    vocabulary: Vocabulary


class Captions(Iterator[Event]):
    """The events of live captions. Any thread or signal handler may call `pause`, `resume` and `end`."""

    def __init__(self, events: Generator[Event, None, None], switch: Switch, listener: Listener) -> None:
        self._events, self._switch, self._listener = events, switch, listener
        self._given, self._changing = listener.vocabulary, threading.RLock()
        self._added: tuple[Term, ...] = ()

    def __next__(self) -> Event:
        return next(self._events)

    @property
    def paused(self) -> bool:
        return self._switch.paused

    @property
    def ended(self) -> bool:
        """Whether `end` has been called."""
        return self._switch.ended

    def pause(self) -> None:
        """Make the provisional words final, and discard all audio until `resume`. The clock runs on."""
        self._switch.pause()

    def resume(self) -> None:
        self._switch.resume()

    def end(self) -> None:
        """Stop listening. The remaining words still come, as final words, and then the iteration stops."""
        self._switch.ended = True

    @property
    def given_terms(self) -> tuple[Term, ...]:
        """The terms of the vocabulary that the captions started with."""
        return self._given.terms

    @property
    def added_terms(self) -> tuple[Term, ...]:
        """The terms that `add_term` added, the latest first."""
        return self._added

    def add_term(self, term: str | Term) -> None:
        """Expect a term from now on. It replaces an added term that differs only in its capitals or its sound."""
        term = term_of(term) if isinstance(term, str) else term
        with self._changing:
            self._expect((term, *self._added_except(term)))

    def remove_term(self, term: str | Term) -> None:
        """Take back a term that was added. Words that are already final stay as they are."""
        with self._changing:
            self._expect(self._added_except(term_of(term) if isinstance(term, str) else term))

    def _added_except(self, term: Term) -> tuple[Term, ...]:
        return tuple(other for other in self._added if other.written.casefold() != term.written.casefold())

    def _expect(self, added: tuple[Term, ...]) -> None:
        """The added terms come first, so that they decide how a word is written."""
        self._listener.vocabulary = Vocabulary(added).plus(self._given.terms)
        self._added = added

    def close(self) -> None:
        """Stop at once, and lose the provisional words."""
        self._events.close()
