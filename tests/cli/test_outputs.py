"""No command destroys a file, and each output that is asked for is written."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import pytest
from helpers import ctm, spoken

import earmark
from earmark import Gap, Language
from earmark.streaming.journal import LiveFile
from earmark.system.writing import write_whole

SAID = " | ".join(f"the river number {n} ran past the old? mill" for n in range(8))


@pytest.fixture(autouse=True)
def talk(save):
    save("said.txt", SAID.replace("?", "").replace("|", ""))
    return save("talk.ctm", ctm("talk", SAID))


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("convert talk.ctm -f srt -o out", "talk.srt"),
        ("archive export a -f srt -o out", "talk.srt"),
        ("score said.txt talk.ctm -o out/report.html", "report.html"),
        ("archive evaluate a said.txt --no-simulate -o out/report.html", "report.html"),
        ("train background said.txt -l en -o out/mine.npz", "mine.npz"),
    ],
)
def test_an_edited_file_is_kept_beside_the_new_one_and_named(run, save, tmp_path, command, name):
    if "archive" in command:
        run("archive", "add", "a", "talk.ctm")
    path = save(f"out/{name}", "my afternoon's work")
    done = run(*command.split())
    assert done.returncode == 0 and f"kept as {name}.bak" in done.stderr
    assert path.with_name(f"{name}.bak").read_text() == "my afternoon's work" and b"afternoon" not in path.read_bytes()
    path.write_text("a slip")
    assert run(*command.split(), "--overwrite").returncode == 0 and names(path.parent) == [name, f"{name}.bak"]


def test_each_different_version_is_kept_once_with_its_permissions(tmp_path):
    (path := tmp_path / "out" / "a.txt").parent.mkdir()
    path.touch(0o600)
    for content in (b"one", b"one", b"two", b"one", b"two", b"three"):
        write_whole(path, content)
    found = {file.name: (file.read_bytes(), file.stat().st_mode & 0o777) for file in path.parent.iterdir()}
    assert found == {"a.txt": (b"three", 0o600), "a.txt.bak": (b"one", 0o600), "a.txt.2.bak": (b"two", 0o600)}


def test_backups_are_not_taken_for_recordings_or_references(run, save):
    for name in ("talk.ctm", "talk.ctm.bak", "talk.ctm~"):
        save(f"in/{name}", ctm("talk", SAID))
    assert run("archive", "add", "a", "in").stderr == "Files: 1 added.\n"
    assert run("score", "in", "talk.ctm").returncode == 0


def test_threads_that_write_into_one_folder_lose_nothing(tmp_path):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: write_whole(tmp_path / "out" / f"{n % 100}.txt", b"%d" % n), range(300)))
    assert sorted(int(path.read_bytes()) for path in (tmp_path / "out").iterdir()) == list(range(300))


@pytest.mark.parametrize(
    ("options", "files"),
    [
        ("-o out/x.html -o out/x.json", ["x.html", "x.json"]),
        ("-f srt -f vtt -o out", ["talk.srt", "talk.vtt"]),
        ("-f srt -o out -o out/x.json", ["talk.srt", "x.json"]),
    ],
)
def test_every_output_is_written_in_its_format(run, tmp_path, options, files):
    assert run("convert", "talk.ctm", *options.split()).returncode == 0 and names(tmp_path / "out") == files
    openings = {"html": "<!doctype", "json": '{"format', "srt": "1\n", "vtt": "WEBVTT"}
    assert all((tmp_path / "out" / name).read_text().startswith(openings[name.split(".")[1]]) for name in files)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("convert talk.ctm -f srt -f vtt", "no output takes the format vtt"),
        ("convert talk.ctm -f pdf", "must be one of"),
        ("train background said.txt -l en -o a.npz -o b.npz", "give --output once"),
    ],
)
def test_an_output_that_cannot_be_honoured_is_refused(run, command, message):
    done = run(*command.split())
    assert (done.returncode, done.stdout) == (1, "") and message in done.stderr


def test_a_page_that_holds_the_audio_says_so(run, save, examples):
    assert "embedded" not in run("convert", "talk.ctm", "-o", "x.html").stderr
    save("talk.mp3", (examples / "talk.mp3").read_bytes())
    run("archive", "add", "a", "talk.ctm")
    assert "audio is embedded" in run("archive", "export", "a", "-f", "html", "-o", "out").stderr


@pytest.mark.parametrize("kind", ["text", "srt", "vtt", "ctm", "html", "csv"])
@pytest.mark.parametrize("marks", [None, "none"])
def test_a_live_file_shows_what_was_lost_and_so_does_its_recovered_journal(tmp_path, kind, marks):
    first, second = spoken("before after", pace=9.5).words
    render = partial(earmark.render_bytes, format=kind, style=earmark.Style(marks), name="class")
    saver = LiveFile(path := tmp_path / "class", render)
    for event in (Language("en"), replace(first, end=1.5), Gap(2.5, 8.5), second):
        saver.add(event)
    text = path.read_text(encoding="utf-8")
    assert text.index("before") < text.index("[…]") < text.rindex("after")
    assert render(earmark.convert(tmp_path / "class.jsonl")) == path.read_bytes()
    if kind in ("srt", "vtt", "ctm"):
        assert earmark.convert(path).text == "before after" and len(earmark.convert(path).gaps) == 1


def test_an_edit_made_to_a_live_file_during_the_event_is_kept(tmp_path):
    with LiveFile(path := tmp_path / "out" / "class.txt", earmark.render_bytes) as saver:
        for number, word in enumerate(spoken("one two three").words):
            saver.add(word)
            if number == 1:
                path.write_text("One, two")
    assert {file.name: file.read_text() for file in path.parent.iterdir()} == {
        "class.txt": "one two three\n",
        "class.txt.bak": "One, two",
    }


def test_a_wrong_ending_is_refused_with_the_endings_that_the_command_takes(run):
    live, convert = run("live", "-", "-o", "x.pdf"), run("convert", "talk.ctm", "-o", "x.pdf")
    assert live.returncode == convert.returncode == 1
    assert "x.pdf: its ending names no format" in convert.stderr and ".jsonl" not in convert.stderr
    assert live.stderr.split() == f"{convert.stderr.strip()}, .jsonl".split()


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [("convert said.txt new.vtt", "put --output before it"), ("transcribe said.txt new.SRT", "put --output before it"),
     ("archive add said.txt new.earmark", "name the archive first")],
)  # fmt: skip
def test_an_output_in_the_place_of_an_input_gets_a_hint(run, arguments, hint):
    done = run(*arguments.split())
    assert (done.returncode, done.stdout) == (1, "") and hint in done.stderr
