import re
import subprocess
import sys
from dataclasses import dataclass, replace

import numpy as np
import pytest
from helpers import spoken
from num2words import num2words

from earmark import Word
from earmark.evaluation.scoring.compare import compare
from earmark.text.number_style import in_one_style
from earmark.transcript import Alternative


def styled(text, language):
    return " ".join(word.text for word in in_one_style(spoken(text).words, language))


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "from twenty five to thirty, twenty-five or 12", "from 25 to 30, 25 or 12"),
        ("en", "nine or ten, not 3", "nine or 10, not 3"),
        ("en", "Twenty-five came (one hundred and five left).", "25 came (105 left)."),
        ("en", "It ended. Twenty came, with Dr. Twelve", "It ended. 20 came, with Dr. Twelve"),
        ("en", "About twelve thousand five hundred", "About 12,500"),
        ("en", "twenty five million people", "25 million people"),
        ("en", "two thousand people in two thousand", "2,000 people in 2000"),
        ("en", "the two thousand and five season", "the 2005 season"),
        ("en", "born in nineteen eighty-four", "born in 1984"),
        ("en", "fifteen hundred", "1500"),
        ("en", "between twenty and thirty seconds", "between 20 and 30 seconds"),
        ("en", "two hundred to three hundred", "200 to 300"),
        ("en", "one hundred and fifty and two hundred", "150 and 200"),
        ("en", "at this point twenty left", "at this point 20 left"),
        ("fr", "Les vingt et une pages, soixante et onze lignes", "Les 21 pages, 71 lignes"),
        ("fr", "quatre-vingt-dix-neuf pour cent", "99 pour cent"),
        ("fr", "vingt mille euros, ou deux cents\u00a0?", "20\u00a0000 euros, ou 200\u00a0?"),
        ("fr", "deux mille personnes en deux mille", "2\u00a0000 personnes en 2000"),
        ("fr", "de mille neuf cent dix à deux mille vingt", "de 1910 à 2020"),
        ("fr", "C'est douze millions", "C'est 12 millions"),
        ("fr", "les dix premiers", "les 10 premiers"),
    ],
)
def test_numbers_from_ten_up_are_written_in_digits(language, text, expected):
    assert styled(text, language) == expected


AMBIGUOUS = {
    "en": """one two three|nineteen eighty-four|a hundred times|twenty twenty|in twenty thirty minutes|at two thirty
        |Seven Eleven|3 million|three million|fifty-fifty|twenty-four seven|a hundred and twenty|the twenty first
        |the nineteen sixties|the eighteen hundreds|twenty point five|two or three hundred|20 to thirty thousand
        |twenty to thirty thousand|two, three hundred|between one hundred and twenty|two million three hundred thousand
        |Twelve Angry Men|on Apollo thirteen|Catch twenty-two|twenty one-year-olds|a twenty-year-old|nineteen oh five
        |twelve oh five|20 thousand|a thirty second clip|zero zero|twenty 5""",
    "fr": """un livre neuf|une fois|cent pour cent|des milliers|Trois-Rivières|Louis quatorze|sous Louis quatorze
        |mille mercis|les mille et une nuits|deux ou trois cents|deux trois cents|vingt et unième|dix virgule cinq
        |septante|en deux mille un homme|les Trente Glorieuses|3 millions|deux millions cinq cent mille|cinquante cents
        |zéro six douze|dix-huitième|vingt deuxième|un mille-pattes|de deux à trois mille""",
    "de": "zwanzig|twenty",
}


@pytest.mark.parametrize(
    ("language", "text"), [(code, text.strip()) for code, texts in AMBIGUOUS.items() for text in texts.split("|")]
)
def test_what_might_mean_something_else_is_left_alone(language, text):
    assert styled(text, language) == text


def test_words_with_a_pause_between_them_may_be_two_numbers():
    words = [Word("twenty", 0, 0.3), Word("five", 1.2, 1.5)]
    assert in_one_style(words, "en") == words


def test_a_merged_word_is_its_least_sure_part_over_the_whole_time():
    @dataclass(frozen=True)
    class Tagged(Word):
        tag: str = ""

    others = Alternative("nine", 0.3), Alternative("20", 0.1)
    first, second = Tagged("“twenty", 1, 1.3, 0.9, False, others, tag="a"), Tagged("five,”", 1.3, 2, 0.4, True, others)
    assert in_one_style([first, second], "en") == [Tagged("“25,”", 1, 2, 0.4, True)]
    assert in_one_style([first], "en") == [replace(first, text="“20", alternatives=others[:1])]


@pytest.mark.parametrize("language", ["en", "fr"])
def test_a_number_keeps_its_value(language):
    rng = np.random.default_rng(0)
    for value in {*range(10, 130), *(10 ** rng.uniform(2, 6, 300)).astype(int).tolist()}:
        text = num2words(value, lang=language).replace(",", "")
        if text not in ("cent", "mille") and not re.search("(?<!et) un$", text):
            assert styled(text, language).replace(",", "").replace("\u00a0", "") == str(value)


@pytest.mark.parametrize(
    ("language", "others"),
    [
        ("en", "a and and oh point to in hundred hundred thousand million first percent cats, 12"),
        ("fr", "et et une virgule à en pour cent cent cents mille millions heures chats, 12"),
    ],
)
def test_scoring_counts_restyled_words_as_the_spelled_ones(language, others):
    rng, changed = np.random.default_rng(0), 0
    for _ in range(1000):
        numbers = [num2words(int(10 ** rng.uniform(0, 3.5)), lang=language) for _ in range(2)]
        text = " ".join(rng.permutation([*numbers, *rng.choice(others.split(), 4)]))
        text = text.replace("-", rng.choice(["-", " "]))
        restyled = styled(text, language)
        changed += restyled != text
        assert compare(text.split(), restyled.split(" "), language).errors == 0, (text, restyled)
        assert styled(restyled, language) == restyled
    assert changed > 300


def test_a_sentence_without_numbers_loads_no_library():
    script = """import sys; from earmark.text.number_style import *
in_one_style([Word("Bonjour", 0, 1), Word("un", 1, 2)], "fr")
print({"num2words", "text_to_num"} & {*sys.modules})"""
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "set()\n"
    )


@pytest.mark.parametrize(
    ("first", "stop", "expected"),
    [(0, 3, "from two hundred"), (3, 6, "fifty to 60"), (1, 4, "250"), (5, 6, "60")],
)
def test_a_number_that_is_partly_in_the_context_stays_in_words(first, stop, expected):
    words = spoken("from two hundred fifty to sixty").words
    found = in_one_style(words[first:stop], "en", words[:first], words[stop:])
    assert " ".join(word.text for word in found) == expected
