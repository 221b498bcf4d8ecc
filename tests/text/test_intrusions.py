"""English fillers in other languages."""

import pytest

from earmark.text.intrusions import without_fillers


@pytest.mark.parametrize(
    ("language", "heard", "expected"),
    [
        ("fr", "Yeah. Uh, c'est ça. Mm-hmm.", "Ouais. Euh, c'est ça. Hum."),
        ("fr", "Thank you. Il a dit thank you.", "Il a dit thank you."),
        ("es", "Yeah, no, claro. Uh-huh.", "no, claro."),
        ("de", "Okay, um acht Uhr.", "Okay, um acht Uhr."),
    ],
)
def test_a_filler_is_respelled_or_dropped(language, heard, expected):
    assert " ".join(filter(None, without_fillers(heard.split(), language))) == expected
