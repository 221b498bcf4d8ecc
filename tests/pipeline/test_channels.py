"""Recordings with several channels, simulated from the examples' synthetic speech."""

import wave
from dataclasses import replace

import numpy as np
import pytest
from helpers import error_rate
from scipy.signal import oaconvolve

from earmark import Segment, Transcript, Word
from earmark.audio.bleed import silenced
from earmark.audio.decode import read_audio
from earmark.audio.likeness import FRAME
from earmark.options import RecognizerSettings
from earmark.pipeline.recordings import Pipeline

RATE = 16_000


@pytest.fixture(scope="module")
def voices(examples):
    """The first voice speaks for 13 s, and the second from 12 s to 22 s."""
    first, second = read_audio(examples / "talk.mp3"), read_audio(examples / "study/violin.opus")[: 10 * RATE]
    first, second = (voice / voice.std() / 20 for voice in (first, second))
    return np.pad(first, (0, 23 * RATE - len(first))), np.pad(second, (12 * RATE, RATE))


@pytest.fixture
def wav(tmp_path):
    def write(*channels):
        with wave.open(str(tmp_path / "channels.wav"), "wb") as file:
            file.setparams((len(channels), 2, RATE, 0, "NONE", ""))
            file.writeframes((np.column_stack(channels).clip(-1, 1) * 32767).astype("<i2").tobytes())
        return tmp_path / "channels.wav"

    return write


def hiss(like, level=3e-4, seed=0):
    return np.random.default_rng(seed).normal(0, level, len(like))


