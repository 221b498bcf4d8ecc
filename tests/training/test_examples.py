"""Gathering training examples: the folds, the plan of takes, and each row's label and evidence."""

from collections import Counter, defaultdict
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from synthetic import speak

from earmark.audio.encode import encode
from earmark.confidence.features import Evidence, gather
from earmark.errors import EarmarkError
from earmark.evaluation.scoring.manifest import Clip
from earmark.pipeline.engine import Engine
from earmark.training import examples as gathering
from earmark.training.examples import FOLDS, collect_examples
from earmark.transcript import Segment, Transcript
from earmark.units import SAMPLE_RATE


def clip(name, speaker, language="en", corpus="", words=3):
    return Clip(Path(f"{name}.wav"), "word " * words, language, str(speaker), corpus)


def wav(samples):
    return encode([samples], "pcm_s16le", "wav", 0)


def plan(clips, copies, monkeypatch):
    """Each copy's take, with its kind and its clips."""
    monkeypatch.setattr(gathering, "read_audio", lambda _: np.zeros(1))
    monkeypatch.setattr(gathering, "_degraded", lambda own, *_: ("degraded", own))
    monkeypatch.setattr(gathering, "_spoken", lambda talk: ("talk", [one for one, _ in talk.args[0]]))
    groups = defaultdict(list)
    for one, fold in zip(clips, gathering._folds(clips), strict=True):
        groups[one.language, fold, one.corpus].append((one, None))
    takes = gathering._copies(groups, copies, np.random.default_rng(0))
    return [(take, *take.make()) for take in takes]


@pytest.fixture
def engine(model):
    shared = Engine()
    shared._model = model
    return shared


def test_folds_keep_each_speaker_whole_and_are_even():
    speakers = np.random.default_rng(0).permutation(np.repeat(np.arange(15), np.arange(1, 16)))
    folds = gathering._folds([clip(number, speaker) for number, speaker in enumerate(speakers)])
    assert len(set(zip(speakers, folds, strict=True))) == 15
    assert np.ptp(np.bincount(folds, minlength=FOLDS)) <= 4


