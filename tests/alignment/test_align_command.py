import pytest
from helpers import srt

import earmark
from earmark import EarmarkError, Style

TYPED = """Field trip, day one

[00:09:00] TEACHER: Good morning, everyone. [coughs] Today we follow a
highway from the mountains to the sea.

[00:09:30] PUPIL: Our guide, Dr. Siobhán Achterberg, has measured its
water for 20 years.
"""


@pytest.mark.model
def test_the_command_times_the_typed_words_and_marks_what_was_not_said(run, save, examples, transcriber):
    done = run("align", examples / "talk.mp3", save("typed.txt", TYPED.encode("cp1252")), "-o", "out.json", "-o", "-")
    result = earmark.convert(save("typed.txt", "").with_name("out.json"))
    assert result.text.split() == [word for word in TYPED.split()[4:] if not word.endswith(("R:", "L:", "0]"))]
    assert [(word.text, word.alternatives[0].text) for word in result.words if word.doubtful] == [("highway", "river")]
    heard = {word.text: word for word in transcriber.transcribe(examples / "talk.mp3").words}
    assert next(w.start for w in result.words if w.text == "mountains") == pytest.approx(
        heard["mountains"].start, abs=0.1
    )
    assert [gap.start for gap in result.gaps] == [pytest.approx(heard["Please"].start, abs=0.1)]
    assert done.stdout.startswith("[00:00:00] TEACHER: Good morning")
    assert "Doubtful: 1." in done.stderr
    assert done.stderr.endswith("Speakers: TEACHER (1 turn), PUPIL (1 turn).\n")


@pytest.mark.model
def test_the_closing_message_shows_a_mistyped_name(run, save, examples):
    typed = "Ann: Good morning.\nTom: Today we follow a river.\nAnne: From the mountains to the sea.\nTom: Our guide."
    done = run("align", examples / "talk.mp3", save("typed.txt", typed))
    assert done.stderr.endswith("Speakers: Tom (2 turns), Ann (1 turn), Anne (1 turn).\n")


@pytest.mark.model
@pytest.mark.parametrize(("ending", "times"), [("docx", True), ("docx", False), ("txt", True), ("srt", None)])
def test_our_own_files_are_aligned_again(save, examples, transcriber, tmp_path, ending, times):
    said = (examples / "cours.txt").read_text(encoding="utf-8").strip()
    typed = save("typed.txt", "Anne : " + said.replace("Puis-je", "\nLéo : Puis-je").replace("village", "château"))
    first = transcriber.align(examples / "cours.mp3", typed)
    earmark.save(first, path := tmp_path / f"ours.{ending}", style=Style(times=times))
    again = transcriber.align((examples / "cours.mp3").read_bytes(), path)
    assert [word.text for word in first.words if word.doubtful] == ["château"]
    assert again == first


@pytest.mark.model
def test_the_wrong_text_is_refused(examples, transcriber):
    with pytest.raises(
        EarmarkError, match=r"violin\.txt: is not what is said in .*talk\.mp3, which begins “Good morning"
    ):
        transcriber.align(examples / "talk.mp3", examples / "study/violin.txt")


@pytest.mark.parametrize(
    ("content", "message"),
    [(b" \n", "has no words"), (b"{\\rtf1 Hello}", "rich text"), (b"%PDF-1.4", "is a PDF"), (b"PK\x03\x04abc", "is damaged"),
     (b"a" * 2000, "over 1000 characters"), (bytes(100), "is not a text file"),
     (b"a 1 0.5 0.2 one\nb 1 0.5 0.2 two\n", "holds 2 recordings")],
)  # fmt: skip
def test_a_bad_text_is_refused_before_the_audio_is_opened(save, content, message):
    with pytest.raises(EarmarkError, match=message):
        earmark.align("absent.mp3", save("typed.txt", content))


def test_swapped_files_are_refused(examples):
    with pytest.raises(EarmarkError, match="give the audio first"):
        earmark.align(examples / "talk.txt", examples / "talk.mp3")


def test_the_command_never_writes_over_the_text(run, save):
    text = save("talk.srt", srt((0, 1, "Hello there.")))
    done = run("align", "talk.mp3", text, "-o", text)
    assert (done.returncode, "is an input" in done.stderr) == (1, True)


def test_convert_reads_a_stamped_text_and_score_leaves_its_stamps_out(save):
    typed = save("typed.txt", "[00:00:01] Enquêteur : Vous êtes d'ici ?\n[00:00:03] Témoin : Oui, à côté du four.\n")
    segments = earmark.convert(typed).segments
    assert [(segment.speaker, segment.start) for segment in segments] == [("Enquêteur", 1), ("Témoin", 3)]
    assert earmark.score(typed, save("heard.txt", "vous êtes d'ici oui à côté du four"), "fr").figures["wer"].value == 0
