"""Finding speakers, on simulated places in the head's space."""

from itertools import pairwise, product

import numpy as np
import pytest

from earmark import Word
from earmark.speakers.clustering import forward_backward, speaker_posteriors
from earmark.speakers.head import SpeakerHead


def talk(turns, seed=0):
    """Words and their places, for turns of (voice, number of words). Voices and words scatter as real ones do."""
    rng = np.random.default_rng(seed)
    centres, said = rng.normal(0, 2, (12, 40)), np.repeat(*zip(*turns, strict=True))
    lasts = np.cumsum([length for _, length in turns]) - 1
    words = [Word("a." if n in lasts or n % 12 == 11 else "a", n * 0.3, n * 0.3 + 0.28) for n in range(len(said))]
    return words, centres[said] + rng.normal(0, 1.3, (len(said), 40)), said


def same_partition(found, said):
    return len(set(zip(found, said, strict=True))) == len(set(found)) == len(set(said))


@pytest.mark.parametrize("seed", range(10))
def test_posteriors_are_those_of_every_path_enumerated(seed):
    rng = np.random.default_rng(seed)
    scores, changes, expected = rng.normal(0, 2, (5, 3)), rng.uniform(0.01, 0.6, 4), np.zeros((5, 3))
    for path in product(range(3), repeat=5):
        moves = [1 - chance if a == b else chance / 2 for (a, b), chance in zip(pairwise(path), changes, strict=True)]
        expected[range(5), path] += np.exp(scores[range(5), path].sum()) * np.prod(moves)
    assert forward_backward(scores, changes) == pytest.approx(expected / expected.sum(axis=1, keepdims=True), abs=1e-8)


@pytest.mark.parametrize("count", [1, 2, 3, 5, 9])
@pytest.mark.parametrize("seed", range(3))
def test_the_number_of_voices_is_found_and_each_word_gets_its_own(count, seed):
    lengths = np.random.default_rng(seed).integers(3, 40, 8 * count)
    words, voices, said = talk([(turn % count, length) for turn, length in enumerate(lengths)], seed)
    assert same_partition(speaker_posteriors(words, voices, None).argmax(axis=1), said)


def test_a_voice_that_returns_after_an_hour_keeps_its_label():
    words, voices, said = talk([(0, 40), *[(1, 60), (2, 60)] * 100, (0, 40)])
    assert words[-40].start > 3600
    assert same_partition(speaker_posteriors(words, voices, None).argmax(axis=1), said)


def test_a_given_number_is_kept_to_and_spares_the_main_voices():
    words, voices, said = talk([(0, 80), (1, 80), (2, 12), (0, 80), (1, 80)])
    found = speaker_posteriors(words, voices, 2).argmax(axis=1)
    assert len(set(found)) == 2 and same_partition(found[said < 2], said[said < 2])
    assert speaker_posteriors(words[:1], voices[:1], 4).tolist() == [[1]]


def test_a_reply_that_sounds_like_both_voices_is_doubtful():
    words, voices, said = talk([(0, 60), (1, 1), (1, 60), (0, 60)])
    voices[60] = (voices[said == 0].mean(axis=0) + voices[said == 1].mean(axis=0)) / 2
    confidence = speaker_posteriors(words, voices, None).max(axis=1)
    assert confidence[60] < 0.7 < 0.8 < np.delete(confidence, 60).min()


def test_a_word_is_placed_at_the_mean_of_its_frames_even_past_the_edges():
    head, features = SpeakerHead(np.ones(1), np.full((1, 1), 2.0)), np.arange(10.0)[:, None]
    words = [Word("a", 9.9, 10), Word("b", 10.16, 10.4), Word("c", 10.9, 11)]
    assert head.embed(features, words, 10).ravel().tolist() == [-2, 4, 16]
    assert head.embed(features, [], 10).shape == (0, 1)


def test_speakers_that_exist_only_because_too_many_were_asked_for_are_doubtful():
    words, voices, said = talk([(0, 60), (1, 60)] * 2)
    chances = speaker_posteriors(words, voices, 3)
    for voice in (0, 1):
        own = chances[said == voice]
        assert (len(set(own.argmax(axis=1))) > 1) == (own.max() < 0.7)
