import io
import random
import textwrap
import unicodedata
import zipfile
from itertools import combinations, groupby, pairwise

import docx
import pytest

import earmark
from earmark.formats.fields import FormatError
from earmark.formats.office import read_body
from earmark.formats.typed import lines
from earmark.formats.typed.lines import read_passages, typed_words
from earmark.formats.typed.timed import read_stamped
from earmark.text.chains import longest_rising

SAID = ["Were you born here?", "Yes, next to the mill.", "And your father?", "He came in 1921."]


def turns(text):
    """Each turn's speaker, first stamp and words."""
    spoken = (passage for passage in read_passages(text) if passage.kind == "speech")
    grouped = [list(group) for _, group in groupby(spoken, lambda passage: passage.speaker)]
    return [(own[0].speaker, own[0].start, " ".join(word for p in own for word in p.words)) for own in grouped]


def typed(layout, names=("Ann Lee", "Marie")):
    stamps = [{"short": f"1:{n:02}", "long": f"00:01:{n:02}", "n": k + 1} for k, n in enumerate((2, 5, 10, 14))]
    return "".join(layout.format(name=names[n % 2], text=text, **stamps[n]) for n, text in enumerate(SAID))


def expected(names=("Ann Lee", "Marie"), starts=(62, 65, 70, 74)):
    return [(names[n % 2], starts[n], text) for n, text in enumerate(SAID)]


@pytest.mark.parametrize(
    "layout",
    ["{name}: {text}\n", "{name}\u00a0: {text}\n\n", "{name}:{text}\n", "{name}:\n{text}\n\n", "{name}\n{text}\n\n", "{name}\t{text}\n",
     "**{name}:** {text}\n\n", "{name} – {text}\n", "{name}. – {text}\n", "[{name}] {text}\n", ">> {name}: {text}\n", "{n}  {name}: {text}\n",
     "{name}?: {text}\n", "{name}\u00a0?\u00a0: {text}\n", "   {name}:\t{text}  \n\n\n"],
)  # fmt: skip
def test_names(layout):
    assert turns(typed(layout)) == expected(starts=[None] * 4)


@pytest.mark.parametrize(
    "layout",
    ["[{long}] {name}: {text}\n", "{long} {name}: {text}\n", "{short} {name}: {text}\n", "{name} ({short}): {text}\n", "{name} [{long}]:\n{text}\n",
     "{name}: [{long}] {text}\n", "{name}  {short}\n{text}\n\n", "{long} {name}\n{text}\n", "[{name}] {long}\n{text}\n\n", "{long}\n{name}: {text}\n",
     "{name}\n{short}\n{text}\n", "{short}\t{name}\t{text}\t\n", "{name}\t{long}\t{text}\n", "{name}\t{short}\t{text}\n", "({long}.000) {name}: {text}\n",
     "{n}\t{long}\t{long}\t{name}\t{text}\n", "[{long} - {long}] {name}: {text}\n", "{long} - {name}: {text}\n", "{name} - {short}\n{text}\n",
     "{name} {long} {text}\n", "{long}:00 {name}: {text}\n", "{name} {short}: {text}\n", "{long}\n{name}\n{text}\n\n"],
)  # fmt: skip
def test_names_with_stamps(layout):
    assert turns(typed(layout)) == expected()


@pytest.mark.parametrize(
    "names",
    [("INTERVIEWER", "MRS. O'NEIL"), ("Q", "A"), ("AL", "M.D."), ("Enquêteur", "Le témoin"), ("speaker_0", "speaker_1"), ("I", "R"),
     ("Jean-Luc de La Tour", "Mme d'Arc"), ("Locuteur 1", "Track 2, speaker 1"), ("Иван", "Ben"), ("Moi", "Elle")],
)  # fmt: skip
def test_kinds_of_name(names):
    assert turns(typed("{name}: {text}\n", names)) == expected(names, [None] * 4)


