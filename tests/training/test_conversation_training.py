"""The simulator of conversation, the speech that training reads, and fitting the speaker head."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from synthetic import speak

from earmark import EarmarkError, Word
from earmark.audio.encode import encode
from earmark.speakers.head import SpeakerHead
from earmark.training import conversation, speakers
from earmark.training.augment import played_at
from earmark.training.conversation import Phrase, simulate
from earmark.training.corpus import read_corpus
from earmark.units import SAMPLE_RATE


def tone(hertz, seconds):
    return np.sin(2 * np.pi * hertz * np.arange(int(seconds * SAMPLE_RATE)) / SAMPLE_RATE).astype(np.float32)


def pitch_of(samples):
    return np.abs(np.fft.rfft(samples * np.hanning(len(samples)))).argmax() * SAMPLE_RATE / len(samples)


def wav(samples):
    return encode([samples], "pcm_s16le", "wav", 0)


@pytest.mark.parametrize(("pitch", "tempo"), [(1, 1), (1, 1.3), (0.9, 1.2), (1.1, 1)])
def test_pitch_and_tempo_change_independently(pitch, tempo):
    played = played_at(tone(500, 2), pitch, tempo)
    assert len(played) == int(2 * SAMPLE_RATE / tempo)
    assert pitch_of(played) == pytest.approx(500 * pitch, rel=0.01)


@pytest.mark.parametrize("seed", range(8))
def test_a_simulation_says_every_word_and_knows_who_says_it_when(seed, monkeypatch):
    """Each voice is a tone of its own pitch."""
    monkeypatch.setattr(conversation, "_recorded", lambda tracks, _: tracks.sum(axis=0))
    pitches, said = (400, 900, 1500), []

    def phrase(voice, number):
        said.extend(words := [Word(f"{voice}.{number}.{n}", n * 0.4, n * 0.4 + 0.4) for n in range(6)])
        return Phrase.of(tone(pitches[voice], 2.4), words)

    talk = simulate([[phrase(voice, n) for n in range(3)] for voice in range(3)], np.random.default_rng(seed))
    heard = Counter(word.text for word, _ in talk.words)
    assert set(heard) == {word.text for word in said} and heard.total() > len(said)  # restarts and replies repeat some
    assert sum(a != b for (_, a), (_, b) in pairwise(talk.words)) >= 2
    for word, voice in talk.words:
        assert word.text[0] == str(voice)
        if not any(who != voice and other.start < word.end and other.end > word.start for other, who in talk.words):
            sound = talk.samples[int(word.start * SAMPLE_RATE) : int(word.end * SAMPLE_RATE)]
            assert pitch_of(sound) == pytest.approx(pitches[voice], rel=0.03)


@pytest.mark.parametrize("samples", [np.zeros(3), np.zeros(SAMPLE_RATE), tone(300, 0.05)])
def test_silent_and_tiny_clips_can_be_simulated(samples):
    for seed in range(6):
        talk = simulate([[Phrase.of(samples)], [Phrase.of(samples)]], np.random.default_rng(seed))
        assert np.isfinite(talk.samples).all() and {voice for _, voice in talk.words} == {0, 1}


def test_a_folder_gives_conversations_and_a_missing_clip_is_named(save, tmp_path):
    save("calls/a.stm", "a 1 Ann 0 1 good morning\na 1 Bob 1 2 hello\n")
    save("calls/b.rttm", "SPEAKER b 1 0.5 1 <NA> <NA> Ann <NA> <NA>\n")
    for name in "ab":
        save(f"calls/{name}.wav", wav(tone(300, 2)))
    _, recordings = read_corpus([tmp_path / "calls"])
    found = [[(word.text, word.end, voice) for word, voice in r.conversation().words] for r in recordings]
    assert found == [[("good", 0.385, 0), ("morning", 1, 0), ("hello", 2, 1)], [("", 1.5, 0)]]
    with pytest.raises(EarmarkError, match=r"lost\.wav"):
        read_corpus([save("clips.tsv", "audio\ttext\nlost.wav\thello\n")])
    with pytest.raises(EarmarkError, match="does not say who speaks"):
        read_corpus([save("plain/a.txt", "hello").parent])


def test_the_head_keeps_what_tells_voices_apart_and_ignores_rooms_and_words(monkeypatch):
    monkeypatch.setattr(speakers, "_DIMENSIONS", 2)
    rng, (voice, room, words) = np.random.default_rng(0), np.repeat(np.eye(3), 2, axis=1)

    def talk():
        place = 20 * room * rng.standard_normal(6)
        centres = place + 3 * voice * rng.standard_normal((3, 6))
        return [centre + (1 + 9 * words) * rng.standard_normal((8, 6)) for centre in centres]

    weights = np.linalg.norm(speakers.fit_head(talk() for _ in range(60)).projection, axis=1)
    assert weights[:2].min() > 8 * weights[2:].max()
    with pytest.raises(EarmarkError, match="too few"):
        speakers.fit_head([[np.ones((4, 6))]])


@pytest.mark.model
def test_the_command_trains_a_head_that_transcribe_accepts(run, save, examples, tmp_path):
    text, variants = (
        "Please bring the blue folder to the meeting, and tell the others that we start at nine.",
        ("m1", "m3", "m7", "f2", "f4", "klatt"),
    )
    for variant in variants:
        save(f"{variant}.wav", wav(speak(text, f"en-us+{variant}")))
    rows = [f"{variants[n % 6]}.wav\t{text}\ten\tvoice{n}\n" for n in range(60)]
    few = run("train", "speakers", save("few.tsv", "audio\ttext\tlanguage\tspeaker\n" + "".join(rows[:5])))
    assert few.returncode == 1 and "60 voices" in few.stderr
    assert run("train", "speakers", save("all.tsv", "audio\ttext\tlanguage\tspeaker\n" + "".join(rows))).returncode == 0
    assert SpeakerHead.load(tmp_path / "speakers.npz").projection.shape == SpeakerHead.load().projection.shape
    assert "river" in run("transcribe", examples / "talk.mp3", "--speaker-model", "speakers.npz").stdout
    assert "earmark-speakers/1" in run("transcribe", examples / "talk.mp3", "--speaker-model", "all.tsv").stderr
