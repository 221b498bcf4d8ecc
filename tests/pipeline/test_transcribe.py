"""The whole pipeline with the real model, on synthetic speech."""

import json
import wave
from itertools import pairwise

import numpy as np
import pytest
from helpers import error_rate
from synthetic import speak

import earmark
from earmark.audio.decode import in_blocks, read_audio
from earmark.confidence.judge import ConfidenceJudge
from earmark.pipeline.engine import Engine, Job
from earmark.recognizer.lock import Lock
from earmark.recognizer.recognition import encode_lower
from earmark.training.augment import mix, trimmed

pytestmark = pytest.mark.model

RATE = 16_000
ENGLISH = "Today we follow a river from the mountains to the sea."
FRENCH = "Nous allons maintenant regarder comment les enfants du village mesurent la température de la rivière."


@pytest.fixture
def wav(tmp_path):
    def write(*parts, name="made.wav"):
        with wave.open(str(tmp_path / name), "wb") as file:
            file.setparams((1, 4, RATE, 0, "NONE", ""))
            file.writeframes((np.clip(np.concatenate(parts), -1, 1) * (2**31 - 200)).astype("<i4").tobytes())
        return tmp_path / name

    return write


@pytest.mark.parametrize(("name", "language"), [("talk", "en"), ("cours", "fr")])
def test_the_examples(transcriber, examples, name, language):
    transcript = transcriber.transcribe(examples / f"{name}.mp3")
    assert transcript.language == language
    assert error_rate((examples / f"{name}.txt").read_text(encoding="utf-8"), transcript) < 0.15
    assert all(word.start < word.end <= following.start for word, following in pairwise(transcript.words))
    checked = earmark.mark_errors(transcript, examples / f"{name}.txt").words
    assert (
        np.mean([w.confidence for w in checked if w.wrong])
        < 0.7
        < 0.85
        < np.mean([w.confidence for w in checked if not w.wrong])
    )
    assert any(word.doubtful and word.wrong and word.alternatives for word in checked)


@pytest.mark.parametrize("gain", [1e-4, 30])
def test_any_level(transcriber, wav, gain):
    assert error_rate(ENGLISH, transcriber.transcribe(wav(speak(ENGLISH, "en-us") * gain))) < 0.2


def test_silence_noise_and_music_give_no_words(transcriber, wav):
    rng, clock = np.random.default_rng(0), np.arange(RATE // 2) / RATE
    notes = 220 * 2 ** (rng.choice([0, 2, 4, 7, 9, 12], 40) / 12)
    music = [
        sum(np.sin(2 * np.pi * f * n * clock) / n for n in (1, 1.5, 2, 3, 4)) * np.exp(-4 * clock) / 5 for f in notes
    ]
    for sound in (
        np.zeros(5 * RATE),
        np.zeros(3),
        rng.normal(0, 0.1, 20 * RATE),
        rng.normal(0, 1e-4, 9 * RATE),
        np.concatenate(music),
    ):
        assert transcriber.transcribe(wav(sound)) == earmark.Transcript(None, ())


def test_no_word_is_lost_or_doubled_where_speech_never_pauses(transcriber, wav):
    text = (
        "the children walked along the river in the morning and they counted every bird that they could see before "
        "they went back to school where the teacher asked them to write a short story about the water and the trees "
    ) * 5
    transcript = transcriber.transcribe(wav(trimmed(speak(text, "en-us", 150))))
    assert len(transcript.segments) >= 3
    assert all(segment.end - segment.start <= 30 for segment in transcript.segments)
    assert len(transcript.words) == len(text.split())
    assert error_rate(text, transcript) < 0.03


def test_times_do_not_drift_over_an_hour(model):
    sentence, engine = speak(ENGLISH, "en-us"), Engine()
    engine._model = model
    padded = np.pad(sentence, (RATE, 3599 * RATE - len(sentence)))
    blocks = [*in_blocks(padded), *in_blocks(padded[: 10 * RATE])]
    (transcript,) = engine.run([Job(blocks, "en", ConfidenceJudge(earmark.Confidence()))])
    first, last = transcript.segments
    assert first.start == pytest.approx(1, abs=0.25)
    assert last.start - first.start == pytest.approx(3600, abs=0.17)


def test_speech_that_gives_no_word_is_tried_again_then_kept_as_a_gap(model):
    judge, engine, heard = ConfidenceJudge(earmark.Confidence()), Engine(), []
    engine._model = model

    def deaf(tries):
        def judged(*arguments):
            heard.append(arguments[-1])
            return [word for word in judge(*arguments) if len(heard) > tries or word.end < 1.2]

        heard.clear()
        return next(engine.run([Job([speak(ENGLISH, "en-us")], "en", judged)]))

    assert deaf(1).text.lower().endswith("mountains to the sea.")
    assert not deaf(1).gaps
    (gap,) = deaf(99).gaps
    assert gap.start < 1.5 and gap.end > 2.5


def test_each_part_of_a_bilingual_recording_keeps_its_language(transcriber, wav):
    pause = np.zeros(3 * RATE)
    transcript = transcriber.transcribe(
        wav(speak(FRENCH, "fr"), pause, speak(ENGLISH, "en-us"), pause, speak(FRENCH, "fr"))
    )
    assert (transcript.language, [segment.language for segment in transcript.segments]) == ("fr", [None, "en", None])
    assert error_rate(f"{FRENCH} {ENGLISH} {FRENCH}", transcript) < 0.1


@pytest.mark.parametrize(("text", "voice", "steered"), [(FRENCH, "fr", True), (ENGLISH, "en-us", False)])
def test_the_french_lock_steers_french_and_spares_plain_english(model, text, voice, steered):
    lock, (hidden, speech, _) = Lock.load(), encode_lower(model, speak(text, voice), np.ones(1))
    assert lock.push(lock.votes(hidden, speech), "fr").any() == steered


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", "Heute folgen wir einem Fluss von den Bergen bis zum Meer."),
        ("it", "Oggi seguiamo un fiume dalle montagne fino al mare."),
    ],
)
def test_other_languages_are_detected_and_get_confidences(transcriber, wav, language, text):
    transcript = transcriber.transcribe(wav(speak(text, language, 140)))
    assert transcript.language == language
    assert error_rate(text, transcript) < 0.3
    assert np.mean([word.confidence for word in transcript.words]) > 0.6


