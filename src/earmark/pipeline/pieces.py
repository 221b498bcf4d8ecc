"""Recognising one piece of audio. Speech that gives no word is tried again, and becomes a gap if that fails too."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from earmark.audio.pieces import SURELY_SPEECH, Piece
from earmark.audio.speech import STEP, STEP_SECONDS
from earmark.recognizer.language import LanguageChoice
from earmark.recognizer.lock import Lock
from earmark.recognizer.model import Model
from earmark.recognizer.recognition import Recognition, recognize
from earmark.transcript import Gap, Seconds, Word, ordered
from earmark.units import SAMPLE_RATE

Judge = Callable[[Model, Recognition, Seconds], list[Word]]
"""A judge gives a recognition's words their confidence. Its last argument is the time at which the audio starts."""

_WORD_REACH_SECONDS = 0.2  # a word's times are approximate, so it accounts for speech this near
_SHORTEST_GAP_SECONDS = 0.6
_RETRIES = 3
_PADDING_SECONDS = 0.17


@dataclass(frozen=True, slots=True)
class RecognizedPiece:
    language: str
    words: list[Word]
    gaps: list[Gap]


def recognize_piece(
    model: Model, lock: Lock, judge: Judge, piece: Piece, choice: LanguageChoice, retries: int = _RETRIES
) -> RecognizedPiece:
    """The model sometimes skips a sentence, often at a change of voice, but recognises it when it is given alone."""
    padded = piece.padded(_PADDING_SECONDS * (_RETRIES - retries))
    recognition = recognize(model, lock, padded.samples, padded.speech, choice)
    words = judge(model, recognition, padded.start / SAMPLE_RATE)
    gaps = []
    for first, last, gap in list(wordless_speech(piece, words)):
        retried = list(_smaller_pieces(piece, first, last)) if retries else []
        for alone in retried:
            again = recognize_piece(model, lock, judge, alone, choice, retries - 1)
            words = sorted([*words, *ordered(again.words, *alone.span)], key=lambda word: word.start)
            gaps += again.gaps
        if not retried:
            gaps.append(gap)
    return RecognizedPiece(recognition.language, words, gaps)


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
