"""Adding to an archive, searching it, and keeping it whole."""

import json
import os
import resource
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import pytest
from helpers import REFERENCE, ctm, made_up_speech, marked, misheard, spoken

import earmark
from earmark import Archive, EarmarkError, Gap, Transcript
from earmark.archive.ingest import add as ingest
from earmark.archive.prediction import forecast

CALL = "Revenue grew in twenty twenty and the mice ran | We discussed free cash flow with the board | The flow of cash was free | to be or not to be"
COURS = "L'élève a étudié les chevaux pendant l'été | Nous avons une rivière et le cœur de la ville"


@pytest.fixture
def filled(archive, save):
    archive.add([save("call.ctm", ctm("call", CALL)), save("cours.ctm", ctm("cours", COURS))])
    return archive


def contents(path):
    with Archive(path) as opened:
        return {r.name: opened.transcript(r.name) for r in opened.recordings()}


def many(save, count, segments=25):
    rng = np.random.default_rng(0)
    for number in range(count):
        said = made_up_speech(rng, segments)
        save(f"in/{number}.ctm", ctm("x", " | ".join(" ".join(misheard(rng, words, 0.2, said[0])) for words in said)))


@pytest.mark.parametrize(
    ("query", "words"),
    [("2020", ["twenty twenty"]), ("mouse running", ["mice ran"]), ("ELEVES", ["L'élève"]), ("cheval", ["chevaux"]),
     ("coeurs", ["cœur"]), ("été", ["l'été"]), ('"free cash flow"', ["free cash flow"]), ("« free cash »", ["free cash"]),
     ("to be or not to be", ["to be or not to be"]), ('"flow of cash" free', ["flow of cash", "free"])],
)  # fmt: skip
def test_search_finds_the_one_segment_and_highlights_it(filled, query, words):
    (hit,) = filled.search(query)
    assert marked(hit) == words


def test_a_hit_has_the_time_of_its_word_and_ties_go_to_the_earlier_segment(archive, save):
    archive.add(save("a.ctm", ctm("a", " | ".join(["it is a river"] * 200 + ["river river"]))))
    hits = archive.search("rivers")
    assert [hit.segment for hit in hits] == [201, *range(1, 20)]
    assert (hits[1].recording, hits[1].time) == ("a", 1.2)


@pytest.mark.parametrize(
    "query", ["", '"', "a AND (", "NEAR(", "*", "-", "x:y", "'; DROP TABLE segments", '""', "\0", "\udcff", "^~{}[]\\"]
)
def test_no_query_is_a_syntax_error(filled, query):
    assert {hit.segment for hit in filled.search(f"{query} board")} == {2}
    assert all(hit.excerpt for hit in filled.search(query))


def test_segments_are_cut_on_silences_at_thirty_seconds_whatever_the_format(archive, save):
    transcript = spoken(" ".join(f"word{'s' * (n % 2)}" for n in range(400)))
    archive.add(
        [save(f"{kind}.{kind}", earmark.render(transcript, kind)) for kind in ("ctm", "srt", "vtt", "json")], "en"
    )
    for recording in archive.recordings():
        found = archive.transcript(recording.name)
        entries = archive.store.segments.of_recording(archive.store.recordings.id_of(recording.name))
        lengths = [entry.end - entry.start for entry in entries]
        assert found.text == transcript.text and max(lengths) <= 30 and np.median(lengths) >= 10


def test_adding_again_changes_nothing_and_a_changed_file_replaces_its_text(filled, save, tmp_path):
    before = contents(filled.store.path)
    os.utime(tmp_path / "call.ctm", (1, 1))
    assert [result.state for result in filled.add(tmp_path)] == ["unchanged"] * 2
    assert contents(filled.store.path) == before
    assert filled.add(save("call.ctm", ctm("call", "something about giraffes")))[0].state == "updated"
    assert not filled.search("revenue") and filled.search("giraffe")[0].recording == "call"
    assert not filled.store.rows("SELECT * FROM terms WHERE term = 'en:revenue'")