def test_with_too_few_speakers_folds_keep_each_recording_whole():
    folds = gathering._folds([clip(number // 2, number % 3) for number in range(4 * FOLDS)])
    assert folds[::2] == folds[1::2]
    assert np.bincount(folds).tolist() == [4] * FOLDS


@pytest.mark.parametrize("copies", [0, 3])
def test_copies_never_mix_folds_languages_or_corpora_and_every_other_one_is_a_conversation(copies, monkeypatch):
    clips = [clip(n, n % 7, ("en", "fr", None)[n % 3], "ab"[n % 2]) for n in range(210)]
    takes, fold_of = plan(clips, copies, monkeypatch), dict(zip(clips, gathering._folds(clips), strict=True))
    for kind, times in (("degraded", (copies + 1) // 2), ("talk", copies // 2)):
        assert Counter(one for _, made, own in takes if made == kind for one in own) == Counter(clips * times)
    for take, _, own in takes:
        assert not take.clean and {fold_of[one] for one in own} == {take.fold}
        assert {(one.language, one.corpus) for one in own} == {(take.language, own[0].corpus)}


def test_a_language_with_fewer_words_gets_more_copies_unless_it_is_a_minor_one(monkeypatch):
    sizes = {"en": 3000, "fr": 500, "de": 5}
    clips = [clip(f"{code}{n}", n, code, words=words) for code, words in sizes.items() for n in range(10)]
    copies = defaultdict(set)
    for one, count in Counter(one for *_, own in plan(clips, None, monkeypatch) for one in own).items():
        copies[one.language].add(count)
    assert copies == {"en": {2}, "fr": {4}}


def test_a_degraded_copy_differs_from_its_clip(save):
    samples = (0.3 * np.sin(np.arange(SAMPLE_RATE) / 5)).astype(np.float32)
    for seed in range(10):
        heard, _ = gathering._degraded([Clip(save("a.wav", wav(samples)), "", "en", "", "")], [samples[::2]], seed)
        assert len(heard) != len(samples) or not np.allclose(heard, samples, atol=1e-3)


@pytest.mark.parametrize(
    ("content", "message"), [(wav(np.zeros(8000)), "no speech"), (b"not audio", r"a\.wav")], ids=["silent", "text"]
)
def test_silent_or_unreadable_audio_is_refused(save, content, message):
    with pytest.raises(EarmarkError, match=message):
        collect_examples(Engine(), [Clip(save("a.wav", content), "a", "en", "", "")], copies=0)


def test_hesitations_and_words_that_the_pipeline_dropped_leave_the_other_rows_in_line(save, monkeypatch):
    monkeypatch.setattr(gathering, "_as_captions", lambda *_: [])
    evidence = Evidence([], {"place": np.arange(5)}, np.eye(5), [])
    kept = {1: "the", 2: "um", 3: "tiger", 4: "runs"}
    words = tuple(gathering._ExampleWord(text, row, row + 1, evidence=evidence, row=row) for row, text in kept.items())
    engine = SimpleNamespace(run=lambda jobs: [Transcript("en", (Segment(1, 5, words),)) for _ in jobs])
    examples = collect_examples(
        engine, [Clip(save("a.wav", wav(np.zeros(99))), "the river runs", "en", "", "")], copies=0
    )
    assert examples.columns["place"].tolist() == examples.vectors.argmax(axis=1).tolist() == [1, 3, 4]
    assert examples.right.tolist() == [True, False, True]


@pytest.mark.model
def test_each_row_has_its_own_words_label_and_evidence(engine, save, monkeypatch):
    """The first recording has a long pause, so that its words come from two pieces, each with its own evidence."""
    gathered = {}

    def recorded(model, recognition):
        return gathered.setdefault(recognition.words[0].text.lower().strip(","), gather(model, recognition))

    monkeypatch.setattr(gathering, "gather", recorded)
    said = ["Today we follow a river from the mountains.", "Please ask a question.", "Good morning everyone."]
    first, second, third = (speak(text, "en-us", 140) for text in said)
    paused = np.concatenate([first, np.zeros(30 * SAMPLE_RATE), second])
    references = "Today we follow a tiger from the mountains. Please ask a favour.", "Good evening, EVERYONE"
    paths = save("a.wav", wav(paused)), save("b.wav", wav(third))
    clips = [Clip(path, text, "en", "", "") for path, text in zip(paths, references, strict=True)]
    examples = collect_examples(engine, clips, copies=0)

    words = " ".join(said).replace(".", "").split()
    filed, live = ~examples.live, examples.live
    assert examples.columns["letters"][live].sum() == pytest.approx(len("".join(words)), abs=8)
    assert 3 <= (~examples.right[live]).sum() <= 6
    assert (examples.columns["passes"] >= 1).tolist() == live.tolist()
    assert examples.columns["letters"][filed].tolist() == [len(word) for word in words]
    assert np.array(words)[~examples.right[filed]].tolist() == ["river", "question", "morning"]
    assert examples.folds[filed].tolist() == [0] * 12 + [1] * 3
    assert examples.clean.all()
    pieces = [gathered[opening] for opening in ("today", "please", "good")]
    assert np.array_equal(examples.vectors[filed], np.concatenate([piece.vectors for piece in pieces]))
    for name in pieces[0].columns:
        assert np.array_equal(examples.columns[name][filed], np.concatenate([piece.columns[name] for piece in pieces]))


@pytest.mark.model
def test_degraded_copies_follow_the_clean_rows_in_the_same_fold(engine, save):
    texts = ["Good morning everyone.", "Please ask a question."]
    clips = [Clip(save(f"{n}.wav", wav(speak(text, "en-us", 140))), text, "en", "", "") for n, text in enumerate(texts)]
    examples = collect_examples(engine, clips, copies=2)
    assert examples.clean[:7].all() and not examples.clean[7:][~examples.live[7:]].any()
    assert set(examples.clean[examples.live]) == {True, False}
    assert set(examples.folds[7:]) == {0, 1}
    for fold, text in enumerate(texts):
        letters = examples.columns["letters"][examples.right & (examples.folds == fold)]
        assert set(letters) == {len(word) for word in text[:-1].split()}
