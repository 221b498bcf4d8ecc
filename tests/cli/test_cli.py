import json
import os
import subprocess
import sys

import pytest

from earmark.recognizer.cache import cache_root

CTM = "talk 1 0.5 0.4 the 0.9\ntalk 1 1.0 0.5 café 0.2\n"


@pytest.fixture(autouse=True)
def ctm(save):
    return save("talk.ctm", CTM)


@pytest.mark.parametrize(
    ("name", "opening"), [("o.vtt", "WEBVTT"), ("o.SRT", "1\n00:"), ("new/o.json", '{"format'), ("o.txt", "the café\n")]
)
def test_an_outputs_ending_gives_its_format(run, tmp_path, name, opening):
    assert run("convert", "talk.ctm", "-o", name).returncode == 0
    assert (tmp_path / name).read_text(encoding="utf-8").startswith(opening)


def test_each_recording_gets_a_file_inside_the_folder(run, save, tmp_path):
    save("two.ctm", CTM + CTM.replace("talk", "../../out"))
    save("bad.ctm", "nonsense")
    done = run("convert", "two.ctm", "bad.ctm", "talk.ctm", "-f", "srt", "-o", "out")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"two.talk.srt", "two.______out.srt", "talk.srt"}
    assert [json.loads(line)["recording"] for line in run("convert", "two.ctm", "-f", "json").stdout.splitlines()] == [
        "talk",
        "../../out",
    ]


def test_a_reference_gives_oracle_marks(run, save):
    assert run("convert", "talk.ctm", "--reference", save("said.txt", "A café.")).stdout == "[the?] café\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("convert talk.ctm -o talk.ctm", "is an input"),
        ("convert talk.ctm -f ctm -o .", "is an input"),
        ("convert talk.ctm talk.ctm -o one.srt", "name a folder"),
        ("convert talk.ctm -o talk.pdf", "names no format"),
        ("convert talk.ctm -o talk.ctm/x.srt", "cannot write"),
        ("convert talk.ctm --threshold eer", "earmark's own confidences"),
        ("convert talk.ctm --line-length 3", "from 16 to 200"),
        ("convert absent.srt", "no such file"),
        ("transcribe absent.mp3", "no such file"),
        ("transcribe talk.ctm -l klingon", "no language 'klingon'"),
        ("transcribe talk.ctm -m oracle", "--reference"),
        ("score talk.ctm", "not a manifest"),
        ("train lock talk.ctm", "not a manifest"),
    ],
)
def test_a_mistake_gets_one_clear_line_and_loses_nothing(run, ctm, tmp_path, arguments, message):
    done = run(*arguments.split(), EARMARK_CACHE=str(tmp_path / "unused"))
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert message in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["talk.ctm"]
    assert ctm.read_text(encoding="utf-8") == CTM


def test_output_is_utf_8_whatever_the_locale(run):
    assert run("convert", "talk.ctm", PYTHONIOENCODING="ascii").stdout == "the café\n"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_shows_marks_by_default(ctm):
    screen, terminal = os.openpty()
    subprocess.run(
        [sys.executable, "-m", "earmark", "convert", ctm],
        stdout=terminal,
        env=os.environ | {"TERM": "xterm"},
        check=True,
    )
    assert "the \x1b[4m\x1b[4:4m" in os.read(screen, 1000).decode()


def test_a_closed_pipe_is_no_traceback(save):
    path = save("long.ctm", "".join(f"r 1 {n} 1 word 1\n" for n in range(30_000)))
    with subprocess.Popen(
        [sys.executable, "-m", "earmark", "convert", path], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_starting_loads_nothing_heavy():
    check = (
        "import sys, earmark.cli.main; print([m for m in ('numpy', 'onnxruntime', 'av', 'numba') if m in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, text=True, check=True).stdout == "[]\n"


@pytest.mark.model
def test_onnx_runtime_keeps_no_telemetry(run, examples, tmp_path):
    (home := tmp_path / "home").mkdir()
    done = run(
        "transcribe",
        examples / "talk.mp3",
        HOME=str(home),
        XDG_CACHE_HOME=str(home),
        EARMARK_CACHE=str(cache_root()),
        CI="",
    )
    assert "mountains" in done.stdout and not [path for path in home.rglob("*") if "onnxruntime" in path.name]