def test_namesakes_both_survive_and_a_moved_file_is_not_doubled(archive, save, tmp_path):
    archive.add([save(f"in/{folder}/talk.ctm", ctm("talk", f"the river {folder}")) for folder in "ab"])
    (tmp_path / "in").rename(tmp_path / "moved")
    archive.add(tmp_path / "moved")
    assert [(r.name, r.source.parts[-3:-1]) for r in archive.recordings()] == [
        ("talk", ("moved", "a")),
        ("talk-2", ("moved", "b")),
    ]


def test_a_file_of_several_recordings_cannot_name_a_path(run, save, tmp_path):
    run("archive", "add", "a", save("all.ctm", ctm("../up", "one river") + ctm("second", "two rivers")))
    assert run("archive", "export", "a", "-o", "out.d", "-f", "srt").returncode == 0
    assert sorted(path.name for path in (tmp_path / "out.d").iterdir()) == ["__up.srt", "second.srt"]


def test_a_bad_file_is_reported_and_the_others_are_added(run, save):
    for name, content in (
        ("good.ctm", ctm("g", CALL)),
        ("bad.srt", "nonsense"),
        ("noise.wav", b"\1" * 99),
        ("notes.txt", "hello"),
        (".hidden.ctm", "?"),
    ):
        save(f"in/{name}", content)
    done = run("archive", "add", "in/a.earmark", "in", "absent.mp3")
    assert done.returncode == 1 and "1 added, 3 failed" in done.stderr and "hidden" not in done.stderr
    assert all(name in done.stderr for name in ("bad.srt", "noise.wav", "absent.mp3", "notes.txt"))
    assert "1 unchanged" in run("archive", "add", "in/a.earmark", "in").stderr
    assert json.loads(run("archive", "search", "in/a.earmark", "-revenue", "--json").stdout)[0]["recording"] == "good"


def test_transcripts_are_paired_with_their_audio_which_can_be_found_again(archive, save, examples, tmp_path):
    for folder in "ab":
        save(f"in/{folder}/Talk.mp3", (examples / "talk.mp3").read_bytes())
        save(f"in/{folder}/talk.en.srt", earmark.render(spoken(f"river {folder}"), "srt"))
    assert len(archive.add(tmp_path / "in")) == 2
    (tmp_path / "in").rename(tmp_path / "disk")
    assert not any(recording.audible for recording in archive.recordings())
    assert archive.relink(tmp_path) == {
        "talk.en": tmp_path / "disk/a/Talk.mp3",
        "talk.en-2": tmp_path / "disk/b/Talk.mp3",
    }


def test_relinking_does_not_guess_between_namesakes(archive, save, tmp_path):
    archive.add(save("texts/talk.ctm", ctm("talk", "river")))
    for folder in "ab":
        save(f"{folder}/talk.wav", b"")
    assert archive.relink(tmp_path) == {"talk": None}
    assert archive.relink(tmp_path / "b") == {"talk": tmp_path / "b/talk.wav"}


@pytest.mark.model
def test_audio_is_transcribed_once(archive, examples):
    files = [examples / "talk.mp3", examples / "cours.mp3"]
    assert [result.state for result in (*archive.add(files), *archive.add(files))] == ["added"] * 2 + ["unchanged"] * 2
    assert [archive.search(query)[0].recording for query in ("mountain", "rivieres")] == ["talk", "cours"]


@pytest.mark.model
def test_audio_is_still_transcribed_when_the_file_beside_it_is_no_transcript(archive, save, examples, tmp_path):
    save("in/talk.mp3", (examples / "talk.mp3").read_bytes())
    save("in/talk.json", '{"uploader": "someone"}')
    assert [result.state for result in archive.add(tmp_path / "in")] == ["failed", "added"]
    assert archive.search("mountains")


