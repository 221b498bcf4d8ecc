"""Recognising one stretch of audio, which gives its word graph and the words of the best path.

The first reading usually stands. One that strays into another script or into English, or that has no punctuation, is
tried again.
"""

import logging
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import compress
from statistics import mode
from typing import NamedTuple

import numpy as np

from earmark.audio.speech import STEP
from earmark.lattice.graph import WordGraph
from earmark.lattice.posterior import posteriors
from earmark.recognizer.adapter import shipped_adapter
from earmark.recognizer.biasing import term_tree
from earmark.recognizer.decoder import Decoder
from earmark.recognizer.english import english_odds
from earmark.recognizer.language import LanguageChoice
from earmark.recognizer.lock import Lock
from earmark.recognizer.model import Model
from earmark.recognizer.search import FRAME_SECONDS, WIDE_BEAM, Beam, Spelling, Start, search
from earmark.recognizer.words import BestWord, best_words
from earmark.text.intrusions import is_english, without_fillers
from earmark.text.lexicon import lexicon_of
from earmark.text.scripts import Script, script_in, script_of
from earmark.text.vocabulary import NO_VOCABULARY, Vocabulary
from earmark.transcript import Seconds, Word
from earmark.units import SAMPLE_RATE, Booleans, Floats, Integers

_log = logging.getLogger(__name__)

FIRST_STEERING = 0.4
"""The share of the lock's push that a file's first reading gets. More loses words."""

RMS_LEVEL = 0.05

_LIVE_BEAM = Beam(odds=100, hypotheses=5)
_SOUNDS_ENGLISH, _ENGLISH_REACH_FRAMES, _QUOTATION_WORDS = 0.5, 6, 4
_SURE_POSTERIOR, _WORDS_OF_A_LANGUAGE = 0.7, 4
_LONGEST_UNPUNCTUATED, _WORDS_TO_KEEP = 20, 0.9
_INVENTED_LIKELIHOOD = 0.15
_PRIMERS = {"en": "Yes, I see.", "fr": "Oui, c'est ça."}


@dataclass(frozen=True)
class Recognition:
    language: str
    decoder: Decoder
    graph: WordGraph
    spellings: list[Spelling]
    words: list[BestWord]
    hidden: Floats
    frames: Floats
    """The whole encoder's output, whereas `hidden` is that of its lower layers, before any steering."""
    speech: Floats
    """Each frame's probability of being speech."""
    voices: Floats
    """Each frame's features from which to tell who speaks."""

    @cached_property
    def posteriors(self) -> Floats:
        """Each word's probability against the graph's other words."""
        return posteriors(self.graph)[[word.arcs[-1] for word in self.words]]

    @cached_property
    def starts(self) -> Floats:
        return self.graph.starts[[word.arcs[0] for word in self.words]]

    @cached_property
    def ends(self) -> Floats:
        return self.graph.ends[[word.arcs[-1] for word in self.words]]

    @cached_property
    def frame_spans(self) -> Integers:
        """Each word's first frame, and in a second row the frame after its last."""
        return np.rint(np.array([self.starts, self.ends]) / FRAME_SECONDS).astype(int)

    @property
    def first_frame(self) -> int:
        """Where the search began. In a live stream, earlier frames belong to words that are already final."""
        return round(float(self.graph.times[0]) / FRAME_SECONDS)

    @cached_property
    def likelihoods(self) -> Floats:
        """Each word's probability to the model, given the words before it."""
        return np.exp(self.graph.scores[[word.arcs[0] for word in self.words]])

    @property
    def invented(self) -> bool:
        """Whether no word is at all likely, as when a laugh or a murmur comes out as words."""
        return bool((self.likelihoods < _INVENTED_LIKELIHOOD).all())

    def timed_words(self, offset: Seconds) -> list[Word]:
        """Return the words, timed from the start of a recording in which this audio begins at `offset`."""
        times = zip(self.words, (offset + self.starts).tolist(), (offset + self.ends).tolist(), strict=True)
        return [Word(word.text, start, end) for word, start, end in times]


def sums_between(values: Floats, firsts: Integers, lasts: Integers) -> Floats:
    """Return the sum of each slice of the values. A slice may reach past either end."""
    running = np.append(0, np.cumsum(values))
    return np.asarray(running.take(lasts, mode="clip") - running.take(firsts, mode="clip"))


class LowerFrames(NamedTuple):
    """The lower encoder's output, as `Recognition` describes it."""

    hidden: Floats
    speech: Floats
    voices: Floats


def encode_lower(model: Model, samples: Floats, speech: Floats) -> LowerFrames:
    """Normalise the audio's level and encode it. `speech` has a probability for each step of the speech detector."""
    hidden, voices = model.encode_lower((samples - samples.mean()) * np.float32(RMS_LEVEL / (samples.std() + 1e-9)))
    steps = (np.arange(len(hidden)) + 0.5) * FRAME_SECONDS * SAMPLE_RATE / STEP
    return LowerFrames(hidden, np.interp(steps, np.arange(len(speech)) + 0.5, speech), voices)


def recognize(
    model: Model,
    lock: Lock,
    samples: Floats,
    speech: Floats,
    choice: LanguageChoice,
    vocabulary: Vocabulary = NO_VOCABULARY,
) -> Recognition:
    """Recognise up to 30 s of audio."""
    reader = Reader(model, lock, encode_lower(model, samples, speech), choice, vocabulary)
    found = reader.in_its_script(reader.read(reader.encode()))
    return reader.finished(reader.punctuated(reader.in_its_language(found)))


@cache
def _warn_of_greek() -> None:
    _log.warning("Greek is not supported: the model cannot write a final ς, so every one is missing, and unmarked")


