from collections import Counter
from dataclasses import replace

import lightgbm
import numpy as np
import pytest
from helpers import spoken
from sklearn import metrics

from earmark import Confidence, EarmarkError
from earmark.audio.decode import read_audio
from earmark.confidence.estimator import load_estimator, probability
from earmark.confidence.features import HORIZON, LATER, gather
from earmark.confidence.thresholds import Threshold, Tradeoff
from earmark.evaluation.metrics import confidence_metrics
from earmark.recognizer.lock import Lock
from earmark.recognizer.recognition import recognize
from earmark.text.ngrams import Ngrams, shipped_ngrams, tokenize
from earmark.training.confidence import adapt_estimator, export_trees, train_estimator
from earmark.training.examples import Examples
from earmark.training.ngrams import train_ngrams


def judged(seed, count=3000, decimals=2):
    rng = np.random.default_rng(seed)
    confidences = rng.beta(1.2, 0.25, count).round(decimals)
    return confidences, rng.random(count) < confidences


@pytest.mark.parametrize("seed", range(10))
def test_metrics_agree_with_scikit_learn(seed):
    confidences, right = judged(seed)
    weights = np.random.default_rng(seed).integers(0, 3, len(right)).astype(float)
    found = confidence_metrics(confidences, right, weights)
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(right, confidences, sample_weight=weights))
    assert found["average_precision"] == pytest.approx(
        metrics.average_precision_score(~right, -confidences, sample_weight=weights)
    )
    assert found["nce"] == pytest.approx(metrics.d2_log_loss_score(right, confidences, sample_weight=weights), abs=1e-5)
    alarms, hits, _ = metrics.roc_curve(right, confidences, sample_weight=weights)
    assert np.interp(found["eer"], alarms, hits) == pytest.approx(1 - found["eer"])


def test_calibration_error_sees_overconfidence():
    confidences, right = judged(0, 50_000)
    assert confidence_metrics(confidences, right)["calibration_error"] < 0.01
    assert confidence_metrics(np.ones(len(right)), right)["calibration_error"] == pytest.approx(1 - right.mean())


@pytest.mark.parametrize("seed", range(5))
def test_operating_points_do_what_they_say(seed):
    confidences, right = judged(seed, decimals=9)
    curve = Tradeoff.measure(confidences, right)

    def marked(text):
        return confidences < Threshold.parse(text).resolve(confidences.tolist(), curve)

    assert 0.7 <= (~right[marked("precision=0.7")]).mean() < 0.71
    assert 0.8 <= marked("recall=80%")[~right].mean() < 0.81
    assert marked("share=0,05").mean() == pytest.approx(0.05)
    assert marked("eer")[right].mean() == pytest.approx(1 - marked("eer")[~right].mean(), abs=0.005)
    assert (marked("0.3") == (confidences < 0.3)).all()


@pytest.mark.parametrize("text", ["", "50", "nan", "recall", "precision=2", "speed=0.5", "-0.1"])
def test_a_wrong_threshold_lists_the_right_ones(text):
    with pytest.raises(EarmarkError, match="precision=P"):
        Threshold.parse(text)


def test_a_word_without_confidence_is_never_doubtful():
    unscored = spoken("a b").map_words(lambda word: replace(word, confidence=None))
    assert not any(word.doubtful for word in Threshold.parse("share=1").mark(unscored, None).words)


def test_the_papers_settings_are_not_silently_ignored():
    with pytest.raises(EarmarkError, match="--measure local"):
        Confidence(future=0.2)


def test_exported_trees_agree_with_lightgbm():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(2000, 5)).round(1)
    booster = lightgbm.train(
        {"objective": "binary", "verbose": -1}, lightgbm.Dataset(table[:, [1, 4]], table[:, 1] * table[:, 4] > 0), 20
    )
    half = export_trees(booster, [1, 4], 0.5)
    assert (half + half)(table) == pytest.approx(booster.predict(table[:, [1, 4]], raw_score=True))


def simulated(count, truth):
    rng, shipped = np.random.default_rng(1), load_estimator()
    columns = {name: rng.random(count) for name in shipped.columns}
    vectors = rng.normal(size=(count, len(shipped.probe.weights) - len(shipped.probe.columns))).astype(np.float32)
    return Examples(
        columns, vectors, rng.random(count) < truth(columns), rng.integers(0, 2, count), np.ones(count, bool)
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


@pytest.mark.parametrize("content", [b"", b"not a model", b"PK\x03\x04 cut"])
def test_a_wrong_estimator_file_is_named(save, content):
    with pytest.raises(EarmarkError, match=r"mine\.npz: is not a whole"):
        load_estimator(save("mine.npz", content))


@pytest.mark.model
def test_the_live_variant_ignores_the_graph_beyond_its_horizon(model, examples):
    heard = recognize(model, Lock.load(), read_audio(examples / "talk.mp3"), np.ones(1), lambda _: "en")
    graph, rng = heard.graph, np.random.default_rng(0)
    for index in range(5, len(heard.words) - 5, 4):
        horizon = heard.ends[index] + HORIZON + 0.01
        scores = graph.scores + rng.normal(0, 3, len(graph.scores)) * (graph.starts > horizon)
        frames = (
            heard.frames * np.where(np.arange(len(heard.frames)) * 0.08 > horizon, 0.9, 1).astype(np.float32)[:, None]
        )
        changed = replace(heard, graph=replace(graph, scores=scores), frames=frames)
        before, after = (gather(model, version).columns for version in (heard, changed))
        moved = {name for name in before if abs(before[name][index] - after[name][index]) > 0.35}
        assert all(name.startswith(LATER) for name in moved)
        assert before[f"{LATER}coming_tail_min"][index] != after[f"{LATER}coming_tail_min"][index]


@pytest.mark.parametrize("seed", range(3))
def test_trigram_probabilities_sum_to_one_and_back_off(seed, tmp_path):
    rng, words = np.random.default_rng(seed), [*"abcdefgh", "."]
    lines = [" ".join(rng.choice(words[:-1], 8, p=np.arange(1, 9) / 36)) for _ in range(150)]
    train_ngrams(lines).save(tmp_path / "ngrams.npz")
    model, orders = Ngrams.load(tmp_path / "ngrams.npz"), Counter()
    for history in (["h", "g"], ["a", "a"], [".", "h"], ["unseen", "b"]):
        in_context, _, order = model.score([[*history, word] for word in words])
        assert np.exp(in_context).sum() == pytest.approx(1, abs=0.06)
        orders.update(order.tolist())
    assert set(orders) == {1, 2, 3}


@pytest.mark.parametrize(
    ("language", "likely", "unlikely"), [("en", "one of the", "one of they"), ("fr", "il s'agit", "il s'agite")]
)
def test_the_shipped_trigrams_know_their_language(language, likely, unlikely):
    scores, _, order = shipped_ngrams(language).score([tokenize(likely), tokenize(unlikely)])
    assert scores[0] > scores[1] + 3
    assert order[0] == 3
