from types import SimpleNamespace

import pytest

from earmark.recognizer.words import best_words
from earmark.text.words import word_key


@pytest.mark.parametrize(
    ("heard", "written"),
    [("20 000 personnes sont venues.", "20_000 personnes sont venues."), ("1 200 000, puis 300 autres", "1_200_000, puis 300 autres"),
     ("68 210, 300 km", "68_210, 300 km"), ("20 000 € par an", "20_000_€ par an")],
)  # fmt: skip
def test_a_french_number_joins_its_thousands_and_no_further_word(heard, written):
    texts = heard.split()
    graph = SimpleNamespace(best_path=lambda: range(len(texts)), words=list(map(word_key, texts)))
    words = best_words(graph, [SimpleNamespace(text=text) for text in texts], "fr")
    assert [word.text for word in words] == [word.replace("_", "\u00a0") for word in written.split()]
