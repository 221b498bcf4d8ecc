"""Putting the pieces of a recording together."""

from itertools import pairwise

import numpy as np
import pytest

from earmark.audio.pieces import Piece
from earmark.audio.speech import STEP
from earmark.pipeline.assemble import Assembly, seam
from earmark.pipeline.pieces import RecognizedPiece, within_speech
from earmark.transcript import Gap, Word, ordered
from earmark.units import SAMPLE_RATE


@pytest.mark.parametrize("seed", range(50))
def test_a_seam_neither_loses_nor_doubles_words_whose_times_moved(seed):
    rng = np.random.default_rng(seed)
    said = [Word(f"w{n}", n * 0.3, n * 0.3 + 0.3) for n in range(40)]

    def heard(words):
        return [
            Word(w.text, w.start + shift, w.end + shift)
            for w, shift in zip(words, rng.uniform(-0.2, 0.2, len(words)), strict=True)
        ]

    before, after = [*heard(said[:26]), Word("invented.", 7.8, 8)], [Word("ment", 4, 4.2), *heard(said[14:])]
    kept, skipped = seam(before, after, 6)
    assert [word.text for word in before[:kept] + after[skipped:]] == [word.text for word in said]


@pytest.mark.parametrize("seed", range(30))
def test_times_come_out_ordered_and_never_empty(seed):
    rng = np.random.default_rng(seed)
    starts = np.sort(rng.integers(0, 26, 30)) * 0.08
    words = list(ordered([Word("w", start, start + rng.choice([0, 0.08, 0.5])) for start in starts], 0.1, 2.0))
    assert all(0.1 <= word.start < word.end <= 2.0 for word in words)
    assert all(word.end <= following.start for word, following in pairwise(words))


def test_a_gap_that_the_other_side_of_an_overlap_heard_is_no_gap():
    def piece(start):
        return Piece(start * SAMPLE_RATE, np.zeros(10 * SAMPLE_RATE), np.zeros(1))

    assembly = Assembly()
    assembly.add(piece(0), RecognizedPiece("en", [Word("one", 6, 7)], [Gap(1, 3), Gap(8.5, 10)], np.zeros((1, 2))))
    assembly.add(piece(7), RecognizedPiece("en", [Word("two", 9, 9.5)], [], np.zeros((1, 2))))
    transcript = assembly.transcript(None, 17)
    assert (transcript.text, transcript.gaps) == ("One two.", (Gap(1, 3),))


@pytest.mark.parametrize("shift", [-0.4, -0.1, 0, 0.2])
def test_words_are_trimmed_to_the_sound_around_a_pause(shift):
    samples = np.zeros(96 * STEP)
    samples[32 * STEP : 64 * STEP] = np.random.default_rng(0).normal(0, 0.1, 32 * STEP)
    said = [Word("a", 1.024 + shift, 1.3 + shift), Word("b", 1.3 + shift, 1.8), Word("c", 1.8, 2.3)]
    first, _, last = within_speech(Piece(0, samples, np.ones(96)), said)
    assert (first.start, last.end) == pytest.approx((1.024 + max(shift, 0), 2.048))


def test_a_word_far_inside_what_the_detector_took_for_a_pause_stays():
    samples, word = np.random.default_rng(0).normal(0, 0.1, 128 * STEP), Word("oui", 2, 2.2)
    assert list(within_speech(Piece(0, samples, np.repeat([1.0, 0, 0, 1], 32)), [word])) == [word]
