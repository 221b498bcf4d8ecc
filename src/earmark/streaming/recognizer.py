"""Live recognition. A word is provisional at first. It becomes final once it has settled, and then never changes.

All times are in seconds.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from earmark.audio.pieces import MAYBE_SPEECH, SURELY_SPEECH, Piece
from earmark.audio.speech import STEP, STEP_SECONDS, detect_speech
from earmark.confidence.context import RECENT_WORDS
from earmark.confidence.features import Evidence, gather, when_settled
from earmark.confidence.listed import spelled_terms
from earmark.confidence.respelling import respelled, terms_in
from earmark.pipeline.pieces import Judge, wordless_speech
from earmark.recognizer.language import LanguageChoice
from earmark.recognizer.lock import Lock
from earmark.recognizer.model import Model
from earmark.speakers.tracking import VoiceTracker
from earmark.streaming.passes import Pass, StreamDecoder
from earmark.streaming.settling import (
    COMPARED_LETTERS,
    Provisional,
    count_before_cut,
    count_before_number,
    count_before_phrase,
    count_settled,
    count_whole_terms,
    followed,
)
from earmark.text.lexicon import Lexicon, lexicon_of
from earmark.text.number_style import in_one_style
from earmark.text.vocabulary import NO_VOCABULARY
from earmark.text.words import capitalised, closes_sentence, word_key
from earmark.transcript import Event, Gap, Language, Partial, Seconds, Word, ordered, to_millisecond
from earmark.units import SAMPLE_RATE, Floats

HOP_SECONDS = 0.48
"""The new audio that a pass takes, on a machine that keeps up. Much of a pass's time goes on reading the weights."""

_PAUSE, _LONG_PAUSE, _LEAD_IN = 0.8, 3.0, 0.45
_SKIPPED_SPEECH = 0.5  # this much speech without a word means that the model may have skipped it
_UNHEARD_EDGE, _RETRY_INTERVAL, _RETRY_REACH, _RETRY_LIKELIHOOD = 0.25, 0.6, 3.0, 0.4
_LONGEST_GAP = 8.0  # longer speech without a word is shown as a gap without waiting for its end
_SILENCE = Piece(0, np.zeros(0, np.float32), np.zeros(0, np.float32))


