"""Drawing a vocabulary from documents."""

import zlib
from dataclasses import replace
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from helpers import spoken

import earmark
from earmark import EarmarkError, Term, read_vocabulary
from earmark.formats import office, vocabulary
from earmark.formats.terms import documents, pdf
from earmark.formats.terms.drawing import draw_terms

SENTENCE = "In that year we met Siobhan Achterberg, who was working on the thylakoid."
TERMS = {"Siobhan Achterberg", "Siobhan", "Achterberg", "thylakoid"}


def written(terms):
    return {term.written for term in terms}


def package(parts):
    with ZipFile(content := BytesIO(), "w", ZIP_DEFLATED) as file:
        for name, xml in parts.items():
            file.writestr(name, xml)
    return content.getvalue()


def word_file(*paragraphs):
    body = "".join(p if p.startswith("<") else f"<w:p><w:r><w:t>{p}</w:t></w:r></w:p>" for p in paragraphs)
    return package({"word/document.xml": f'<w:document xmlns:w="w"><w:body>{body}</w:body></w:document>'})


def pdf_file(*lines):
    stream = zlib.compress(("BT /F 9 Tf 12 TL 20 700 Td " + "".join(f"({line}) Tj T* " for line in lines) + "ET").encode())  # fmt: skip
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        b"<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (len(stream), stream),
    ]
    return b"%PDF-1.4\n" + b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, 1)) + b"trailer<</Root 1 0 R>>"  # fmt: skip


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Thylakoids are stacked. Each thylakoid is thin.", {"thylakoid"}),
        ("Heteroskedasticity And The Work Of Achterberg\nIt is a problem.", {"heteroskedasticity", "Achterberg"}),
        ("ACHTERBERG AND THE THYLAKOID\nWe owe the thylakoid to Achterberg's work at ZAGG.", {"Achterberg", "thylakoid", "ZAGG"}),
        ("Yesterday Achterberg left. Marie Kerhuon came with Piet van der Zwaag.", {"Achterberg", "Marie Kerhuon", "Kerhuon", "Piet van der Zwaag", "Piet", "Zwaag"}),
        ("We met Achterberg, Kerhuon and the others in Paris.", {"Achterberg", "Kerhuon"}),
        ("It was in the Silent Kerhuon Spring that we met.", {"Silent Kerhuon Spring", "Kerhuon"}),
        ("See https://example.org/zwaag, zwaag@example.org, my_zwaag() and \\zwaag for the mRNA. Okay, thanks.", {"mRNA"}),
        ("Selon Kerhuon, l’acétylcholine d'Achterberg est dans la cellule. Remarquez le chomage.", {"Kerhuon", "acétylcholine", "Achterberg"}),
        ("Los alumnos estudian hoy las células vegetales con Achterberg porque quieren aprobar. " * 4, {"Achterberg"}),
        ("It is a well\xadknown fact that the thyla\xadkoid is thin.", {"thylakoid"}),
        ("12 … 13", set()),
    ],
)  # fmt: skip
def test_rare_words_and_names_are_drawn_with_their_true_capitals(text, terms):
    assert written(draw_terms(text)) == terms


SPLIT_RUNS = "<w:p><w:r><w:t>In that year we met Siobhan Achter</w:t></w:r><w:del><w:r><w:delText>zwaag</w:delText></w:r></w:del><w:ins><w:r><w:t>berg, who was working on the</w:t><w:tab/><w:instrText>PAGEREF</w:instrText><w:t>thylakoid.</w:t></w:r></w:ins></w:p>"
FILES = {
    "notes.txt": f"First, a word on the plan for the day.\n\t{SENTENCE}\n\t{SENTENCE}\n",
    "notes.md": f"# The Plan\n\n- **{SENTENCE}** [See](zwaag) `zwaag`\n\n```\nzwaag\n```\n",
    "notes.html": f"<html><style>zwaag</style><h1>Plan</h1><p>{SENTENCE.replace('berg', '<b>berg</b>')}</p>",
    "notes.docx": word_file("Plan", SPLIT_RUNS),
    "notes.odt": package({"content.xml": f"<office:text><text:h>Plan</text:h><text:p>{SENTENCE}</text:p></office:text>"}),
    "slides.pptx": package({"ppt/slides/slide1.xml": "<p:sld><a:p><a:t>Our Plan</a:t></a:p></p:sld>", "ppt/notesSlides/notesSlide1.xml": f"<a:p><a:t>{SENTENCE}</a:t></a:p>"}),
    "notes.pdf": pdf_file("In that year we met Siobhan Achterberg, who was working on the thyla-", "koid."),
    "talk.srt": f"1\n00:00:01,000 --> 00:00:05,000\n<i>{SENTENCE}</i>\n",
}  # fmt: skip


