"""A typed transcript beside its audio becomes the recording's text, and no other text file does."""

import shutil
from functools import partial

import docx
import pytest
from helpers import srt

import earmark
from earmark.archive.ingest import typed
from earmark.pipeline import workers

pytestmark = pytest.mark.model


@pytest.fixture(autouse=True)
def hearings(monkeypatch, transcriber):
    """The recordings that were recognised for a text. All the tests share one loaded model."""
    calls, hear = [], typed.hear
    monkeypatch.setattr(workers, "Pipeline", lambda _: transcriber._pipeline)
    monkeypatch.setattr(typed, "hear", lambda *arguments: calls.append(arguments[1].name) or hear(*arguments))
    return calls


@pytest.fixture
def folder(tmp_path, examples):
    (tmp_path / "in").mkdir()
    shutil.copy(examples / "talk.mp3", tmp_path / "in")
    return tmp_path / "in"


@pytest.fixture
def said(examples):
    return "TEACHER: " + (examples / "talk.txt").read_text(encoding="utf-8")


def added(archive, *paths):
    return {result.source.name: result.state for result in archive.add(paths)}


def sources(archive):
    return {recording.source.name: recording.audio and recording.audio.name for recording in archive.recordings()}


def test_a_changed_text_or_audio_is_aligned_again_and_corrections_stay(
    archive, folder, said, ffmpeg, examples, hearings
):
    (text := folder / "talk.txt").write_text(said.replace("river", "highway"))
    add = partial(added, archive, folder)
    assert (add(), add(), sources(archive)) == (
        {"talk.txt": "added"},
        {"talk.txt": "unchanged"},
        {"talk.txt": "talk.mp3"},
    )
    assert hearings == ["talk.mp3"]
    (hit,) = archive.search("highway")
    assert [word.text for word in archive.transcript("talk").words if word.doubtful] == ["highway"]
    archive.correct(entry := archive.segment(hit.segment), entry.text.replace("highway", "stream"))

    text.write_text(said.replace("river", "highway").replace("Achterberg", "Akterberg"))
    assert add() == {"talk.txt": "updated"}
    assert archive.search('"follow a stream"') and archive.search("Akterberg")[0].speaker == "TEACHER"

    before = archive.transcript("talk").words[3].start
    ffmpeg("later.mp3", "-af", "adelay=5000", source=["-i", examples / "talk.mp3"]).replace(folder / "talk.mp3")
    assert added(archive, folder / "talk.mp3") == {"talk.txt": "updated"}
    assert archive.transcript("talk").words[3].start == pytest.approx(before + 5, abs=0.3)
    assert archive.search('"follow a stream"')

    text.write_text("Remember to return the recorder to the library by Friday.")
    assert (add(), sources(archive)) == ({"talk.txt": "failed"}, {"talk.txt": "talk.mp3"})
    assert archive.search('"follow a stream"')


@pytest.mark.parametrize("kind", ["notes", "quotation", "empty", "ours", "ours with marks"])
def test_other_texts_leave_the_audio_its_own(archive, folder, transcriber, hearings, caplog, kind):
    ours = partial(earmark.render, transcriber.transcribe(folder / "talk.mp3") if "ours" in kind else None, "text")
    texts = {
        "notes": "Recorded in the hall. Poor sound. Ask about the rights.",
        "quotation": "Today we follow a river from the mountains.",
        "empty": "",
    }
    (folder / "talk.txt").write_text(
        texts[kind] if kind in texts else ours(earmark.Style("underline", times=True) if "marks" in kind else None)
    )
    assert [added(archive, folder) for _ in range(2)] == [{"talk.mp3": "added"}, {"talk.mp3": "unchanged"}]
    assert len(hearings) <= 1
    assert archive.search("question") and "talk.txt" in caplog.text


def test_a_word_file_replaces_our_text_in_the_same_recording(archive, folder, said):
    archive.add(folder)
    (document := docx.Document()).add_paragraph(said)
    document.save(folder / "talk - transcript.docx")
    (folder / "talk.txt").write_text(said)
    (folder / "~$talk.docx").write_bytes(b"lock")
    assert added(archive, folder) == {"talk - transcript.docx": "updated"}
    assert sources(archive) == {"talk - transcript.docx": "talk.mp3"}


def test_a_typed_text_leaves_a_corrected_recording_alone_and_is_named_after_its_audio(archive, folder, said, hearings):
    archive.add(folder)
    archive.replace(archive.replacements("river", "stream"))
    before = archive.transcript("talk"), archive.history()
    (text := folder / "talk.txt").write_text(said.replace("river", "brook"))
    assert "'talk', which has been corrected" in archive.add(text)[0].error
    assert added(archive, folder) == {"talk.mp3": "unchanged"} and not hearings
    shutil.copy(folder / "talk.mp3", folder / "tape7.mp3")
    text.rename(folder / "tape7 transcript.txt")
    archive.add(folder)
    assert "brook" in archive.transcript("tape7").text and (archive.transcript("talk").text, archive.history()) == (
        before[0].text,
        before[1],
    )


def test_a_timed_transcript_comes_first(archive, folder, said, hearings):
    (folder / "talk.txt").write_text(said)
    (folder / "talk.srt").write_text(srt((0, 13, "Good morning.")))
    assert (added(archive, folder), hearings) == ({"talk.srt": "added"}, [])
    assert "already has the text of talk.srt" in archive.add(folder / "talk.txt")[0].error


def test_another_recording_under_the_same_name_gets_its_own_text(archive, folder, said, examples):
    (folder / "talk.txt").write_text(said)
    archive.add(folder)
    shutil.copy(examples / "cours.mp3", folder / "talk.mp3")
    archive.add(folder)
    assert set(added(archive, folder).values()) == {"unchanged"}
    assert sources(archive) == {"talk.txt": None, "talk.mp3": "talk.mp3"}


def test_without_audio_a_named_text_needs_stamps_until_its_audio_comes(archive, folder, said, tmp_path):
    (folder / "talk.mp3").rename(audio := tmp_path / "talk.mp3")
    (text := folder / "talk.txt").write_text(said)
    assert "has no time stamps" in archive.add(text)[0].error
    text.write_text(f"[00:05:00] {said}")
    assert (added(archive, folder), added(archive, text)) == ({}, {"talk.txt": "added"})
    assert archive.transcript("talk").words[0].start == 300
    assert added(archive, audio.rename(folder / "talk.mp3")) == {"talk.txt": "updated"}
    assert archive.transcript("talk").words[0].start < 1


def test_an_edited_text_stays_the_recordings_although_its_old_version_was_copied(archive, folder, said):
    (text := folder / "talk.txt").write_text(said)
    archive.add(folder)
    shutil.copy(text, folder / "talk old.txt")
    text.write_text(said.replace("Achterberg", "Akterberg"))
    assert (added(archive, folder), sources(archive)) == ({"talk.txt": "updated"}, {"talk.txt": "talk.mp3"})
