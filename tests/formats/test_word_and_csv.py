"""Word files, CSV and text with times, read back without the code that wrote them."""

import csv
import os
import re
import subprocess
import sys
from dataclasses import replace
from io import BytesIO, StringIO
from xml.etree import ElementTree
from zipfile import ZipFile

import mammoth
import pytest
from helpers import spoken
from interviews import INTERVIEW, as_json, conversation, ours, sentence

import earmark
from earmark import Gap, Language, Style
from earmark.formats.write import OUTPUT_FORMATS
from earmark.streaming.journal import LiveFile

TALK = conversation(INTERVIEW)
WITH_GAP = replace(TALK, gaps=(Gap(2.4, 2.6),))
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def word_file(transcript, name="Entretien", **style):
    return earmark.render_bytes(transcript, "docx", Style(**style), name=name)


def shown(content):
    """Each paragraph as another reader sees it, with its highlights in braces."""
    styles = "highlight => mark\np[style-name='Title'] => p:fresh"
    html = mammoth.convert_to_html(BytesIO(content), style_map=styles).value
    body = ElementTree.fromstring(f"<body>{html.replace('<mark>', '{').replace('</mark>', '}')}</body>")
    return ["".join(paragraph.itertext()).replace("\u00a0", " ") for paragraph in body]


def part(content, name):
    return ElementTree.fromstring(ZipFile(BytesIO(content)).read(name))


def rows(transcript, **style):
    return list(csv.DictReader(StringIO(earmark.render(transcript, "csv", Style(**style)), newline="")))


def test_the_key_of_live_captions_speaks_of_no_recording():
    key = shown(word_file(replace(WITH_GAP, origin="earmark/live")))[1]
    assert "douteux" in key and "enregistrement" not in key


def test_a_word_file_has_times_names_and_highlights_and_a_key_to_them():
    assert shown(word_file(WITH_GAP)) == [
        "Entretien",
        "{Les mots surlignés} sont douteux, et sont à vérifier sur l’enregistrement. {Un nom surligné} signale un locuteur incertain. […] remplace des paroles qui n’ont pas été transcrites.",
        "[00:00:00] Anne : Vous êtes né au moulin de {Quéron}. […]",
        "[00:00:03] Léo : Ouais.",
        "[00:00:03] Anne : Et la rivière passait devant la ferme.",
        "[00:00:06] {Léo} : Oui.",
        "[00:00:07] Léo : La grande crue a emporté le pont de {Quéron}.",
        "[00:00:11] Anne : La grande crue de janvier.",
        "[00:00:13] Léo : Voilà.",
    ]


def test_a_word_file_without_marks_or_times_has_no_key_and_starts_each_turn_with_its_name():
    paragraphs = shown(word_file(WITH_GAP, marks="none", times=False))
    assert paragraphs[1:3] == ["Anne : Vous êtes né au moulin de Quéron.", "Léo : Ouais."]
    assert paragraphs[4] == "Léo : Oui. La grande crue a emporté le pont de Quéron."


def test_a_word_file_shows_sounds_or_real_errors_and_its_key_says_which(save):
    said = spoken("the old *mill closed")
    _, key, text = shown(word_file(said, marks="phonetic"))
    assert text == "[00:00:00] the old {/m_i_l/} closed" and "slashes" in key and "Highlighted" not in key
    _, key, text = shown(word_file(earmark.mark_errors(said, save("said.txt", "the new mill closed")), marks="oracle"))
    assert text == "[00:00:00] the {old} mill closed" and "reference" in key


def test_a_word_file_states_its_languages_title_and_page_numbers_and_no_author():
    quoted = replace(sentence("Anne", "I have a dream.", 20), language="en")
    content = word_file(ours([*TALK.segments, quoted]))
    assert part(content, "word/styles.xml").find(f"{W}docDefaults//{W}lang").get(f"{W}val") == "fr-FR"
    foreign = [run for run in part(content, "word/document.xml").iter(f"{W}r") if run.find(f".//{W}lang") is not None]
    assert [run.findtext(f"{W}t") for run in foreign if run.find(f".//{W}lang").get(f"{W}val") == "en-US"] == [
        quoted.text
    ]
    assert part(content, "word/footer1.xml").find(f".//{W}fldSimple").get(f"{W}instr") == "PAGE"
    assert sorted(item.text for item in part(content, "docProps/core.xml")) == ["Entretien", "fr-FR"]


def test_every_style_that_a_word_file_uses_is_defined_in_it():
    content = word_file(WITH_GAP)
    defined = {style.get(f"{W}styleId") for style in part(content, "word/styles.xml").iter(f"{W}style")}
    parts = [part(content, f"word/{name}.xml") for name in ("document", "footer1", "styles")]
    used = {
        item.get(f"{W}val") for root in parts for tag in ("pStyle", "rStyle", "basedOn") for item in root.iter(W + tag)
    }
    assert "Speaker" in used and used <= defined


def test_characters_that_xml_forbids_are_left_out_and_markup_stays_text():
    odd = ours([sentence("A\x00<b>", "one\x08\ufffe </w:t>&amp; *t\ud800wo\uffff", 0), sentence("B", "three", 5)])
    title, _, first, _ = shown(word_file(odd, name="x\x01\udce9\uffff" + "y" * 300))
    assert (title, first) == ("x" + "y" * 254, "[00:00:00] A<b> : one </w:t>&amp; {two}")


