from collections import Counter
from math import exp

import numpy as np
import pytest
from helpers import Scripted, all_paths

from earmark.confidence.measures import sentence_confidence
from earmark.recognizer import search as searching
from earmark.recognizer.search import search
from earmark.recognizer.words import best_words
from earmark.text.words import word_key


def recognised(*script, language="en"):
    graph, spellings = search(*Scripted.of(*script))
    return graph, best_words(graph, spellings, language)


@pytest.mark.parametrize("seed", range(10))
def test_unpruned_the_graph_holds_every_sentence_with_its_exact_probability(seed, monkeypatch):
    for name, value in {
        "BLANK_PENALTY": 0,
        "MIN_TOKEN_PROBABILITY": 1e-9,
        "MIN_DURATION_RATIO": 1e-9,
    }.items():
        monkeypatch.setattr(searching, f"_{name}", value)
    rng, fake = np.random.default_rng(seed), Scripted(["▁a", "▁A", "▁b", "b", "."])
    frames = np.hstack([rng.dirichlet(np.ones(6), 4), np.zeros((4, 1)), rng.dirichlet(np.ones(2), 4), np.zeros((4, 2))])
    expected = Counter()

    def walk(time, text, probability):
        if time >= len(frames):
            expected[tuple(filter(None, map(word_key, text.split("▁"))))] += probability
            return
        for token, piece in enumerate([*fake.tokens, ""]):
            for duration in (1, 2):
                walk(time + duration, text + piece, probability * frames[time, token] * frames[time, 6 + duration])

    walk(0, "", 1)
    graph, _ = search(fake, frames, beam=searching.Beam(1e40, 999))
    found = Counter()
    for path in all_paths(graph):
        found[tuple(filter(None, (graph.words[arc] for arc in path)))] += exp(graph.scores[path].sum())
    assert dict(found) == pytest.approx(dict(expected), rel=1e-4)


def test_case_punctuation_and_splits_of_one_word_are_pooled():
    graph, words = recognised({"▁so": 0.3, "▁So": 0.3, "▁sew": 0.4}, {",": 0.6, None: 0.4}, "▁then")
    assert [word.text.lower() for word in words] == ["so,", "then"]
    assert sentence_confidence(graph, [words[0].arcs[0]]) == pytest.approx([0.6])


@pytest.mark.parametrize(
    ("tokens", "language", "expected"),
    [
        ("▁aujourd ' hui ▁puis - je ▁ ?", "fr", ["aujourd'hui", "puis-je\u00a0?"]),
        ("▁ 2 0 ▁ 0 0 0 ▁ € .", "fr", ["20\u00a0000\u00a0€."]),
        ("▁ 1 9 8 4 ▁ 3 0 0", "fr", ["1984", "300"]),
        ("▁ 2 0 ▁ 3 0 0", "en", ["20", "300"]),
        ("▁ . ▁l <unk> eau", "fr", ["leau"]),
    ],
)
def test_words_are_whole(tokens, language, expected):
    assert [word.text for word in recognised(*tokens.split(), language=language)[1]] == expected


def test_a_word_ends_when_it_does_not_when_the_next_begins():
    graph, words = recognised(None, "▁a", None, None, ".", "▁b")
    assert (graph.starts[words[0].arcs[0]], graph.ends[words[0].arcs[0]]) == pytest.approx((0.08, 0.16))


def test_a_model_that_never_advances_is_stopped():
    graph, _ = search(Scripted(["▁a"]), np.array([[1.0, 0, 1, 0, 0, 0, 0]] * 3))
    assert [graph.words[arc] for arc in graph.best_path()].count("a") == 30
