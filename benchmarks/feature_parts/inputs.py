"""The inputs that several parts share. No speed was tuned on them."""

import numpy as np
from common import DATA, clips
from vocabulary import distractors

from earmark.audio.decode import read_audio
from earmark.audio.encode import encode
from earmark.units import SAMPLE_RATE

EARNINGS = DATA / "archive" / "earnings21"
CALLS = sorted(EARNINGS.glob("*/weak/*.ctm"))
"""Earnings-21 as `weak` heard it, the test calls first. A call lasts about an hour."""


def reference_of(call):
    return call.parents[1] / "reference" / f"{call.stem}.stm"


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def talk(folder, seconds):
    """Return a file of test-en's clips, joined until they last about that long, and a file of what they say."""
    samples, texts = [], []
    for clip in clips("test-en"):
        samples.append(read_audio(clip.audio))
        texts.append(clip.text)
        if sum(map(len, samples)) >= seconds * SAMPLE_RATE:
            break
    (audio := folder / "talk.flac").write_bytes(encode([np.concatenate(samples)], "flac", "flac", 0))
    return audio, written(folder / "said.txt", "\n".join(texts))


def rare_terms(folder, count):
    return written(folder / "terms.txt", "\n".join(distractors("en")[:count]))
