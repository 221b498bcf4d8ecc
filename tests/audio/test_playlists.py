"""A file that somebody else sent must not make FFmpeg open other files or addresses."""

import shutil
import socket

import pytest

from earmark import EarmarkError
from earmark.audio.decode import read_audio
from earmark.audio.seekable import SeekableAudio

HLS = "#EXTM3U\n#EXT-X-TARGETDURATION:14\n#EXTINF:14,\n{}\n#EXT-X-ENDLIST\n"
CONCAT = "ffconcat version 1.0\nfile {}\n"


@pytest.mark.parametrize("read", [read_audio, SeekableAudio])
@pytest.mark.parametrize(("name", "script"), [("a.m3u8", HLS), ("a.mp3", HLS), ("a.mp3", CONCAT), ("a", CONCAT)])
def test_a_playlist_does_not_lead_to_another_file(save, examples, tmp_path, read, name, script):
    shutil.copy(examples / "talk.mp3", tmp_path / "private.mp3")
    with pytest.raises(EarmarkError, match="is a playlist"):
        read(save(name, script.format("private.mp3")))


def test_a_script_behind_a_tag_does_not_either(save, examples, tmp_path):
    shutil.copy(examples / "talk.mp3", tmp_path / "private.mp3")
    with pytest.raises(EarmarkError, match="is not audio"):
        read_audio(save("a.mp3", b"ID3\3\0\0\0\0\0\x0a" + bytes(10) + CONCAT.format("private.mp3").encode()))


@pytest.mark.parametrize(("name", "script"), [("a.m3u8", HLS), ("a.mp3", CONCAT)])
def test_a_playlist_does_not_lead_to_the_network(save, name, script):
    with socket.create_server(("127.0.0.1", 0)) as server:
        with pytest.raises(EarmarkError, match="is a playlist"):
            read_audio(save(name, script.format(f"http://127.0.0.1:{server.getsockname()[1]}/a.mp3")))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
