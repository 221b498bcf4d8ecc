"""Each simulated condition is measured against what its docstring promises."""

import time
from functools import partial

import numpy as np
import pytest
import synthetic
from scipy import signal

from earmark.text.espeak import SYNTHESIS_RATE, synthesize
from earmark.training import augment
from earmark.units import SAMPLE_RATE


def tone(hertz, seconds=1.0):
    return (0.1 * np.sin(2 * np.pi * hertz * np.arange(int(seconds * SAMPLE_RATE)) / SAMPLE_RATE)).astype(np.float32)


def draws(condition, samples, count=60):
    return [condition(samples, np.random.default_rng(seed)) for seed in range(count)]


def decibels(louder, quieter):
    return 10 * np.log10(np.var(louder) / np.var(quieter))


def power(samples, low, high):
    """The mean power density between two frequencies, in decibels."""
    hertz, density = signal.welch(samples, SAMPLE_RATE, nperseg=1024)
    return 10 * np.log10(density[(low <= hertz) & (hertz <= high)].mean())


def pitch(samples):
    return np.abs(np.fft.rfft(samples)).argmax() * SAMPLE_RATE / len(samples)


def assert_spans(values, low, high, *, error, reach):
    """The values stay in the range, but for the `error` of measuring them, and come within `reach` of both ends."""
    assert low - error <= min(values) <= low + reach
    assert high - reach <= max(values) <= high + error


VOICE = tone(440)
BABBLE = partial(augment.babble, voices=[tone(700, 0.3), tone(900, 2)])
CONDITIONS = {name: getattr(augment, name) for name in ("noise", "room", "telephone", "codec", "speed")}
CONDITIONS["babble"] = BABBLE


@pytest.mark.parametrize("name", CONDITIONS)
def test_a_seed_fixes_the_result_and_the_input_is_untouched(name):
    samples = VOICE.copy()
    first, again = (draws(CONDITIONS[name], samples, 4) for _ in range(2))
    assert all(map(np.array_equal, first, again))
    assert len({result.tobytes() for result in first}) > 1
    assert first[0].dtype == np.float32
    assert np.array_equal(samples, VOICE)


@pytest.mark.parametrize("name", CONDITIONS)
def test_silence_stays_silent(name):
    assert np.abs(draws(CONDITIONS[name], np.zeros(4000, np.float32), 1)[0]).max() < 1e-3


@pytest.mark.parametrize("name", ["noise", "babble", "room", "telephone"])
@pytest.mark.parametrize("length", [101, 4000, 4001])
def test_the_length_is_kept(name, length):
    assert len(draws(CONDITIONS[name], VOICE[:length], 1)[0]) == length


@pytest.mark.parametrize("ratio", [-5, 0, 35])
def test_mixing_gives_the_ratio_asked_for(ratio):
    assert decibels(VOICE, augment.mix(VOICE, 50 * tone(1000), ratio) - VOICE) == pytest.approx(ratio, abs=0.01)


def test_noise_is_0_to_15_db_down_between_white_and_brown_and_wanders():
    voice = tone(440, 3)
    noises = [result - voice for result in draws(augment.noise, voice)]
    assert_spans([decibels(voice, noise) for noise in noises], 0, 15, error=0.01, reach=2)
    per_octave = [(power(noise, 400, 800) - power(noise, 3200, 6400)) / 3 for noise in noises]
    assert_spans(per_octave, 0, 6, error=0.4, reach=1)
    swings = [np.ptp(20 * np.log10(np.diff(noise, prepend=0).reshape(12, -1).std(axis=1))) for noise in noises]
    assert max(swings) > 8


def test_babble_is_three_to_six_voices_4_to_16_db_down():
    pitches = np.arange(1000, 7000, 20)
    babble = partial(augment.babble, voices=[tone(hertz, 0.5) * hertz for hertz in pitches])
    crowds = [result - VOICE for result in draws(babble, VOICE)]
    assert_spans([decibels(VOICE, crowd) for crowd in crowds], 4, 16, error=0.01, reach=2)
    levels = [np.abs(np.fft.rfft(crowd))[pitches] for crowd in crowds]
    counts = np.array([(level > 0.9 * level.max()).sum() for level in levels])
    assert np.isin(counts, [3, 4, 5, 6]).mean() > 0.9  # a voice drawn twice is louder than the rest
    assert {3, 6} <= set(counts) and counts.max() == 6


