from dataclasses import replace

import numpy as np
import pytest
from helpers import spoken
from sklearn import metrics

from earmark import Confidence, EarmarkError
from earmark.audio.decode import read_audio
from earmark.confidence.context import HORIZON, RECENT_WORDS
from earmark.confidence.estimator import load_estimator
from earmark.confidence.features import LATER, gather
from earmark.confidence.thresholds import Threshold, Tradeoff
from earmark.evaluation.scoring.metrics import confidence_metrics
from earmark.recognizer.language import LanguageChoice
from earmark.recognizer.lock import Lock
from earmark.recognizer.recognition import recognize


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


@pytest.mark.parametrize("content", [b"", b"not a model", b"PK\x03\x04 cut"])
def test_a_wrong_estimator_file_is_named(save, content):
    with pytest.raises(EarmarkError, match=r"mine\.npz: is not a whole"):
        load_estimator(save("mine.npz", content))


@pytest.mark.model
def test_words_that_are_judged_a_few_at_a_time_have_the_same_past(model, examples):
    lock = Lock.load()
    heard = recognize(model, lock, read_audio(examples / "talk.mp3"), np.ones(1), LanguageChoice(lock.languages, "en"))
    whole = gather(model, heard)
    for cut in (3, 12, 20):
        rest = gather(model, replace(heard, words=heard.words[cut:]), 0, whole[:cut][-RECENT_WORDS:])
        assert rest.words == whole.words[cut:]
        for name in ("trigram", "perplexity", "pause_before", "name", "rate", "recent_local", "previous_punctuation"):
            assert rest.columns[name] == pytest.approx(whole.columns[name][cut:], abs=1e-4), name


@pytest.mark.model
def test_the_live_variant_ignores_the_graph_beyond_its_horizon(model, examples):
    lock = Lock.load()
    heard = recognize(model, lock, read_audio(examples / "talk.mp3"), np.ones(1), LanguageChoice(lock.languages, "en"))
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
