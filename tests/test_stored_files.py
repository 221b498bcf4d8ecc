"""The model files and the live journal of release 0.2.0, as `reference/make_models.py` made them.

`archive/storage/test_migration.py` has its archive, its study and its transcript.
"""

import json
import tarfile

import numpy as np
import pytest
from helpers import REFERENCE, ctm

import earmark
from earmark.archive.prediction.compacity import Background
from earmark.archive.prediction.predictor import Predictor
from earmark.confidence.estimator import load_estimator
from earmark.recognizer.lock import Lock
from earmark.streaming.journal import LiveFile
from earmark.text.ngrams import Ngrams

LOADERS = {
    "lock": Lock.load,
    "confidence": load_estimator,
    "ngrams": Ngrams.load,
    "background": lambda path: Background.of(dict(np.load(path))),
    "indexability": lambda path: Predictor.of(dict(np.load(path))),
}


@pytest.fixture
def old(tmp_path):
    with tarfile.open(REFERENCE / "models-0.2.0.tar.xz") as tar:
        tar.extractall(tmp_path, filter="data")
    return tmp_path


@pytest.mark.parametrize("kind", LOADERS)
def test_a_model_keeps_all_its_numbers(old, kind):
    LOADERS[kind](old / f"{kind}.npz").save(old / "again.npz")
    before, after = dict(np.load(old / f"{kind}.npz")), dict(np.load(old / "again.npz"))
    for name, array in before.items():
        if name.startswith("trees."):  # their nodes are numbered afresh
            assert not name.endswith("values") or set(array) == set(after[name])
        else:
            np.testing.assert_array_equal(after[name], array, name)


def test_an_archive_predicts_with_the_old_model_and_background(old, archive, save):
    archive.add(save("a.ctm", ctm("a", "the baker found the key | the lighthouse? keeper? refused? to move")), "en")
    shipped = archive.segment(1).indexability
    archive.predict(model=old / "indexability.npz", backgrounds=[old / "background.npz"])
    assert 0 < archive.segment(1).indexability < 1 and archive.segment(1).indexability != shipped


@pytest.mark.model
def test_the_old_lock_and_estimator_transcribe(old, examples):
    transcriber = earmark.Transcriber(earmark.Confidence(estimator=old / "confidence.npz"), lock=old / "lock.npz")
    transcript = transcriber.transcribe(examples / "talk.mp3")
    assert transcript.language == "en" and "mountains" in transcript.text
    assert all(0 < word.confidence < 1 for word in transcript.words)


def test_a_killed_events_journal_is_read_and_continued(old):
    lines = [json.loads(line) for line in (old / "class.txt.jsonl").read_text().splitlines()]
    said = [(line["text"], line["start"], line["confidence"]) for line in lines if line["type"] == "word"]
    with LiveFile(old / "class.txt", earmark.render_bytes) as file:
        for words in (earmark.convert(file.journal).words, [e for e in file.events if isinstance(e, earmark.Word)]):
            assert [(word.text, word.start, word.confidence) for word in words] == said
    assert len(said) >= 4 and said[-1][0] in (old / "class.txt").read_text() and not file.journal.exists()
