"""Training the language lock: its mathematics on simulated frames, and a small run on synthetic speech."""

from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from synthetic import speak

from earmark.audio.decode import read_audio
from earmark.audio.encode import encode
from earmark.audio.speech import detect_speech
from earmark.errors import EarmarkError
from earmark.evaluation.scoring.manifest import Clip
from earmark.recognizer.lock import Lock
from earmark.recognizer.recognition import encode_lower
from earmark.text.languages import LANGUAGES
from earmark.training import lock as training
from earmark.units import SAMPLE_RATE

WIDTH = 64
ENGLISH, FRENCH = LANGUAGES.index("en"), LANGUAGES.index("fr")


def exactly(rng, mean, deviations):
    """A clip of speech whose frames have just this mean and these standard deviations, with no correlation."""
    frames = rng.standard_normal((200, WIDTH))
    white = np.linalg.qr(frames - frames.mean(axis=0))[0] * np.sqrt(199)
    return [(mean + white * deviations, np.ones(200))]


@pytest.fixture
def simulated():
    """Each language's mean, and synthetic speech that has a variance of 1 around it."""
    rng = np.random.default_rng(0)
    means = 3 + rng.normal(0, 0.5, (len(LANGUAGES), WIDTH))
    return rng, means, {language: exactly(rng, mean, 1) for language, mean in zip(LANGUAGES, means, strict=True)}


def test_the_detector_gives_the_gaussian_log_odds_with_a_bias_toward_english_and_real_speech(simulated):
    rng, means, synthetic = simulated
    deviations, shift = np.linspace(0.5, 4, WIDTH), 3 * np.eye(WIDTH)[0]
    real = {
        "en": exactly(rng, means[ENGLISH] + shift, deviations),
        "fr": exactly(rng, means[FRENCH] - shift, deviations),
    }
    weights, biases = training.fit_detector(real, synthetic)

    variances = (1 + deviations**2) / 2
    variances += training._SHRINKAGE * variances.mean() + training._SHIFT_WEIGHT * shift**2
    means[[ENGLISH, FRENCH]] += training._REAL_SHARE * np.array([shift, -shift])
    frames = rng.normal(3, 1, (30, WIDTH))
    expected = -0.5 * ((frames[:, None] - means) ** 2 / variances).sum(axis=2)
    expected[:, [ENGLISH, FRENCH]] += training._REAL_BIAS + np.array([training._ENGLISH_BIAS, 0])
    scores = frames @ weights + biases
    assert scores - scores[:, [FRENCH]] == pytest.approx(expected - expected[:, [FRENCH]], abs=1e-6)


def test_the_detector_ignores_frames_without_speech(simulated):
    rng, _, synthetic = simulated
    real, pause = {"en": exactly(rng, 0, 2)}, [(rng.normal(50, 20, (40, WIDTH)), np.full(40, 0.3))]
    with_pauses = training.fit_detector({"en": real["en"] + pause}, synthetic | {"fr": synthetic["fr"] + pause})
    for found, expected in zip(with_pauses, training.fit_detector(real, synthetic), strict=True):
        assert found == pytest.approx(expected)


def test_a_direction_is_the_difference_from_english_without_that_of_the_recording_conditions():
    rng = np.random.default_rng(0)
    conditions, others = np.split(np.linalg.qr(rng.standard_normal((WIDTH, WIDTH)))[0], [training._NUISANCE_AXES])
    language, microphone = others[0] + 2 * others[1], 5 * conditions[0]

    def corpus(mean):
        clips = mean + rng.normal(0, 3, (100, len(conditions))) @ conditions
        return [(clip + rng.normal(0, 0.1, (20, WIDTH)), np.ones(20)) for clip in clips]

    directions = training.fit_directions({"en": corpus(7), "fr": corpus(7 + language + microphone)})
    assert directions[FRENCH] == pytest.approx(training._STEERING_STRENGTH * language, abs=0.05)
    assert not np.delete(directions, FRENCH, axis=0).any()


def clips(count, language, corpus=""):
    return [Clip(Path(f"{corpus}{number}.wav"), "", language, "", corpus) for number in range(count)]


def test_a_large_corpus_does_not_crowd_out_a_small_one():
    chosen = training.balanced(clips(3000, "en", "large") + clips(300, "en", "small"), np.random.default_rng(0))
    assert len(set(chosen)) == training._REAL_CLIPS
    assert Counter(clip.corpus for clip in chosen)["small"] / len(chosen) == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("english", [0, 39])
def test_too_little_english_is_refused_before_the_model_loads(english):
    with pytest.raises(EarmarkError, match="at least 40 clips whose language is 'en'"):
        training.train_lock(None, clips(english, "en") + clips(100, "fr") + clips(100, None))


def test_every_language_can_be_synthesised():
    voices = [("en", accent) for accent in training._ENGLISH_ACCENTS] + [(code, code) for code in LANGUAGES]
    for language, voice in voices:
        samples = training.synthetic_clip(language, voice, np.random.default_rng(0))
        assert 2 < len(samples) / SAMPLE_RATE < 15 and samples.std() > 0.01, voice


@pytest.mark.model
def test_a_lock_trained_on_synthetic_speech_tells_french_from_english(model, examples, monkeypatch, save, tmp_path):
    small = {"LANGUAGES": ("de", "en", "fr"), "_FEWEST_CLIPS": 2, "_SYNTHETIC_CLIPS": 8, "_NUISANCE_AXES": 1}
    for name, value in small.items():
        monkeypatch.setattr(training, name, value)
    monkeypatch.setattr(training, "_ENGLISH_ACCENTS", ("en-us",))
    sentences = [
        ("en", "The bakery opens early in the morning."),
        ("en", "She plays the violin with her brother."),
        ("fr", "La boulangerie ouvre tôt le matin."),
        ("fr", "Elle joue du violon avec son frère."),
        ("de", "Die Bäckerei öffnet früh am Morgen."),
    ]
    recorded = [
        Clip(save(f"{number}.wav", encode([speak(text, language)], "pcm_s16le", "wav", 0)), text, language, "", "")
        for number, (language, text) in enumerate(sentences)
    ]
    training.train_lock(SimpleNamespace(model=model, workers=2), recorded).save(tmp_path / "lock.npz")

    lock = Lock.load(tmp_path / "lock.npz")
    assert lock.directions.any(axis=1).tolist() == [False, False, True]  # one German clip is too few
    means = {}
    for language, name in (("en", "talk.mp3"), ("fr", "cours.mp3")):
        frames, speech, _ = encode_lower(model, *next(detect_speech([read_audio(examples / name)[: 6 * SAMPLE_RATE]])))
        assert lock.languages[lock.votes(frames, speech).argmax()] == language
        means[language] = frames.mean(axis=0)
    toward_french = means["fr"] - means["en"]
    assert lock.directions[2] @ toward_french > 0.2 * np.linalg.norm(lock.directions[2]) * np.linalg.norm(toward_french)


@pytest.mark.model
def test_clips_without_speech_are_refused(model, monkeypatch, save):
    monkeypatch.setattr(training, "_FEWEST_CLIPS", 2)
    silent = [save(f"{size}.wav", encode([np.zeros(size)], "pcm_s16le", "wav", 0)) for size in (50, SAMPLE_RATE)]
    with pytest.raises(EarmarkError, match="'en' hold no speech"):
        training.train_lock(SimpleNamespace(model=model, workers=1), [Clip(path, "a", "en", "", "") for path in silent])
