import json
import subprocess

import pytest
from helpers import spoken

import earmark
from earmark import EarmarkError, Gap, Language, SpeakerChange, Style
from earmark.formats.json_lines import EventLines, transcript_of
from earmark.streaming.record import continued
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


A = spoken("Oui. Chaque côté est peint. Aussi refuse de répondre.", "fr").words
CUT = Gap(A[1].end, A[2].start)
LATE = [Language("fr"), *A[:2], CUT, A[2], SpeakerChange(2, 2), *A[3:5], SpeakerChange(1), *A[5:7]]
LATE += [SpeakerChange(3, 2), *A[7:]]
TURNS = ["Oui.", "Locuteur 2 : Chaque […] côté est peint.", "Locuteur 3 : Aussi refuse de répondre."]


def test_a_change_that_is_noticed_late_opens_its_turn_in_the_files_and_after_a_crash(save):
    journal = "".join(map(EventLines(), LATE))
    assert [line.get("words_late") for line in map(json.loads, journal.splitlines())].count(2) == 2
    for transcript in transcript_of(LATE), earmark.convert(save("a.jsonl", journal)):
        text = earmark.render(transcript).replace("\u00a0", " ")
        assert text == "Locuteur 1 : " + "\n\n".join(TURNS) + "\n"
    assert SpeakerChange(4, 2) in continued(EVENTS, 10, LATE)
    for wrong in ("-1", "31", '"2"'):
        with pytest.raises(EarmarkError, match="'words_late' should be"):
            earmark.convert(save("b.jsonl", journal.replace('"words_late": 2', f'"words_late": {wrong}')))


@pytest.mark.parametrize("width", [24, 60])
def test_a_terminal_moves_a_late_name_back(program, tmp_path, width):
    (tmp_path / "screen").write_text("".join(map(RollingText(Style(), width), LATE)), encoding="utf-8")
    tmux = [program("tmux"), "-u", "-S", tmp_path / "socket"]
    show = "cat screen; tmux -S socket wait -S shown; sleep 60"
    subprocess.run([*tmux, "new", "-d", f"-x{width}", "-y9", show, ";", "wait", "shown"], cwd=tmp_path, check=True)
    screen = subprocess.check_output([*tmux, "capture-pane", "-p", ";", "kill-server"], encoding="utf-8")
    assert [" ".join(turn.split()) for turn in screen.replace("\nLocuteur", "|Locuteur").split("|")] == TURNS


def test_gaps_with_no_word_between_are_shown_as_one():
    one, two = spoken("quand tu", pace=3).words
    events = [one, Gap(2.7, 2.8), Gap(2.8, 2.9), two, Gap(6, 7), Gap(8, 9)]
    assert "".join(map(RollingText(Style()), events)) == "quand […] tu […]"
    for kind in ("text", "srt", "vtt", "csv"):
        assert earmark.render(transcript_of(events), kind).count("[…]") == 2
    apart = transcript_of([*events, Gap(60, 61)])
    assert [earmark.render(apart, kind).count("[…]") for kind in ("text", "srt")] == [2, 3]
