"""Following simulated voices, word by word."""

from types import SimpleNamespace

import numpy as np
import pytest

from earmark import Word
from earmark.speakers.tracking import VoiceTracker


def follow(turns, seed, count=None, words_a_turn=14, late=True):
    """Return each word's true voice, the number that it is given, and the tracker."""
    rng = np.random.default_rng(seed)
    truth, centres = np.repeat(turns, words_a_turn), rng.normal(0, 2, (max(turns) + 1, 40))
    places = centres[truth] + rng.normal(0, 3, (len(truth), 40))
    words = [Word("so" + "." * (n % 7 == 6), n * 0.3, n * 0.3 + 0.3) for n in range(len(truth))]
    head = SimpleNamespace(projection=np.zeros((1, 40)), embed=lambda rows, *_: rows)
    tracker = VoiceTracker(head, count)
    given = np.ones(len(words), int)
    for n in range(len(words)):
        if change := tracker(places[n : n + 3], 0, words[n : n + 3], 1)[0]:
            given[n - change.words_late * late :] = change.number
    return truth + 1, given, tracker


@pytest.mark.parametrize("seed", range(3))
def test_one_voice_never_changes_and_old_words_are_let_go(seed):
    _, given, tracker = follow([0] * 25, seed)
    assert set(given) == {1} and len(tracker._words) < 110


@pytest.mark.parametrize("seed", range(3))
def test_changes_are_marked_at_once_for_known_voices_even_after_a_long_absence(seed):
    truth, given, _ = follow([0, 0, 1, 0, 2, 1, *[0] * 12, 2, 1], seed, late=False)
    assert (given == truth).mean() > 0.93  # a new voice is marked late
    assert given[-28:].tolist() == truth[-28:].tolist()


@pytest.mark.parametrize("seed", range(3))
def test_a_new_voice_that_is_noticed_late_gets_its_whole_sentence(seed):
    truth, given, _ = follow([0, 0, 1, 2, 3], seed)
    assert given.tolist() == truth.tolist() != follow([0, 0, 1, 2, 3], seed, late=False)[1].tolist()


def test_no_more_voices_than_were_asked_for():
    assert set(follow([0, 1, 2, 3, 0, 1], 0, count=2)[1]) == {1, 2}