def test_export_has_indexability_and_never_overwrites_a_source(run, save, tmp_path):
    source = save("call.ctm", ctm("call", CALL))
    run("archive", "add", "a", source)
    run("archive", "export", "a", "-o", "out")
    segments = json.loads((tmp_path / "out/call.json").read_text())["segments"]
    assert len(segments) == 4 and all(0 < segment["indexability"] <= 1 for segment in segments)
    assert "overwritten" in run("archive", "export", "a", "-o", ".", "-f", "ctm").stderr
    assert source.read_text() == ctm("call", CALL)


def test_doubt_lowers_every_methods_prediction_but_that_of_ics(archive, save):
    sure = "the committee approved the budget for the northern railway and its bridges"
    archive.add(save("a.ctm", ctm("a", f"{sure} | {sure.replace(' ', '? ')}")))
    for method in ("ours", "mc", "mc+ics", "ics"):
        archive.predict(method)
        good, bad = (segment.indexability for segment in archive.transcript("a").segments)
        assert good == bad if method == "ics" else good > bad + 0.15


@pytest.mark.parametrize(
    "transcript",
    [
        Transcript("en", ()),
        Transcript(None, (), (Gap(1, 70),)),
        spoken("the"),
        spoken("…", "xx"),
        spoken("ein Fluss", "de"),
    ],
)
def test_odd_transcripts_are_kept_too(archive, save, transcript):
    archive.add(save("a.json", earmark.render(transcript, "json")))
    assert (archive.transcript("a").text, archive.transcript("a").gaps) == (transcript.text, transcript.gaps)
    assert sum(item.end - item.start for item in archive.queue(60)) >= 69 * len(transcript.gaps) - 0.01


def test_removing(filled):
    filled.confirm(filled.segment(1))
    for names in (["call"], ["cours", "absent"]):
        with pytest.raises(EarmarkError, match=r"has corrections|no recording named"):
            filled.remove(*names)
    filled.remove("call", force=True)
    assert [r.name for r in filled.recordings()] == ["cours"] and not filled.search("revenue") and not filled.history()


@pytest.mark.parametrize("harm", ["delete", "garble", "restore"])
def test_the_index_follows_the_database_whatever_befalls_it(tmp_path, save, harm):
    path, folder = tmp_path / "a", tmp_path / "a-index"
    for name, text in (("one", "river"), ("two", "mountain"), ("three", "valley")):
        if name == "three":
            if harm == "restore":
                shutil.copy(tmp_path / "backup", path)
            elif harm == "delete":
                shutil.rmtree(folder)
            for file in folder.glob("tantivy/*.*") if harm == "garble" else []:
                file.unlink()  # Tantivy may be reading it on a thread, and a mapped file that shrinks gives SIGBUS.
                file.write_bytes(b"garbage")
        with Archive(path, create=True) as archive:
            archive.add(save(f"{name}.ctm", ctm(name, text)))
        if name == "one":
            shutil.copy(path, tmp_path / "backup")
    with Archive(path) as archive:
        found = {hit.recording for hit in archive.search("river mountain valley")}
    assert found == {"one", "three"} | (set() if harm == "restore" else {"two"})


def test_a_read_only_archive_can_be_searched_but_not_changed(filled, monkeypatch):
    filled.close()
    shutil.rmtree(f"{filled.store.path}-index")
    monkeypatch.setattr(os, "access", lambda *_: False)
    with Archive(filled.store.path) as archive:
        assert archive.search("revenue") and archive.queue(5)
        with pytest.raises(EarmarkError, match="read-only"):
            archive.confirm(archive.segment(1))
    assert not os.path.exists(f"{filled.store.path}-index")  # noqa: PTH110


