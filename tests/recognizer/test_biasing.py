from collections import Counter
from itertools import pairwise
from math import exp, log

import numpy as np
import pytest
from helpers import Scripted, all_paths

from earmark import Term, Vocabulary
from earmark.recognizer import search as searching
from earmark.recognizer.biasing import TermTree, term_tree
from earmark.recognizer.english import english_odds
from earmark.recognizer.forcing import log_likelihood
from earmark.recognizer.search import Start, search
from earmark.recognizer.words import best_words
from earmark.text.lexicon import Lexicon
from earmark.text.words import word_key


def heard(terms, *script, language="en"):
    fake, frames = Scripted.of(*script)
    tree = term_tree(fake.token_table, Lexicon(Vocabulary(tuple(map(Term, terms))), language))
    return " ".join(w.text for w in best_words(*search(fake, frames, Start.after_text(fake).favouring(tree)), language))


@pytest.mark.parametrize("seed", range(8))
def test_unpruned_each_sentence_gains_exactly_the_bonuses_of_its_whole_terms(seed, monkeypatch):
    for name, value in {"BLANK_PENALTY": 0, "MIN_TOKEN_PROBABILITY": 1e-9, "MIN_DURATION_RATIO": 1e-9}.items():
        monkeypatch.setattr(searching, f"_{name}", value)
    rng, fake = np.random.default_rng(seed), Scripted(["▁a", "▁Ab", "▁c", "b"])
    frames = np.hstack([rng.dirichlet(np.ones(5), 4), np.zeros((4, 1)), rng.dirichlet(np.ones(2), 4), np.zeros((4, 2))])
    expected = Counter()

    def walk(time, text, probability):
        if time >= len(frames):
            words = tuple(filter(None, map(word_key, text.split("▁"))))
            phrases = sum(pair == ("c", "a") for pair in pairwise(words))
            expected[words] += probability * exp(2 * words.count("ab") + 3 * phrases)
            return
        for token, piece in enumerate([*fake.tokens, ""]):
            for duration in (1, 2):
                walk(time + duration, text + piece, probability * frames[time, token] * frames[time, 5 + duration])

    walk(0, "", 1)
    start = Start.after_text(fake).favouring(TermTree(fake.token_table, [(("ab",), 2), (("c", "a"), 3)]))
    graph, _ = search(fake, frames, start, searching.Beam(1e40, 999))
    found = Counter()
    for path in all_paths(graph):
        found[tuple(filter(None, (graph.words[arc] for arc in path)))] += exp(graph.scores[path].sum())
    assert dict(found) == pytest.approx(dict(expected), rel=1e-4)


@pytest.mark.parametrize(
    ("term", "script", "language", "plain", "favoured"),
    [
        ("Zirid", ["▁Z", {"ealot": 0.99, "ir": 0.01}, {None: 0.8, "id": 0.2}], "en", "Zealot", "Zirid"),
        ("Zirid", [{"▁sea": 0.9, "▁Zi": 0.1}, {None: 0.9, "ri": 0.1}, {None: 0.9, "d": 0.1}], "en", "sea", "Zirid"),
        ("Cytiva", ["▁Cyt", {"o": 0.99, "iva": 0.01}, "'", "s"], "en", "Cyto's", "Cytiva's"),
        ("thylakoid", ["▁thyla", {"co": 0.95, "ko": 0.05}, "ids"], "en", "thylacoids", "thylakoids"),
        ("Ormaison", ["▁d", "'", {"hor": 0.99, "Or": 0.01}, "maison"], "fr", "d'hormaison", "d'Ormaison"),
        ("Ris-Orangis", [{"▁riz": 0.99, "▁Ris": 0.01}, "▁Orangis"], "fr", "riz Orangis", "Ris Orangis"),
    ],
)
def test_a_term_wins_however_it_is_split_inflected_or_elided(term, script, language, plain, favoured):
    assert (heard([], *script, language=language), heard([term], *script, language=language)) == (plain, favoured)


@pytest.mark.parametrize(
    ("term", "script", "language"),
    [
        ("Zirid", [{"▁sea": 0.6, "▁Ziri": 0.4}, "▁then"], "en"),
        ("Zirid", [{"▁sea": 0.6, "▁Zirid": 0.4}, "ian"], "en"),
        ("Will", [{"▁well": 0.8, "▁Will": 0.2}], "en"),
        ("Saïs", [{"▁suis": 0.95, "▁sais": 0.05}], "fr"),
        ("ouais", [{"▁oui": 0.6, "▁ouais": 0.4}], "fr"),
    ],
)
def test_part_of_a_term_or_a_common_word_gains_little(term, script, language):
    assert heard([term], *script, language=language) == heard([], *script, language=language)


@pytest.mark.parametrize("seed", range(8))
def test_a_forced_text_has_the_probability_of_all_its_alignments(seed):
    rng, fake = np.random.default_rng(seed), Scripted(["▁a", "b", "c"])
    frames, tokens = np.hstack([rng.dirichlet(np.ones(4), 5), rng.dirichlet(np.ones(5), 5)]), rng.integers(3, size=3)

    def walk(time, written):
        if written == len(tokens) or time >= len(frames):
            return float(written == len(tokens))
        token, blank = frames[time, tokens[written]], frames[time, 3]
        return sum(
            chance * (token * walk(time + move, written + 1) + blank * walk(time + max(move, 1), written))
            for move, chance in enumerate(frames[time, 4:])
        )

    assert log_likelihood(fake, frames, fake.initial_state, tokens.tolist()) == pytest.approx(log(walk(0, 0)))


@pytest.mark.model
def test_english_tokens_lose_odds_only_in_french_where_no_english_is_heard(model):
    odds, (the,), (les,) = english_odds("fr", model.checkpoint, 0), *map(model.token_table.encode, ("the", "les"))
    assert odds[the] < 0.01 and odds[les] == odds[model.token_table.blank] == 1
    assert odds[the] < english_odds("fr", model.checkpoint, 0.1)[the] < 1
    unchanged = ("fr", model.checkpoint, 0.3), ("en", model.checkpoint, 0), ("fr", "other weights", 0)
    assert all(english_odds(*each) is None for each in unchanged)
