"""A vocabulary's way from the commands and the API to the recogniser."""

import pickle
import wave

import numpy as np
import pytest
from tones import Levels, captions_of, running, speak

import earmark
from earmark import EarmarkError, Term, Transcript, Vocabulary
from earmark.audio.decode import read_audio
from earmark.options import RecognizerSettings
from earmark.pipeline.engine import Engine
from earmark.pipeline.workers import LocalWorkers, Task
from earmark.text.vocabulary import MOST_TERMS

ZAGG = Vocabulary((Term("ZAGG", "zag"),))


@pytest.fixture
def given(monkeypatch):
    """The vocabulary of each job that the engine gets."""
    found = []

    def run(_, jobs, seconds):
        for job in jobs:
            found.append(job.vocabulary)
            yield Transcript("en", ())

    monkeypatch.setattr(Engine, "run", run)
    return found


def test_each_channel_of_a_call_gets_the_vocabulary(given, examples, tmp_path):
    voice = read_audio(examples / "talk.mp3")[:64_000]
    with wave.open(str(path := tmp_path / "call.wav"), "wb") as file:
        file.setparams((2, 2, 16_000, 0, "NONE", ""))
        file.writeframes((np.kron(np.eye(2), voice[:, None]) * 32767).astype("<i2").tobytes())
    earmark.transcribe(path, vocabulary=["ZAGG = zag"])
    assert given == [ZAGG, ZAGG]


def test_a_task_carries_the_vocabulary_here_and_to_a_worker(given, examples):
    task = Task.of(RecognizerSettings(threads=1), "en", 1, ZAGG)
    list(LocalWorkers(task)([examples / "talk.mp3"], None))
    pickle.loads(pickle.dumps(task)).run(examples / "talk.mp3", 1)
    assert given == [ZAGG, ZAGG]


@pytest.mark.parametrize("command", ["transcribe", "live"])
def test_a_wrong_vocabulary_is_reported_before_the_model_is_needed(run, save, examples, tmp_path, command):
    save("names.txt", "ZAGG\nzag -> ZAGG\n")
    done = run(command, examples / "talk.mp3", "--vocabulary", "names.txt", "--model", "absent", "-o", "a.txt")
    assert done.returncode == 1 and "names.txt: line 2" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["names.txt"]


def test_a_transcript_never_replaces_the_vocabulary(run, save, examples):
    save("talk.txt", "ZAGG\n")
    done = run("transcribe", examples / "talk.mp3", "--vocabulary", "talk.txt", "-o", "talk.txt", "--overwrite")
    assert done.returncode == 1 and "is an input" in done.stderr


def test_the_command_prints_the_terms_and_says_how_many(run, save):
    save("notes.md", "In that year we met Achterberg, who was working on the thylakoid.")
    done = run("vocabulary", "notes.md", save("names.txt", "- Niamh=neev"))
    assert done.stdout == "Niamh = neev\nAchterberg\nthylakoid\n"
    assert "notes.md: took 2 terms from its text: Achterberg, thylakoid\n" in done.stderr


def test_live_uses_the_vocabulary_and_takes_an_ending_in_capitals(save, tmp_path):
    save("names.txt", "Tiu = two")
    with running(tmp_path, "-", "--vocabulary", "names.txt", "-o", "a.JSONL") as process:
        speak(process, "two one")
        process.stdin.close()
        assert process.wait() == 0
    assert earmark.convert(tmp_path / "a.JSONL").text == "Tiu one"


def test_added_terms_come_first_and_can_be_taken_back():
    (listener := Levels()).vocabulary = ZAGG
    captions = captions_of(iter([]), listener)
    for term in ("niamh", Term("Zagg"), "Niamh = neev"):
        captions.add_term(term)
    assert captions.added_terms == (Term("Niamh", "neev"), Term("Zagg"))
    assert listener.vocabulary.terms == (*captions.added_terms, *ZAGG.terms)
    for term in ("Niamh", "Zagg", "never added"):
        captions.remove_term(term)
    assert listener.vocabulary == ZAGG and not captions.added_terms


def test_a_term_past_the_limit_changes_nothing():
    (listener := Levels()).vocabulary = full = Vocabulary(tuple(Term(f"a{n}") for n in range(MOST_TERMS)))
    captions = captions_of(iter([]), listener)
    with pytest.raises(EarmarkError, match="at most 10,000"):
        captions.add_term("ZAGG")
    assert listener.vocabulary is full and not captions.added_terms
