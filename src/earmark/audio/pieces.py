"""Cutting a stream on its silences into pieces that the recogniser hears whole."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from earmark.audio.speech import STEP
from earmark.units import SAMPLE_RATE, Booleans, Floats, Integers


def _steps(seconds: float) -> int:
    return int(seconds * SAMPLE_RATE / STEP)


MAYBE_SPEECH = 0.2
SURELY_SPEECH = 0.5

_LONGEST = _steps(30)
_USUAL = _steps(22)  # attention costs more with length, so longer speech is cut before this
_SHORTEST = _steps(8)
_LONG_PAUSE = _steps(2)
_SAFE_PAUSE = _steps(0.4)  # a shorter one may be inside a word
_BRIEFEST = _steps(0.2)
_MARGIN = _steps(0.5)
_OVERLAP = _steps(1.6)


@dataclass(frozen=True, slots=True)
class Piece:
    """Audio that begins `start` samples into the recording, with a speech probability for each step.

    Where speech had to be cut without a clear pause, its last 3.2 s also open the next piece.
    """

    start: int
    samples: Floats
    speech: Floats

    @property
    def span(self) -> tuple[float, float]:
        """When it starts and ends, in seconds."""
        return self.start / SAMPLE_RATE, (self.start + len(self.samples)) / SAMPLE_RATE

    def padded(self, seconds: float) -> "Piece":
        """With silence at both ends. The model often gives nothing for speech that starts and stops abruptly."""
        steps = _steps(seconds)
        return Piece(self.start - steps * STEP, np.pad(self.samples, steps * STEP), np.pad(self.speech, steps))


def runs(flags: Booleans) -> Integers:
    """The start and end of each run of true values, a row each."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def cut_pieces(stream: Iterable[tuple[Floats, Floats]]) -> Iterator[Piece]:
    """Cut the output of `detect_speech` into pieces of 30 s at most, leaving out long silences."""
    held = _Held()
    for samples, speech in stream:
        held.samples, held.speech = np.concatenate([held.samples, samples]), np.concatenate([held.speech, speech])
        yield from held.pieces(ended=False)
    yield from held.pieces(ended=True)


class _Held:
    def __init__(self) -> None:
        self.start = 0
        self.samples: Floats = np.zeros(0, np.float32)
        self.speech: Floats = np.zeros(0, np.float32)

    def pieces(self, *, ended: bool) -> Iterator[Piece]:
        while True:
            voiced = np.flatnonzero(self.speech >= MAYBE_SPEECH)
            self._drop(max(0, int(voiced[0] if len(voiced) else len(self.speech)) - _MARGIN))
            if not len(voiced) or (cut := _find_cut(self.speech, ended=ended)) is None:
                return
            end, overlap = cut
            if end >= _BRIEFEST and self.speech[:end].max() >= SURELY_SPEECH:
                yield Piece(self.start, self.samples[: end * STEP], self.speech[:end])
            self._drop(end - overlap)

    def _drop(self, steps: int) -> None:
        self.start += steps * STEP
        self.samples, self.speech = self.samples[steps * STEP :], self.speech[steps:]


def _find_cut(speech: Floats, *, ended: bool) -> tuple[int, int] | None:
    """Where the first piece ends and how far it overlaps the next, or None until more audio settles it."""
    pauses = [(int(start), int(end)) for start, end in runs(speech[:_LONGEST] < MAYBE_SPEECH) if start]
    for start, end in pauses:
        if end - start >= _LONG_PAUSE or (ended and end == len(speech)):
            return min(end, start + _MARGIN), 0
    if len(speech) <= _LONGEST:
        return (len(speech), 0) if ended else None
    near = [(end - start, start) for start, end in pauses if _SHORTEST <= start < _USUAL]
    length, start = max(near, default=(0, _SHORTEST + int(speech[_SHORTEST:_USUAL].argmin())))
    if length >= _SAFE_PAUSE:
        return start + min(length // 2, _MARGIN), 0
    return start + length // 2 + _OVERLAP, 2 * _OVERLAP