def test_times_stay_in_order_where_people_talk_at_once():
    monologue = sentence("Anne", " ".join(["Il pleuvait sur la ferme."] * 60), 0)
    text = earmark.render(ours([monologue, sentence("Léo", "Oui.", 2)]), "text", Style(times=True))
    stamps = re.findall(r"^\[(.{8})\] (?:Anne|Léo)\u00a0: ", text, re.MULTILINE)
    assert len(stamps) == len(text.split("\n\n")) > 2 and stamps == sorted(stamps)


@pytest.mark.parametrize("name", ["late.txt", "late.docx"])
def test_a_file_with_times_converts_back_to_its_words_and_speakers(tmp_path, name):
    late = conversation(INTERVIEW, start=3725.2)
    earmark.save(late, tmp_path / name, style=Style(times=True))
    back = earmark.convert(tmp_path / name)
    assert [(w.text, s.speaker) for s in back.segments for w in s.words] == [
        (w.text, s.speaker) for s in late.segments for w in s.words
    ]
    assert back.segments[0].start == 3725


@pytest.mark.parametrize("name", ["timed.txt", "timed.docx"])
def test_titles_times_and_names_are_not_scored_as_words(save, tmp_path, name):
    earmark.save(TALK, tmp_path / name, style=Style(times=True))
    assert earmark.score(tmp_path / name, save("heard.txt", TALK.text)).figures["wer"].value == 0


def test_csv_has_a_row_for_each_segment_and_a_byte_order_mark_for_excel():
    table = rows(TALK)
    assert [(row["speaker"], row["text"]) for row in table] == [(s.speaker, s.text) for s in TALK.segments]
    assert list(table[0].values()) == [
        "00:00:00",
        "0.000",
        "2.760",
        "Anne",
        TALK.segments[0].text,
        "0.877",
        "Quéron",
        "0.950",
    ]
    assert earmark.render_bytes(TALK, "csv").startswith(b"\xef\xbb\xbftime,start,end,")
    marked = rows(WITH_GAP, marks="underline")
    assert marked[0]["text"].endswith("de [Quéron?]. […]")


@pytest.mark.parametrize("separator", [",", ";"])
@pytest.mark.parametrize(
    "text", ["=1+1", "+33", "-2+3", "@SUM(A1)", "\t=1", "＝1", "so;=1+1", 'so; "=1', 'a",=1', "a\r=1"]
)
def test_no_cell_becomes_a_formula_with_either_separator(text, separator):
    segment = replace(sentence("A", "*word", 0), speaker=text)
    content = earmark.render(ours([segment]).map_words(lambda word: replace(word, text=text)), "csv")
    cells = [cell for row in csv.reader(StringIO(content, newline=""), delimiter=separator) for cell in row]
    assert text[-1] in content.splitlines()[1] and not [
        c for c in cells if c.lstrip(' \t"').startswith(tuple("=+-@＝"))
    ]


@pytest.mark.parametrize("row", OUTPUT_FORMATS.values(), ids=OUTPUT_FORMATS)
def test_save_takes_the_format_from_the_ending_and_keeps_only_a_different_file(tmp_path, row, monkeypatch):
    path = tmp_path / f"talk{row.ending.upper()}"
    earmark.save(ours([]), path)
    earmark.save(TALK, path)
    monkeypatch.setattr("time.time", lambda: 2e9)
    earmark.save(TALK, path)
    assert path.read_bytes() == earmark.render_bytes(TALK, row.name, name="talk")
    assert {file.name for file in tmp_path.iterdir()} <= {path.name, f"{path.name}.bak"}
    path.write_text("my edits")
    earmark.save(TALK, path)
    assert b"my edits" in [file.read_bytes() for file in tmp_path.glob("*.bak")]


def test_render_refuses_a_word_file_and_names_the_remedy():
    with pytest.raises(earmark.EarmarkError, match=r"earmark\.save"):
        earmark.render(TALK, "docx")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_word_file_goes_down_a_pipe_but_never_to_a_terminal(save):
    command = [sys.executable, "-m", "earmark", "convert", save("talk.json", as_json(TALK)), "-f", "docx"]
    assert subprocess.run(command, capture_output=True, check=True).stdout == word_file(TALK, "transcript")
    screen, terminal = os.openpty()
    done = subprocess.run(command, stdout=terminal, stderr=subprocess.PIPE, check=False)
    os.close(screen), os.close(terminal)
    assert done.returncode == 1 and b"a terminal cannot show docx" in done.stderr


def test_a_live_word_file_is_rewritten_without_backups_and_shows_what_was_lost(tmp_path):
    first, second = spoken("before after", pace=9.5).words
    with LiveFile(path := tmp_path / "class.docx", lambda transcript: word_file(transcript, marks="none")) as saver:
        for event in (Language("en"), replace(first, end=1.5), Gap(2.5, 8.5), second):
            saver.add(event)
    assert re.fullmatch(r"\[00:00:00\] before \[…\].* after", " ".join(shown(path.read_bytes())[2:]))
    assert list(tmp_path.iterdir()) == [path]
