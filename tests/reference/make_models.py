"""Makes `models-0.2.0.tar.xz`. Run it with earmark 0.2.0 (commit 368574a), from the top of the repository.

It holds each kind of model file, and the files of a live event that was killed. The lock, the estimator and the
predictor are that release's own, cut down so that they are small.
"""

import subprocess
import sys
import tarfile
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from earmark.archive.predictor import Predictor
from earmark.training.ngrams import train_ngrams

import earmark
from earmark.confidence.estimator import load_estimator
from earmark.recognizer.lock import Lock
from earmark.training.background import train_background


def few_of(forest):
    return replace(forest, **{name: getattr(forest, name)[::40] for name in ("outputs", "features", "values")})


def first_five(trees):
    nodes = {name: getattr(trees, name)[: trees.roots[5]] for name in ("features", "values", "children")}
    return replace(trees, roots=trees.roots[:5], **nodes)


with TemporaryDirectory() as name, tarfile.open(Path(__file__).with_name("models-0.2.0.tar.xz"), "w:xz") as tar:
    folder, lock, estimator = Path(name), Lock.load(), load_estimator()
    kept = [lock.languages.index(language) for language in ("en", "fr")]
    Lock(("en", "fr"), lock.weights[:, kept], lock.biases[kept], lock.directions[kept]).save(folder / "lock.npz")
    trees = {measure: first_five(trees) for measure, trees in estimator.trees.items()}
    probe = replace(estimator.probe, weights=0 * abs(estimator.probe.weights))
    replace(estimator, probe=probe, trees=trees).save(folder / "confidence.npz")
    whole = Predictor.of(np.load(Path(earmark.__file__).parent / "data" / "indexability.npz"))
    replace(whole, slots=few_of(whole.slots), segments=few_of(whole.segments)).save(folder / "indexability.npz")

    lines = [line for path in sorted(Path("examples/study").glob("*.txt")) for line in path.read_text().split(". ")] * 9
    train_ngrams(iter(lines)).save(folder / "ngrams.npz")
    train_background(lambda: iter(lines), "en").save(folder / "background.npz")

    command = [sys.executable, "-m", "earmark", "live", "-", "-l", "en", "-f", "jsonl", "-o", folder / "class.txt"]
    with Path("examples/talk.mp3").open("rb") as audio:
        live = subprocess.Popen(command, stdin=audio, stdout=subprocess.PIPE)
        assert len([*islice((line for line in live.stdout if b'"word"' in line), 4)]) == 4
        live.kill()
        live.wait()
    for path in sorted(folder.glob("[!.]*")):
        tar.add(path, path.name)