def test_a_room_reverberates_for_300_ms_to_a_second_from_near_or_far():
    responses = draws(augment.room, signal.unit_impulse(2 * SAMPLE_RATE).astype(np.float32))
    times, direct = [], []
    for energy in np.square(responses, dtype=float):
        remaining = energy[:0:-1].cumsum()[::-1] / energy[1:].sum()  # Schroeder's decay curve
        times.append(3 * ((remaining < 10**-0.5) & (remaining > 10**-2.5)).sum() / SAMPLE_RATE)  # from 20 dB to 60
        direct.append(10 * np.log10(energy[0] / energy[1:].sum()))
        assert energy.sum() == pytest.approx(1, abs=1e-3)
    assert_spans(times, 0.3, 1, error=0.05, reach=0.1)
    assert_spans(direct, -6, 6, error=0.1, reach=2)


@pytest.mark.parametrize(
    ("hertz", "least", "most"),
    [(100, 50, np.inf), (300, 2, 4), (500, -1, 1), (2800, -1, 1), (3400, 2, 4), (6000, 40, np.inf)],
)
def test_the_telephone_passes_300_to_3400_hz(hertz, least, most):
    sent = tone(hertz, 8)
    heard = draws(augment.telephone, sent, 1)[0]
    before, after = (np.abs(np.fft.rfft(samples[SAMPLE_RATE:]))[7 * hertz] for samples in (sent, heard))
    assert least < 20 * np.log10(before / after) < most


def test_the_telephone_hisses():
    for heard in draws(augment.telephone, VOICE, 10):
        assert 25 < power(heard, 400, 480) - power(heard, 1000, 3000) < 60


def test_codecs_run_at_6_to_10_kbits_and_keep_the_sound(monkeypatch):
    encode, rates = augment.encode, {}

    def measured(blocks, codec, container, bit_rate):
        encoded = encode(blocks, codec, container, bit_rate)
        rates[codec, bit_rate] = len(encoded) * 8 / 3 / 1000
        return encoded

    monkeypatch.setattr(augment, "encode", measured)
    voice = augment.mix(tone(440, 3), np.random.default_rng(0).standard_normal(3 * SAMPLE_RATE), 20)
    for heard in draws(augment.codec, 100 * voice, 12):
        assert len(heard) / SAMPLE_RATE == pytest.approx(3, abs=0.15)  # some codecs pad to whole frames
        assert pitch(heard) == pytest.approx(440, abs=2)
        assert power(heard, 400, 480) - power(heard, 1280, 1360) > 25  # clipping would add this third harmonic
    assert {codec for codec, _ in rates} == {"libopus", "libmp3lame", "aac"}
    assert all(5 < rate < 13 for rate in rates.values()), rates  # with the containers' own bytes


def test_speed_runs_from_15_percent_slower_to_35_percent_faster_pitch_and_all():
    results = draws(augment.speed, VOICE)
    factors = [len(VOICE) / len(result) for result in results]
    assert_spans(factors, 0.85, 1.35, error=0.001, reach=0.001)
    assert [pitch(result) / 440 for result in results] == pytest.approx(factors, abs=0.005)


def test_trimming_drops_the_quiet_ends_keeps_pauses_and_evens_the_level():
    quiet = tone(440) / 100
    clip = np.concatenate([quiet, VOICE, quiet, VOICE / 8, quiet])
    trimmed = augment.trimmed(clip)
    assert 3 < len(trimmed) / SAMPLE_RATE < 3.1
    assert augment.trimmed(clip / 20) == pytest.approx(trimmed, abs=1e-5)
    assert len(augment.trimmed(VOICE)) == len(VOICE)
    assert len(augment.trimmed(VOICE[:50])) == 50


def test_a_new_process_makes_the_same_synthetic_speech():
    """This voice has a random breath, which eSpeak NG seeds with the clock's second."""
    first = synthetic.speak("The river is cold.", "en-us+f2")
    time.sleep(1)
    assert np.array_equal(first, synthetic.speak("The river is cold.", "en-us+f2"))


def test_synthetic_speech_comes_at_our_sample_rate_and_the_pace_asked_for():
    text = "Today we follow a river from the mountains to the sea and measure its water every morning"
    slow, fast = (len(augment.speak(text, "en-us", pace)) / SAMPLE_RATE for pace in (120, 240))
    assert slow == pytest.approx(len(synthesize(text, "en-us", 120)) / 2 / SYNTHESIS_RATE, rel=0.05)
    assert slow / fast == pytest.approx(2, rel=0.15)