def test_questions_and_answers_by_letter():
    assert turns(typed("{name}. {text}\n", "QR")) == expected("QR", [None] * 4)
    assert turns("A. Lincoln came.\nR. Frost did not.") == [(None, None, "A. Lincoln came. R. Frost did not.")]


def test_initials_stand_for_a_name_given_in_full_once():
    text = "Ann Lee: One.\nMARIE DUPONT (MAD): Two.\nAL: Three.\nMAD: Four.\nal: Five."
    assert [speaker for speaker, *_ in turns(text)] == ["Ann Lee", "MARIE DUPONT"] * 2 + ["Ann Lee"]


@pytest.mark.parametrize(
    "line",
    ["Note: it was raining.", "NB : Il pleuvait.", "He said: Go home.", "Maman disait : Rentre.", "Moralité : on est partis.", "10:30 was too late.",
     "We left at 10:30.", "At 10:30", "See https://example.org", "[laughs] It was so.", "It was [inaudible 00:03:12] there.", "Paris - what a town.", "time, words"],
)  # fmt: skip
def test_what_only_looks_like_a_name_or_a_stamp_stays_speech(line):
    found = turns(
        f"Ann: Tell me.\nMarie: Well.\n{line}\nThat is all.\n{line}\nYes.\nAnn: Thanks.".replace(
            f"{line}\nYes", "Yes", line.startswith(("Mor", "Par"))
        )
    )
    assert [(speaker, start) for speaker, start, _ in found] == [("Ann", None), ("Marie", None), ("Ann", None)]
    assert line.split() == found[1][2].split()[1 : 1 + len(line.split())]
    assert read_stamped(f"It was so.\n{line}\nThat is all.", "en") is None


@pytest.mark.parametrize(
    ("stamp", "seconds"),
    [("[1:02:03]", 3723), ("(62:03)", 3723), ("#01:02:03-4#", 3723.4), ("{1:02:03,25}", 3723.25), ("[1h02m03s]", 3723), ("[62'03]", 3723),
     ("[62 min 03]", 3723), ("[01.02.03]", 3723), ("<01:02:03.5>", 3723.5), ("01:02:03", 3723), ("[01:02:03:12]", 3723), ("[02:03.50]", 123.5)],
)  # fmt: skip
def test_stamps_within_a_line(stamp, seconds):
    first, second = read_passages(f"It was cold. {stamp} We left.")
    assert (first.words, first.end, second.words, second.start) == (
        ("It", "was", "cold."),
        seconds,
        ("We", "left."),
        seconds,
    )


def test_wrapping_changes_nothing():
    said = "We met my grand-mother at 10:30 and she told us this: Never go near the mill. Marie: that was her name too."
    for width in range(12, 70):
        text = "\n\n".join(textwrap.fill(f"{name}: {said[:76]}", width) for name in ("Ann", "Tom", "Ann"))
        assert turns(text) == [(name, None, said[:76].strip()) for name in ("Ann", "Tom", "Ann")], width


def test_a_title_block_and_page_numbers_are_no_speech():
    block = "Mill Town Oral History\nInterviewer: Ann Lee\nNarrator: Marie Dupont\nDate: 3 May 1998\n\nThis transcript was lightly edited.\n\n"
    names = "Interviewer", "Narrator"
    text = (
        block + "Time\tSpeaker\tText\n" + typed("{name}: {text}\n- {n} -\n", names) + "Transcribed by https://otter.ai"
    )
    assert turns(text) == expected(names, [None] * 4)
    assert read_stamped(block + typed("[{long}] {name}: {text}\n"), None).text == " ".join(SAID)


def test_stamped_text_gives_times_and_speakers():
    found = read_stamped(
        "[00:00:01] Enquêteur : Bonsoir, vous êtes d'ici ?\n[00:00:03] Témoin : Oui, à côté du four. […] Voilà.", None
    )
    assert [(s.speaker, s.start, s.text) for s in found.segments] == [
        ("Enquêteur", 1, "Bonsoir, vous êtes d'ici\u00a0?"),
        ("Témoin", 3, "Oui, à côté du four. Voilà."),
    ]
    assert (found.language, found.segments[0].end, len(found.gaps)) == ("fr", 3, 1)


