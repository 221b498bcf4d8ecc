"""Fitting the predictor of indexability, which is how well a search finds a segment, on archives with references.

The first stage scores positions (words, and pauses that may hide one): whether a search term is wrong or missing there,
and the damage that this does to searches. The second stage turns those scores into each segment's indexability.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import lightgbm
import numpy as np
from sklearn.linear_model import Ridge

from earmark.archive.prediction.features import describe, summarise
from earmark.archive.prediction.positions import Positions
from earmark.archive.prediction.predictor import INPUTS, Predictor, add_quality, first_guess, from_scores, inputs
from earmark.archive.prediction.quality import Quality, TextProfile
from earmark.archive.prediction.settings import PredictionSettings
from earmark.boosting.export import REPRODUCIBLE, export_trees
from earmark.boosting.trees import DEPTH, Trees, probability
from earmark.errors import EarmarkError
from earmark.evaluation.indexability.experiment import collection_of, joined
from earmark.evaluation.indexability.perceptron import fit_perceptron, rms
from earmark.evaluation.indexability.truth import Checked, Truth
from earmark.system.console import tracked
from earmark.text.terms import terms_of
from earmark.training.variants import variants
from earmark.units import Booleans, Columns, Floats

_QUERIES_A_SEGMENT = 40.0  # this is more than users ask, so that the targets are less noisy
_SIMULATED_WEIGHT = 0.5  # a real archive weighs 1
_FAULTLESS_KEPT = 0.25
_FEWEST_FAULTS = 100
_RIDGE = 5.0
_SHARED = REPRODUCIBLE | {"seed": 0, "max_bin": 63, "max_depth": DEPTH, "feature_fraction": 0.5}
_REGULARIZATION = {"min_data_in_leaf": 150, "lambda_l2": 200, "feature_fraction": 0.35}
_POSITIONS = _SHARED | _REGULARIZATION | {"learning_rate": 0.1, "num_leaves": 64, "tweedie_variance_power": 1.1}
_SEGMENTS = _SHARED | {"objective": "cross_entropy", "learning_rate": 0.03, "num_leaves": 12, "min_data_in_leaf": 80}
_OBJECTIVES_AND_ROUNDS = (("binary", 150), ("tweedie", 320), ("tweedie", 280))
_LESS_HARM = ("confidence", "mc", "recording_confidence", "text_quality")
_MORE_HARM = ("stated_loss", "loss_share", "damage_share", "wrong_rate", "word_share")


@dataclass(frozen=True)
class _Example:
    """One recording's features and targets, as measured within one real or simulated archive."""

    positions: Positions
    columns: Columns
    segments: Columns
    text: TextProfile
    terms_right: float
    targets: Floats
    indexability: Floats
    weight: float
    fold: int
    archive: int | None
    """The number of the real archive, or None for a simulated one."""


def train_indexability(archives: Sequence[tuple[list[Checked], PredictionSettings]]) -> tuple[Predictor, str]:
    """Return the predictor, and a report of its error on recordings that the trees of both stages held out."""
    rng = np.random.default_rng(0)
    fold_of = {name: place % 2 for place, name in enumerate(sorted({r.name for own, _ in archives for r in own}))}
    examples = [
        example
        for number, (recordings, settings) in enumerate(tracked(archives, "Measuring"))
        for variant, whole in [(recordings, number), *((part, None) for part in variants(recordings, rng))]
        for example in _examples(variant, settings, whole, sum(len(r.said) for r in recordings) ** -0.4, fold_of)
    ]
    return _fit(examples, rng)


def _fit(examples: Sequence[_Example], rng: np.random.Generator) -> tuple[Predictor, str]:
    quality = fit_quality([(example.text, example.terms_right) for example in examples if example.archive is not None])
    for example in examples:
        add_quality(quality(example.text), example.columns, example.segments)
    targets, names = np.hstack([example.targets for example in examples]), tuple(examples[0].columns)
    if targets[0].sum() < _FEWEST_FAULTS or len({example.fold for example in examples}) < 2:
        raise EarmarkError(f"training needs several recordings, with {_FEWEST_FAULTS} wrong or missing terms in all")
    sizes = [len(example.positions.words) for example in examples]
    table = np.vstack([np.array(list(example.columns.values()), np.float32).T for example in examples])
    folds, weights = (np.repeat([getattr(e, name) for e in examples], sizes) for name in ("fold", "weight"))
    kept = (targets[0] > 0) | (rng.random(len(table)) < _FAULTLESS_KEPT)
    weights = weights / weights.mean() * np.where(targets[0] > 0, 1, 1 / _FAULTLESS_KEPT)
    scores = np.zeros_like(targets)
    for fold in tracked((0, 1), "Fitting"):
        held_out = _position_trees(table, targets, weights, kept & (folds != fold), names)
        scores[:, folds == fold] = held_out(dict(zip(names, table[folds == fold].T, strict=True)), compiled=True)
    segments = joined([
        example.segments | summarise(example.positions, example.columns, *from_scores(own))
        for example, own in zip(examples, np.split(scores, np.cumsum(sizes), axis=1), strict=False)
    ])  # fmt: skip
    trees, report = _segment_trees(examples, segments)
    true = np.concatenate([example.indexability for example in examples])
    perceptrons = {m: fit_perceptron(inputs(segments, m)[np.isfinite(true)], true[np.isfinite(true)]) for m in INPUTS}
    return Predictor(_position_trees(table, targets, weights, kept, names), trees, perceptrons, quality), report


