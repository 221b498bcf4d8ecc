import random

import pytest

from earmark import Term
from earmark.formats.terms.prompts import prompt_terms


@pytest.mark.parametrize(
    ("prompt", "terms"),
    [
        ("ZyntriQix, Digique Plus, B.R.I.C.K.", "ZyntriQix|Digique Plus|B.R.I.C.K."),
        ("Glossary: Aimee, Shawn, BBQ", "Aimee|Shawn|BBQ"),
        ("Sean\rJon\r\nmachine learning", "Sean|Jon|machine learning"),
        ("Will Smith, k8s", "Will Smith|k8s"),
        ("Names such as Achterberg, Dayna and iPhone may come up in the talk.", "Achterberg|Dayna|iPhone"),
        ("so we drove to Achterberg and then we", "Achterberg"),
        ("Oui, je suis Maël.", "Maël"),
        ("a -> b, and Achterberg", "Achterberg"),
        ("Thank you.", ""),
        ("Okay, so, yes.", ""),
        ("Good morning everyone", ""),
        ("Hello, welcome to my lecture.", ""),
        ("Umm, let me think like, hmm... Okay, here's what I'm, like, thinking.", ""),
    ],
)
def test_a_list_gives_its_entries_and_speech_only_its_names_and_rare_words(prompt, terms):
    assert "|".join(term.written for term in prompt_terms(prompt, None)) == terms


def test_a_list_can_say_how_a_term_sounds():
    assert prompt_terms("Siobhán = shivawn, Niamh", "en") == [Term("Siobhán", "shivawn"), Term("Niamh")]


def test_no_prompt_is_refused():
    rng = random.Random(0)
    bits = [*',;=|\t\n"«(#.\0\u200b ', " ", "->", "Name", "Achterberg", "the", "42", "é" * 120, "語", "<|en|>"]
    for _ in range(400):
        prompt = "".join(rng.choices(bits, k=rng.randint(1, 25)))
        assert all(isinstance(term, Term) for term in prompt_terms(prompt, rng.choice([None, "fr", "de"])))
