"""Fitting the confidence estimator and its thresholds.

Thresholds and the figures that training reports come from cross-validation, on the clips as they were recorded.
"""

import warnings
from dataclasses import replace
from typing import Any

import lightgbm
import numpy as np
from scipy.special import ndtr
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from earmark.boosting.export import REPRODUCIBLE, export_trees
from earmark.boosting.trees import Trees, probability
from earmark.confidence.estimator import NORMAL_SCORES, VARIANTS, Estimator, Probe, load_estimator, normal_scores
from earmark.confidence.features import LATER
from earmark.confidence.thresholds import Tradeoff
from earmark.errors import EarmarkError
from earmark.evaluation.scoring.metrics import confidence_metrics
from earmark.options import Measure
from earmark.system.console import tracked
from earmark.training.examples import Examples
from earmark.units import Booleans, Floats

_BOOSTING = REPRODUCIBLE | {"objective": "binary", "max_bin": 63, "lambda_l2": 20}
_TREE_SHAPE = {"num_leaves": 20, "max_depth": 6, "min_data_in_leaf": 100}
_FROM_SCRATCH = _BOOSTING | _TREE_SHAPE | {"learning_rate": 0.06, "feature_fraction": 0.35, "num_iterations": 260}
_CORRECTING = _BOOSTING | {"learning_rate": 0.1, "num_leaves": 4, "min_data_in_leaf": 40, "feature_fraction": 0.5}
_CORRECTING_ROUNDS = (1, 5, 15, 40, 100)
_VECTOR_SCALE = 0.08  # thousands of inputs must not drown the few dozen columns
# These shares were fitted on held-out corpora. Equal shares do better on new voices, but worse on new kinds of speech.
_TREES_SHARE, _PROBE_SHARE = 0.72, 0.2
_FEWEST_ERRORS, _FEWEST_TO_ADAPT = 500, 30
_LIVE_WEIGHT = 3  # the live trees also learn from the words of files, which are many times as numerous
_TRADEOFF_POINTS = 400
_PAPER_MEASURES: dict[Measure, str] = {"local": "local", "sentence": f"{LATER}sentence", "frame": "frame_synchronous"}


def train_estimator(examples: Examples) -> tuple[Estimator, str]:
    """Return a new estimator, and a short report of how well it did."""
    _require_enough_errors(examples, _FEWEST_ERRORS, "add recordings, or use --adapt")
    names = tuple(examples.columns)
    table = np.column_stack(list(examples.columns.values()))

    def fit(rows: Booleans) -> Estimator:
        known_live = [place for place, name in enumerate(names) if _may_read("live", name)]
        probe = _fit_probe(table[rows], examples.vectors[rows], examples.right[rows], known_live)
        return Estimator(names, probe, {v: _fit_trees(examples, rows, v, _FROM_SCRATCH) for v in VARIANTS}, {})

    held_out = {variant: np.zeros(len(table)) for variant in VARIANTS}
    for fold in tracked(np.unique(examples.folds), "Validating"):
        rows = examples.folds == fold
        estimator, columns = fit(~rows), dict(zip(names, table[rows].T, strict=True))
        for variant in VARIANTS:
            held_out[variant][rows] = estimator.log_odds(columns, examples.vectors[rows], variant)
    return _with_thresholds(fit(np.ones(len(table), bool)), examples, held_out)


def adapt_estimator(examples: Examples) -> tuple[Estimator, str]:
    """Return the shipped estimator with new thresholds and as many more trees as cross-validation supports."""
    _require_enough_errors(examples, _FEWEST_TO_ADAPT, "add recordings")
    shipped = load_estimator()
    examples, right = replace(examples, columns={n: examples.columns[n] for n in shipped.columns}), examples.right
    before = {variant: shipped.log_odds(examples.columns, examples.vectors, variant) for variant in VARIANTS}

    def correction(variant: Measure, rows: Booleans, rounds: int) -> Trees:
        return _fit_trees(examples, rows, variant, _CORRECTING | {"num_iterations": rounds}, before[variant])

    trees, held_out = {}, {}
    for variant in VARIANTS:
        tried = {rounds: before[variant].copy() for rounds in _CORRECTING_ROUNDS}
        for rounds, scores in tried.items():
            for fold in np.unique(examples.folds):
                rows = examples.folds == fold
                scores[rows] += correction(variant, ~rows, rounds)(examples.columns)[0, rows]
        best = max(tried, key=lambda rounds: confidence_metrics(probability(tried[rounds]), right)["nce"])
        trees[variant] = shipped.trees[variant] + correction(variant, np.ones(len(right), bool), best)
        held_out[variant] = tried[best]
    estimator, lines = _with_thresholds(replace(shipped, trees=trees), examples, held_out)
    rows = _validated(examples, "boosted")
    unadapted = _report_line("boosted", probability(before["boosted"])[rows], right[rows])
    return estimator, f"{lines}Before adapting, the default measure gave:\n{unadapted}"


