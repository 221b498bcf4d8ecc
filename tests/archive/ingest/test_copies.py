"""Files of the same content make one recording, and audio that moves with its archive is found."""

import shutil
from itertools import permutations

import pytest
from helpers import spoken, srt

import earmark
from earmark.archive.ingest.add import Ingest
from earmark.archive.ingest.known import Request

CUES = srt((0, 3, "The river rose over the old stone bridge."))


@pytest.fixture
def add():
    """Adds files with a scripted recogniser, and lists in `heard` the files that it was given."""

    def transcribe(paths, _track):
        run.heard += [path.name for path in paths]
        return (spoken(f"this tape holds {path.read_text()}") for path in paths)

    def run(archive, *paths, speakers=None):
        results = Ingest(archive.store, paths, Request(None, None, speakers), transcribe, None).run()
        return [(result.state, *result.recordings) for result in results]

    run.heard = []
    return run


@pytest.fixture
def upload(save):
    return lambda archive, name, content, job="0": save(archive.store.folder.path / (job * 16) / name, content)


def audio_of(archive):
    return {recording.name: recording.audible and recording.audio.read_text() for recording in archive.recordings()}


@pytest.mark.parametrize("lost", ["upload", "own"])
@pytest.mark.parametrize("order", list(permutations(["upload", "own", "backup"])), ids="-".join)
def test_copies_are_one_recording_in_any_order_and_any_may_be_deleted(archive, add, upload, save, order, lost):
    files = {"upload": upload(archive, "a.mp3", "bells"), "own": save("in/a.mp3", "bells")}
    files["backup"] = save("old/a.mp3", "bells")
    assert [add(archive, files[kind]) for kind in order] == [[("added", "a")]] + [[("unchanged", "a")]] * 2
    assert add.heard == ["a.mp3"]
    files.pop("backup").unlink(), files.pop(lost).unlink()
    assert audio_of(archive) == {"a": "bells"}
    assert add(archive, *files.values()) == [("unchanged", "a")]
    archive.remove("a")
    assert [path.exists() for path in files.values()] == [lost == "upload"] and not archive.store.copies.digests()


def test_copies_in_one_folder_take_the_plainest_name_and_are_heard_once(archive, add, save, tmp_path):
    save("in/a (copy).mp3", "bells"), save("in/a.mp3", "bells"), save("in/b.mp3", "birds")
    assert add(archive, tmp_path / "in") == [("added", "a"), ("added", "b"), ("unchanged", "a")]
    add(archive, tmp_path / "in/a (copy).mp3", speakers=2)
    assert add.heard == ["a.mp3", "b.mp3", "a.mp3"] and audio_of(archive) == {"a": "bells", "b": "birds"}


def test_an_upload_outlives_the_file_that_is_saved_over_its_copy(archive, add, upload, save):
    add(archive, upload(archive, "a.mp3", "bells")), add(archive, save("a.mp3", "bells"))
    add(archive, save("a.mp3", "birds"))
    assert audio_of(archive) == {"a": "bells", "a-2": "birds"}


@pytest.mark.parametrize("step", [1, -1])
def test_a_transcript_and_its_audio_are_one_recording_however_they_arrive(archive, add, upload, save, step):
    uploaded = upload(archive, "a.srt", CUES), upload(archive, "a.mp3", "bells")
    own, backup = ((save(f"{to}/a.srt", CUES), save(f"{to}/a.mp3", "bells")) for to in ("in", "old"))
    for files in (*[uploaded, own][::step], backup):
        add(archive, *files)
    assert add(archive, save("in/a.srt", CUES.replace("rose", "fell"))) == [("updated", "a")]
    assert audio_of(archive) == {"a": "bells"} and not add.heard
    add(archive, save("other/a.srt", CUES.replace("rose", "fell")), save("other/a.mp3", "birds"))
    assert audio_of(archive) == {"a": "bells", "a-2": "birds"}


def test_a_later_transcript_replaces_the_text_of_audio_that_was_uploaded(archive, add, upload, save):
    add(archive, upload(archive, "a.mp3", "bells"))
    assert add(archive, save("in/a.srt", CUES), save("in/a.mp3", "bells")) == [("updated", "a")]


@pytest.mark.parametrize("place", ["town.earmark", "work/town.earmark"])
def test_audio_that_moves_with_the_archive_is_found(add, save, tmp_path, place):
    save("old/tapes/a.mp3", "bells"), save("old/b.mp3", "birds"), save("old/b.srt", CUES)
    with earmark.Archive(tmp_path / "old" / place, create=True) as archive:
        add(archive, tmp_path / "old", save("disk/c.mp3", "cows"))
    new = (tmp_path / "old").rename(tmp_path / "Déménagé 2027")
    shutil.rmtree(tmp_path / "disk"), save(new / "c.mp3", "a namesake")
    with earmark.Archive(new / place) as archive:
        assert audio_of(archive) == {"a": "bells", "b": "birds", "c": False}
        assert add(archive, new / "tapes", new / "b.srt") == [("unchanged", "b"), ("unchanged", "a")]


def test_the_uploads_follow_a_renamed_archive_but_not_a_copy(add, upload, tmp_path):
    with earmark.Archive(first := tmp_path / "a.earmark", create=True) as archive:
        add(archive, upload(archive, "a.mp3", "bells"))
        archive.refresh()
    with earmark.Archive(shutil.copy(first, tmp_path / "copy.earmark")) as archive:
        assert audio_of(archive) == {"a": False}
    first.rename(tmp_path / "b.earmark")
    earmark.Archive(tmp_path / "other.earmark", create=True).close()
    with earmark.Archive(tmp_path / "b.earmark") as archive:
        assert audio_of(archive) == {"a": "bells"}
    assert not list(tmp_path.glob("a.*"))
