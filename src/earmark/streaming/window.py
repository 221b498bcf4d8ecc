"""Live recognition. The last few seconds of audio, the window, are recognised again in each pass.

A word is provisional at first. It becomes final once it has settled, and then never changes. All times are in seconds.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from earmark.audio.pieces import MAYBE_SPEECH, SURELY_SPEECH, Piece
from earmark.audio.speech import STEP, STEP_SECONDS
from earmark.pipeline.pieces import Judge, wordless_speech
from earmark.recognizer.language import LanguageChoice
from earmark.recognizer.lock import Lock
from earmark.recognizer.model import Model
from earmark.recognizer.recognition import recognize
from earmark.text.words import word_key
from earmark.transcript import Event, Language, Partial, Seconds, Word, ordered
from earmark.units import SAMPLE_RATE

CONTEXT = 4.5
"""Seconds of the past that the window keeps when it slides."""

_SLIDE_SECONDS = 3.0
_SETTLED_AGE = 0.56  # a younger word is too near the cut edge, where the model invents an ending
_LAST_WORD_AGE = 0.9  # the next word tells whether a sentence has ended, so the last one waits longer for it
_OVERDUE_AGE = 1.4
_PAUSE, _LONG_PAUSE, _KEPT_SILENCE = 0.9, 3.0, 0.4
_SKIPPED_SPEECH = 0.9  # this much speech after the last word means that the model skipped it
_INVENTED_CONFIDENCE = 0.1
_PADDINGS = (0.17, 0.5)
_TIME_DRIFT = 0.5  # how far a word's times may move between passes
_COMPARED_LETTERS, _LETTERS_A_SECOND = 14, 7


class SlidingWindow:
    def __init__(self, model: Model, lock: Lock, judge: Judge, language: str | None) -> None:
        self._model, self._lock, self._judge = model, lock, judge
        self._choice = LanguageChoice(lock.languages, language)
        self._language: str | None = None
        self._audio = Piece(0, np.zeros(0, np.float32), np.zeros(0, np.float32))
        self._final: list[Word] = []
        self._provisional: list[Word] = []
        self._accounted: Seconds = 0.0
        """Up to this time, all speech has become final words or gaps."""
        self._opens_sentence = True
        self._paddings = deque(_PADDINGS)

    @property
    def speaking(self) -> bool:
        return bool((self._audio.speech[-round(_LONG_PAUSE / STEP_SECONDS) :] >= SURELY_SPEECH).any())

    @property
    def _start(self) -> Seconds:
        return self._audio.start / SAMPLE_RATE

    @property
    def _now(self) -> Seconds:
        return self._audio.span[1]

    def hear(self, new: Piece, context: Seconds = CONTEXT) -> Iterator[Event]:
        """Take more audio, which must follow on from the previous audio unless `finish` was called in between."""
        old = self._audio
        start = old.start if len(old.samples) else new.start
        self._audio = Piece(start, np.concatenate([old.samples, new.samples]), np.concatenate([old.speech, new.speech]))
        quiet = self._quiet_for()
        unheard = self._since(self._accounted).speech
        if self._provisional or (unheard >= SURELY_SPEECH).any():
            yield from self._pass(last=quiet >= _PAUSE)
        if quiet >= _LONG_PAUSE or not (self._final or (self._audio.speech >= MAYBE_SPEECH).any()):
            self._slide_to(self._now - _KEPT_SILENCE)
        elif self._now - self._start > context + _SLIDE_SECONDS:
            yield from self._slide(context)

    def finish(self) -> Iterator[Event]:
        """Make the remaining words final, because the audio has stopped."""
        if self._provisional:
            yield from self._pass(last=True)
        yield from self._account_until(self._now)
        self._slide_to(self._now)

    def _quiet_for(self) -> Seconds:
        voiced = np.flatnonzero(self._audio.speech >= MAYBE_SPEECH)
        return float((len(self._audio.speech) - 1 - voiced[-1]) * STEP_SECONDS) if len(voiced) else np.inf

    def _pass(self, *, last: bool) -> Iterator[Event]:
        language, fresh = self._recognize()
        if self._skips(fresh):
            self._reframe()
            language, again = self._recognize()
            fresh = max(again, fresh, self._provisional, key=len) if self._skips(again) else again
        count = len(fresh) if last else count_settled(fresh, self._provisional, self._now)
        if count and language != self._language:
            self._language = language
            yield Language(language)
        for word in ordered(fresh[:count], self._accounted, max(self._now, self._accounted + 1)):
            yield from self._account_until(word.start)
            if self._opens_sentence:
                word = replace(word, text=word.text[0].upper() + word.text[1:])
            self._final.append(word)
            self._accounted, self._opens_sentence = word.end, word.text[-1] in ".?!"
            yield word
        if last:
            yield from self._account_until(self._now - _KEPT_SILENCE)
        before, self._provisional = self._provisional, fresh[count:]
        if count or [word.text for word in before] != [word.text for word in self._provisional]:
            yield Partial(" ".join(word.text for word in self._provisional).rstrip("."))

    def _recognize(self) -> tuple[str, list[Word]]:
        """Recognise the window, and return its language and the words that follow the final ones."""
        choice, self._choice = self._choice, self._choice.following()
        audio = self._audio.padded(self._paddings[0])
        recognition = recognize(self._model, self._lock, audio.samples, audio.speech, choice, once=True)
        heard = self._judge(self._model, recognition, audio.start / SAMPLE_RATE)
        if len(heard) == 1 and (heard[0].confidence or 0) < _INVENTED_CONFIDENCE:  # a skip often gives a lone "Yeah."
            heard = []
        return recognition.language, heard[count_repeated(self._final, heard) :]

    def _skips(self, fresh: Sequence[Word]) -> bool:
        """Whether speech goes on well past the last word. The model skips speech in about one window in ten."""
        after = self._since(max(self._accounted, fresh[-1].end if fresh else 0))
        return bool((after.speech >= SURELY_SPEECH).sum() * STEP_SECONDS >= _SKIPPED_SPEECH)

    def _reframe(self) -> None:
        """Change the window's padding and start, which usually makes the model recognise the speech that it skipped."""
        self._paddings.rotate(-1)
        unfinished = self._now - self._accounted > 2 * _SKIPPED_SPEECH
        if len(self._final) > 2:
            before, word = self._final[-3:-1]
            self._slide_to(self._accounted if unfinished else (before.end + word.start) / 2)
        elif unfinished:
            self._slide_to(self._accounted)

    def _account_until(self, time: Seconds) -> Iterator[Event]:
        """Show as a gap any speech before `time` that gave no word."""
        unheard = self._since(self._accounted)
        steps = max(0, round((time - unheard.start / SAMPLE_RATE) / STEP_SECONDS))
        edges = [Word("", self._accounted, self._accounted + STEP_SECONDS), Word("", time - STEP_SECONDS, time)]
        yield from (gap for _, _, gap in wordless_speech(replace(unheard, speech=unheard.speech[:steps]), edges))
        self._accounted = max(self._accounted, time)

    def _slide(self, context: Seconds) -> Iterator[Event]:
        """Move the window's start up to a word, preferring one that opens a sentence or follows a pause."""
        latest = self._now - context
        starts = []
        for before, word in pairwise(self._final):
            if latest - 1.5 <= word.start <= latest + 0.5:
                merit = word.start - before.end + 0.3 * (before.text[-1] in ".?!,") + 0.1 * word.start
                starts.append((merit, (before.end + word.start) / 2))
        cut = max(starts)[1] if starts else min(latest, self._provisional[0].start if self._provisional else latest)
        yield from self._account_until(cut)
        self._slide_to(cut)

    def _since(self, time: Seconds) -> Piece:
        audio = self._audio
        steps = min(max(0, round((time - self._start) / STEP_SECONDS)), len(audio.speech))
        return Piece(audio.start + steps * STEP, audio.samples[steps * STEP :], audio.speech[steps:])

    def _slide_to(self, time: Seconds) -> None:
        self._audio = self._since(time)
        self._final = [word for word in self._final if word.end > self._start - 2 * _TIME_DRIFT]


