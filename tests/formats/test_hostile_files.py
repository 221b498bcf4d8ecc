"""Small inputs that once made a reader crash, or take far more time or memory than their size suggests."""

import io
import zipfile
from dataclasses import replace

import pytest
from helpers import srt

import earmark
from earmark import EarmarkError

HUGE = f"&#{'9' * 5000};"


def document(body, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", method) as package:
        package.writestr("word/document.xml", body)
    return content.getvalue()


REFUSED = {
    "deep.docx": (document("<a>" * 1001), "nested over 1,000 deep"),
    "deep.eaf": ("<ANNOTATION_DOCUMENT>" + "<a>" * 1000, "nested over 1,000 deep"),
    "bzip2.docx": (document("<p><t>[00:01] Yes.</t></p>", zipfile.ZIP_BZIP2), "compressed in a way"),
    "lzma.docx": (document("<p><t>[00:01] Yes.</t></p>", zipfile.ZIP_LZMA), "compressed in a way"),
}
WITH_A_NAME = {
    "section.html": "<html><![odd[ x ]]><![ 1><p>In that year we met Achterberg, who was working here.</p>",
    "reference.html": f"<html><p title='{HUGE}'>In that year we met Achterberg, who was {HUGE} working here.</p>",
    "wide.csv": f"Term\nAchterberg\n{'|' * 300}far\n{',' * 300}far\n",
    "wide.txt": f"Achterberg\n{'|' * 300}far\n",
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_past_a_limit_is_refused(save, name):
    content, message = REFUSED[name]
    with pytest.raises(EarmarkError, match=f"{name}: .*{message}"):
        earmark.convert(save(name, content))


def test_many_elements_are_not_deep_ones(save):
    assert earmark.convert(save("a.docx", document(f"<a>{'<p/>' * 2000}<p><t>[00:01] Yes.</t></p></a>"))).text == "Yes."


@pytest.mark.parametrize("name", WITH_A_NAME)
def test_a_vocabulary_is_read_around_the_oddity(save, name):
    assert earmark.Term("Achterberg") in earmark.read_vocabulary(save(name, WITH_A_NAME[name])).terms


def test_a_huge_character_number_in_a_voice_is_the_replacement_character(save):
    transcript = earmark.convert(save("a.vtt", f"WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ann{HUGE}>Yes.\n"))
    assert transcript.segments[0].speaker == "Ann\ufffd"


def test_crossed_styles_do_not_multiply(save):
    text = "<b>" * 300 + "<i>" * 300 + "word" + "</b>" * 300
    written = earmark.render(earmark.convert(save("a.srt", srt((1, 3, text)))), "vtt")
    assert "word" in written and len(written) < 2 * len(text)


def test_a_version_too_large_for_the_database_is_refused(archive, save):
    archive.add(save("a.srt", srt((1, 3, "word"))), "en")
    with pytest.raises(EarmarkError, match="no number as large"):
        archive.correct(replace(archive.segment(1), version=1 << 63), "other")