def _examples(
    recordings: list[Checked], settings: PredictionSettings, archive: int | None, weight: float, fold_of: dict[str, int]
) -> Iterator[_Example]:
    """Yield an example for each recording. An archive with many faults weighs less, or it would drown the others."""
    truth = Truth(recordings, density=_QUERIES_A_SEGMENT)
    (wrong, damage), collection, outcome = truth.blame(), collection_of(truth, settings), truth.outcome
    position = segment = 0
    for recording in recordings:
        own, positions = recording.positions, slice(position, position := position + len(recording.positions.words))
        segments = slice(segment, segment := segment + len(recording.said))
        share = damage[positions] / np.maximum(outcome.before + outcome.after, 1)[segments][own.segment]
        columns, described = describe(own, recording.transcript.gaps, collection)
        yield _Example(
            own,
            {name: column.astype(np.float32) for name, column in columns.items()},
            described,
            TextProfile.of(own, columns),
            _terms_right(recording),
            np.array([wrong[positions], damage[positions] / _QUERIES_A_SEGMENT, share]),
            outcome.indexability[segments],
            weight / (0.04 + wrong.mean()) * (_SIMULATED_WEIGHT if archive is None else 1),
            fold_of[recording.name],
            archive,
        )


def _terms_right(recording: Checked) -> float:
    """Return the F-measure of the search terms that were written, against those that were said in the same segment."""
    pairs = zip(recording.references, recording.positions.tokens, strict=True)
    counts = [(Counter(terms_of(said)), Counter(terms_of(heard))) for said, heard in pairs]
    return 2 * sum((said & heard).total() for said, heard in counts) / max(sum((a + b).total() for a, b in counts), 1)


def fit_quality(recordings: Sequence[tuple[TextProfile, float]]) -> Quality:
    """Fit each language's regression on the profiles of its recordings, and the share of their terms that is right."""
    rows = []
    for language in sorted({text.language for text, _ in recordings}):
        own = [(text, right) for text, right in recordings if text.language == language]
        if own := [(text, right) for text, right in own if np.isfinite(text.measures).all()]:
            measures, true = np.array([text.measures for text, _ in own]), np.array([right for _, right in own])
            reliability = np.array([text.reliability for text, _ in own])
            mean, spread = measures.mean(axis=0), measures.std(axis=0) + 1e-6
            fitted = Ridge(_RIDGE).fit(reliability[:, None] * (measures - mean) / spread, true, reliability)
            rows.append((language, fitted.intercept_, mean, fitted.coef_ / spread))
    return Quality(np.array([row[0] for row in rows], str), *(np.array([row[at] for row in rows]) for at in (1, 2, 3)))


def _monotone(names: Sequence[str], harm: int) -> dict[str, list[int]]:
    """More confidence may never predict more harm, which keeps the trees from learning single recordings by heart."""
    signs = [(name in _MORE_HARM) - (name.startswith(_LESS_HARM) and name != "confidence_elsewhere") for name in names]
    return {"monotone_constraints": [harm * sign for sign in signs]}


def _position_trees(table: Floats, targets: Floats, weights: Floats, rows: Booleans, names: tuple[str, ...]) -> Trees:
    boosters = []
    for (objective, rounds), target in zip(_OBJECTIVES_AND_ROUNDS, targets, strict=True):
        data = lightgbm.Dataset(table[rows], target[rows], weight=weights[rows])
        boosters.append(lightgbm.train(_POSITIONS | {"objective": objective} | _monotone(names, 1), data, rounds))
    return export_trees(boosters, names)


def _segment_trees(examples: Sequence[_Example], segments: Columns) -> tuple[Trees, str]:
    true, sizes = np.concatenate([e.indexability for e in examples]), [len(e.indexability) for e in examples]
    table, guess, known = np.column_stack(list(segments.values())), first_guess(segments), np.isfinite(true)
    folds, weights = np.repeat([e.fold for e in examples], sizes), np.repeat([e.weight for e in examples], sizes)
    archives = np.repeat(np.array([e.archive for e in examples]), sizes)

    def fit(rows: Booleans) -> Trees:
        data = lightgbm.Dataset(table[rows], true[rows], weight=weights[rows] / weights.mean(), init_score=guess[rows])
        return export_trees([lightgbm.train(_SEGMENTS | _monotone(tuple(segments), -1), data, 250)], tuple(segments))

    held_out = probability(guess + np.where(folds, *(fit(known & (folds != fold))(segments)[0] for fold in (1, 0))))
    report = "RMS error on held-out recordings, beside that of MC fitted to the same segments:\n"
    for number in sorted({e.archive for e in examples if e.archive is not None}):
        rows = known & (archives == number)
        mc = fit_perceptron(own := inputs(segments, "mc")[rows], true[rows])(own)
        report += f"  archive {number + 1}: {rms(held_out[rows], true[rows]):.4f} against {rms(mc, true[rows]):.4f}\n"
    return fit(known), report
