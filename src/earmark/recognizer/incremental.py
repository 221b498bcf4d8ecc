"""Encoding a stream as it comes, without encoding its past again.

Each call computes only the newest frames. Once a frame has had enough audio after it, it is frozen: each layer keeps
its keys, values and convolution inputs, and later frames attend to those.
"""

from copy import copy
from dataclasses import dataclass, field

import numpy as np

from earmark.audio.speech import STEP
from earmark.recognizer import mel
from earmark.recognizer.model import SUBSAMPLING, Model, Past
from earmark.recognizer.recognition import RMS_LEVEL, LowerFrames
from earmark.units import Floats

_LOOKAHEAD_FRAMES = {"lower": 10, "upper": 16}  # with less, a word still moves as it freezes, and is heard twice
_REMEMBERED_FRAMES = {"lower": 256, "upper": 200}  # with less, the voice features wander and English gets in
_RETURNED_FRAMES = 64
_NORMALIZED_ROWS, _SAMPLED_ROWS = 1500, 2
_LEAST_SPREAD = 1.0  # a band that holds nothing, as above 4 kHz on the telephone, would flicker if it were scaled up


@dataclass
class _Stack:
    """The state of one graph of layers. Frames are counted from the start of the stream."""

    graph: str
    past: Past | None = None
    frozen: int = 0
    outputs: list[Floats] = field(default_factory=list)
    """The outputs for the frames before `end`, as far back as anyone may ask."""
    end: int = 0

    def run(self, model: Model, fresh: Floats, first: int) -> list[Floats]:
        """Compute all the frames that are not frozen, and return the outputs from the frame `first` on."""
        freezing = max(0, len(fresh) - _LOOKAHEAD_FRAMES[self.graph])
        new, self.past = model.run_layers(self.graph, fresh, self.past, freezing, _REMEMBERED_FRAMES[self.graph])
        old = [rows[: len(rows) - (self.end - self.frozen)] for rows in self.outputs] or [rows[:0] for rows in new]
        self.end, self.frozen = self.frozen + len(fresh), self.frozen + freezing
        self.outputs = [np.concatenate(parts)[first - self.end :] for parts in zip(old, new, strict=True)]
        return self.outputs


class IncrementalEncoder:
    """After `add`, call `lower` and then `upper`. Both return the frames from `first` to the end of the audio."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.first = 0
        self.samples = 0
        """How much audio has been added."""
        self._lower, self._upper = _Stack("lower"), _Stack("upper")
        self._unused: Floats = np.zeros(mel.WINDOW_SAMPLES // 2 + 1, np.float32)
        self._rows, self._sum = 0, 0.0
        self._powers: Floats = np.zeros((0, mel.BANDS), np.float32)
        self._energies: Floats = np.zeros(0, np.float32)
        self._speech: Floats = np.zeros(0, np.float32)

    @property
    def frozen(self) -> int:
        """The frames before this one will not change."""
        return self._upper.frozen

    def add(self, samples: Floats, speech: Floats) -> None:
        """Take the next whole steps of audio, with their probabilities of speech."""
        self.samples += len(samples)
        self._sum += float(samples.sum())
        joined = np.concatenate([self._unused, samples - self._sum / self.samples])
        powers = mel.band_powers(mel.emphasised(joined)[1:])
        used, self._unused = np.split(joined, [len(powers) * mel.HOP_SAMPLES])
        self._rows += len(powers)
        self._powers = np.concatenate([self._powers[-_NORMALIZED_ROWS:], powers])
        self._energies = np.append(self._energies[-_NORMALIZED_ROWS:], used.reshape(len(powers), -1).var(axis=1))
        self._speech = np.append(self._speech[-_NORMALIZED_ROWS:], speech)

    def restarted(self, frame: int) -> "IncrementalEncoder":
        """Return an encoder that knows nothing before that frame, except for how loud each band was."""
        other = copy(self)
        other.first = first = min(max(frame, self.first), self._rows // SUBSAMPLING - 1)
        other._lower, other._upper = (_Stack(graph, frozen=first, end=first) for graph in ("lower", "upper"))
        return other

    def lower(self) -> LowerFrames:
        self.first = max(self.first, self._upper.frozen - _RETURNED_FRAMES)
        lead = min(self._lower.frozen, 1)
        rows = self._spectrogram((self._lower.frozen - lead) * SUBSAMPLING)
        hidden, voices = self._lower.run(self._model, self._model.subsample(rows, lead), self.first)
        middles = (self.first + np.arange(len(hidden)) + 0.5) * SUBSAMPLING * mel.HOP_SAMPLES
        steps = self.samples + (np.arange(-len(self._speech), 0) + 0.5) * STEP
        return LowerFrames(hidden, np.interp(middles, steps, self._speech), voices)

    def _spectrogram(self, first: int) -> Floats:
        """Return the rows from `first` on, normalised by the latest 15 s."""
        gain = np.float32(RMS_LEVEL**2 / (self._energies.mean() + 1e-18))
        rows, sample = (
            mel.logarithm(gain * powers)
            for powers in (self._powers[first - self._rows :], self._powers[::_SAMPLED_ROWS])
        )
        return np.asarray((rows - sample.mean(axis=0)) / np.maximum(sample.std(axis=0), _LEAST_SPREAD))

    def upper(self, push: Floats) -> Floats:
        """`push` is added to the lower layers' new frames, to steer their language."""
        fresh = self._lower.outputs[0][self._upper.frozen - self.first :] + push
        return self._upper.run(self._model, fresh, self.first)[0]
