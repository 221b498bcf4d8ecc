"""Files that release 0.2.0 stored, as `reference/make_stored.py` made them."""

import os
import resource
import shutil
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing

import pytest
from helpers import REFERENCE

import earmark
from earmark import Archive, EarmarkError
from earmark.study.sessions import Sessions

FERME = "Nous étions trois. Mon père est né au Moulin-Vieux et ma mère à la ferme. Le taux est de 75\u00a0% dans les villes."
KILLED = """
import os, sqlite3, sys
from earmark import Archive

connect, count = sqlite3.connect, iter(range(int(sys.argv[2])))
def connect_to_die(*arguments, **options):
    database = connect(*arguments, **options)
    database.set_trace_callback(lambda _: next(count, None) is None and os._exit(9))
    return database
sqlite3.connect = connect_to_die
Archive(sys.argv[1])
"""


@pytest.fixture
def old(tmp_path):
    with tarfile.open(REFERENCE / "stored-0.2.0.tar.xz") as tar:
        tar.extractall(tmp_path, filter="data")
    return tmp_path / "town.earmark"


def ask(path, query):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(query).fetchall()


def assert_whole(path):
    with Archive(path) as archive:
        assert [recording.name for recording in archive.recordings()] == ["ferme", "other", "rolling", "talk"]
        assert archive.transcript("ferme").text == FERME and archive.queue(5)
        assert [correction.undone for correction in archive.history()] == [False, False, True]
        for query in (
            '"nous étions trois"',
            '"ma mère à la ferme"',
            '"75 pour cent"',
            '"ferme. Le taux"',
            "naître",
            "vieux",
        ):
            assert [hit.recording for hit in archive.search(query)] == ["ferme"], query


def test_an_archive_is_upgraded_with_what_waited_in_its_log(old, run):
    done = run("archive", "list", old)
    assert done.returncode == 0 and "upgrading" in done.stderr and not run("archive", "list", old).stderr
    assert not any(b"zanzibarit" in path.read_bytes() for path in old.parent.rglob("*") if path.is_file())
    assert_whole(shutil.copy(old, old.with_name("copy")))
    with Archive(old) as archive:
        assert [archive.transcript(name).is_ours for name in ("talk", "other", "ferme")] == [True, False, False]
        archive.undo(2)
        assert "au moulin et" in archive.transcript("ferme").text


def test_it_can_be_searched_by_sound_at_once(old):
    with Archive(old) as archive:
        assert [(hit.match, hit.written) for hit in archive.search("Moulinvieu")] == [("sound", "Moulin-Vieux")]


def test_it_then_has_the_tables_and_the_counts_of_a_new_one(old):
    Archive(old).close()
    with Archive(new := old.with_name("new"), create=True) as archive:
        archive.add([old.with_name(name) for name in ("ferme.srt", "other.json", "talk.json")])
    with Archive(old) as archive:
        archive.remove("rolling", force=True)
    for query in (
        "SELECT m.name, c.* FROM sqlite_master m, pragma_table_info(m.name) c ORDER BY m.name, cid",
        "SELECT name FROM sqlite_master ORDER BY name",
        "SELECT * FROM terms",
        "SELECT name, segments, terms FROM recordings ORDER BY name",
        "PRAGMA user_version",
    ):
        assert ask(old, query) == ask(new, query)


def test_adding_again_mends_what_the_old_release_misread(old):
    with Archive(old) as archive:
        results = archive.add([old.with_name(name) for name in ("ferme.srt", "rolling.srt")])
        assert [result.state for result in results] == ["updated", "updated"] and archive.transcript(
            "ferme"
        ).text == FERME
        assert archive.transcript("rolling").text == "the miler opened the sluice at dusk"


def test_a_kill_at_any_point_leaves_one_version_or_the_other(old):
    versions = set()
    for statements in (8, 20, 30, 40, 55, 75, 95, 115, 135, 1000):
        (folder := old.with_name(str(statements))).mkdir()
        for path in (old, old.with_name(f"{old.name}-wal")):
            shutil.copy(path, folder)
        subprocess.run([sys.executable, "-c", KILLED, folder / old.name, str(statements)], check=False)
        ((version,),) = ask(folder / old.name, "PRAGMA user_version")
        columns = str(ask(folder / old.name, "PRAGMA table_info(segments)"))
        assert ("written" in columns) == ("utterances" in columns) == (version == 6)
        assert_whole(folder / old.name)
        versions.add(version)
    assert versions == {1, 6}


def test_a_full_disk_leaves_the_old_version(old):
    ask(old, "PRAGMA wal_checkpoint")
    done = subprocess.run(
        [sys.executable, "-m", "earmark", "archive", "list", old],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (60_000,) * 2),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 1 and "disk is full" in done.stderr and ask(old, "PRAGMA user_version") == [(1,)]
    assert_whole(old)


def test_a_read_only_archive_is_searched_and_left_as_it_is(old, monkeypatch):
    ask(old, "PRAGMA wal_checkpoint")
    before = old.read_bytes()
    monkeypatch.setattr(os, "access", lambda *_: False)
    assert_whole(old)
    with Archive(old) as archive, pytest.raises(EarmarkError, match="read-only"):
        archive.confirm(archive.segment(1))
    assert old.read_bytes() == before


def test_it_is_not_upgraded_under_the_old_release(old):
    with closing(sqlite3.connect(old)) as holder:
        holder.execute("SELECT * FROM recordings").fetchall()
        with pytest.raises(EarmarkError, match="another program has it open"):
            Archive(old)


def test_a_study_keeps_its_answers_in_its_one_file(old):
    Sessions(study := old.with_name("plan.study")).close()
    with closing(Sessions(shutil.copy(study, old.with_name("copy")))) as sessions:
        assert [reading.rewritten for reading in sessions.responses()] == ["Good morning, giraffes"]
    assert study.stat().st_mode & 0o777 == 0o600


def test_its_transcripts_keep_their_thresholds_with_a_warning_where_they_may_be_anothers(old, caplog):
    assert any(word.doubtful for word in earmark.convert(old.with_name("talk.json"), threshold="eer").words)
    assert not caplog.text
    earmark.convert(old.with_name("other.json"), threshold="eer")
    assert "does not say where its confidences come from" in caplog.text


def test_subtitles_from_format_4_get_their_cues_at_the_next_add_and_keep_their_corrections(tmp_path, save):
    cues = "00:00:01.000 --> 00:00:03.000 line:0\n<v Ann>The <i>miler</i> opened\nthe sluice.\n\n00:00:03.500 --> 00:00:05.000\n<v Bob>At dusk.\n"
    file = save("mill.vtt", f"WEBVTT\n\n{cues}")
    with closing(sqlite3.connect(path := tmp_path / "a")) as database, database:
        database.executescript((REFERENCE / "archive-4.sql").read_text())
        database.execute("UPDATE recordings SET source = ?", (os.fsencode(file),))
    with Archive(path) as archive:
        assert archive.transcript("mill").subtitles is None and len(archive.history()) == 2
        assert ask(path, "SELECT gain > 0 FROM edits") == [(0,), (1,)]
        archive.rename_speaker("mill", "Bob", "Rob")
        assert [archive.add(file)[0].state for _ in range(2)] == ["updated", "unchanged"]
        assert cues.replace("mil", "mill").replace("Bob", "Rob") in archive.export("mill", "vtt").decode()
        archive.add(save("mill.vtt", f"WEBVTT\n\n{cues}".replace("line:0", "line:12")))
        assert b"line:12" in archive.export("mill", "vtt")
        archive.remove("mill", force=True)
    assert b"sluice" not in path.read_bytes()
