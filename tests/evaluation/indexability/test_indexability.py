"""True indexability, checked against the slow and literal way of working it out, and the paper's measures."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from helpers import ctm, made_up_speech, misheard

from earmark import Archive
from earmark.archive.search.ranking import parse_query, saturation
from earmark.evaluation.indexability import postings, subsets
from earmark.evaluation.indexability.perceptron import distortion, f_measure, fit_perceptron, rms, well_classified
from earmark.evaluation.indexability.retrieval import Retrieval, known_item_queries
from earmark.text.terms import analyse


def corpus(seed, segments):
    rng = np.random.default_rng(seed)
    said = made_up_speech(rng, segments, 120)
    said += said[:8] * 3  # repeated segments tie in the ranking
    heard = [[word.rstrip("?") for word in misheard(rng, words, rng.random() / 2, said[0])] for words in said]
    texts = [" ".join(rng.choice(words, rng.integers(1, 4))) for words in said]
    texts += [f'"{" ".join(words[:2])}" {said[0][0]}' for words in said[:20]] + texts[:5] + ["unheard"]
    return said, heard, texts


def documents(texts):
    return [analyse(words, "en") for words in texts]


def slow_top(archive, statistics, text):
    query, scored = parse_query(text, "en"), []
    mean = sum(map(len, statistics)) / len(statistics)
    document_frequency = {term: sum(term[3:] in words for words in statistics) for term in query.terms}
    for number, words in enumerate(archive):
        score = sum(
            math.log(1 + (len(statistics) - held + 0.5) / (held + 0.5))
            * saturation(words.count(term[3:]), len(words), mean)
            for term, held in document_frequency.items()
            if term[3:] in words
        )
        if score and all(f" {' '.join(phrase.written)} " in f" {' '.join(words)} " for phrase in query.phrases):
            scored.append((-round(score, 9), number))
    return [number for _, number in sorted(scored)[:20]]


def short_ones(texts):
    """The queries that the engine of subsets takes, with a phrase among them."""
    words = [list(dict.fromkeys(text.split())) for text in texts if '"' not in text]
    return [*map(" ".join, words), *(text.rpartition(" ")[0] for text in texts if '"' in text)]


@pytest.mark.parametrize(("seed", "engine"), [(0, postings), (1, postings), (2, subsets), (3, subsets)])
def test_it_is_what_ranking_everything_again_gives(seed, engine, monkeypatch):
    said, heard, texts = corpus(seed, 40)
    heard[3], texts = [], short_ones(texts) if engine is subsets else texts
    monkeypatch.delattr(postings if engine is subsets else subsets, "entering")
    outcome = Retrieval(documents(said), [parse_query(text, "en") for text in texts]).compare(documents(heard))
    tops = [slow_top(said, said, text) for text in texts]
    for number in [*range(0, len(said), 4), 3]:
        before = np.array([number in top for top in tops])
        after = np.array(
            [number in slow_top([*said[:number], heard[number], *said[number + 1 :]], said, t) for t in texts]
        )
        assert outcome.damage[number] == (before != after).sum()
        assert outcome.indexability[number] == pytest.approx(2 * (before & after).sum() / (before.sum() + after.sum()))


@pytest.mark.parametrize("seed", range(3))
def test_both_engines_find_the_same_among_many_ties_and_versions(seed):
    rng = np.random.default_rng(seed)
    said = documents(made_up_speech(rng, 150, 40) * 3)
    segments, queries = rng.integers(len(said), size=900), known_item_queries(said, 3000, seed)
    versions = [said[number][rng.integers(3) :] + said[number - 1][: rng.integers(3)] for number in segments]
    too_long = parse_query("nobody ever utters quadruple xylophones", "en")
    shared, one_by_one = Retrieval(said, queries), Retrieval(said, [*queries, too_long])
    assert np.array_equal(shared.found(), one_by_one.found())
    changes = [sorted(zip(*own.changes(versions, segments), strict=True)) for own in (shared, one_by_one)]
    assert changes[0] == changes[1] and {before for *_, before in changes[0]} == {0, 1}


def test_no_query_finds_nothing():
    said = documents([["alpha"], []])
    assert not Retrieval(said, []).compare(said).after.any()


def test_it_agrees_with_really_reindexing_one_segment_at_a_time(save, tmp_path):
    """The real index also moves its statistics a little, which the definition holds fixed."""
    said, heard, texts = corpus(5, 150)
    across = {f'"{before[-1]} {after[0]}"' for before, after in pairwise(said)}  # phrases that span two segments
    texts = [text for text in texts if text.rpartition(" ")[0] not in across]
    retrieval = Retrieval(documents(said), [parse_query(text, "en") for text in texts])
    outcome, gaps = retrieval.compare(documents(heard)), []
    with Archive(tmp_path / "a", create=True) as archive:
        archive.add(save("said.ctm", ctm("said", " | ".join(map(" ".join, said)))), "en")

        def tops():
            return [[hit.segment - 1 for hit in archive.search(text, exact=True)] for text in texts]

        correct, (queries, found) = tops(), retrieval.found()
        for text, top in zip(texts, correct, strict=True):
            assert top == found[queries == retrieval.queries.index(parse_query(text, "en"))].tolist()
        for number in range(0, len(said), 7):
            correction = archive.correct(archive.segment(number + 1), " ".join(heard[number]))
            before, after = (np.array([number in top for top in own]) for own in (correct, tops()))
            gaps.append(abs(outcome.indexability[number] - 2 * (before & after).sum() / (before.sum() + after.sum())))
            archive.undo(correction)
    assert np.mean(gaps) < 0.02 < np.nanstd(outcome.indexability) / 4


def test_a_perfect_transcript_loses_nothing_and_an_unfound_segment_has_no_value():
    said = documents([["alpha", "beta"], ["gamma"], []])
    outcome = Retrieval(said, [parse_query("alpha", "en")]).compare(said)
    assert outcome.indexability[0] == 1 and np.isnan(outcome.indexability[1:]).all() and not outcome.damage.any()


def test_known_items_follow_length_and_rarity():
    said = documents([["common", "rare", "common"], ["common"], []])
    queries = known_item_queries(said, 12_000)
    single = Counter(query.terms for query in queries)
    rare, common = math.log(1 + 2.5 / 1.5), math.log(1 + 1.5 / 2.5)
    assert single["en:rare",] / 12_000 == pytest.approx(3 / 4 / 3 * rare / (rare + common), abs=0.01)
    assert single["en:common", "en:rare"] / 12_000 == pytest.approx(3 / 4 * 2 / 3, abs=0.015)


def test_the_perceptron_has_ten_hidden_cells_and_learns_a_curve():
    inputs = np.random.default_rng(0).random((600, 2))
    perceptron = fit_perceptron(inputs, target := inputs[:, 0] ** 2 * inputs[:, 1])
    assert perceptron.hidden.shape == (3, 10) and rms(perceptron(inputs), target) < 0.02
    assert perceptron(np.array([[np.nan, 0.5]])) == pytest.approx(0.125, abs=0.03)


def test_the_papers_measures():
    true, predicted = np.array([0, 0.5, 1.0]), np.array([0.3, 0.75, 0.6])
    assert distortion(predicted, true) == pytest.approx((0.5 + 0.4) / 2)
    assert rms(predicted, true) == pytest.approx(math.sqrt((0.09 + 0.0625 + 0.16) / 3))
    assert (well_classified(predicted, true, 0.7), f_measure(predicted, true, 0.7)) == (pytest.approx(1 / 3), 0.5)