def test_stamps_that_end_paragraphs_or_come_each_minute():
    found = read_stamped("I: Were you born here? #00:00:02-5#\nB: Yes, by the mill. #00:00:05-0#", "en")
    assert [(s.speaker, s.start, s.end) for s in found.segments] == [("I", 0, 2.5), ("B", 2.5, 5)]
    found = read_stamped("My life\n\nI was born by the mill.\n[01:00]\nWe left in 1921.", "en")
    assert [(s.start, s.text) for s in found.segments] == [(54, "I was born by the mill."), (60, "We left in 1921.")]


def test_a_mistyped_stamp_never_reorders_the_text(caplog):
    found = read_stamped("[0:01] One.\n[0:05] Two.\n[0:05] Three.\n[9:07] Four.\n[0:09] Five.\n[0:11] Six.", "en")
    assert found.text == "One. Two. Three. Four. Five. Six."
    assert found.words[4].start == 9
    assert "0:09:07" in caplog.text


def test_punctuation_stays_as_typed():
    assert typed_words("– Il a dit : « non » ! (...) 20\u00a0000 […] ...") == [
        "–\u00a0Il", "a", "dit\u00a0:", "«\u00a0non\u00a0»\u00a0!", "(...)", "20\u00a0000", "[…]\u00a0...",
    ]  # fmt: skip


def test_a_word_table_with_lines_in_its_cells():
    document = docx.Document()
    document.add_heading("Interview 12")
    table = document.add_table(0, 3)
    for row in [
        ("Time", "Speaker", "Text"),
        ("1:02", "Ann", "Were you\nborn here?"),
        ("1:05", "Marie", "Yes."),
        ("", "", "By the mill."),
    ]:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    table.cell(2, 2).add_paragraph("Of course.")
    document.add_paragraph("Ann:\tThanks.")
    document.save(file := io.BytesIO())
    assert turns(read_body(file.getvalue())) == [
        ("Ann", 62, "Were you born here?"), ("Marie", 65, "Yes. Of course. By the mill."), ("Ann", None, "Thanks."),
    ]  # fmt: skip


def test_tracked_changes_are_accepted_and_footnotes_left_out():
    body = "<w:p><w:r><w:t>It was </w:t></w:r><w:del><w:r><w:br/><w:delText>hot</w:delText></w:r></w:del><w:ins><w:r><w:t>cold.</w:t></w:r></w:ins></w:p>"
    with zipfile.ZipFile(file := io.BytesIO(), "w") as package:
        package.writestr("word/document.xml", f"<w:document>{body}</w:document>")
        package.writestr("word/footnotes.xml", "<w:p><w:t>In 1956.</w:t></w:p>")
    assert read_body(file.getvalue()) == "It was cold.\n"


def test_too_long_a_text_is_refused(monkeypatch):
    monkeypatch.setattr(lines, "MOST_CHARACTERS", 10)
    with pytest.raises(FormatError, match="over 10 characters"):
        read_passages("It was very cold.")


def test_any_mixture_is_read_in_order_and_loses_no_plain_word():
    chance = random.Random(0)
    parts = [
        "Ann:",
        "Marie",
        "[0:05]",
        "0:01:02",
        "10:30",
        "\n",
        "\n",
        "\t",
        "(",
        "]",
        "?",
        "-",
        "Q.",
        "[laughs]",
        "Date:",
        "12",
        "#0:00:09-1#",
    ]
    for _ in range(500):
        text = " ".join(chance.choice([*parts, *[f"we w{n}"] * 6]) for n in range(chance.randrange(30)))
        kept = " ".join(word for passage in read_passages(text) for word in passage.words).split()
        assert [w for w in kept if w[0] == "w"] == [w for w in text.split() if w[0] == "w"], text
        if found := read_stamped(text, "en"):
            assert all(0 <= word.start < word.end for word in found.words), text


