"""Degraded recordings with their references, on which to train and check indexability with our own recogniser.

    python benchmarks/recordings.py FOLDER

`piaf` is for checking: PIAF's passages as synthetic speech. The others are for training: `en` joins real training
clips, and `fr` mixes those with synthetic readings of the background text.
"""

import gzip
import json
import lzma
import sys
import wave
from itertools import groupby
from pathlib import Path

import numpy as np
from common import DATA, clips

from earmark.audio.decode import read_audio
from earmark.training import augment
from earmark.units import SAMPLE_RATE

VOICES = ("fr", "fr+m3", "fr+f2", "fr+m1", "fr+f4", "fr-be", "fr-ch")


def degraded(samples, rng, kind, share):
    """A recording has one kind of fault, which strikes a share of its passages."""
    return kind(samples, rng) if rng.random() < share else samples


def record(folder, name, passages, rng):
    """Write passages of (text, samples) as one recording and its STM."""
    kind = rng.choice([augment.noise, augment.room, augment.telephone, augment.codec])
    share, clock, lines = rng.choice([0.0, 0.3, 0.7, 1.0]), 0.0, []
    for part in ("audio", "reference"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    with wave.open(str(folder / "audio" / f"{name}.wav"), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        for text, samples in passages:
            sound = degraded(np.pad(samples, (0, int(rng.uniform(0.1, 0.8) * SAMPLE_RATE))), rng, kind, share)
            file.writeframes((sound / np.abs(sound).max() * 20_000).astype("<i2").tobytes())
            start, clock = clock, clock + len(sound) / SAMPLE_RATE
            lines.append(f"{name} A - {start:.2f} {clock:.2f} {' '.join(text.replace('{', '').split())}\n")
    (folder / "reference" / f"{name}.stm").write_text("".join(lines), encoding="utf-8")


def synthetic(texts, rng):
    voice, pace = rng.choice(VOICES), int(rng.integers(150, 185))
    return ((text, augment.speak(text, voice, pace)) for text in texts)


def real(folder, name, copies, rng):
    said = clips(name)
    for copy in range(copies):
        for first in range(0, len(said), 50):
            heard = ((clip.text, augment.trimmed(read_audio(clip.audio))) for clip in said[first : first + 50])
            record(folder, f"real-{copy}-{first}", heard, rng)


def main(folder):
    rng = np.random.default_rng(0)
    real(folder / "en", "train-en", 2, rng)
    real(folder / "fr", "train-fr", 2, rng)
    with lzma.open(DATA / "background" / "fr-wikipedia.txt.xz", "rt", encoding="utf-8") as file:
        documents = [[line for line in text.split("\n") if 200 < len(line) < 900] for text in file.read().split("\n\n")]
    documents = [lines[:6] for lines in documents if len(lines) >= 6]
    for number in rng.choice(len(documents), 40, replace=False):
        record(folder / "fr", f"synthetic-{number}", synthetic(documents[number], rng), rng)
    with gzip.open(DATA / "archive" / "french" / "piaf-passages.jsonl.gz", "rt", encoding="utf-8") as file:
        passages = sorted(map(json.loads, file), key=lambda passage: passage["doc"])
    for number, (_, article) in enumerate(groupby(passages, lambda passage: passage["doc"])):
        record(folder / "piaf", f"piaf-{number}", synthetic([passage["text"] for passage in article], rng), rng)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
