"""Fitting the confidence estimator, on simulated examples."""

import numpy as np
import pytest

from earmark.boosting.trees import probability
from earmark.confidence.estimator import load_estimator
from earmark.confidence.features import LATER
from earmark.errors import EarmarkError
from earmark.evaluation.scoring.metrics import confidence_metrics
from earmark.training.confidence import adapt_estimator, train_estimator
from earmark.training.examples import Examples


def simulated(count, truth):
    rng, shipped = np.random.default_rng(1), load_estimator()
    columns = {name: rng.random(count) for name in shipped.columns}
    vectors = rng.normal(size=(count, len(shipped.probe.weights) - len(shipped.probe.columns))).astype(np.float32)
    return Examples(
        columns,
        vectors,
        rng.random(count) < truth(columns),
        rng.integers(0, 2, count),
        np.ones(count, bool),
        np.arange(count) % 5 == 0,
    )


def test_training_learns_and_the_live_variant_cannot_look_ahead(tmp_path):
    examples = simulated(3000, lambda columns: columns[f"{LATER}sentence"] > 0.3)
    trained, report = train_estimator(examples)
    trained.save(tmp_path / "mine.npz")
    estimator = load_estimator(tmp_path / "mine.npz")
    assert estimator.tradeoffs["boosted"].equal_error()[1] < 0.05
    assert estimator.tradeoffs["live"].equal_error()[1] > 0.4
    assert "boosted" in report
    assert estimator.log_odds(examples.columns, examples.vectors, "live") == pytest.approx(
        trained.log_odds(examples.columns, examples.vectors, "live")
    )


def test_adapting_corrects_the_shipped_estimator():
    examples = simulated(1500, lambda columns: 0.2 + 0.7 * (columns["pace"] > 0.5))
    before, after = (
        confidence_metrics(
            probability(estimator.log_odds(examples.columns, examples.vectors, "boosted")), examples.right
        )["nce"]
        for estimator in (load_estimator(), adapt_estimator(examples)[0])
    )
    assert after > before + 0.3
    with pytest.raises(EarmarkError, match="30 wrong words"):
        adapt_estimator(simulated(100, lambda _: 0.95))