def test_the_longest_rising_chain_is_that_of_an_enumeration():
    chance = random.Random(1)
    for _ in range(200):
        values = [chance.randrange(6) for _ in range(chance.randrange(9))]
        rising = [n for n in range(9) for own in combinations(values, n) if all(a < b for a, b in pairwise(own))]
        chain = longest_rising(values)
        assert len(chain) == max(rising)
        assert all(a < b and values[a] < values[b] for a, b in pairwise(chain))


@pytest.mark.parametrize(
    "layout", ["0:1:{n}.0 --> 0:1:{n}.500\n{name}\n{text}\n", "[01:0{n}.000 --> 01:0{n}.500]  {name}: {text}\n"]
)
def test_ranges_with_arrows_are_not_taken_for_subtitles(save, layout):
    found = earmark.convert(save("meeting.txt", typed(layout)))
    assert [(s.speaker, s.start, s.text) for s in found.segments] == expected(starts=(61, 62, 63, 64))


@pytest.mark.parametrize(
    ("header", "layout"),
    [("Text\tWho\tTime\tNotes", "{text}\t{name}\t{short}\tchecked\n"), ("timestamp,speaker,words,tags", '{long},{name},"{text}",farm\n'),
     ('"Début";"Locuteur";"Texte"', '"{long}";"{name}";"{text}"\n'), ("time,name,text", "{long},{name},{text}\n")],
)  # fmt: skip
def test_a_tables_header_names_its_columns(header, layout):
    assert turns(f"Interview 4\n{header}\n{typed(layout)}") == expected()


@pytest.mark.parametrize(
    "line",
    ["END OF TAPE 1", "End of tape one, side A.", "[End of side 2]", "Tape 2, Side B", "--- FIN DE LA FACE A ---", "Cassette n° 2",
     "END OF RECORDING", "Fin de l’entretien.", "(Recording ends)", "THE END", "END OF SIDE 1 – START OF SIDE 2"],
)  # fmt: skip
def test_a_notice_is_no_speech_in_the_middle_or_at_the_end(line):
    turn = typed("[{long}] {name}: {text}\n").splitlines()
    text = "\n".join([*turn[:2], line, *turn[2:], "", line])
    assert turns(text) == expected()
    assert read_stamped(text, "en").text == " ".join(SAID)


@pytest.mark.parametrize(
    "closing",
    ["END OF INTERVIEW\n\nThe narrator read this text. She changed nothing.", "Transcribed by J. Smith, May 1998.",
     "Transcriber: J. Smith\nDate: 3 May 1998", "© 1998 Mill Town Library.\nAll rights reserved.", "[00:01:20] FIN"],
)  # fmt: skip
def test_closing_matter_is_no_speech(closing):
    assert read_stamped(typed("[{long}] {name}: {text}\n") + closing, "en").text == " ".join(SAID)


@pytest.mark.parametrize(
    "said",
    ["The end.", "Side two?", "End of the road for us.", "We got to the\nend of the tape.", "And so what kind of", "NO WAY", "Fin de l'été, on partait."],
)  # fmt: skip
def test_last_words_that_resemble_a_notice_are_kept(said):
    assert read_stamped(typed("[{long}] {name}: {text}\n") + said, "en").text == " ".join([*SAID, *said.split()])


def test_speech_goes_on_after_the_end_of_a_tape():
    assert read_stamped("[0:01] We left.\n\nEND OF TAPE 1\n\nWe came back.", "en").text == "We left. We came back."


def test_accents_may_be_separate_characters():
    assert turns(unicodedata.normalize("NFD", typed("[{long}] {name}: {text}\n", ("Léo", "Zoé")))) == expected(
        ("Léo", "Zoé")
    )
