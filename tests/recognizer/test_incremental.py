"""The encoder that keeps its past, against the same network on whole audio."""

import numpy as np
import pytest

from earmark.audio.decode import read_audio
from earmark.recognizer import incremental, mel
from earmark.recognizer.incremental import IncrementalEncoder
from earmark.recognizer.recognition import encode_lower

pytestmark = pytest.mark.model
STEP = 512


@pytest.fixture
def samples(examples):
    return read_audio(examples / "talk.mp3")[: 150 * STEP]


def distance(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize("cut", [2, 17, 40])
def test_later_frames_are_the_same_from_a_past_as_from_the_frames_that_it_stands_for(model, samples, cut):
    frames = model.subsample(mel.log_mel(samples))
    for graph in ("lower", "upper"):
        (whole, *_), past = model.run_layers(graph, frames, None, cut, 64)
        (later, *_), _ = model.run_layers(graph, frames[cut:], past)
        (alone, *_), _ = model.run_layers(graph, frames[cut:])
        assert distance(later, whole[cut:]) < 0.15
        assert distance(later[:2], whole[cut : cut + 2]) < distance(alone[:2], whole[cut : cut + 2]) / 2
        frames = whole


@pytest.mark.parametrize("seed", range(3))
def test_audio_in_any_blocks_gives_the_frames_of_the_whole(model, samples, seed):
    encoder, cuts = IncrementalEncoder(model), np.unique(np.random.default_rng(seed).integers(1, 150, 20)) * STEP
    for block in np.split(samples, cuts):
        encoder.add(block, np.ones(len(block) // STEP))
    assert distance(encoder.lower().hidden, encode_lower(model, samples, np.ones(1)).hidden) < 0.15


def test_each_call_computes_few_frames_and_frozen_ones_never_change(model, samples, monkeypatch):
    monkeypatch.setattr(incremental, "_RETURNED_FRAMES", 12)
    sizes, run_layers, frozen = [], model.run_layers, {}
    monkeypatch.setattr(model, "run_layers", lambda *given: sizes.append(len(given[1])) or run_layers(*given))
    encoder = IncrementalEncoder(model)
    for block in np.split(samples, 15):
        encoder.add(block, np.ones(10))
        encoder.lower()
        frames = encoder.upper(0)
        assert encoder.first + len(frames) == encoder.samples // 1280 and len(frames) <= 12 + 20
        for place, frame in enumerate(frames[: encoder.frozen - encoder.first], encoder.first):
            assert np.array_equal(frozen.setdefault(place, frame), frame)
    assert max(sizes) == 20 and len(frozen) == 60 - 16


def test_the_empty_bands_of_telephone_audio_stay_flat(model, samples, monkeypatch):
    spectrum, given, subsample = np.fft.rfft(samples), [], model.subsample
    spectrum[len(spectrum) // 2 :] = 0
    monkeypatch.setattr(model, "subsample", lambda rows, lead: given.append(rows) or subsample(rows, lead))
    encoder = IncrementalEncoder(model)
    for block in np.split(np.fft.irfft(spectrum).astype(np.float32) + 0.01, 10):
        encoder.add(block, np.ones(15))
    encoder.lower()
    spreads = given[0][10:].std(axis=0)
    assert spreads[-15:].max() < 0.2 and spreads[20:90].min() > 0.9