class LiveRecognizer:
    """Without `voices`, it marks no change of speaker."""

    def __init__(
        self, model: Model, lock: Lock, judge: Judge, language: str | None, voices: VoiceTracker | None = None
    ) -> None:
        self._model, self._lock, self._judge, self._voices = model, lock, judge, voices
        self.vocabulary = NO_VOCABULARY
        """Any thread may replace it, and the next pass uses the new one."""
        self._decoder = StreamDecoder(model, lock, LanguageChoice(lock.languages, language))
        self._audio = _SILENCE
        """The audio that is not yet accounted for, and a little before it."""
        self._accounted: Seconds = 0.0
        """Up to this time, all speech has become final words or gaps."""
        self._decoded: Seconds = 0.0
        self._voiced, self._spoke, self._retried = -np.inf, -np.inf, -np.inf
        self._latest: Pass | None = None
        """The last pass, unless the speaker has paused since."""
        self._final: deque[Word] = deque(maxlen=COMPARED_LETTERS)
        self._provisional: list[Provisional] = []
        self._evidence: Evidence | None = None
        self._language: str | None = None
        self._opens_sentence = True

    @property
    def speaking(self) -> bool:
        return self._now - self._spoke < _LONG_PAUSE

    @property
    def _in_mid_speech(self) -> bool:
        return self._now - self._spoke < _UNHEARD_EDGE

    @property
    def _now(self) -> Seconds:
        return self._audio.span[1]

    def hear(self, new: Piece) -> Iterator[Event]:
        """Take more audio, which must follow on from the previous audio unless `finish` was called in between."""
        old, silent_since = self._audio, self._voiced
        start = old.start if len(old.samples) else new.start
        self._audio = Piece(start, np.concatenate([old.samples, new.samples]), np.concatenate([old.speech, new.speech]))
        self._voiced = max([self._voiced, *_times_of(new, MAYBE_SPEECH)])
        self._spoke = max([self._spoke, *(spoken := _times_of(new, SURELY_SPEECH))])
        if self._latest is None:  # silence costs no pass
            onset = spoken[0] if spoken else self._now
            if onset - silent_since >= _LONG_PAUSE:
                self._start_afresh()
            self._decoded = max(self._decoded, onset - _LEAD_IN)
            self._accounted = max(self._accounted, self._decoded)
        if self._latest or spoken:
            self._decoder.add(self._since(self._decoded))
            self._decoded = self._now
            yield from self._pass()
        self._audio = self._since(min(self._accounted, self._decoded))

    def finish(self) -> Iterator[Event]:
        """Make the remaining words final, because the audio has stopped. A word that it cut off becomes a gap."""
        if self._latest:
            count = self._count_uncut(self._latest) if self._in_mid_speech else len(self._provisional)
            yield from self._settle(self._latest, count, last=True, changed=True)
        self._start_afresh()
        self._audio = self._since(self._now)

    def pause(self) -> Iterator[Event]:
        """Finish, and end with a gap any sentence that was under way, since the next words will not continue it."""
        yield from (events := list(self.finish()))
        cut = self._in_mid_speech or (self.speaking and not self._opens_sentence)  # the model may add a full stop
        if cut and not any(isinstance(event, Gap) for event in events):
            yield self._gap_until_now()

    def stall(self) -> Iterator[Event]:
        """Make the remaining words final, because the audio is held up. A word that it cut off waits for its end."""
        if self._latest and self._in_mid_speech:
            yield from self._settle(self._latest, self._count_uncut(self._latest), last=False)
        else:
            yield from self.finish()

    def _count_uncut(self, latest: Pass) -> int:
        return count_before_cut(self._provisional, latest.new.likelihoods.tolist(), self._now)

    def replay(self, samples: Floats) -> Iterator[Event]:
        """Hear a whole recording hop by hop, as a machine that keeps up would, but without waiting for the clock."""
        for hop in in_hops(samples):
            yield from self.hear(hop)
        yield from self.finish()

    def _start_afresh(self) -> None:
        self._decoder, self._evidence = StreamDecoder(self._model, self._lock, self._decoder.choice), None

    def _pass(self) -> Iterator[Event]:
        latest = self._unskipped(self._decoder.recognize(list(self._final), self.vocabulary))
        shown = [each.word.text for each in self._provisional]
        fresh = list(map(Provisional, latest.words, latest.new.posteriors.tolist()))
        self._provisional, last = followed(self._provisional, fresh), self._now - self._voiced >= _PAUSE
        count = len(fresh)
        if not last:
            count = count_before_phrase(
                fresh, count_settled(self._provisional, self._now), self._now, self._lexicon(latest)
            )
            count = count_before_number(fresh, count, self._now, latest.new.language, self._final)
        yield from self._settle(latest, count, last=last, changed=shown != [word.text for word in latest.words])
        if self._latest:
            self._decoder.advance(self._latest)

    def _lexicon(self, latest: Pass) -> Lexicon:
        return lexicon_of(self.vocabulary, latest.new.language)

    def _unskipped(self, latest: Pass) -> Pass:
        """After a pause the model may skip a phrase, which it does hear when nothing comes before it."""
        skipped = self._wordless(latest.words)
        if skipped < _SKIPPED_SPEECH or self._now - self._retried < _RETRY_INTERVAL:
            return latest
        self._retried, onset = self._now, _times_of(self._since(self._accounted), SURELY_SPEECH)[0]
        decoder = self._decoder.restarted(max(onset - _LEAD_IN, self._accounted, self._now - _RETRY_REACH))
        again = decoder.recognize([], self.vocabulary)
        if self._evidence and again.words and word_key(again.words[0].text) == word_key(self._evidence.words[-1].text):
            again = again.without(1)
        better = len(again.words) > len(latest.words) and self._wordless(again.words) < skipped
        if not better or again.new.likelihoods.mean() < _RETRY_LIKELIHOOD:
            return latest
        self._decoder = decoder
        self._final.clear()
        return again

    def _wordless(self, words: Sequence[Word]) -> Seconds:
        """Return the most speech that lies before, between or after the words."""
        edges = [
            self._accounted,
            *(time for word in words for time in (word.start, word.end)),
            self._now - _UNHEARD_EDGE,
        ]
        steps = np.searchsorted(_times_of(self._audio, SURELY_SPEECH), edges)
        return float((steps[1::2] - steps[::2]).max() * STEP_SECONDS)

    def _settle(self, latest: Pass, count: int, *, last: bool, changed: bool = False) -> Iterator[Event]:
        """Make the first `count` words final. The `last` pass before a pause leaves nothing provisional."""
        words, count = self._judged(latest, count) if count else ([], 0)
        if count:
            yield from self._made_final(latest, words, count)
        self._provisional = [] if last else self._provisional[count:]
        if last:
            self._latest = None
            self._decoder.close(latest)
            self._final.clear()
            if count < len(latest.words):
                yield self._gap_until_now()
            yield from self._account_until(self._now)
        else:
            self._latest = latest.without(count)
            if self._now - self._accounted > _LONGEST_GAP:
                yield from self._account_until(self._now - _RETRY_REACH)
        if count or changed:
            words = [each.word for each in self._provisional]
            shown = respelled(words, spelled_terms(self._lexicon(latest), words))
            shown = in_one_style(shown, latest.new.language, self._final)
            yield Partial(" ".join(word.text for word in shown).rstrip("."))

    def _judged(self, latest: Pass, count: int) -> tuple[list[Word], int]:
        """Return the first words as they are to be written, and how many they were."""
        evidence = gather(self._model, latest.new, latest.offset, self._evidence)
        settled = [(self._now - each.word.end, each.passes, each.earlier_posterior) for each in self._provisional]
        evidence = when_settled(evidence, np.array(settled))
        words = self._judge(self._model, latest.new, latest.offset, evidence)
        terms = terms_in(self._lexicon(latest), latest.new, words, count)
        count = count_whole_terms(self._provisional, count, self._now, terms)
        self._evidence = (self._evidence + evidence[:count] if self._evidence else evidence[:count])[-RECENT_WORDS:]
        written = respelled(words[:count], (term for term in terms if term.stop <= count))
        return in_one_style(written, latest.new.language, self._final, words[count:]), count

    def _made_final(self, latest: Pass, words: Sequence[Word], count: int) -> Iterator[Event]:
        """The `words` are what is written for the pass's first `count`."""
        if latest.new.language != self._language:
            self._language = latest.new.language
            yield Language(self._language)
        limits = self._accounted, max(self._now, self._accounted + 1)
        self._final += ordered(latest.words[:count], *limits)
        heard = [*words, *latest.words[count:]]
        changes = self._voices(latest.new.voices, latest.offset, heard, len(words)) if self._voices else []
        for word, change in zip_longest(ordered(words, *limits), changes):
            yield from self._account_until(word.start)
            if change:
                yield change
            if self._opens_sentence:
                word = replace(word, text=capitalised(word.text))
            self._accounted, self._opens_sentence = word.end, closes_sentence(word.text, "A", self._language)
            yield word

    def _gap_until_now(self) -> Gap:
        """Account for all the remaining audio as one gap, which lasts a step at least."""
        start, self._accounted = min(self._accounted, self._now - STEP_SECONDS), self._now
        return Gap(to_millisecond(start), to_millisecond(self._now))

    def _account_until(self, time: Seconds) -> Iterator[Event]:
        """Show as a gap any speech before `time` that gave no word."""
        unheard = self._since(self._accounted)
        steps = max(0, round((time - unheard.start / SAMPLE_RATE) / STEP_SECONDS))
        edges = [Word("", self._accounted, self._accounted + STEP_SECONDS), Word("", time - STEP_SECONDS, time)]
        yield from (gap for _, _, gap in wordless_speech(replace(unheard, speech=unheard.speech[:steps]), edges))
        self._accounted = max(self._accounted, time)

    def _since(self, time: Seconds) -> Piece:
        audio = self._audio
        steps = min(max(0, round((time - audio.span[0]) / STEP_SECONDS)), len(audio.speech))
        return Piece(audio.start + steps * STEP, audio.samples[steps * STEP :], audio.speech[steps:])


def in_hops(samples: Floats) -> Iterator[Piece]:
    start, hop = 0, round(HOP_SECONDS * SAMPLE_RATE)
    for block, speech in detect_speech(samples[first : first + hop] for first in range(0, len(samples), hop)):
        yield Piece(start, block, speech)
        start += len(block)


def _times_of(audio: Piece, least: float) -> list[Seconds]:
    """Return the end of each step whose probability of speech is at least that."""
    return list((audio.span[0] + (np.flatnonzero(audio.speech >= least) + 1) * STEP_SECONDS).tolist())
