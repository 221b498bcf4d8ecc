"""Other tools at earmark's jobs, each in a process of its own: `peers.py JOB FILE...`. It does not import earmark."""

import re
import sys
from pathlib import Path

RATE, WINDOW_SECONDS = 16_000, 15


def score(reference, hypothesis):
    import jiwer

    print(jiwer.wer(*(Path(path).read_text(encoding="utf-8").lower().splitlines() for path in (reference, hypothesis))))


def subtitles(path):
    import pysubs2

    print(pysubs2.load(path).to_string("vtt"))


def align(audio, text):
    """CTC forced alignment with the model that WhisperX uses for English. It prints each word's start."""
    import numpy as np
    import torch
    from faster_whisper import decode_audio
    from transformers import AutoModelForCTC, AutoProcessor

    name = "facebook/wav2vec2-base-960h"
    processor, model = AutoProcessor.from_pretrained(name), AutoModelForCTC.from_pretrained(name)
    samples = decode_audio(audio)
    with torch.inference_mode():
        windows = np.array_split(samples, -(-len(samples) // (WINDOW_SECONDS * RATE)))
        logits = [model(**processor(own, sampling_rate=RATE, return_tensors="pt")).logits[0] for own in windows]
        emissions = torch.cat(logits).log_softmax(-1).numpy()
    words = re.findall("[A-Z']+", Path(text).read_text(encoding="utf-8").upper())
    letters = np.array(processor.tokenizer.convert_tokens_to_ids([*"|".join(words)]))
    best, moves = np.append(0, np.full(len(letters), -np.inf)), []
    for frame in emissions:  # at each frame, the path either stays on the blank or writes its next letter
        stay, move = best + frame[0], np.append(-np.inf, best[:-1] + frame[letters])
        best = np.maximum(stay, move)
        moves.append(move > stay)
    starts = []
    for frame in reversed(range(len(moves))):
        starts += [frame * len(samples) / RATE / len(moves)] * int(moves[frame][len(letters) - len(starts)])
    for word, first in zip(words, np.cumsum([0, *(len(word) + 1 for word in words)]), strict=False):
        print(f"{starts[-1 - first]:.2f} {word}")


if __name__ == "__main__":
    {"score": score, "subtitles": subtitles, "align": align}[sys.argv[1]](*sys.argv[2:])
