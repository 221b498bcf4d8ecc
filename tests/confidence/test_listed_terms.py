import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from helpers import Scripted, spoken
from synthetic import speak

from earmark import Alternative, Confidence, Partial, Term, Vocabulary, Word
from earmark.audio.decode import read_audio
from earmark.confidence.judge import ConfidenceJudge
from earmark.confidence.listed import homophone_terms, spelled_terms
from earmark.confidence.respelling import respelled, terms_in
from earmark.recognizer.biasing import term_tree
from earmark.recognizer.forcing import heard_unbiased
from earmark.recognizer.lock import Lock
from earmark.recognizer.recognition import Recognition
from earmark.recognizer.search import Start, search
from earmark.recognizer.words import best_words
from earmark.streaming.recognizer import LiveRecognizer
from earmark.text.lexicon import Lexicon


def listed(terms):
    return Vocabulary(tuple(Term(*term.split(" = ")) for term in terms))


def written(text, terms, language="en", **changes):
    words = [replace(word, **{"confidence": 0.9} | changes) for word in spoken(text).words]
    return respelled(words, spelled_terms(Lexicon(listed(terms), language), words))


@pytest.mark.parametrize(
    ("heard", "terms", "language", "expected"),
    [
        ("at zagg, Ifeng's unit", ["ZAGG", "iFeng"], "en", "at ZAGG, iFeng's unit"),
        ("ask Siobhan.", ["Siobhán"], "en", "ask Siobhán."),
        ("ask shivawn's son", ["Siobhán = shivawn"], "en", "ask Siobhán's son"),
        ("two Thylakoids", ["thylakoid"], "en", "two Thylakoids"),
        ("the Vanderwaals force", ["van der Waals"], "en", "the van der Waals force"),
        ("ask Mr achterberg", ["Siobhan Achterberg"], "en", "ask Mr Achterberg"),
        ("at mcdonald's", ["McDonald's"], "en", "at McDonald's"),
        ("Will you? I will.", ["WILL"], "en", "Will you? I will."),
        ("the Viking Age ended", ["AGE"], "en", "the Viking Age ended"),
        ("chez Elise", ["Élise"], "fr", "chez Élise"),
        ("son bonnet, des ballots", ["Bonnet", "BALLOT"], "fr", "son bonnet, des ballots"),
        ("we win", ["Nguyen = win"], "en", "we win"),
        ("a part of it", ["Apart"], "en", "a part of it"),
        ("in C and c", ["C++"], "en", "in C and c"),
        ("a new. York times", ["New York Times"], "en", "a new. York times"),
        ("près d'ormaison.", ["Ormaison"], "fr", "près d'Ormaison."),
        ("chez l'oréal", ["L'Oréal"], "fr", "chez L'Oréal"),
        ("à Ris Orangis, hier", ["Ris-Orangis"], "fr", "à Ris-Orangis, hier"),
        ("je sais une pierre", ["Saïs", "Pierre"], "fr", "je sais une pierre"),
        ("w gdansku", ["Gdańsku"], "pl", "w Gdańsku"),
    ],
)
def test_a_term_is_written_as_listed_but_a_common_word_is_left_alone(heard, terms, language, expected):
    words = written(heard, terms, language)
    assert " ".join(word.text for word in words) == expected
    assert all(word.start < word.end <= following.start + 1e-9 for word, following in pairwise(words))


def test_a_term_that_the_model_hardly_heard_is_doubtful_and_keeps_its_rival():
    rival = (Alternative("acted", 0.3),)
    (forced,), (heard,) = (written("Achterberg", ["Achterberg"], confidence=c, alternatives=rival) for c in (0.3, 0.9))
    assert forced.confidence < 0.58 < 0.9 < heard.confidence and forced.alternatives == rival


def recognised_with(term, step):
    """The word that is written for that step of a scripted model, which is judged to be fairly sure of it."""
    fake, frames = Scripted.of("▁ask", step, "▁now")
    lexicon = Lexicon(listed([term]), "en")
    graph, spellings = search(fake, frames, Start.after_text(fake).favouring(term_tree(fake.token_table, lexicon)))
    found = Recognition("en", fake, graph, spellings, best_words(graph, spellings, "en"), *[frames] * 4)
    words = [replace(word, confidence=0.9) for word in found.timed_words(0)]
    return respelled(words, terms_in(lexicon, found, words, 3))[1]


def test_a_term_whose_given_sound_is_a_common_word_does_not_replace_it():
    assert (
        recognised_with("Nguyenh = win", {"▁win": 1, "▁": 0, "w": 0, "i": 0, "n": 0, "▁w": 0, "▁wi": 0}).text == "win"
    )


@pytest.mark.parametrize(("said", "term", "doubtful"), [("Sony", "Sonny", True), ("Dana", "Dayna", False)])
def test_a_term_that_displaces_a_known_word_is_doubtful_unless_it_sounds_the_same(said, term, doubtful):
    word = recognised_with(term, {f"▁{said}": 0.9, f"▁{term}": 0.1})
    assert (word.text, word.confidence < 0.58) == (term, doubtful)
    assert [other.text for other in word.alternatives] == [said]


def test_what_is_heard_without_the_vocabulary_leaves_out_the_next_word():
    fake, frames = Scripted.of("▁ask", "▁Phillip", None, "▁now", "▁ask", "▁Philip", "▁now", None)
    graph, spellings = search(fake, frames[:4], Start.after_text(fake))
    sooner = Recognition("en", fake, graph, spellings, best_words(graph, spellings, "en"), *[frames[4:]] * 4)
    assert heard_unbiased(sooner, 1, 2) == "Philip"


