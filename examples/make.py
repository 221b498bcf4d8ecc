"""Speak each text in this folder with eSpeak NG. The recordings are synthetic speech: `python examples/make.py`."""

from pathlib import Path

from earmark.audio.encode import encode
from earmark.training.augment import speak

for name, voice in (("talk", "en-us+m3"), ("cours", "fr+m3")):
    text = Path(__file__).with_name(f"{name}.txt")
    samples = speak(text.read_text(encoding="utf-8"), voice, 150)
    text.with_suffix(".mp3").write_bytes(encode([samples], "libmp3lame", "mp3", 32_000))
