"""Every recording in an archive has its own text."""

import pytest
from helpers import srt


@pytest.fixture
def text(examples, save):
    def write(name, example="talk"):
        return save(f"in/{name}", srt((0, 13, (examples / f"{example}.txt").read_text(encoding="utf-8").strip())))

    return write


@pytest.fixture
def sound(examples, ffmpeg):
    return lambda name, example="talk": ffmpeg(f"in/{name}", source=["-i", examples / f"{example}.mp3"])


def pairs(archive, tmp_path):
    """After adding the folder twice: each recording's file and audio."""
    assert all(result.state != "failed" for result in archive.add(tmp_path / "in"))
    assert {result.state for result in archive.add(tmp_path / "in")} == {"unchanged"}
    files = ((r.source, r.audio) for r in archive.recordings())
    return {str(a.relative_to(tmp_path / "in")): b and str(b.relative_to(tmp_path / "in")) for a, b in files}


def test_folders_that_sort_files_by_kind_are_paired_by_name(archive, text, sound, tmp_path):
    for year, example in (("1998", "talk"), ("2004", "cours")):
        text(f"Transcriptions/{year}/tape.fr.srt", example), sound(f"audio files/{year}/tape.mp3", example)
    assert pairs(archive, tmp_path) == {
        f"Transcriptions/{year}/tape.fr.srt": f"audio files/{year}/tape.mp3" for year in ("1998", "2004")
    }


def test_one_recording_in_two_formats_is_one_recording(archive, text, sound, tmp_path):
    text("tape.srt"), sound("tape.mp4"), sound("tape.wav")
    assert pairs(archive, tmp_path) == {"tape.srt": "tape.wav"}


@pytest.mark.model
@pytest.mark.parametrize("same", [True, False])
def test_namesakes_in_other_folders_are_paired_only_if_they_say_the_same(
    archive, text, sound, tmp_path, examples, save, same
):
    text("1998/interview01.srt", "talk" if same else "study/violin"), sound("2004/interview01.mp3")
    apart = {"1998/interview01.srt": None, "2004/interview01.mp3": "2004/interview01.mp3"}
    assert pairs(archive, tmp_path) == ({"1998/interview01.srt": "2004/interview01.mp3"} if same else apart)


@pytest.mark.model
@pytest.mark.parametrize("later", [False, True])
def test_of_two_different_recordings_a_transcript_takes_its_own(archive, text, sound, tmp_path, later):
    path = text("tape1.srt")
    if later:
        archive.add(path)
    sound("tape1.mp3", "cours"), sound("tape1.mp4")
    assert pairs(archive, tmp_path) == {"tape1.srt": "tape1.mp4", "tape1.mp3": "tape1.mp3"}


@pytest.mark.model
@pytest.mark.parametrize(("name", "content"), [("talk.srt", ""), ("talk.vtt", "WEBVTT\n"), ("talk.json", "\n")])
def test_an_empty_transcript_leaves_its_audio_to_be_transcribed(archive, save, sound, tmp_path, name, content):
    empty, _ = save(f"in/{name}", content), sound("talk.mp3")
    archive.add(empty)
    assert pairs(archive, tmp_path) == {"talk.mp3": "talk.mp3"}
    archive.add(empty)
    assert archive.search("mountains")


@pytest.mark.model
def test_a_corrected_recording_keeps_its_audio_when_it_is_heard_again_or_gets_a_translation(archive, text, sound):
    audio = sound("talk.mp3")
    archive.add(audio, "de")
    archive.correct(entry := archive.segment(archive.search("river")[0].segment), entry.text.replace("river", "Rhine"))
    archive.add(audio, "en")
    assert [(r.audio, r.language) for r in archive.recordings()] == [(audio, "en")] and archive.search("Rhine")
    archive.add(text("talk.fr.srt", "cours"))
    assert [r.audio for r in archive.recordings()] == [audio, audio] and archive.search("Rhine")


@pytest.mark.model
@pytest.mark.parametrize("same", [True, False])
def test_a_suffix_that_is_no_language_is_checked_by_listening(archive, text, sound, tmp_path, same):
    text("tape.bis.srt", "talk" if same else "cours"), sound("tape.mp3")
    assert pairs(archive, tmp_path) == (
        {"tape.bis.srt": "tape.mp3"} if same else {"tape.bis.srt": None, "tape.mp3": "tape.mp3"}
    )


@pytest.mark.model
def test_a_transcript_that_comes_later_in_its_own_folder_joins_the_recording(archive, text, sound):
    archive.add(audio := sound("audio/talk.mp3"))
    archive.correct(entry := archive.segment(1), entry.text.replace("river", "Rhine"))
    archive.add(path := text("transcripts/talk.srt"))
    assert [(r.source, r.audio) for r in archive.recordings()] == [(path, audio)] and archive.search("Rhine")


@pytest.mark.model
def test_a_tape_that_makes_way_for_the_next_keeps_its_audio(archive, sound, tmp_path):
    archive.add(first := sound("tape.mp3"))
    archive.confirm(archive.segment(1))
    first.rename(first.with_name("was.mp3"))
    archive.add(sound("tape.mp3", "cours"))
    assert {result.state for result in archive.add(tmp_path / "in")} == {"updated", "unchanged"}
    assert {r.audio.name: r.corrected for r in archive.recordings()} == {"was.mp3": 1, "tape.mp3": 0}


@pytest.mark.model
def test_relinking_listens_to_a_namesake_unless_it_is_named_outright(archive, text, sound):
    archive.add(text("Dupont/tape.srt"))
    wrong, right = sound("Martin/tape.mp3", "cours"), sound("Disk/tape.mp3")
    assert archive.relink(wrong.parent) == {"tape": None} and archive.relink(right.parent) == {"tape": right}
    right.unlink()
    assert archive.relink(wrong) == {"tape": wrong}


def test_a_transcript_that_was_emptied_takes_nothing_away(archive, text):
    archive.add(path := text("talk.srt"))
    path.write_text("")
    assert "is now empty" in archive.add(path)[0].error and archive.search("mountains")


def test_audio_that_comes_later_finds_its_transcript(archive, text, sound):
    archive.add(text("talk.srt"))
    assert archive.add(audio := sound("talk.mp3"))[0].state == "updated" and archive.recordings()[0].audio == audio
