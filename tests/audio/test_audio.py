import gc
import subprocess
import sys
from itertools import pairwise

import av.filter
import numpy as np
import pytest

from earmark import EarmarkError
from earmark.audio.decode import read_audio
from earmark.audio.pieces import cut_pieces
from earmark.audio.seekable import SeekableAudio
from earmark.audio.speech import STEP

RATE = 16_000


@pytest.fixture(scope="module")
def talk(examples):
    return read_audio(examples / "talk.mp3")


def likeness(found, expected):
    """Return how alike two signals' loudness is over time, whatever their level and codec."""
    length = min(len(found), len(expected)) // 800 * 800
    return np.corrcoef([samples[:length].reshape(-1, 800).std(axis=1) for samples in (found, expected)])[0, 1]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("phone.wav", "-ar 8000 -c:a pcm_mulaw"),
        ("bytes.wav", "-ar 11025 -c:a pcm_u8"),
        ("studio.flac", "-ar 96000 -ac 2"),
        ("surround.ac3", "-ar 48000 -ac 6"),
        ("eight.wav", "-ac 8"),
        ("opposed.wav", "-af pan=stereo|c0=c0|c1=-1*c0"),
        ("right.ogg", "-af pan=stereo|c0=0*c0|c1=c0"),
        ("café: n°1.m4a", "-ar 44100"),
        ("video.mkv", "-f lavfi -i color=s=32x32:r=5 -shortest"),
        ("broadcast.ts", "-ar 48000"),
    ],
)
def test_any_container_rate_and_layout(ffmpeg, talk, caplog, name, options):
    found = read_audio(ffmpeg(name, *options.split()))
    assert len(found) == pytest.approx(len(talk), abs=0.1 * RATE)
    assert likeness(found, talk) > 0.9
    assert found.std() > talk.std() / 10
    assert not caplog.text


def test_audio_that_starts_late_keeps_the_videos_clock(ffmpeg, examples, talk):
    source = ["-f", "lavfi", "-i", "color=s=32x32:r=5:d=20", "-itsoffset", "3", "-i", examples / "talk.mp3"]
    assert likeness(read_audio(ffmpeg("late.mkv", "-c:a", "flac", source=source))[3 * RATE :], talk) > 0.9


def test_a_change_of_rate_and_layout_midway(ffmpeg, save, talk):
    parts = [
        ffmpeg(f"{n}.mp2", *options.split()).read_bytes() for n, options in enumerate(["-ar 32000", "-ar 48000 -ac 2"])
    ]
    assert len(read_audio(save("joined.mp2", b"".join(parts)))) == pytest.approx(2 * len(talk), abs=0.2 * RATE)