class Reader:
    """Makes readings of the same lower frames, and chooses among them."""

    def __init__(
        self,
        model: Model,
        lock: Lock,
        lower: LowerFrames,
        choice: LanguageChoice,
        vocabulary: Vocabulary = NO_VOCABULARY,
        *,
        live: bool = False,
    ) -> None:
        self._model, self._lock, self._lower = model, lock, lower
        self._votes = lock.votes(lower.hidden, lower.speech)
        self._language = choice.decide(self._votes)
        self._scripts = self._own_scripts() if choice.fixed else None
        self._vocabulary, self._live = vocabulary, live

    def _own_scripts(self) -> frozenset[Script]:
        english = self._lock.english_share(self._votes) > _SOUNDS_ENGLISH
        return frozenset({script_of(self._language), script_of("en" if english else self._language)})

    def first_push(self, share: float) -> Floats:
        return share * self._lock.first_push(self._votes, self._language)

    def encode(self) -> Floats:
        return self._model.encode_upper(self._lower.hidden + self.first_push(FIRST_STEERING))

    def _primed(self) -> Start:
        """Start as if after a sentence, which makes the model go on writing sentences."""
        return Start.after_text(self._model, _PRIMERS.get(self._language, "OK."))

    def read(self, frames: Floats, start: Start | None = None) -> Recognition:
        """Without a `start`, the search begins at the first frame, with no text before it."""
        language, (hidden, speech, voices) = self._language, self._lower
        decoder = Decoder(self._model, shipped_adapter(language, self._model.checkpoint, self._live), self._odds())
        terms = term_tree(self._model.token_table, lexicon_of(self._vocabulary, language))
        start = (start or Start.after_text(self._model)).favouring(terms)
        graph, spellings = search(decoder, frames, start, _LIVE_BEAM if self._live else WIDE_BEAM)
        words = best_words(graph, spellings, language)
        return Recognition(language, decoder, graph, spellings, words, hidden, frames, speech, voices)

    def _odds(self) -> Floats | None:
        model, share = self._model, self._lock.english_share(self._votes)
        scripts = model.token_table.of_scripts(self._scripts) if self._scripts else None
        english = english_odds(self._language, model.checkpoint, share) if self._live else None
        return scripts if english is None else english if scripts is None else english * scripts

    def in_its_script(self, found: Recognition, start: Start | None = None) -> Recognition:
        """Where the language was only detected, another script stands if it is plainly right, and may overrule it."""
        scripts = [script_in(word.text) for word in found.words]
        strays = np.array([script not in (None, script_of(self._language)) for script in scripts], bool)
        if self._scripts or not strays.any():
            return found
        if strays.sum() < _WORDS_OF_A_LANGUAGE and found.posteriors[strays].mean() < _SURE_POSTERIOR:
            self._scripts = self._own_scripts()
            return self.read(found.frames, start)
        if strays.mean() > 0.5:
            written = mode(compress(scripts, strays))
            votes = dict(zip(self._lock.languages, self._votes.tolist(), strict=True))
            self._language = max(votes, key=lambda language: (script_of(language) == written, votes[language]))
        return replace(found, language=self._language)

    def in_its_language(self, found: Recognition) -> Recognition:
        """Steer with the whole push if the first reading gave no word, or English where none seems to be spoken."""

        def intrusions(reading: Recognition) -> Booleans:
            english = np.array([is_english(word.text) for word in reading.words], bool)
            return np.asarray(english & ~self._sounds_english(reading)) if english.any() else english

        def merit(reading: Recognition) -> float:
            return float((reading.posteriors - intrusions(reading)).sum())

        push = self._lock.push(self._votes, self._language)
        if not push.any() or (found.words and not intrusions(found).any()):
            return found
        steered = self.read(self._model.encode_upper(self._lower.hidden + push), self._primed())
        return max(found, self.in_its_script(steered), key=merit)

    def _sounds_english(self, found: Recognition) -> Booleans:
        """Whether the lock's detector hears English around each word."""
        hidden, speech, _ = self._lower
        english = self._lock.detect(hidden)[:, self._lock.languages.index("en")]
        (first, last), reach = found.frame_spans, _ENGLISH_REACH_FRAMES
        return sums_between(speech * (english - _SOUNDS_ENGLISH), first - reach, last + reach) > 0

    def punctuated(self, found: Recognition) -> Recognition:
        """Once the model has begun without punctuation it goes on so, unless it is primed."""

        def longest_run(reading: Recognition) -> int:
            stops = [place for place, word in enumerate(reading.words) if word.text[-1] in ".,?!"]
            return int(np.diff([-1, *stops, len(reading.words)]).max()) - 1

        if longest_run(found) <= _LONGEST_UNPUNCTUATED or any(word.text[0].isupper() for word in found.words[:1]):
            return found
        primed = self.read(found.frames, self._primed())
        return min(found, primed, key=longest_run) if len(primed.words) >= _WORDS_TO_KEEP * len(found.words) else found

    def finished(self, found: Recognition) -> Recognition:
        if found.language == "el":
            _warn_of_greek()
        return self._without_english_fillers(found)

    def _without_english_fillers(self, found: Recognition) -> Recognition:
        """A filler stays English only where English is really spoken, as in a quotation."""
        texts = [word.text for word in found.words]
        if found.language == "en" or (written := without_fillers(texts, found.language)) == texts:
            return found
        english = [is_english(text) for text in written]
        near = [any(english[max(0, n - _QUOTATION_WORDS) : n + _QUOTATION_WORDS + 1]) for n in range(len(texts))]
        spoken = self._sounds_english(found) & near
        chosen = zip(found.words, np.where(spoken, texts, written).tolist(), strict=True)
        return replace(found, words=[replace(word, text=text) for word, text in chosen if text])