def with_homophones(text, terms, language="en", confidence=0.99):
    words = [replace(word, confidence=confidence) for word in spoken(text).words]
    return respelled(words, homophone_terms(Lexicon(listed(terms), language), words, len(words)))


@pytest.mark.parametrize(
    ("heard", "terms", "language", "expected"),
    [
        ("ask Mark, or Mark's son", ["Marc"], "en", "ask Marc, or Marc's son"),
        ("ask John", ["Jon Barlow"], "en", "ask Jon"),
        ("Virgil speaks", ["Vergil"], "en", "Vergil speaks"),
        ("la sœur d'Éric et de Mathieu", ["Erik", "Matthieu"], "fr", "la sœur d'Erik et de Matthieu"),
        ("Mark the page. A good mark.", ["Marc"], "en", None),
        ("Hi there. Hey you. And I'll go.", ["Hai", "Hay", "Isle"], "en", None),
        ("silver plastic, which Right. Looks smarter", ["Wright"], "en", None),
        ("by John Milton and John C. Calhoun", ["Jon"], "en", None),
        (
            "John Smith met John, Milton and John Barlow",
            ["Jon Barlow"],
            "en",
            "John Smith met Jon, Milton and Jon Barlow",
        ),
        ("Merci à tous.", ["Mercy"], "fr", None),
        ("ask Mark or Marc", ["Marc", "Mark Twain"], "en", None),
        ("ask Mark", ["Marc", "Marck"], "en", None),
        ("ask Dr. Li", ["Doctor Who"], "en", None),
        ("ask Gene", ["Jean = zhon"], "en", None),
        ("ask Mark", ["marque"], "en", None),
        ("im Wald", ["Walt"], "de", None),
    ],
)
def test_a_name_takes_the_listed_spelling_that_sounds_the_same(heard, terms, language, expected):
    assert " ".join(word.text for word in with_homophones(heard, terms, language)) == (expected or heard)


def test_a_homophone_keeps_what_was_heard_and_its_doubt():
    sure, unsure = (with_homophones("ask Mark", ["Marc"], confidence=c)[1] for c in (0.99, 0.3))
    assert (sure.text, unsure.text, sure.alternatives[0].text) == ("Marc", "Marc", "Mark")
    assert unsure.confidence == pytest.approx(0.3) and 0.58 < sure.confidence < 0.99


def test_a_long_list_only_offers_a_homophone():
    word = with_homophones("ask Mark", ["Marc", *(f"term{number}" for number in range(1000))])[1]
    assert (word.text, [other.text for other in word.alternatives]) == ("Mark", ["Marc"])


@pytest.mark.model
@pytest.mark.parametrize(("said", "term"), [("Virgil", "Vergil"), ("Mark", "Marc"), ("Philip", "Phillip")])
def test_the_real_model_writes_the_listed_spelling_of_a_name(transcriber, said, term):
    samples = speak(f"Yesterday we spoke with {said} about the river.", "en", 150)
    words = transcriber.transcribe(samples, "en", sample_rate=16_000, vocabulary=[term]).words
    assert [word.text for word in words].count(term) == 1


@pytest.mark.parametrize("seed", range(20))
def test_any_terms_leave_words_whole_and_in_order(seed):
    rng, pool = (
        np.random.default_rng(seed),
        "l'x d'Orx Orx's zq-zq Zq, ß İstanbul 3M R&D «zq» zq. e\u0301zq C# %".split(),
    )
    terms = [" ".join(rng.choice(pool, rng.integers(1, 4))) for _ in range(8)]
    words = written(" ".join(rng.choice(pool, 30)), terms, rng.choice(["en", "fr"]))
    assert all(word.text and " " not in word.text and 0 <= word.confidence <= 1 for word in words)
    assert all(word.start < word.end <= following.start + 1e-9 for word, following in pairwise(words))


@pytest.mark.model
def test_the_real_model_gets_a_listed_name_and_none_that_was_not_said(transcriber, examples):
    plain = transcriber.transcribe(examples / "talk.mp3", "en")
    told = transcriber.transcribe(
        examples / "talk.mp3", "en", vocabulary=["Achterberg", "Cytiva", "Rivera", "Montaigne"]
    )
    (before, after), (told_before, told_after) = (re.split(r"(?<=Dr\.).*(?= has )", t.text) for t in (plain, told))
    assert "Achterberg" in told.text and "Achterberg" not in plain.text
    assert (told_before, told_after) == (before, after)  # how the unlisted first name is spelt varies by processor


@pytest.mark.model
def test_a_term_added_in_mid_stream_is_shown_and_then_final(model, examples):
    recognizer, events = LiveRecognizer(model, Lock.load(), ConfidenceJudge(Confidence("live")), "en"), []
    for event in recognizer.replay(read_audio(examples / "talk.mp3")):
        events.append(event)
        if isinstance(event, Word) and event.text == "morning,":
            recognizer.vocabulary = listed(["From The Mountains", "Siobhán Achterberg = shivon achterberg"])
    assert any("From The Mountains" in event.text for event in events if isinstance(event, Partial))
    final = " ".join(event.text for event in events if isinstance(event, Word))
    assert "a river From The Mountains to the sea" in final and "Siobhán Achterberg" in final