@pytest.mark.parametrize("ending", ["mp3", "flac", "wav", "mkv"])
def test_a_file_cut_short_gives_its_good_part_and_a_warning(ffmpeg, talk, caplog, ending):
    path = ffmpeg(f"cut.{ending}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    found = read_audio(path)
    assert 0.4 < len(found) / len(talk) < 0.7
    assert likeness(found, talk) > 0.9
    assert "damaged or cut short" in caplog.text


@pytest.mark.parametrize("ending", ["flac", "opus", "m4a"])
def test_damage_in_the_middle_does_not_shift_what_follows(ffmpeg, talk, caplog, ending):
    path = ffmpeg(f"holed.{ending}")
    content = bytearray(path.read_bytes())
    third, length = len(content) // 3, len(content) // 10
    content[third : third + length] = np.random.default_rng(0).bytes(length)
    path.write_bytes(content)
    assert likeness(read_audio(path)[9 * RATE :], talk[9 * RATE :]) > 0.9
    assert "damaged" in caplog.text


CHAINS = {
    "other formats": [("ogg", "-ar 44100 -ac 2"), ("ogg", "-ar 48000")],
    "opus": [("opus", "-t 6"), ("opus", "-ac 2"), ("opus", "-t 3")],
    "other codecs": [("ogg", ""), ("opus", "")],
    "broadcasts": [("ts", "-ar 48000"), ("ts", "-ar 48000")],
}


def playback_likeness(path):
    """Return how well the review page's audio, requested from the end backward, matches the transcribed audio."""
    heard, audio = read_audio(path), SeekableAudio(path)
    played = {first: audio.samples(first, 3 * RATE) for first in reversed(range(0, len(heard), 3 * RATE))}
    return likeness(np.concatenate([played[first] for first in sorted(played)]), heard)


@pytest.mark.parametrize("chain", CHAINS)
def test_files_joined_end_to_end_are_heard_and_played_whole(ffmpeg, save, caplog, chain):
    parts = [ffmpeg(f"{n}.{ending}", *options.split()) for n, (ending, options) in enumerate(CHAINS[chain])]
    path = save(f"joined.{CHAINS[chain][0][0]}", b"".join(part.read_bytes() for part in parts))
    found, expected = read_audio(path), np.concatenate([read_audio(part) for part in parts])
    assert len(found) == pytest.approx(len(expected), abs=0.02 * RATE) and likeness(found, expected) > 0.95
    assert playback_likeness(path) > 0.95 and not caplog.text


@pytest.mark.parametrize("name", ["hole.mkv", "hole.webm", "hole.ts", "hole.flv"])
def test_a_hole_in_the_timestamps_is_played_as_it_was_transcribed(ffmpeg, talk, name):
    codec = {"mkv": "flac", "webm": "libopus", "ts": "mp2", "flv": "aac"}[name[5:]]
    path = ffmpeg(name, "-af", "asetpts='PTS+gte(T,4)*1.5/TB'", "-c:a", codec)
    assert len(read_audio(path)) == pytest.approx(len(talk) + 1.5 * RATE, abs=0.15 * RATE)
    assert playback_likeness(path) > 0.9


@pytest.mark.parametrize("kind", ["wav", "au", "mp3", "flac", "ogg"])
def test_a_pipe_that_ends_is_not_damaged(program, examples, save, kind):
    command = [program("ffmpeg"), "-v", "error", "-i", examples / "talk.mp3", "-f", kind, "-"]
    content = subprocess.run(command, capture_output=True, check=True).stdout
    count = "import sys; from earmark.audio.decode import *; print(sum(map(len, AudioFile({}).blocks())) // 16000)"
    for source in ["'-'", *["Path(sys.argv[1])"] * (kind == "wav")]:
        command = [sys.executable, "-c", count.format(source), save("saved", content)]
        done = subprocess.run(command, input=content, capture_output=True, check=True)
        assert (done.stdout.strip(), done.stderr) == (b"13", b"")


def test_a_wav_file_whose_recorder_stopped_updating_its_header_is_heard_whole(ffmpeg, talk):
    path, short = ffmpeg("crashed.wav"), ffmpeg("short.wav", "-t", "2").read_bytes()
    path.write_bytes(short + path.read_bytes()[len(short) :])
    assert len(read_audio(path)) == len(talk)


def test_a_title_that_is_not_utf_8(ffmpeg, talk):
    path = ffmpeg("titled.wav", "-metadata", "title=cafX")
    path.write_bytes(path.read_bytes().replace(b"cafX", b"caf\xe9"))
    assert len(read_audio(path)) == len(talk)


def test_files_without_audio_are_named(ffmpeg, save, tmp_path):
    for path, cause in [
        (ffmpeg("mute.mp4", source=["-f", "lavfi", "-i", "color=s=32x32:d=1"]), "no audio track"),
        (ffmpeg("zero.wav", "-t", "0"), "empty"),
        (save("notes.mp3", "not a recording"), "not audio or video"),
        (save("empty.wav", ""), "not audio or video"),
        (tmp_path / "absent.mp3", "no such file"),
        (tmp_path, "is a folder"),
    ]:
        with pytest.raises(EarmarkError, match=f"{path.name}: .*{cause}"):
            read_audio(path)


@pytest.mark.parametrize("seed", range(30))
def test_pieces_cover_all_speech_within_30_seconds_however_it_arrives(seed):
    rng = np.random.default_rng(seed)
    lengths = np.column_stack([rng.choice([8, 60, 300, 2500], 12), rng.choice([1, 4, 12, 50, 400], 12)]).ravel()
    speech = np.repeat(np.tile([0.9, 0.0], 12), lengths)[: -rng.integers(1, 400)]
    samples = np.arange(len(speech) * STEP, dtype=np.float32)

    def cut(size):
        return list(
            cut_pieces(
                (samples[n * STEP : (n + size) * STEP], speech[n : n + size]) for n in range(0, len(speech), size)
            )
        )

    pieces, heard = cut(125), np.zeros(len(speech), int)
    assert [(p.start, len(p.samples)) for p in pieces] == [(p.start, len(p.samples)) for p in cut(len(speech))]
    for piece in pieces:
        assert len(piece.samples) == len(piece.speech) * STEP <= 30 * RATE
        assert piece.samples[0] == piece.start
        heard[piece.start // STEP :][: len(piece.speech)] += 1
    assert heard[speech > 0.5].min() >= 1
    for piece, following in pairwise(pieces):
        overlap = piece.start + len(piece.samples) - following.start
        assert overlap > 3.1 * RATE or (overlap <= 0 and piece.speech[-1] == 0)


def test_reading_leaves_no_resampler_for_the_garbage_collector(examples):
    gc.collect()
    gc.disable()
    try:
        read_audio(examples / "talk.mp3")
        SeekableAudio(examples / "talk.mp3").excerpt(1, 2)
        assert not [each for each in gc.get_objects() if type(each) is av.filter.Graph]
    finally:
        gc.enable()