def _require_enough_errors(examples: Examples, fewest: int, remedy: str) -> None:
    wrong, right = np.bincount(examples.right[~examples.live], minlength=2)
    if (
        min(wrong, right) < fewest
        or examples.right[_validated(examples, "boosted")].all()
        or len(np.unique(examples.folds)) < 2
    ):
        needed = f"{fewest} wrong words and as many right ones, from several recordings"
        raise EarmarkError(f"training needs {needed}; these gave {wrong} wrong and {right} right; {remedy}")


def _may_read(variant: Measure, column: str) -> bool:
    return variant != "live" or not column.startswith(LATER)


def _with_thresholds(estimator: Estimator, examples: Examples, held_out: dict[Measure, Any]) -> tuple[Estimator, str]:
    confidences = {variant: probability(scores) for variant, scores in held_out.items()}
    confidences |= {measure: examples.columns[column] for measure, column in _PAPER_MEASURES.items()}
    filed, tradeoffs = _validated(examples, "boosted"), {}
    lines = f"Cross-validated on {filed.sum():,} words, {(~examples.right[filed]).sum():,} of them wrong:\n"
    for measure, values in confidences.items():
        rows = _validated(examples, measure)
        curve = Tradeoff.measure(values[rows].round(6), examples.right[rows])
        kept = np.unique(np.searchsorted(curve.recall + curve.false_alarms, np.linspace(0, 2, _TRADEOFF_POINTS)))
        tradeoffs[measure] = Tradeoff(*(column[kept] for column in vars(curve).values()))
        lines += _report_line(measure, values[rows], examples.right[rows])
    return replace(estimator, tradeoffs=tradeoffs), lines


def _validated(examples: Examples, measure: Measure) -> Booleans:
    """Return the rows on which a measure is judged. For `live` they are live words, if enough of those are wrong."""
    live = examples.clean & examples.live
    enough = measure == "live" and np.bincount(examples.right[live], minlength=2).min() >= _FEWEST_TO_ADAPT
    return live if enough else examples.clean & ~examples.live


def _report_line(name: str, confidences: Floats, right: Booleans) -> str:
    shape = "  {0:<10} EER {eer:5.1%}   NCE {nce:6.3f}   calibration error {calibration_error:.3f}\n"
    return shape.format(name, **confidence_metrics(confidences, right))


def _fit_probe(table: Floats, vectors: Floats, right: Booleans, columns: list[int]) -> Probe:
    """Fit a small network. The scaling of its inputs and its share of the log-odds are folded into its weights."""
    quantiles = np.quantile(table[:, columns], ndtr(NORMAL_SCORES), axis=0).T
    mean, spread = vectors.mean(axis=0), vectors.std(axis=0)
    gain = _VECTOR_SCALE / (spread + 0.05 * spread.mean())
    network = MLPClassifier((64,), alpha=0.05, batch_size=512, max_iter=10, learning_rate_init=1.5e-3, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # it stops early on purpose
        network.fit(np.hstack([normal_scores(table[:, columns], quantiles), (vectors - mean) * gain]), right)
    weights, output = network.coefs_
    weights[len(columns) :] *= gain[:, None]
    biases = network.intercepts_[0] - mean @ weights[len(columns) :]
    weights[np.abs(weights) < 1e-12] = 0  # subnormal numbers are slow
    output = np.append(network.intercepts_[1], output) * _PROBE_SHARE
    return Probe(np.array(columns), quantiles, weights, biases, output)


def _fit_trees(
    examples: Examples, rows: Booleans, variant: Measure, settings: dict[str, Any], start: Floats | None = None
) -> Trees:
    """Fit trees that correct the log-odds in `start` or, without those, give the trees' share of the log-odds."""
    names = [name for name in examples.columns if _may_read(variant, name)]
    rows = rows & ~examples.live if variant == "boosted" else rows
    table = np.column_stack([examples.columns[name][rows] for name in names])
    data = lightgbm.Dataset(
        table,
        examples.right[rows],
        weight=np.where(examples.live[rows], _LIVE_WEIGHT, 1),
        init_score=None if start is None else start[rows],
    )
    return export_trees([lightgbm.train(settings, data)], names, _TREES_SHARE if start is None else 1)
