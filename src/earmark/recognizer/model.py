"""Running the model's ONNX graphs.

Parakeet is a transducer. Its encoder turns audio into frames, its predictor sums up the tokens written so far, and its
joint network combines the two to give the next token and its duration, the number of frames to advance.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from earmark.recognizer.mel import log_mel
from earmark.recognizer.tokens import TokenTable
from earmark.system.onnx_sessions import open_session
from earmark.units import Floats, Integers

_DECODER_WIDTH = 640
_SUBSAMPLING = 8
_SLICE_ROWS = 64 * _SUBSAMPLING


class Model:
    """Parakeet TDT. Any number of threads may call one instance; each call of the encoder uses `threads` cores."""

    def __init__(self, folder: Path, threads: int = 1, *, alone: bool = False) -> None:
        """`alone` promises that only one call runs at a time, so the encoder's threads may spin as they wait."""
        graphs = {"upper": threads, "lower": threads, "subsample": threads, "predictor": 1, "joint": 1}
        with ThreadPoolExecutor(2) as pool:
            sessions = pool.map(lambda name: open_session(folder / f"{name}.onnx", graphs[name], spin=alone), graphs)
        self.sessions, self.threads = dict(zip(graphs, sessions, strict=True)), threads
        self.token_table = TokenTable(json.loads((folder / "tokens.json").read_bytes()))
        self.checkpoint = (folder / "checkpoint.txt").read_text(encoding="ascii")
        """The SHA-256 of the weights if they are the published ones, and otherwise empty."""
        self.initial_state: Floats = np.zeros(5 * _DECODER_WIDTH, np.float32)

    def encode_lower(self, samples: Floats) -> tuple[Floats, Floats]:
        """Run the encoder's layers below the language lock. Return a frame for every 80 ms, and its voice features."""
        mel = log_mel(samples)
        slices = []
        for start in range(0, len(mel), _SLICE_ROWS):
            lead = min(start, _SUBSAMPLING)  # a frame depends on the previous frame's rows, but on none earlier
            (frames,) = self.sessions["subsample"].run(
                None, {"mel": mel[None, None, start - lead : start + _SLICE_ROWS]}
            )
            slices.append(frames[:, lead // _SUBSAMPLING :])
        hidden, voices = self.sessions["lower"].run(None, {"hidden": np.concatenate(slices, axis=1)})
        return hidden[0], voices[0]

    def encode_upper(self, hidden: Floats) -> Floats:
        return np.asarray(self.sessions["upper"].run(None, {"hidden": hidden[None]})[0][0])

    def predict(self, tokens: Integers, states: Floats) -> Floats:
        return np.asarray(self.sessions["predictor"].run(None, {"token": tokens, "state": states})[0])

    def join(self, frames: Floats, states: Floats) -> tuple[Floats, Floats]:
        tokens, durations = self.sessions["joint"].run(None, {"activation": self.activation(frames, states)})
        return tokens, durations

    @staticmethod
    def activation(frames: Floats, states: Floats) -> Floats:
        """Return the joint network's hidden layer, from which it reads both the token and its duration."""
        return np.asarray(np.maximum(frames + states[:, :_DECODER_WIDTH], 0))