def test_other_files_are_refused_untouched(run, save, tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as database:
        database.execute("CREATE TABLE mine (x)")
    source = save("call.ctm", ctm("call", CALL))
    run("archive", "add", "newer", source)
    with closing(sqlite3.connect(tmp_path / "newer")) as database:
        database.execute("PRAGMA user_version = 99")
    for name, message in (
        ("other.db", "not an earmark archive"),
        ("call.ctm", "not a database"),
        ("newer", "upgrade earmark"),
    ):
        before, done = (tmp_path / name).read_bytes(), run("archive", "add", name, source)
        assert done.returncode == 1 and message in done.stderr and (tmp_path / name).read_bytes() == before
    assert "no such archive" in run("archive", "search", "absent", "x").stderr and not (tmp_path / "absent").exists()


def test_the_first_stored_format_still_opens(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a")) as database:
        database.executescript((REFERENCE / "archive-1.sql").read_text(encoding="utf-8"))
    with Archive(tmp_path / "a") as archive:
        assert archive.search("Kerhuon")[0].recording == "cours" and archive.queue(5)
        archive.undo(archive.history()[0])
        assert archive.transcript("cours").text == "Les enfants de Quéron ont mesuré la rivière Nous avons une question"


def start(tmp_path, name, **options):
    command = [sys.executable, "-m", "earmark", "archive", "add", name, "in", "-l", "en"]
    return subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, **options)


def test_kills_a_full_disk_and_a_rival_all_end_in_the_same_archive(tmp_path, save):
    many(save, 30)
    began = time.monotonic()
    start(tmp_path, "clean").communicate()
    for moment in np.linspace(0.2, 0.9, 5) * (time.monotonic() - began):
        with start(tmp_path, "killed") as process:
            time.sleep(moment / 1.5)
            process.kill()
    full = start(tmp_path, "full", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1_500_000,) * 2))
    assert "disk is full" in full.communicate()[1] and full.returncode == 1
    with Archive(tmp_path / "full") as archive:
        assert 0 < archive.store.value("SELECT count(*) FROM recordings") < 30
    for process in [start(tmp_path, name) for name in ("killed", "full", "shared", "shared")]:
        assert "Files" in process.communicate()[1] and process.returncode == 0
    for name in ("killed", "full", "shared"):
        assert contents(tmp_path / name) == contents(tmp_path / "clean")
        with Archive(tmp_path / name) as archive:
            assert archive._index.searcher().num_docs == 750


def test_several_processes_give_the_same_archive(tmp_path, save, monkeypatch):
    many(save, 12)
    for name in ("one", "two"):
        with Archive(tmp_path / name, create=True) as archive:
            archive.add(tmp_path / "in", "en")
        for module, limit in ((ingest, "_BYTES_PER_PROCESS"), (forecast, "_SEGMENTS_PER_PROCESS")):
            monkeypatch.setattr(module, limit, 1)
            monkeypatch.setattr(module, "usable_cores", lambda: 2)
    assert contents(tmp_path / "one") == contents(tmp_path / "two")


def test_absurd_times_make_neither_huge_segments_nor_countless_ones(archive, save):
    crammed = earmark.Segment(0, 1, (earmark.Word("river", 0, 1),) * 2000)
    archive.add(save("a.json", earmark.render(Transcript("en", (crammed,), (Gap(10, 100),) * 50), "json")))
    assert len(archive.transcript("a").words) == 2000 and archive.recordings()[0].segments == 5 + 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("add new.mp3 talk.ctm", "name the archive first"),
        ("add . talk.ctm", "name the archive first"),
        ("add a.earmark talk.ctm --estimator talk.ctm", "talk.ctm: is not a whole"),
        ("add a.earmark talk.ctm --language klingon", "no language 'klingon'"),
        ("export a.earmark -o one.srt", "export fills a folder"),
    ],
)
def test_a_slip_is_named_and_leaves_no_file_behind(run, save, tmp_path, arguments, message):
    transcript = save("talk.ctm", ctm("talk", "the river runs"))
    done = run("archive", *arguments.split())
    assert done.returncode == 1 and message in done.stderr
    assert list(tmp_path.iterdir()) == [transcript]
