"""Running the model's ONNX graphs.

Parakeet is a transducer. Its encoder turns audio into frames, its predictor sums up the tokens written so far, and its
joint network combines the two to give the next token and its duration, the number of frames to advance.
"""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from earmark.recognizer.mel import log_mel
from earmark.recognizer.tokens import TokenTable
from earmark.system.onnx_sessions import open_session
from earmark.units import Floats, Integers

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

SUBSAMPLING = 8
"""The number of the spectrogram's rows in a frame."""

_DECODER_WIDTH = 640
_SLICE_ROWS = 64 * SUBSAMPLING


class Past(NamedTuple):
    """What one graph's layers keep of the latest `frames` frames, so that later frames can attend to them."""

    frames: int
    arrays: Sequence[Floats]


class Model:
    """Parakeet TDT. Any number of threads may call one instance; each call of the encoder uses `threads` cores."""

    def __init__(self, folder: Path, threads: int = 1) -> None:
        graphs = {"upper": threads, "lower": threads, "subsample": threads, "predictor": 1, "joint": 1}
        with ThreadPoolExecutor(2) as pool:
            sessions = pool.map(lambda name: open_session(folder / f"{name}.onnx", graphs[name]), graphs)
        self.sessions, self.threads = dict(zip(graphs, sessions, strict=True)), threads
        self._no_past = {name: _empty_past(self.sessions[name]) for name in ("lower", "upper")}
        self.token_table = TokenTable(json.loads((folder / "tokens.json").read_bytes()))
        self.checkpoint = (folder / "checkpoint.txt").read_text(encoding="ascii")
        """The SHA-256 of the weights if they are the published ones, and otherwise empty."""
        self.initial_state: Floats = np.zeros(5 * _DECODER_WIDTH, np.float32)

    def encode_lower(self, samples: Floats) -> tuple[Floats, Floats]:
        """Run the encoder's layers below the language lock. Return a frame for every 80 ms, and its voice features."""
        (hidden, voices), _ = self.run_layers("lower", self.subsample(log_mel(samples)))
        return hidden, voices

    def encode_upper(self, hidden: Floats) -> Floats:
        return self.run_layers("upper", hidden)[0][0]

    def subsample(self, mel: Floats, first: int = 0) -> Floats:
        """Return the layers' input for the spectrogram, from its frame `first` on."""
        slices = []
        for start in range(first * SUBSAMPLING, len(mel), _SLICE_ROWS):
            lead = min(start, SUBSAMPLING)  # a frame depends on the previous frame's rows, but on none earlier
            rows = mel[None, None, start - lead : start + _SLICE_ROWS]
            slices.append(self.sessions["subsample"].run(None, {"mel": rows})[0][0, lead // SUBSAMPLING :])
        return np.concatenate(slices)

    def run_layers(
        self, graph: str, frames: Floats, past: Past | None = None, frozen: int = 0, remembered: int = 0
    ) -> tuple[list[Floats], Past]:
        """Run `lower` or `upper` on the frames that follow a past, and return its outputs and the next past.

        That goes on to the first `frozen` of these frames, and holds no more than `remembered` frames in all.
        """
        known, arrays = past or Past(0, [*self._no_past[graph].values()])
        forgotten = max(0, known + frozen - remembered)
        feed = {name: np.array([n]) for name, n in (("known", known), ("frozen", frozen), ("forgotten", forgotten))}
        feed |= zip(self._no_past[graph], arrays, strict=True)
        outputs = self.sessions[graph].run(None, feed | {"hidden": frames[None]})
        return [output[0] for output in outputs[len(arrays) :]], Past(
            known + frozen - forgotten, outputs[: len(arrays)]
        )

    def predict(self, tokens: Integers, states: Floats) -> Floats:
        return np.asarray(self.sessions["predictor"].run(None, {"token": tokens, "state": states})[0])

    def join(self, frames: Floats, states: Floats) -> tuple[Floats, Floats]:
        tokens, durations = self.sessions["joint"].run(None, {"activation": self.activation(frames, states)})
        return tokens, durations

    @staticmethod
    def activation(frames: Floats, states: Floats) -> Floats:
        """Return the joint network's hidden layer, from which it reads both the token and its duration."""
        return np.asarray(np.maximum(frames + states[:, :_DECODER_WIDTH], 0))


def _empty_past(session: "InferenceSession") -> dict[str, Floats]:
    shapes = {each.name: each.shape for each in session.get_inputs() if each.name.startswith("past")}
    return {
        name: np.zeros([n if isinstance(n, int) else 0 for n in shape], np.float32) for name, shape in shapes.items()
    }