@pytest.mark.parametrize("measure", ["boosted", "live", "local", "sentence", "frame"])
def test_every_measure_doubts_noise_more_than_clean_speech(model, examples, measure):
    engine, judge, clean = Engine(), ConfidenceJudge(earmark.Confidence(measure)), read_audio(examples / "talk.mp3")
    engine._model = model
    noisy = mix(clean, np.random.default_rng(0).standard_normal(len(clean)), -2)
    sure, unsure = (
        [word.confidence for word in t.words] for t in engine.run(Job([x], "en", judge) for x in (clean, noisy))
    )
    assert min(sure + unsure) >= 0 and max(sure + unsure) <= 1
    assert np.mean(unsure) < np.mean(sure)


def test_the_command_works_offline_and_a_bad_file_does_not_stop_the_rest(run, examples, save, tmp_path, transcriber):
    expected = transcriber.transcribe(examples / "talk.mp3")
    twin = save("other/talk.mp3", (examples / "cours.mp3").read_bytes())
    bad = save("bad.mp3", "not audio")
    done = run(
        "transcribe",
        examples / "talk.mp3",
        bad,
        twin,
        "-f",
        "json",
        "-o",
        "out",
        HF_HUB_OFFLINE="1",
        HF_HUB_CACHE="nowhere",
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert "bad.mp3: is not audio" in done.stderr
    assert earmark.convert(tmp_path / "out" / "talk.json") == expected
    assert json.loads((tmp_path / "out" / "talk-2.json").read_bytes())["language"] == "fr"


def test_text_in_a_pipe_has_no_marks_unless_asked(run, examples, transcriber):
    transcript = transcriber.transcribe(examples / "talk.mp3")
    assert run("transcribe", examples / "talk.mp3").stdout.split() == transcript.text.split()
    assert run("transcribe", examples / "talk.mp3", "-m", "underline", "--threshold", "share=0.25").stdout.count(
        "?]"
    ) == round(len(transcript.words) / 4)


def test_scoring_a_manifest(run, examples, save):
    rows = [
        f"{examples / name}.mp3\t{(examples / f'{name}.txt').read_text(encoding='utf-8')}" for name in ("talk", "cours")
    ]
    figures = json.loads(run("score", save("clips.tsv", "audio\ttext\n" + "".join(rows)), "--json").stdout)
    assert 0 < figures["wer"] < 0.15
    assert figures["auc"] > 0.8


def test_one_core_gives_what_several_do(transcriber, examples):
    alone = earmark.Transcriber(threads=1).transcribe(examples / "cours.mp3", "French")
    assert alone == transcriber.transcribe(examples / "cours.mp3", "fr")


def test_cores_share_a_short_recording_and_take_a_piece_each_of_many(examples):
    transcriber, talk = earmark.Transcriber(threads=2), examples / "talk.mp3"
    engine, shared = transcriber._pipeline.engine, transcriber.transcribe(talk)
    assert engine._model.threads == 2
    assert list(transcriber.transcribe_all([talk] * 3)) == [shared] * 3
    assert (apart := engine._model).threads == 1
    assert transcriber.transcribe(talk) == shared and engine._model is apart
