"""Speakers and languages through the whole pipeline, with the real model on synthetic speech."""

import json
from dataclasses import replace

import numpy as np
import pytest
from synthetic import speak

import earmark
from earmark.audio.encode import encode
from earmark.recognizer.language import LanguageChoice
from earmark.recognizer.lock import Lock
from earmark.recognizer.recognition import Reader, encode_lower
from earmark.text.scripts import script_in
from earmark.training.augment import trimmed
from earmark.units import SAMPLE_RATE

pytestmark = pytest.mark.model

MAN, WOMAN = "en-us+m3", "en-us+f4"
INTERVIEW = [
    (MAN, "Good morning, and thank you for coming. Where did you grow up?"),
    (WOMAN, "I grew up in a small village near the river. My father worked at the mill."),
    (MAN, "What do you remember about the great flood?"),
    (WOMAN, "The water came into our kitchen during the night."),
]


@pytest.fixture
def record(save):
    def write(*turns, pause=0.4):
        parts = [np.pad(trimmed(speak(text, voice, 150)), int(pause * SAMPLE_RATE / 2)) for voice, text in turns]
        return save("talk.wav", encode([np.concatenate(parts)], "pcm_s16le", "wav", 0))

    return write


def test_an_interview_comes_out_as_sentences_with_their_speakers(record, run):
    done = run("transcribe", record(*INTERVIEW), "-o", "a.json", "-o", "a.txt", "-o", "a.rttm")
    folder = record(*INTERVIEW).parent
    segments = json.loads((folder / "a.json").read_bytes())["segments"]
    assert done.returncode == 0
    assert [segment["speaker"][-1] for segment in segments] == list("112212")
    assert all(s["text"][0].isupper() and s["text"][-1] in ".?" and s["speaker_confidence"] > 0.9 for s in segments)
    assert [line[:10] for line in (folder / "a.txt").read_text().split("\n\n")] == ["Speaker 1:", "Speaker 2:"] * 2
    assert {line.split()[7] for line in (folder / "a.rttm").read_text().splitlines()} == {"Speaker_1", "Speaker_2"}


def test_one_voice_has_no_label_and_the_number_of_speakers_can_be_given(record, transcriber):
    alone = transcriber.transcribe(record(*((MAN, text) for _, text in INTERVIEW)))
    unlabelled = transcriber.transcribe(record(*INTERVIEW), speakers=1)
    assert {(s.speaker, s.speaker_confidence) for s in (*alone.segments, *unlabelled.segments)} == {(None, None)}
    three = record(*INTERVIEW, ("en-gb-scotland+klatt", "I was there too, and I helped them to carry the furniture."))
    assert len({s.speaker for s in transcriber.transcribe(three, speakers=2).segments}) == 2
    with pytest.raises(earmark.EarmarkError, match="from 1 to 30"):
        transcriber.transcribe(three, speakers=0)


def test_russian_is_labelled_russian_and_a_given_language_keeps_to_its_script(record, transcriber):
    russian = record(("ru", "Здравствуйте, меня зовут Иван. Я очень люблю читать книги и слушать музыку."))
    detected, forced = transcriber.transcribe(russian), transcriber.transcribe(russian, "fr")
    assert detected.language == "ru" and script_in(detected.text) == "cyrillic"
    texts = [other.text for word in forced.words for other in (word, *word.alternatives)]
    assert {script_in(text) for text in texts} <= {"latin", None}


def test_english_that_is_really_spoken_survives_in_french(record, transcriber):
    quote = ("en-us", "I know that you want to go there with the children.")
    said = record(("fr", "Alors il se tourne vers moi et il me dit"), quote, ("fr", "et je ne sais pas quoi répondre."))
    assert "want to go there" in transcriber.transcribe(said, "fr").text


def test_french_has_a_space_before_a_question_mark_and_words_keep_to_their_sound(record, transcriber):
    transcript = transcriber.transcribe(record(("fr", "Est-ce que vous trouvez cela équitable ?"), pause=6), "fr")
    lasting = len(trimmed(speak("Est-ce que vous trouvez cela équitable ?", "fr", 150))) / SAMPLE_RATE
    assert transcript.text.endswith("\u00a0?")
    assert 3 - 0.08 <= transcript.words[0].start < transcript.words[-1].end <= 3 + lasting + 0.08


def test_greek_is_said_to_be_unsupported(record, run):
    done = run("transcribe", record(("el", "Ο δρόμος είναι πολύ μακρύς.")), "-l", "el")
    assert done.returncode == 0 and done.stderr.count("Greek is not supported") == 1


def reader_of(model, text):
    lock, lower = Lock.load(), encode_lower(model, speak(text, "en-us"), np.ones(1))
    return Reader(model, lock, lower, LanguageChoice(lock.languages, "en"))


def test_a_reading_without_punctuation_is_made_again_after_a_primer(model):
    text = (
        "We walked along the river all morning. We counted every bird that we could see. Then we went back to school."
    )
    reader = reader_of(model, text)
    found = reader.read(reader.encode())
    bare = replace(found, words=[replace(word, text=word.text.lower().strip(".,")) for word in found.words])
    assert reader.punctuated(found) is found
    assert sum(word.text[-1] in ".," for word in reader.punctuated(bare).words) >= 2


def test_text_is_split_into_the_tokens_that_the_model_writes(model):
    reader = reader_of(model, INTERVIEW[1][1])
    found = reader.read(reader.encode())
    written = [emission.token for arc in found.graph.best_path() for emission in found.spellings[arc].emissions]
    assert model.token_table.encode(" ".join(word.text for word in found.words)) == written
