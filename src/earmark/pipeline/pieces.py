"""Recognising one piece of audio. Speech that gives no word is tried again, and becomes a gap if that fails too."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Protocol

import numpy as np

from earmark.audio.pieces import SURELY_SPEECH, Piece, runs
from earmark.audio.speech import STEP, STEP_SECONDS
from earmark.confidence.features import Evidence
from earmark.confidence.respelling import respelled, terms_in
from earmark.recognizer.language import LanguageChoice
from earmark.recognizer.lock import Lock
from earmark.recognizer.model import Model
from earmark.recognizer.recognition import Recognition, recognize
from earmark.recognizer.search import FRAME_SECONDS
from earmark.speakers.head import SpeakerHead
from earmark.text.lexicon import lexicon_of
from earmark.text.vocabulary import NO_VOCABULARY, Vocabulary
from earmark.transcript import Gap, Seconds, Word, ordered
from earmark.units import SAMPLE_RATE, Floats

_WORD_REACH_SECONDS = 0.2  # a word's times are approximate, so it accounts for speech this near
_SHORTEST_GAP_SECONDS = 0.6
_RETRIES = 3
_PADDING_SECONDS = 0.17
_SILENCE_RATIO, _FAINT_SPEECH = 0.002, 0.05
_TRIMMED_SECONDS = 0.5  # a word that lies further inside a pause is speech that the detector missed


class Judge(Protocol):
    def __call__(
        self, model: Model, recognition: Recognition, offset: Seconds, evidence: Evidence | None = None
    ) -> list[Word]:
        """Give the words their confidence. Their audio starts at `offset`. A live stream gathers its own `evidence`."""


@dataclass(frozen=True, slots=True)
class RecognizedPiece:
    language: str
    words: list[Word]
    gaps: list[Gap]
    voices: Floats
    """Each word's place in the speaker head's space."""


@dataclass(frozen=True, slots=True)
class PieceRecognizer:
    model: Model
    lock: Lock
    head: SpeakerHead
    judge: Judge
    vocabulary: Vocabulary = NO_VOCABULARY

    def __call__(self, piece: Piece, choice: LanguageChoice) -> RecognizedPiece:
        recognition = recognize(self.model, self.lock, piece.samples, piece.speech, choice, self.vocabulary)
        words, gaps = self._filled_in(piece, self._words(recognition, piece.span[0]), choice, _RETRIES)
        voices = self.head.embed(recognition.voices, words, piece.span[0])
        return RecognizedPiece(recognition.language, list(within_speech(piece, words)), gaps, voices)

    def _words(self, recognition: Recognition, offset: Seconds) -> list[Word]:
        words, lexicon = self.judge(self.model, recognition, offset), lexicon_of(self.vocabulary, recognition.language)
        return respelled(words, terms_in(lexicon, recognition, words, len(words)))

    def _filled_in(
        self, piece: Piece, words: list[Word], choice: LanguageChoice, retries: int
    ) -> tuple[list[Word], list[Gap]]:
        """The model sometimes skips a sentence, often at a change of voice, but recognises it when given it alone."""
        gaps = []
        for first, last, gap in list(wordless_speech(piece, words)):
            retried = list(_smaller_pieces(piece, first, last)) if retries else []
            for alone in retried:
                more, left = self._filled_in(alone, self._again(alone, choice, retries), choice, retries - 1)
                words = sorted([*words, *ordered(more, *alone.span)], key=lambda word: word.start)
                gaps += left
            if not retried:
                gaps.append(gap)
        return words, gaps

    def _again(self, piece: Piece, choice: LanguageChoice, retries: int) -> list[Word]:
        padded = piece.padded(_PADDING_SECONDS * (_RETRIES + 1 - retries))
        recognition = recognize(self.model, self.lock, padded.samples, padded.speech, choice, self.vocabulary)
        return [] if recognition.invented else self._words(recognition, padded.span[0])


def within_speech(piece: Piece, words: Sequence[Word]) -> Iterator[Word]:
    """The model starts a word early after a pause, and ends it late before one, so trim such words to the sound."""
    levels = piece.samples.reshape(-1, STEP).std(axis=1)
    sounding = (levels > _SILENCE_RATIO * levels.max()) & (piece.speech >= _FAINT_SPEECH)
    pauses = piece.span[0] + runs(~sounding) * STEP_SECONDS
    earliest = 0.0
    for word in words:
        start, end = max(word.start, earliest), word.end
        for opens, closes in pauses[(pauses[:, 0] < end) & (pauses[:, 1] > start)].tolist():
            if opens <= word.start and closes - word.start < _TRIMMED_SECONDS and closes < piece.span[1]:
                start = max(start, closes)
            elif closes >= word.end and word.end - opens < _TRIMMED_SECONDS and opens > piece.span[0]:
                start, end = min(start, opens - FRAME_SECONDS), opens
        if start > word.start:  # a word that was moved keeps a frame of its own
            end = max(end, earliest := start + FRAME_SECONDS)
        yield word if (start, end) == (word.start, word.end) else replace(word, start=start, end=end)


def _smaller_pieces(piece: Piece, first: int, last: int) -> Iterator[Piece]:
    """Yield the detector's steps `first` to `last` as a piece or, if they are the whole piece, as two if it is long."""
    bounds = [first, last]
    if last - first == len(piece.speech):
        third = last // 3
        bounds = [0, third + int(piece.speech[third : 2 * third].argmin()), last] if third * STEP_SECONDS >= 1 else []
    for low, high in pairwise(bounds):
        yield Piece(piece.start + low * STEP, piece.samples[low * STEP : high * STEP], piece.speech[low:high])


def wordless_speech(piece: Piece, words: Sequence[Word]) -> Iterator[tuple[int, int, Gap]]:
    """Yield each space between words that holds speech, as its first step, its last step, and the speech's times."""
    offset = piece.start / SAMPLE_RATE
    reach = round(_WORD_REACH_SECONDS / STEP_SECONDS)
    openings = [0] + [round((word.end - offset) / STEP_SECONDS) for word in words]
    closings = [round((word.start - offset) / STEP_SECONDS) for word in words] + [len(piece.speech)]
    for first, last in zip(openings, closings, strict=True):
        first, last = max(first, 0), min(last, len(piece.speech))
        low, high = first + reach * (first > 0), max(0, last - reach * (last < len(piece.speech)))
        voiced = low + np.flatnonzero(piece.speech[low:high] >= SURELY_SPEECH)
        if len(voiced) * STEP_SECONDS >= _SHORTEST_GAP_SECONDS:
            start, end = (round(offset + int(step) * STEP_SECONDS, 3) for step in (voiced[0], voiced[-1] + 1))
            yield first, last, Gap(start, end)
