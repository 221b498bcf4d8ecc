"""The adapter: its loss against every alignment enumerated, its training, and the text that it learns from."""

import numpy as np
import pytest
from build_adapter import Example, fit, loss_and_gradient, streamed
from transducer_loss import band
from verbatim import verbatim

from earmark import Word
from earmark.pipeline.engine import Engine
from earmark.recognizer.adapter import Adapter, shipped_adapter
from earmark.recognizer.incremental import IncrementalEncoder
from earmark.recognizer.pruning import Pruning

FRAMES, TOKENS = 4, [1, 2]  # of the blank and two tokens, the adapter knows the first two


def example(rng):
    written, times, moves = band(np.zeros(2, int), np.full(2, FRAMES), FRAMES)
    tokens, durations = rng.dirichlet(np.ones(3), len(times)), rng.dirichlet(np.ones(5), len(times))
    following, inputs = np.append(TOKENS, 0)[written], (rng.standard_normal((n, 6), np.float32) for n in (FRAMES, 3))
    outputs = np.hstack([tokens[:, :2], durations]), tokens[np.arange(len(times)), following]
    return Example(*inputs, written, times, moves, *outputs, np.where(following < 2, following, -1)), tokens, durations


@pytest.mark.parametrize("seed", range(5))
def test_the_loss_sums_every_alignment_and_the_gradient_is_its_slope(seed):
    made, tokens, durations = example(rng := np.random.default_rng(seed))
    corrections = rng.normal(0, 1, made.adapted.shape)
    tokens[:, :2] *= np.exp(corrections[:, :2])
    tokens, durations = (p / p.sum(axis=1, keepdims=True) for p in (tokens, durations * np.exp(corrections[:, 2:])))

    def total(written, time):
        if time >= FRAMES:
            return float(written == len(TOKENS))
        point, found = written * FRAMES + time, 0
        for step, chance in enumerate(durations[point]):
            found += chance * tokens[point, 0] * total(written, time + max(step, 1))
            if written < len(TOKENS):
                found += chance * tokens[point, TOKENS[written]] * total(written + 1, time + step)
        return found

    loss, gradient = loss_and_gradient(made, corrections)
    assert loss == pytest.approx(-np.log(total(0, 0)), rel=1e-5)
    step = rng.normal(0, 1e-4, corrections.shape)
    assert loss_and_gradient(made, corrections + step)[0] - loss == pytest.approx((gradient * step).sum(), abs=1e-7)


def test_a_saved_adapter_lowers_the_loss_that_it_was_trained_on(tmp_path):
    examples = [example(np.random.default_rng(seed))[0] for seed in range(60)]
    Adapter("", np.arange(2), *fit(examples)).save(tmp_path / "a.npz")
    adapter, before, after = Adapter.load(tmp_path / "a.npz"), 0, 0
    for made in examples:
        corrections = np.log(np.hstack(adapter.factors(made.frames[made.times], made.states[made.written])))
        before += loss_and_gradient(made, 0 * corrections)[0]
        after += loss_and_gradient(made, corrections)[0]
    assert after < 0.95 * before


def test_the_shipped_adapter_is_for_french_and_the_published_weights_alone():
    published = Pruning.load().checkpoint
    assert shipped_adapter("fr", published) and not shipped_adapter("fr", "") and not shipped_adapter("en", published)


def test_live_captions_have_an_adapter_of_their_own_for_the_same_tokens():
    filed, live = (shipped_adapter("fr", Pruning.load().checkpoint, live) for live in (False, True))
    assert np.array_equal(filed.tokens, live.tokens) and not np.allclose(filed.output, live.output)


@pytest.mark.model
def test_the_stream_that_it_learns_from_gives_each_frame_once_and_in_order(monkeypatch):
    def numbered(encoder, push):
        return encoder.first + np.arange(len(upper(encoder, push)))

    upper, noise = IncrementalEncoder.upper, np.random.default_rng(0).normal(0, 0.1, 250 * 512).astype(np.float32)
    monkeypatch.setattr(IncrementalEncoder, "upper", numbered)
    assert streamed(Engine(), "fr", noise).tolist() == list(range(100))


def test_spanish_borrows_the_blank_and_the_durations_and_no_french_word():
    french, spanish = (shipped_adapter(code, Pruning.load().checkpoint) for code in ("fr", "es"))
    frames, states = np.random.default_rng(0).normal(0, 0.1, (2, 3, 640)).astype(np.float32)
    (tokens, durations), (blank, borrowed) = french.factors(frames, states), spanish.factors(frames, states)
    assert spanish.tokens.tolist() == [8192]
    assert np.hstack([blank, borrowed]) == pytest.approx(np.hstack([tokens[:, :1], durations]), rel=1e-4)


@pytest.mark.parametrize(
    ("said", "heard", "expected"),
    [
        ("il a il a mal hein", "Il a mal.", "Il a il a mal. Hein"),
        ("elle a pas vingt ans", "Elle n'a pas 20 ans.", "Elle a pas 20 ans."),
        ("est ce que heu y a du pa- pain", "Est-ce que euh il y a du pain", "Est-ce que euh il y a du pain"),
        ("bah oui c'est DURAND", "Oui, c'est Duran.", "Bah oui, c'est Durand."),
        ("bonjour", "Yeah.", ""),
    ],
)
def test_the_target_has_the_words_that_were_said_in_the_recognisers_style(said, heard, expected):
    said, heard = ([Word(text, 1 + n, 2 + n) for n, text in enumerate(words.split())] for words in (said, heard))
    assert " ".join(word.text for word in verbatim(said, heard, 20, "fr")) == expected
