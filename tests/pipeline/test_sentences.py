"""Cutting words into sentences, and mending the punctuation where pieces of audio meet."""

import numpy as np
import pytest

from earmark import Word
from earmark.pipeline.sentences import Spoken, segment_of, sentences
from earmark.text.words import ends_sentence, word_key


def spoken(script, language):
    """`|` is a cut in the audio, with a pause of 0.6 s, `_` a pause of a second, and `/` a change of speaker."""
    found, time, speaker, opens = [], 0.0, 0, False
    for text in script.split(" "):
        if text in "|_/":
            time, speaker, opens = (
                time + {"|": 0.6, "_": 1, "/": 0}[text],
                speaker ^ (text == "/"),
                opens or text == "|",
            )
        else:
            found.append(Spoken(Word(text, time, time := time + 0.3), language, speaker, opens_piece=opens))
            opens = False
    return found


def cut(script, language):
    return [segment_of(sentence, None).text for sentence in sentences(spoken(script, language))]


@pytest.mark.parametrize(
    ("language", "script", "expected"),
    [
        ("en", "We met Dr. Jones. She left! Why?", ["We met Dr. Jones.", "She left!", "Why?"]),
        ("en", "It was made of the. | Best wood.", ["It was made of the best wood."]),
        ("en", "It was a gift from | Kowalczyk today.", ["It was a gift from Kowalczyk today."]),
        ("en", "She said that | I was late.", ["She said that I was late."]),
        ("en", "We went home. | The rain stopped.", ["We went home.", "The rain stopped."]),
        ("en", "We went home _ | The rain stopped", ["We went home.", "The rain stopped."]),
        (
            "en",
            "He lives in The Hague with pens, etc. and books.",
            ["He lives in The Hague with pens, etc. and books."],
        ),
        ("en", "I wanted to ask about the / yes, of course", ["I wanted to ask about the...", "Yes, of course."]),
        ("en", "It took twenty five days. iPhone sales fell.", ["It took 25 days.", "iPhone sales fell."]),
        ("fr", "Je pense que. / Oui.", ["Je pense que...", "Oui."]),
        ("fr", "Il rit. So what can you say\u00a0?", ["Il rit.", "So what can you say?"]),
        ("en", "Well, um And I left.", ["Well, um and I left."]),
        ("fr", "Ah. d'accord.", ["Ah, d'accord."]),
        ("fr", "Il est parti dans la. | Maison de son père.", ["Il est parti dans la maison de son père."]),
        ("fr", "Alors, Euh je pars. Tu viens\u00a0? | Oui.", ["Alors, euh je pars.", "Tu viens\u00a0?", "Oui."]),
        ("fr", "C'est les... les pompiers.", ["C'est les... les pompiers."]),
        ("de", "Am 3. Mai kam sie mit dem | Zug. Gut.", ["Am 3. Mai kam sie mit dem Zug.", "Gut."]),
    ],
)
def test_sentences(language, script, expected):
    assert cut(script, language) == expected


def test_a_run_without_punctuation_is_cut_at_its_pauses():
    said = "we walked along the river all morning and we counted the birds that we could see on the water"
    assert cut(" _ ".join([said] * 5), "en")[0].endswith("on the water.")


@pytest.mark.parametrize("seed", range(40))
def test_no_word_changes_or_moves_and_each_sentence_is_whole_short_and_of_one_speaker(seed):
    rng = np.random.default_rng(seed)
    texts = ["the", "The", "river", "river.", "Why?", "so,", "well...", "¿Qué", "'tis", "M.", "%", "|", "_", "/"]
    weights = rng.dirichlet(np.full(len(texts), 0.3))
    words = spoken(" ".join(rng.choice(texts, 300, p=weights)), str(rng.choice(["en", "fr", "es"])))
    found = list(sentences(words))
    before, after = (
        [(word_key(s.word.text), s.word.start) for s in each] for each in (words, [s for one in found for s in one])
    )
    assert before == after
    for sentence in found:
        assert ends_sentence(sentence[-1].word.text) and len({each.speaker for each in sentence}) == 1
        assert sentence[-1].word.end - sentence[0].word.start <= 30