@pytest.mark.parametrize("name", FILES)
def test_each_kind_of_document_gives_the_same_terms(save, name):
    assert written(read_vocabulary(save(name, FILES[name])).terms) == TERMS


def test_a_transcripts_doubtful_words_are_not_drawn(save):
    said = spoken("We met Achterberg and Zwaag there.")
    said = said.map_words(lambda word: replace(word, confidence=0.9, doubtful=word.text == "Zwaag"))
    assert written(read_vocabulary(save("talk.json", earmark.render(said, "json"))).terms) == {"Achterberg"}


def test_a_list_or_a_table_in_word_is_read_as_one(save, caplog):
    rows = [("Term", "Sounds like"), ("Niamh", "neev"), ("Paris", "")]
    table = "".join(f"<w:tr>{''.join(f'<w:tc><w:p><w:t>{c}</w:t></w:p></w:tc>' for c in row)}</w:tr>" for row in rows)
    for content in (word_file("Niamh = neev", "Paris"), word_file(table)):
        assert read_vocabulary(save("a.docx", content)).terms == (Term("Niamh", "neev"), Term("Paris"))
    assert read_vocabulary(save("a.docx", word_file("light → thylakoid", "Paris"))).terms == (Term("thylakoid"),)
    assert "is read as notes, since it fails as a list: line 1" in caplog.text


def test_a_list_comes_first_and_a_long_document_gives_its_most_frequent_terms(save, monkeypatch, caplog):
    monkeypatch.setattr(vocabulary, "_MOST_DRAWN", 1)
    files = [save("notes.txt", f"{SENTENCE} It is a thylakoid."), save("list.txt", "ACHTERBERG")]
    assert read_vocabulary(files).terms == (Term("ACHTERBERG"), Term("thylakoid"))
    assert "the 1 most frequent of the 3 terms" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (word_file("a " * 3000), "unpacks to over"),
        ("word " * 300, "has over 1,000 characters"),
        (pdf_file(*["word " * 20] * 20), "has over 1,000 characters"),
        (word_file(SENTENCE)[:-30], "is damaged"),
        (word_file("<w:p>"), "is damaged"),
        (package({"word/document.xml": '<!DOCTYPE d [<!ENTITY a "b">]><d>&a;</d>'}), "declares XML entities"),
        (package({"xl/workbook.xml": ""}), "is a workbook; save it as CSV"),
        (b"\xd0\xcf\x11\xe0" + bytes(100), "is in an old Office format"),
        (b"%PDF-1.4\nnothing", "is damaged"),
        (pdf_file(), "has no text, and may be a scan"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_document_that_cannot_be_read_is_refused_with_the_cause(save, monkeypatch, content, message):
    monkeypatch.setattr(office, "_MOST_XML_BYTES", 5000)
    monkeypatch.setattr(documents, "MOST_CHARACTERS", 1000)
    with pytest.raises(EarmarkError, match=f"notes: {message}"):
        read_vocabulary(save("notes", content))


def test_a_pdf_that_takes_too_long_is_given_up(save, monkeypatch):
    monkeypatch.setattr(pdf, "_MOST_SECONDS", 0.001)
    with pytest.raises(EarmarkError, match="seconds to read"):
        read_vocabulary(save("notes.pdf", FILES["notes.pdf"]))