def count_repeated(final: Sequence[Word], heard: Sequence[Word]) -> int:
    """Return how many of a pass's words repeat those that are already final.

    Times move between passes, so they only narrow the choice. The last letters of the two texts decide it.
    """
    if not final:
        return 0
    edge = final[-1].end
    first = sum(word.end < edge - _TIME_DRIFT for word in heard)
    last = sum(word.start < edge + _TIME_DRIFT / 2 for word in heard)

    def letters(words: Sequence[Word]) -> str:
        return "".join(word_key(word.text) for word in words[-_COMPARED_LETTERS:])

    def cost(count: int) -> float:
        earliest = heard[count - 1].end if count else -np.inf
        latest = heard[count].start if count < len(heard) else np.inf
        ending, repeated = letters(final)[-_COMPARED_LETTERS:], letters(heard[:count])
        changes = min(Levenshtein.distance(ending, repeated[-length:]) for length in range(1, 2 * _COMPARED_LETTERS))
        return changes + _LETTERS_A_SECOND * max(earliest - edge, edge - latest, 0)

    return min(range(first, max(first, last) + 1), key=cost)


def count_settled(fresh: Sequence[Word], previous: Sequence[Word], now: Seconds) -> int:
    """Return how many words can become final: those old enough on which two passes agree, and any that are overdue."""
    recent = {(word_key(word.text), place) for place, word in enumerate(previous)}
    for place, word in enumerate(fresh):
        age, needed = now - word.end, _SETTLED_AGE if place + 1 < len(fresh) else _LAST_WORD_AGE
        agreed = any((word_key(word.text), place + shift) in recent for shift in (-1, 0, 1))
        if age < (needed if agreed else _OVERDUE_AGE):
            return place
    return len(fresh)
