"""What a killed program leaves behind is cleared away, and what a running one uses is not."""

import os
import subprocess
import sys
import tempfile
import time

import pytest

from earmark import EarmarkError
from earmark.audio.given import as_file
from earmark.system.writing import write_whole

KILLED_WITH_A_COPY = """
import os
from earmark.audio.given import as_file
with as_file(b"private", name="killed.wav"):
    os._exit(9)
"""
KILLED_WHILE_WRITING = """
import os, pathlib
from earmark.system.writing import write_whole
os.fsync = lambda _: os._exit(9)
write_whole(pathlib.Path("talk.srt"), b"half")
"""


def test_a_killed_programs_copy_of_the_audio_goes_when_the_next_is_made(tmp_path, monkeypatch, save):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    mine = save("earmark-notes/mine.wav", "mine")
    with as_file(b"sound", name="running.wav"):
        subprocess.run([sys.executable, "-c", KILLED_WITH_A_COPY], env=os.environ | {"TMPDIR": tmp_path}, check=False)
        assert {path.name.split()[-1] for path in tmp_path.rglob("*.wav")} == {"mine.wav", "running.wav", "killed.wav"}
        with as_file(b"sound"):
            assert {path.name.split()[-1] for path in tmp_path.rglob("*.wav")} == {"mine.wav", "running.wav"}
    assert list(tmp_path.iterdir()) == [mine.parent]


def test_a_temporary_folder_that_cannot_be_written_gives_a_message(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    with pytest.raises(EarmarkError, match=r"temporary folder.*TMPDIR"), as_file(b"sound"):
        pass


def test_a_killed_programs_draft_goes_at_a_later_write(tmp_path, monkeypatch):
    subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING], cwd=tmp_path, check=False)
    (draft,), later = tmp_path.iterdir(), time.time() + 3600
    write_whole(whole := tmp_path / "talk.srt", b"whole")
    assert draft.exists(), "another program may still be writing it"
    monkeypatch.setattr(time, "time", lambda: later)
    write_whole(whole, b"whole")
    assert list(tmp_path.iterdir()) == [whole]
