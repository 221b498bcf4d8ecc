"""Predicting indexability without a reference transcript, by the perceptrons of Senay et al. and by boosted trees."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from earmark.archive.prediction.features import Collection, describe, summarise
from earmark.archive.prediction.positions import Positions
from earmark.archive.prediction.quality import Quality, TextProfile
from earmark.archive.prediction.recovery import lasting_damage
from earmark.boosting.trees import Trees, probability
from earmark.options import Method
from earmark.system.model_files import SHIPPED, Arrays, flattened, load_arrays, part_of, save_arrays
from earmark.transcript import Gap
from earmark.units import Columns, Floats

FORMAT = "earmark-indexability/1"

INPUTS: dict[Method, tuple[str, ...]] = {"mc": ("mc",), "ics": ("ics",), "mc+ics": ("mc", "ics")}


@dataclass(frozen=True)
class Perceptron:
    """The network of Senay et al., section 3.3, with ten hidden cells. A missing input is replaced by its mean."""

    mean: Floats
    spread: Floats
    hidden: Floats
    """The hidden layer's weights: a row for each input, then a row of biases."""
    output: Floats

    def __call__(self, inputs: Floats) -> Floats:
        cells = np.tanh(np.nan_to_num((inputs - self.mean) / self.spread) @ self.hidden[:-1] + self.hidden[-1])
        return np.asarray(np.clip(cells @ self.output[:-1] + self.output[-1], 0, 1))


@dataclass(frozen=True)
class Prediction:
    wrong: Floats
    """For each position, the probability that a search term is wrong or missing there."""
    damage: Floats
    """For each position, the search damage expected with one query for each segment of the archive."""
    lasting: Floats
    """The part of that damage which the search's guesses are not expected to make up for."""
    segments: Columns
    indexability: dict[Method, Floats]


@dataclass(frozen=True)
class Predictor:
    positions: Trees
    """These give the log-odds of an error, and the logarithms of the damage and of the share of indexability lost."""
    segments: Trees
    perceptrons: dict[Method, Perceptron]
    quality: Quality | None
    """Models from release 0.8.0 and earlier have none."""

    def predict(self, positions: Positions, gaps: tuple[Gap, ...], collection: Collection) -> Prediction:
        columns, segments = describe(positions, gaps, collection)
        if self.quality:
            add_quality(self.quality(TextProfile.of(positions, columns)), columns, segments)
        wrong, damage, share = from_scores(self.positions(columns, compiled=True))
        segments |= summarise(positions, columns, wrong, damage, share)
        predicted = {name: perceptron(inputs(segments, name)) for name, perceptron in self.perceptrons.items()}
        predicted["ours"] = probability(self.segments(segments, compiled=True)[0] + first_guess(segments))
        return Prediction(wrong, damage, lasting_damage(damage, columns), segments, predicted)

    def save(self, path: Path) -> None:
        quality = flattened({"quality": self.quality}) if self.quality else {}
        trees = flattened({"slots": self.positions, "segments": self.segments})
        save_arrays(path, FORMAT, trees | flattened(self.perceptrons) | quality)

    @classmethod
    def of(cls, arrays: Arrays) -> "Predictor":
        perceptrons = {name: part_of(arrays, Perceptron, name) for name in INPUTS}
        quality = part_of(arrays, Quality, "quality") if "quality.weights" in arrays else None
        return cls(part_of(arrays, Trees, "slots"), part_of(arrays, Trees, "segments"), perceptrons, quality)


def add_quality(quality: float, *tables: Columns) -> None:
    for table in tables:
        table["text_quality"] = np.full(len(table["mc"]), quality, table["mc"].dtype)


def inputs(segments: Columns, method: Method) -> Floats:
    return np.column_stack([segments[column] for column in INPUTS[method]])


def from_scores(scores: Floats) -> tuple[Floats, Floats, Floats]:
    return probability(scores[0]), np.exp(scores[1]), np.exp(scores[2])


def first_guess(segments: Columns) -> Floats:
    """Return the log-odds that the segments' trees correct: those of what the positions leave, averaged with 1."""
    return np.asarray((np.log(1 / np.clip(segments["share"], 1e-3, 0.95) - 1) + 1) / 2)


@cache
def shipped_predictor() -> Predictor:
    return Predictor.of(load_arrays(SHIPPED / "indexability.npz", FORMAT))
