"""A disk that fills and is then cleared. A limit on the size of files stands in for it."""

import resource
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest

from earmark import EarmarkError
from earmark.audio.seekable import SeekableAudio

LIBRARY_ON_A_FULL_DISK = """
import errno, importlib.metadata
from earmark.cli.main import main

def fail(_):
    raise OSError(errno.ENOSPC, "No space left on device")

importlib.metadata.version = fail
main()
"""


@contextmanager
def room_for(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_audio_that_is_decoded_to_the_disk_stays_in_step(ffmpeg):
    audio = SeekableAudio(path := ffmpeg("talk.ts", "-c:a", "copy"))
    with pytest.raises(EarmarkError, match="temporary folder") as caught, room_for(50_000):
        audio.excerpt(9, 1)
    assert caught.value.code == "disk-full"
    np.testing.assert_array_equal(audio.excerpt(0, 10), SeekableAudio(path).excerpt(0, 10))


def test_a_library_that_meets_a_full_disk_gives_a_message():
    command = [sys.executable, "-c", LIBRARY_ON_A_FULL_DISK, "--version"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and done.stderr.startswith("earmark: error: no space left on device;")
