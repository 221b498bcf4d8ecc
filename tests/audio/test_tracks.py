"""Recordings with several audio tracks, made from the examples' synthetic speech."""

import json
import subprocess
import sys

import numpy as np
import pytest
from helpers import error_rate
from test_audio import RATE, likeness

from earmark import Archive, EarmarkError
from earmark.audio.decode import AudioFile, read_audio
from earmark.audio.seekable import SeekableAudio
from earmark.audio.tracks import tracks_of
from earmark.pipeline.tracks import groups_to_hear

EN, FR = "[0:a]anull", "[1:a]anull"
SILENT, LATER = "[0:a]volume=0", "[2:a]atrim=0:10,adelay=14000:all=1"
LABELS = ["-metadata:s:a:0", "language=eng", "-metadata:s:a:1", "language=fre"]


@pytest.fixture
def tracks(ffmpeg, examples):
    """Each track is an FFmpeg filter on the English talk, the French one, or another English text."""

    def make(*filters, options=(), name="a.mkv"):
        source = [part for file in ("talk.mp3", "cours.mp3", "study/violin.opus") for part in ("-i", examples / file)]
        graph = ";".join(f"{chain},aresample=16000[t{n}]" for n, chain in enumerate(filters))
        maps = [part for n in range(len(filters)) for part in ("-map", f"[t{n}]")]
        return ffmpeg(name, "-filter_complex", graph, *maps, "-c:a", "flac", *options, source=source)

    return make


def room(own, other):
    return f"[0:a]apad=whole_dur=24,volume={own}[a{own}];[2:a]atrim=0:10,adelay=14000:all=1,volume={other}[b{own}];[a{own}][b{own}]amix"


@pytest.mark.parametrize(
    ("filters", "options", "language", "groups"),
    [
        ((EN, LATER), (), None, [(1,), (2,)]),
        ((EN, FR), LABELS, "fr", [(2,)]),
        ((EN, FR), LABELS, None, [(1,)]),
        ((EN, FR), [*LABELS, "-disposition:a:0", "0", "-disposition:a:1", "default"], None, [(2,)]),
        ((SILENT, FR), LABELS, None, [(2,)]),
        ((EN, "[0:a]volume=0.3,adelay=30:all=1"), (), None, [(1, 2)]),
        ((EN, LATER), ["-disposition:a:1", "comment"], None, [(1,)]),
        ((EN, LATER), ["-metadata:s:a:1", "handler_name=Commentaire audio"], None, [(1,)]),
        ((EN, LATER), ["-metadata:s:a:1", "title=Commentator"], None, [(1,), (2,)]),
        ((room(1, 0.15), room(0.15, 1) + ",adelay=8:all=1"), (), None, [(1, 2)]),
    ],
    ids=["turns", "wanted", "first", "default", "silent", "copy", "commentary", "so named", "commentator", "one room"],
)
def test_which_tracks_are_heard_and_which_together(tracks, caplog, filters, options, language, groups):
    path = tracks(*filters, options=options)
    assert groups_to_hear(path, tracks_of(path), None, language, None) == groups
    assert ("--track" in caplog.text) == (sum(map(len, groups)) == 1)


@pytest.mark.model
@pytest.mark.parametrize("first", [EN, SILENT])
def test_every_track_with_speech_is_transcribed(transcriber, tracks, first):
    transcript = transcriber.transcribe(tracks(first, LATER))
    assert ("mountains" in transcript.text) == (first == EN) and transcript.segments[-1].start > 13
    assert [*dict.fromkeys(s.speaker for s in transcript.segments)] == (
        ["Track 1", "Track 2"] if first == EN else [None]
    )


@pytest.mark.model
def test_sound_from_another_microphone_that_the_excerpts_miss_does_not_come_twice(transcriber, tracks, monkeypatch):
    monkeypatch.setattr("earmark.audio.likeness._SAME_ROOM", 1)
    transcript = transcriber.transcribe(tracks(room(1, 0.15), room(0.15, 1)))
    assert transcript.text.count("mountains") == 1 and transcript.tracks == (1, 2)


@pytest.mark.model
def test_people_who_talk_at_once_on_their_own_tracks_are_both_heard(transcriber, tracks, examples):
    path = tracks(EN, "[2:a]atrim=0:13")
    both = transcriber.transcribe(path)
    for number in (1, 2):
        alone = transcriber.transcribe(path, track=number)
        assert " ".join(s.text for s in both.segments if s.speaker == f"Track {number}") == alone.text != ""


@pytest.mark.model
@pytest.mark.parametrize(("language", "name"), [("fr", "cours"), (None, "talk")])
def test_dubs_that_nobody_labelled_are_told_by_their_language(transcriber, tracks, examples, language, name):
    transcript = transcriber.transcribe(tracks(EN, FR), language)
    assert error_rate((examples / f"{name}.txt").read_text(encoding="utf-8"), transcript) < 0.3


@pytest.mark.model
def test_the_chosen_track_is_the_one_that_an_archive_keeps_and_plays(run, tracks, examples, tmp_path):
    path = tracks(EN, FR, options=LABELS)
    assert json.loads(run("transcribe", path, "--track", 2, "-f", "json").stdout)["language"] == "fr"
    with Archive(tmp_path / "archive", create=True) as archive:
        assert [archive.add(path, track=track)[0].state for track in (None, 2, 2)] == ["added", "updated", "unchanged"]
        (recording,) = archive.recordings()
    played = SeekableAudio(path, recording.tracks).samples(0, 9 * RATE)
    assert recording.language == "fr" and likeness(played, read_audio(examples / "cours.mp3")) > 0.8


def test_a_track_that_is_not_there_is_refused(tracks, examples):
    for path, known in ((tracks(EN, FR), "its tracks are 1, 2"), (examples / "talk.mp3", "only track 1")):
        with pytest.raises(EarmarkError, match=f"no audio track 3; .*{known}"):
            next(AudioFile(path, [3]).blocks())


def test_a_stream_mixes_its_tracks_and_goes_on_when_one_stops(ffmpeg, examples):
    source = ["-t", "5", "-i", examples / "talk.mp3", "-i", examples / "cours.mp3"]
    path = ffmpeg("a.mkv", "-map", "0", "-map", "1", "-c:a", "pcm_s16le", "-ar", "16000", source=source)
    script = (
        "import sys; from earmark.audio.decode import *; sys.stdout.buffer.writelines(AudioFile('-').blocks(0.064))"
    )
    done = subprocess.run([sys.executable, "-c", script], input=path.read_bytes(), capture_output=True, check=True)
    assert np.allclose(np.frombuffer(done.stdout, np.float32), read_audio(path), atol=1e-3) and not done.stderr


def test_mixed_tracks_keep_their_clock_when_one_ends_long_before_the_other(tracks, caplog):
    path = tracks(EN, "[2:a]atrim=0:5,adelay=60000:all=1")
    first, second = (np.concatenate(list(AudioFile(path, [number]).blocks())) for number in (1, 2))
    assert np.allclose(read_audio(path), np.pad(first, (0, len(second) - len(first))) + second, atol=0.02)
    assert not caplog.text
