import json

import pytest
from helpers import spoken

import earmark
from earmark import EarmarkError, Language, SpeakerChange, Style
from earmark.formats.json_lines import EventLines, transcript_of
from earmark.streaming.terminal import RollingText

WORDS = spoken("Bonjour M. Roy. Asseyez-vous et merci Bien.", "fr").words
EVENTS = [Language("fr"), *WORDS[:5], SpeakerChange(2), WORDS[5], SpeakerChange(1), WORDS[6]]


def test_segments_end_with_each_sentence_and_each_voice():
    assert [(segment.speaker, segment.text) for segment in transcript_of(EVENTS).segments] == [
        ("Locuteur 1", "Bonjour M. Roy."),
        ("Locuteur 1", "Asseyez-vous et"),
        ("Locuteur 2", "merci"),
        ("Locuteur 1", "Bien."),
    ]
    assert {segment.speaker for segment in transcript_of(EVENTS[:7]).segments} == {None}


@pytest.mark.parametrize("kind", ["text", "json", "vtt", "srt", "ctm", "rttm", "html"])
def test_every_format_tells_the_voices_apart(kind):
    alone = [event for event in EVENTS if not isinstance(event, SpeakerChange)]
    assert earmark.render(transcript_of(EVENTS), kind) != earmark.render(transcript_of(alone), kind)


def test_json_lines_keep_the_voices(save):
    text = "".join(map(EventLines(), EVENTS))
    assert [json.loads(line).get("speaker") for line in text.splitlines()] == [None] * 5 + [2, 1]
    assert earmark.convert(save("a.jsonl", text)) == transcript_of(EVENTS)
    with pytest.raises(EarmarkError, match="'speaker' should be"):
        earmark.convert(save("b.jsonl", text.replace('"speaker": 2', '"speaker": [2]')))


def test_text_names_each_new_voice_on_a_new_line():
    piped, terminal = ("".join(map(RollingText(Style(), width), EVENTS)) for width in (None, 80))
    assert piped.splitlines()[-3:] == ["Asseyez-vous et", "Locuteur 2\u00a0: merci", "Locuteur 1\u00a0: Bien."]
    assert "\n\x1b[1mLocuteur 2\u00a0:\x1b[0m merci" in terminal
