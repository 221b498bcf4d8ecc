"""Finding the encoder's feed-forward units that can go, from how they behave on speech in every language."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import numpy as np
import onnx
import typer
from numpy.random import Generator
from safetensors import safe_open
from threadpoolctl import threadpool_limits

from earmark.audio.decode import read_audio
from earmark.evaluation.scoring.manifest import Clip, read_manifest
from earmark.recognizer.lock import Lock
from earmark.recognizer.model import Model
from earmark.recognizer.network import LAYERS
from earmark.recognizer.prepare import WEIGHTS_FILE, convert, download, weight_bits
from earmark.recognizer.pruning import SHIPPED_PRUNING, Pruning
from earmark.recognizer.recognition import encode_lower
from earmark.system.checksums import digest_of
from earmark.system.console import tracked
from earmark.system.onnx_sessions import open_session
from earmark.system.processes import usable_cores
from earmark.text.languages import LANGUAGES
from earmark.training import augment
from earmark.training.lock import balanced, synthetic_clip
from earmark.units import SAMPLE_RATE, Booleans, Floats

_DROPPED_SHARE = 0.19  # about 0.13 never fire at all; past 0.2, languages with no real speech here begin to suffer
_POSITION_RANK = 48
_UNITS_IN_STEPS_OF = 64  # matrix products work on that many columns at once
_REAL_SECONDS, _SYNTHETIC_SECONDS = 720, 120  # for each language
_SYNTHETIC_WEIGHT = 0.2
_BLOCKS = [f"encoder.layers.{layer}.feed_forward{n}" for layer in range(LAYERS) for n in (1, 2)]

Speech = list[tuple[str, Floats]]
"""Windows of audio, each with its language."""


class _Recorder:
    """Stands in for an encoder's session, and keeps each block's count, sum and sum of squares for every unit."""

    def __init__(self, graph_file: Path, moments: dict[str, Floats]) -> None:
        graph = onnx.load(graph_file, load_external_data=False)
        self._blocks = [name for node in graph.graph.node for name in node.output if name in _BLOCKS]
        graph.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, self._blocks))
        graph_file.write_bytes(graph.SerializeToString())
        self._session, self._moments, self._adding = open_session(graph_file), moments, threading.Lock()

    def run(self, _: None, feed: dict[str, Floats]) -> list[Floats]:
        outputs = self._session.run(None, feed)
        for block, (units,) in zip(self._blocks, outputs[-len(self._blocks) :], strict=True):
            sums = np.array([np.full(units.shape[1], len(units)), units.sum(0), np.einsum("tu,tu->u", units, units)])
            with self._adding:
                self._moments[block] = self._moments.get(block, 0) + sums
        return list(outputs[: -len(self._blocks)])


def measure(speech: Sequence[Speech]) -> Floats:
    """Return each unit's mean and variance, indexed by group of speech, moment, block and unit."""
    lock, moments, groups = Lock.load(), dict[str, Floats](), []
    with TemporaryDirectory() as name, threadpool_limits(1), ThreadPoolExecutor(usable_cores()) as pool:
        convert(download(), Pruning(), folder := Path(name), weight_bits())
        model = Model(folder)
        model.sessions |= {graph: _Recorder(folder / f"{graph}.onnx", moments) for graph in ("lower", "upper")}

        def hear(clip: tuple[str, Floats]) -> None:
            hidden, speech, _ = encode_lower(model, clip[1], np.ones(1))
            model.encode_upper(hidden + lock.push(lock.votes(hidden, speech), clip[0]))

        for group in tracked(speech, "Calibrating"):
            list(pool.map(hear, group))
            sums = np.stack([moments.pop(block) for block in _BLOCKS], axis=1)
            mean, square = sums[1:] / sums[0]
            groups.append([mean, np.maximum(square - mean**2, 0)])
    return np.array(groups)


def choose(real: Floats, synthetic: Floats, second: Sequence[Floats], share: float) -> tuple[Booleans, Floats]:
    """Return the units to keep and each block's new bias, given the moments and each block's `second` matrix.

    A unit's importance is its part of the variance of its block's output. Some units serve one language alone, so the
    synthetic language that needs a unit most has a say. One threshold shares the budget between all the blocks.
    """
    norms = np.array([np.square(matrix).sum(axis=0) for matrix in second])
    parts = [(variance := kind[:, 1] * norms) / variance.sum(axis=2, keepdims=True) for kind in (real, synthetic)]
    importance = parts[0].mean(axis=0) + _SYNTHETIC_WEIGHT * parts[1].max(axis=0)
    steps = np.rint((importance > np.quantile(importance, share)).sum(axis=1, keepdims=True) / _UNITS_IN_STEPS_OF)
    kept = (-importance).argsort(axis=1).argsort(axis=1) < steps * _UNITS_IN_STEPS_OF
    dropped_means = real[:, 0].mean(axis=0) * ~kept
    return kept, np.array([matrix @ means for matrix, means in zip(second, dropped_means, strict=True)])


def _windows(sounds: Iterable[Floats], seconds: float, rng: Generator) -> Iterator[Floats]:
    """Join sounds into windows of 2 to 28 s, like the recogniser's pieces, until there are that many seconds."""
    held: list[Floats] = []
    for sound in sounds:
        held.append(sound / (8 * sound.std() + 1e-9))
        if sum(map(len, held)) >= rng.uniform(2, 20) * SAMPLE_RATE:
            yield (window := np.concatenate(held)[: 28 * SAMPLE_RATE])
            held, seconds = [], seconds - len(window) / SAMPLE_RATE
            if seconds <= 0:
                return


def real_speech(clips: Sequence[Clip], rng: Generator) -> Iterator[Speech]:
    """Yield each language's speech, as it was recorded and in simulated bad conditions."""
    voices = [read_audio(clips[number].audio)[: 10 * SAMPLE_RATE] for number in rng.integers(len(clips), size=30)]
    for language in sorted({clip.language for clip in clips if clip.language}):
        chosen = balanced([clip for clip in clips if clip.language == language], rng)
        sounds = (read_audio(chosen[number].audio) for number in rng.permutation(len(chosen)))
        clean = list(_windows(sounds, _REAL_SECONDS, rng))
        yield [(language, sound) for sound in (*clean, *(augment.degraded(w, rng, voices) for w in clean))]


def synthetic_speech(language: str, rng: Generator) -> Speech:
    sounds = (synthetic_clip(language, language, rng) for _ in count())
    return [(language, window) for window in _windows(sounds, _SYNTHETIC_SECONDS, rng)]


def main(
    manifests: Annotated[list[Path], typer.Argument(help="Training speech, in as many languages as you have.")],
) -> None:
    """Rebuild the shipped pruning. Then train the language lock and the confidence estimator again."""
    rng = np.random.default_rng(0)
    real = list(real_speech([clip for path in manifests for clip in read_manifest(path)], rng))
    moments = measure([*real, *(synthetic_speech(language, rng) for language in LANGUAGES)])
    with safe_open(checkpoint := download() / WEIGHTS_FILE, "numpy") as file:
        second = [file.get_tensor(f"{block}.linear2.weight") for block in _BLOCKS]
    kept, biases = choose(moments[: len(real)], moments[len(real) :], second, _DROPPED_SHARE)
    Pruning(digest_of(checkpoint), _POSITION_RANK, _BLOCKS, list(kept), list(biases)).save(SHIPPED_PRUNING)
    print(f"Dropped {1 - kept.mean():.1%} of the feed-forward units.")


if __name__ == "__main__":
    typer.run(main)
