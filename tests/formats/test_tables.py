"""Transcripts that come back from a spreadsheet."""

import csv
import random
from io import StringIO

import pytest

import earmark
from earmark import EarmarkError, Gap, Segment, Style, Transcript, Word
from earmark.alignment.script import read_script
from earmark.transcript import shared_by_length

SAID = [
    ("Zoé", 0.0, 0.432, "Allô\u00a0?"),
    ("Léo", 0.752, 1.072, "Oui."),
    ("Zoé", 1.272, 4.75, "-5 degrés à 10:30 (1:02), tu vois."),
    ("=le voisin", 4.5, 5.25, "Note: c'était;=dur, '+tard."),
    (None, 6.125, 6.9, "Fin de la cassette"),
    ("Léo", 1207.584, 1219.032, "Voilà, c'est tout."),
]


def segment(speaker, start, end, text):
    times = shared_by_length(words := text.split(" "), start, end - start)
    return Segment(start, end, tuple(Word(word, *own) for word, own in zip(words, times, strict=True)), speaker)


TALK = Transcript("fr", tuple(segment(*row) for row in SAID), (Gap(1220.5, 1222.25),))
HEADER, *ROWS = csv.reader(StringIO(earmark.render(TALK, "csv", Style("underline"))))


def table(rows, delimiter=","):
    csv.writer(text := StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue()


def said(transcript):
    return [(s.speaker, s.start, s.end, s.text) for s in transcript.segments]


@pytest.mark.parametrize("seed", range(8))
def test_our_table_comes_back_whole_in_any_order(save, seed):
    rows = random.Random(seed).sample(ROWS, len(ROWS))
    rows.insert(seed % 2 * 3, HEADER)
    path = save("talk.csv", table(rows).encode("utf-8-sig"))
    found = earmark.convert(path)
    assert (said(found), found.gaps) == (SAID, TALK.gaps)
    script = [(word.speaker, word.text) for word in read_script(path, "fr")]
    assert script[:-1] == [(s.speaker, word.text) for s in TALK.segments for word in s.words]


@pytest.mark.parametrize(("delimiter", "encoding"), [(";", "cp1252"), ("\t", "utf-16")])
@pytest.mark.parametrize("time", ["00:00", "12:00:06 AM", "6,94444E-05", "########"])
def test_as_excel_saves_it(save, delimiter, encoding, time):
    def shown(cell):
        return f"{float(cell):,}".replace(",", "\u00a0").replace(".", ",").removesuffix(",0")

    rows = [[time, shown(start), shown(end), *rest, "a code"] for _, start, end, *rest in ROWS]
    content = table([[*HEADER, "code"], *rows, [""] * 9], delimiter).encode(encoding)
    assert said(earmark.convert(save("talk.csv", content))) == SAID


def test_a_row_without_times_lies_between_its_neighbours(save, caplog):
    text = (
        'start,end,speaker,text\n1,2.5,Ann,"One\nmore."\n,,,Two.\n2.7,soon,Tom,Three.\n9,9.5,,Four.\n10,11,Ann,Five.\n'
    )
    assert said(earmark.convert(save("talk.csv", text + "END OF RECORDING"))) == [
        ("Ann", 1, 2.5, "One more."), ("Ann", 2.5, 2.7, "Two."), ("Tom", 2.7, 3.1, "Three."), ("Tom", 9, 9.5, "Four."),
        ("Ann", 10, 11, "Five."),
    ]  # fmt: skip
    assert "'soon'" in caplog.text


@pytest.mark.parametrize(
    "start", ["1207,584", "1,207.584", "1.207,584", "1.207584E+03", "１２０７．５８４", "20:07.584"]
)
def test_ways_of_showing_a_start(save, start):
    assert earmark.convert(save("talk.csv", f"start;end;text\n{start};1209;Yes.")).words[0].start == 1207.584


@pytest.mark.parametrize(
    ("rows", "message"), [([HEADER], "no words"), ([row[:4] + row[5:] for row in (HEADER, *ROWS)], "column named text")]
)
def test_a_table_without_words_is_refused(save, rows, message):
    with pytest.raises(EarmarkError, match=message):
        earmark.convert(save("talk.csv", table(rows)))


def test_names_may_begin_the_words(save):
    text = "start;end;text\n3;4;Tom: Two.\n1;2;Ann: One.\n5;6;Ann: Three.\n"
    assert said(earmark.convert(save("talk.csv", text))) == [
        ("Ann", 1, 2, "One."), ("Tom", 3, 4, "Two."), ("Ann", 5, 6, "Three."),
    ]  # fmt: skip


@pytest.mark.parametrize(
    "rows",
    ["12:00:01 AM,Ann,One.\n12:00:05 AM,Ann,Three.\n12:00:03 AM,Tom,Two.\n12:00:07 AM,Tom,Four.",
     "0:01,Ann,One.\n9:03,Tom,Two.\n0:05,Ann,Three.\n0:07,Tom,Four."],
)  # fmt: skip
def test_without_ends_a_sorting_is_undone_but_a_slip_moves_nothing(save, rows):
    found = earmark.convert(save("talk.csv", f"time,speaker,text\n{rows}"))
    assert (found.text, found.words[2].start) == ("One. Two. Three. Four.", 5)
