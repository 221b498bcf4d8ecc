"""Recognising a stretch of live speech in passes. Each encodes and searches only the frames that may still change."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from earmark.audio.pieces import Piece
from earmark.recognizer.incremental import IncrementalEncoder
from earmark.recognizer.language import LanguageChoice
from earmark.recognizer.lock import Lock
from earmark.recognizer.model import Model
from earmark.recognizer.recognition import Reader, Recognition
from earmark.recognizer.search import FRAME_SECONDS, Start
from earmark.streaming.settling import COMPARED_LETTERS, count_repeated, rest_of_compound
from earmark.text.vocabulary import NO_VOCABULARY, Vocabulary
from earmark.text.words import closes_sentence
from earmark.transcript import Seconds, Word
from earmark.units import SAMPLE_RATE, Floats

_STEERING = 0.7  # a file's gentler push lets English in at the cut edge, and frozen frames then keep it there
_EDGE_FRAMES = 1  # these hold little but the ending that the model invents


@dataclass(frozen=True)
class Pass:
    whole: Recognition
    """All that the search found, which may begin with words that are already final."""
    new: Recognition
    """The same, with only the words after those."""
    offset: Seconds
    """The time at which its frames start."""

    @cached_property
    def words(self) -> list[Word]:
        return self.new.timed_words(self.offset)

    def without(self, count: int) -> "Pass":
        """Return the pass as it is once that many of its new words are final."""
        return replace(self, new=replace(self.new, words=self.new.words[count:]))


class StreamDecoder:
    """Silences may be left out of the audio that it is given, once `close` has been called."""

    def __init__(self, model: Model, lock: Lock, choice: LanguageChoice) -> None:
        self._model, self._lock, self.choice = model, lock, choice
        self._encoder = IncrementalEncoder(model)
        self._origin: Seconds = 0.0
        self._starts = [Start.after_text(model)]
        """Where the next search begins, and how else it may. Frames are counted from the encoder's start."""
        self._passed: list[Word] = []
        """The last words before that, as the search heard them."""

    def add(self, audio: Piece) -> None:
        self._origin = (audio.start - self._encoder.samples) / SAMPLE_RATE
        self._encoder.add(audio.samples, audio.speech)

    @property
    def first(self) -> int:
        """The number of the first frame that `encode` returns."""
        return self._encoder.first

    def encode(self, vocabulary: Vocabulary = NO_VOCABULARY) -> tuple[Reader, Floats]:
        lower, choice, self.choice = self._encoder.lower(), self.choice, self.choice.following()
        reader = Reader(self._model, self._lock, lower, choice, vocabulary, live=True)
        return reader, self._encoder.upper(reader.first_push(_STEERING))

    def recognize(self, final: Sequence[Word], vocabulary: Vocabulary) -> Pass:
        """Make a pass, given the last words that became final since the decoder was closed or restarted."""
        reader, frames = self.encode(vocabulary)
        for each in self._starts:
            start = each._replace(frame=max(0, each.frame - self.first))
            if (found := reader.read(frames[: max(1, len(frames) - _EDGE_FRAMES)], start)).words:
                break
        whole = reader.finished(reader.in_its_script(found, start))
        offset = self._origin + self.first * FRAME_SECONDS
        heard = whole.timed_words(offset)
        repeated = max(0, count_repeated(final, self._passed + heard, whole.language) - len(self._passed))
        new = whole.words[repeated:]
        for place in range(max(0, repeated - 1), min(repeated + 1, len(heard)) if final else 0):
            if rest := rest_of_compound(final[-1], heard[place]):
                new = [replace(whole.words[place], text=rest), *whole.words[place + 1 :]]
        return Pass(whole, replace(whole, words=new), offset)

    def advance(self, latest: Pass) -> None:
        """Begin later searches after those of the final words that lie in frozen frames."""
        found = latest.whole
        following = found.frame_spans[0, 1 : len(found.words) - len(latest.new.words) + 1]
        if passed := int(np.searchsorted(following, self._encoder.frozen - self.first)):
            self._starts = self._after(found, passed)
            self._passed = [*self._passed, *found.timed_words(latest.offset)[:passed]][-COMPARED_LETTERS:]

    def close(self, latest: Pass) -> None:
        """Begin later searches after all the audio so far."""
        starts = self._after(latest.whole, len(latest.whole.words)) if latest.whole.words else self._starts
        end = self.first + len(latest.whole.frames) - 1
        self._starts, self._passed = [starts[0]._replace(frame=end)], []

    def _after(self, found: Recognition, count: int) -> list[Start]:
        """A model that has read a full stop tends to skip what follows it, so a sentence is first tried afresh."""
        word = found.spellings[found.words[count - 1].arcs[-1]]
        start = Start.after_word(self._model.token_table, word, self.first)
        following = found.words[count].text if count < len(found.words) else "A"
        if closes_sentence(word.text, following, found.language):
            return [Start.after_text(self._model)._replace(frame=start.frame), start]
        return [start]

    def restarted(self, time: Seconds) -> "StreamDecoder":
        """Return a decoder that hears the audio from that time on as if nothing came before it."""
        other = copy(self)
        other._encoder = self._encoder.restarted(round((time - self._origin) / FRAME_SECONDS))
        other._starts, other._passed = [Start.after_text(self._model)], []
        return other
