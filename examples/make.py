"""Speak each text in this folder with eSpeak NG. The recordings are synthetic speech: `python examples/make.py`."""

from pathlib import Path

import numpy as np

from earmark.audio.encode import encode
from earmark.training.augment import mix, speak

for name, voice in (("talk", "en-us+m3"), ("cours", "fr+m3")):
    text = Path(__file__).with_name(f"{name}.txt")
    samples = speak(text.read_text(encoding="utf-8"), voice, 150)
    text.with_suffix(".mp3").write_bytes(encode([samples], "libmp3lame", "mp3", 32_000))

# The study needs errors, so its speech is quicker, and noisy.
for text in sorted(Path(__file__).with_name("study").glob("*.txt")):
    samples = speak(text.read_text(encoding="utf-8"), "en-us+m3", 175)
    noisy = mix(samples, np.random.default_rng(0).standard_normal(len(samples)), 12)
    text.with_suffix(".opus").write_bytes(encode([noisy], "libopus", "ogg", 8000))
