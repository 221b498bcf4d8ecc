from dataclasses import replace

import numpy as np
import pytest
from helpers import spoken

from earmark import Term, Vocabulary, Word
from earmark.confidence.listed import TermMatch
from earmark.streaming.settling import (
    Provisional,
    count_before_cut,
    count_before_number,
    count_before_phrase,
    count_repeated,
    count_settled,
    count_whole_terms,
    followed,
    rest_of_compound,
)
from earmark.text.lexicon import Lexicon


@pytest.mark.parametrize("seed", range(60))
def test_a_pass_resumes_after_the_final_words_though_times_move(seed):
    rng = np.random.default_rng(seed)
    said = spoken("so we said that the river was very very cold in a way and it rose", pace=0.3).words
    cut, shift = rng.integers(3, 13), rng.uniform(-0.2, 0.45)
    heard = [replace(word, start=word.start + shift, end=word.end + shift) for word in said]
    assert count_repeated(said[:cut], heard, "en") == cut


def test_a_pass_that_splits_or_skips_the_final_words_resumes_in_the_right_place():
    final = [Word("walk", 0, 0.4), Word("around", 0.4, 0.9)]
    split = [Word("walk", 0, 0.4), Word("a", 0.4, 0.5), Word("round,", 0.5, 1), Word("it", 1, 1.1)]
    assert count_repeated(final, split, "en") == 3
    assert count_repeated(final, [Word("Next", 1.1, 1.4), Word("one", 1.4, 1.6)], "en") == 0


@pytest.mark.parametrize("shift", [-0.1, 0, 0.15, 0.3])
@pytest.mark.parametrize(
    ("language", "short", "long"),
    [("en", "Dr.", "Doctor"), ("en", "Mr.", "mister"), ("en", "20", "twenty"), ("fr", "M.", "monsieur")],
)
def test_a_word_that_the_next_pass_spells_otherwise_is_not_written_twice(language, short, long, shift):
    for first, second in ((short, long), (long, short)):
        final, later = (spoken(f"our guide is {text} Roy", pace=0.3).words for text in (first, second))
        heard = [replace(word, start=word.start + shift, end=word.end + shift) for word in later]
        assert count_repeated(final[:4], heard, language) == 4


def a_pass(text):
    return [Provisional(word, 0.8) for word in spoken(text, pace=0.5).words]


def test_a_word_is_final_when_old_enough_and_heard_twice_or_when_overdue():
    words = a_pass("one two three four")
    third, last, twice = words[2].word.end, words[3].word.end, followed(words, words)
    assert [count_settled(twice, now) for now in (third + 0.2, third + 0.4, last + 0.5, last + 0.8)] == [2, 3, 3, 4]
    changed = followed(a_pass("one two tree"), words)
    assert [count_settled(changed, third + age) for age in (0.8, 0.9)] == [2, 3]


@pytest.mark.parametrize(
    ("text", "passes", "posterior", "age", "final"),
    [
        ("je ne", 2, 0.6, 0.35, 1),
        ("je ne", 2, 0.4, 0.5, 0),
        ("river was", 1, 0.9, 0.5, 1),
        ("river was", 1, 0.9, 0.35, 0),
        ("river was", 1, 0.7, 0.5, 0),
        ("je ne", 1, 1, 0.5, 0),
        ("je ne sais", 1, 1, 0.5, 1),
    ],
)
def test_a_word_that_one_pass_has_heard_must_be_older_surer_and_whole(text, passes, posterior, age, final):
    words = [Provisional(word, posterior, passes) for word in spoken(text, pace=0.2).words]
    assert count_settled(words, words[0].word.end + age) == final


@pytest.mark.parametrize(
    ("text", "age", "final"), [("the van der", 0.7, 1), ("the van der", 2, 3), ("the van was", 0.7, 3)]
)
def test_the_beginning_of_a_listed_phrase_waits_a_while_for_its_end(text, age, final):
    words, lexicon = a_pass(text), Lexicon(Vocabulary((Term("van der Waals"),)), "en")
    assert count_before_phrase(words, 3, words[-1].word.end + age, lexicon) == final


@pytest.mark.parametrize(
    ("language", "text", "settled", "age", "final"),
    [
        ("en", "about twenty for", 2, 0.1, 1),
        ("en", "about twenty for us", 3, 0.1, 3),
        ("en", "about two hundred", 2, 0.1, 1),
        ("en", "about two hundred and a", 4, 0.1, 1),
        ("en", "about twenty", 2, 0.7, 2),
        ("en", "about twenty for", 2, 3, 2),
        ("en", "about two days", 2, 0.1, 2),
        ("fr", "environ vingt et a", 3, 0.1, 1),
        ("fr", "voici une maison", 2, 0.1, 2),
    ],
)
def test_a_number_that_goes_in_digits_waits_a_while_for_the_next_word(language, text, settled, age, final):
    words = a_pass(text)
    assert count_before_number(words, settled, words[-1].word.end + age, language, ()) == final


@pytest.mark.parametrize(("count", "age", "final"), [(1, 0.5, 1), (2, 0.5, 1), (2, 2, 3), (3, 0.5, 3)])
def test_a_term_becomes_final_as_a_whole(count, age, final):
    words, term = a_pass("in New York now"), TermMatch(1, 3, "New York", "spelled", {})
    assert count_whole_terms(words, count, words[1].word.end + age, [term]) == final


def test_a_word_that_is_heard_twice_as_it_freezes_does_not_repeat_the_final_words():
    final = [Word("curiosity", 10.4, 10.9), Word("has", 11, 11.2), Word("nothing", 11.2, 11.4), Word("on", 11.5, 11.6)]
    later = [
        Word("nothing", 11.3, 11.5),
        Word("nothing", 11.5, 11.8),
        Word("on", 11.8, 11.9),
        Word("earth", 11.9, 12.2),
    ]
    assert count_repeated(final, [*final[:2], *later], "en") == 5


def test_a_word_keeps_its_history_when_another_comes_before_it():
    second = followed(a_pass("river was"), a_pass("the river was"))
    third = followed(second, a_pass("the river is"))
    assert [(each.passes, each.earlier_posterior) for each in third] == [(2, 0.8), (3, 0.8), (1, 0)]


@pytest.mark.parametrize(
    ("final", "heard", "start", "rest"),
    [
        ("one", "one-armed", 0, "armed"),
        ("Grand,", "grand-père.", 0.1, "père."),
        ("c'est", "c'est-à-dire", 0, "à-dire"),
        ("one", "one-armed", 1, ""),
        ("it", "it's", 0, ""),
        ("two", "one-armed", 0, ""),
    ],
)
def test_a_word_that_grows_into_a_compound_is_not_written_twice(final, heard, start, rest):
    assert rest_of_compound(Word(final, 0, 0.3), Word(heard, start, start + 0.7)) == rest


def test_only_an_unlikely_word_at_the_cut_is_taken_to_be_invented():
    words = a_pass("I never used to")
    assert count_before_cut(words, [0.1, 0.9, 0.9, 0.1], now=1.9) == 3
    assert count_before_cut(words, [0.1, 0.9, 0.1, 0.9], now=1.9) == 4