def across_a_room(voice, decibels, seed=0):
    response = np.random.default_rng(seed).standard_normal(RATE // 2) * 1000 ** -np.linspace(0, 1, RATE // 2)
    response[:80], response[80] = 0, np.linalg.norm(response)
    return oaconvolve(voice, response / np.linalg.norm(response))[: len(voice)] * 10 ** (-decibels / 20)


def microphones(a, b, decibels):
    return a + across_a_room(b, decibels) + hiss(a), b + across_a_room(a, decibels, 1) + hiss(a, seed=1)


def chords(like):
    time = np.arange(len(like)) / RATE
    pitches = 220 * 2 ** (np.random.default_rng(0).integers(0, 24, (3, len(like)))[:, (2 * time).astype(int)] / 12)
    return np.sin(2 * np.pi * pitches * time).sum(axis=0) * np.exp(-5 * (time % 0.5)) / 20


def listened(path, speakers=None, *, voices=(None,), language="en"):
    """Return the jobs' audio and speakers, and the transcript, from an engine that hears a word in each loud second."""
    pipeline, jobs = Pipeline(RecognizerSettings()), []

    def hear(job):
        jobs.append((sound := np.concatenate(list(job.blocks)), job.speakers))
        loud = [n for n in range(len(sound) // RATE) if sound[n * RATE :][:RATE].std() > 0.002]
        labels = [None] if job.speakers == 1 else voices
        segments = (
            Segment(n, n + 1, (Word(f"w{len(jobs)}", n, n + 1, 0.9),), labels[at % len(labels)], speaker_confidence=0.8)
            for at, n in enumerate(loud)
        )
        return Transcript(language, tuple(segments))

    pipeline.engine.run = lambda jobs, seconds: map(hear, jobs)
    (transcript,) = pipeline.transcribe([(path, None)], speakers=speakers)
    return jobs, transcript


def speakers_of(transcript):
    return [*dict.fromkeys(segment.speaker for segment in transcript.segments)]


ORDINARY = {
    "mono": lambda a, b: [a + b],
    "identical": lambda a, b: [a + b, a + b],
    "panned": lambda a, b: [a + b, (a + b) / 10],
    "delayed": lambda a, b: [a + b, np.roll(a + b, RATE // 10)],
    "out of phase": lambda a, b: [a + b, -a - b],
    "a pair in a room": lambda a, b: [across_a_room(a + b, 0), across_a_room(a + b, 2, 1)],
    "loud bleed": lambda a, b: microphones(a, b, 6),
    "dead": lambda a, b: [0 * a, a + b],
    "hissing": lambda a, b: [a + b, hiss(a, 0.02)],
    "humming": lambda a, b: [a + b, np.sin(np.arange(len(a)) * 2 * np.pi * 50 / RATE) / 10],
    "music on one side": lambda a, b: [a + b, chords(a)],
    "dialogue in the centre": lambda a, b: [chords(a), chords(a), a + b, 0 * a, hiss(a), hiss(a)],
    "a few samples": lambda a, b: [a[RATE:][:100], b[:100]],
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_ordinary_channels_are_mixed_and_heard_once(wav, voices, kind):
    path = wav(*ORDINARY[kind](*voices))
    ((sound, speakers),), _ = listened(path, 3)
    assert np.array_equal(sound, read_audio(path)) and speakers == 3


@pytest.mark.parametrize("name", ["joint.mp3", "joint.opus", "joint.m4a"])
def test_lossy_stereo_keeps_one_voice_mixed_and_two_sides_apart(wav, ffmpeg, voices, name):
    for channels, jobs in ((ORDINARY["panned"](*voices), 1), (ORDINARY["dead"](*voices), 1), (voices, 2)):
        assert len(listened(ffmpeg(name, "-b:a", "48k", source=["-i", wav(*channels)]))[0]) == jobs


def test_a_surround_mix_is_never_split(wav, ffmpeg, voices):
    path = ffmpeg("film.flac", "-af", "pan=5.1|FC=c0|BL=c1", source=["-i", wav(*voices)])
    assert len(listened(path)[0]) == 1


def test_a_mono_file_is_opened_for_nothing_but_its_job(examples, monkeypatch):
    monkeypatch.setattr("earmark.pipeline.recordings.ChannelMeter", None)
    assert len(listened(examples / "study/violin.opus")[0]) == 1


@pytest.mark.parametrize(("decibels", "gain"), [(200, 1), (200, 0.1), (25, 1), (16, 1), (20, 0.3)])
def test_each_microphone_keeps_its_own_voice_and_loses_the_bleed(wav, voices, decibels, gain):
    first, second = microphones(*voices, decibels)
    ((a, _), (b, _)), transcript = listened(wav(first, second * gain))
    for heard, whole, span in ((a, first, slice(12 * RATE)), (b, second * gain, slice(14 * RATE, None))):
        assert heard[span].std() > 0.99 * whole[span].std()
    assert max(a[14 * RATE :].std(), b[: 11 * RATE].std()) < 3e-4
    assert speakers_of(transcript) == ["Speaker 1", "Speaker 2"]


def test_an_unused_channel_is_left_out(wav, voices):
    jobs, transcript = listened(wav(0 * voices[0], *voices, hiss(voices[0])))
    assert len(jobs) == len(speakers_of(transcript)) == 2


@pytest.mark.parametrize("decibels", [200, 20])
def test_a_brief_reply_that_the_excerpts_miss_is_heard_alone(wav, voices, decibels):
    first = np.tile(voices[0][: 14 * RATE], 12)
    reply = np.pad(voices[1][12 * RATE :][: 2 * RATE], (len(first) - 3 * RATE, RATE))
    (_, _, (heard, _)), transcript = listened(wav(*microphones(first, reply, decibels)))
    assert heard.std() > 0.95 * reply.std() and not heard[RATE : 10 * RATE].any()
    assert speakers_of(transcript) == ["Speaker 1", "Speaker 2"]


def test_damage_is_reported_once(wav, voices, caplog):
    path = wav(*voices)
    path.write_bytes(path.read_bytes()[: 20 * 4 * RATE])
    assert len(listened(path)[0]) == 2 and caplog.text.count("damaged") == 1


def test_a_layout_that_changes_midway_is_heard_whole(wav, ffmpeg, save, voices):
    parts = [ffmpeg("part.mp2", source=["-i", wav(*channels)]).read_bytes() for channels in (voices, voices[:1])]
    jobs, _ = listened(save("joined.mp2", b"".join(parts)))
    assert max(sound[24 * RATE :].std() for sound, _ in jobs) > 0.02


@pytest.mark.parametrize("seed", range(5))
def test_silencing_does_not_depend_on_the_blocks(seed):
    rng = np.random.default_rng(seed)
    frames, sound = np.repeat(rng.random(10) < 0.5, 4), np.ones(40 * FRAME + 99, np.float32)
    found = np.concatenate(list(silenced(np.split(sound, np.sort(rng.integers(len(sound), size=9))), frames)))
    assert np.array_equal(found, next(silenced([sound], frames)))
    assert np.array_equal(found[FRAME // 2 :: FRAME] < 0.5, frames) and np.abs(np.diff(found)).max() < 2 / FRAME


@pytest.mark.parametrize(
    ("asked", "passed", "expected"),
    [(None, None, 4), (1, 1, 0), (2, 1, 2), (3, None, 3), (9, None, 4)],
)
def test_the_number_of_speakers_holds_for_the_whole_recording(wav, voices, asked, passed, expected):
    jobs, transcript = listened(wav(*voices[::-1]), asked, voices=("Locuteur 1", "Locuteur 2"), language="fr")
    assert [speakers for _, speakers in jobs] == [passed, passed]
    assert speakers_of(transcript) == ([f"Locuteur {n + 1}" for n in range(expected)] or [None])
    assert [s.start for s in transcript.segments] == sorted(s.start for s in transcript.segments)
    assert transcript.words[0].text == "w2" and transcript.words[-1].text == "w1"
    assert {s.speaker_confidence for s in transcript.segments} == ({0.8, 0} if asked == 3 else {0.8})


@pytest.fixture
def tracks(wav, ffmpeg):
    def make(*sounds):
        graph = ";".join(f"[0]pan=mono|c0=c{n}[t{n}]" for n in range(len(sounds)))
        maps = [part for n in range(len(sounds)) for part in ("-map", f"[t{n}]")]
        return ffmpeg("tracks.mka", "-filter_complex", graph, *maps, "-c:a", "flac", source=["-i", wav(*sounds)])

    return make


def test_a_track_with_several_voices_numbers_them(tracks, voices):
    _, transcript = listened(tracks(*voices), 3, voices=("Speaker 1", "Speaker 2"))
    assert speakers_of(transcript) == ["Track 1, speaker 1", "Track 1, speaker 2", "Track 2"]


def test_voices_are_told_apart_in_the_mix_where_tracks_cannot_give_the_number_asked_for(tracks, voices):
    first, second = voices
    for sounds, heard in (((0 * first, first), (2,)), ((*voices, 0 * first), None)):
        jobs, transcript = listened(tracks(*sounds), 2, voices=("Speaker 1", "Speaker 2"))
        assert jobs[-1][1] == (2 if heard else 1) and transcript.tracks == (heard or (1, 2))
    early, late = np.where(np.arange(len(first)) < 6 * RATE, [first, 0 * first], [0 * first, first])
    jobs, transcript = listened(tracks(early, late, second), 2, voices=("Speaker 1", "Speaker 2"))
    assert speakers_of(transcript) == ["Speaker 1", "Speaker 2"] and transcript.tracks == (1, 2, 3)


@pytest.mark.model
@pytest.mark.parametrize("decibels", [200, 18])
def test_people_who_talk_at_once_on_their_own_channels_are_both_heard(transcriber, wav, voices, examples, decibels):
    first, second = voices[0], np.roll(voices[1], -7 * RATE)
    both = transcriber.transcribe(wav(*microphones(first, second, decibels)))
    assert speakers_of(both) == ["Speaker 1", "Speaker 2"]
    for name, voice in zip(speakers_of(both), (first, second), strict=True):
        said = replace(both, segments=tuple(s for s in both.segments if s.speaker == name))
        assert error_rate(transcriber.transcribe(wav(voice)).text, said) < 0.3


@pytest.mark.model
def test_a_copy_too_late_to_be_noticed_does_not_come_twice(transcriber, wav, voices):
    transcript = transcriber.transcribe(wav(voices[0], np.roll(voices[0], RATE // 2) / 3))
    assert transcript.text.count("mountains") == 1
