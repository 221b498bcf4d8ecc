"""The peer for speed: the same model through `torch.onnx.export` and a default `quantize_dynamic`, decoded greedily.

It exports on first use. Decoding the audio and cutting it, by earmark, are left out of its time. It gives no
confidence, and hears the overlaps between pieces twice, which adds to its errors.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np

from earmark.audio.decode import AudioFile
from earmark.audio.pieces import cut_pieces
from earmark.audio.speech import detect_speech
from earmark.recognizer.cache import cached_folder
from earmark.recognizer.mel import log_mel
from earmark.recognizer.model import Model
from earmark.recognizer.prepare import REPOSITORY, prepared_model
from earmark.system.onnx_sessions import open_session
from earmark.system.processes import usable_cores


def export(folder):
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from transformers import AutoModelForTDT

    class Encoder(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.model = AutoModelForTDT.from_pretrained(REPOSITORY, attn_implementation="eager").eval()

        def forward(self, mel):
            return self.model.encoder_projector(self.model.encoder(mel).last_hidden_state)

    whole = str(folder / "floats.onnx")
    axes = {"mel": {1: "steps"}}
    with torch.no_grad():
        torch.onnx.export(
            Encoder(), torch.zeros(1, 200, 128), whole, input_names=["mel"], dynamic_axes=axes, dynamo=False
        )
    quantize_dynamic(whole, folder / "stock.onnx")
    for path in folder.iterdir():
        if path.name != "stock.onnx":
            path.unlink()


def greedy(model, frames):
    """With earmark's own 8-bit decoder, which is no slower than an exported one."""
    table, text, time, stayed = model.token_table, "", 0, 0
    state = model.predict(np.array([table.blank]), model.initial_state[None])
    while time < len(frames):
        token, duration = (int(part.argmax()) for part in model.join(frames[time], state))
        if token != table.blank:
            text += " " * bool(table.opens_word[token]) + table.texts[token]
            state = model.predict(np.array([token]), state)
        stayed = (stayed + 1) * (duration == 0)
        time += max(duration, token == table.blank or stayed > 9)
    return text


if __name__ == "__main__":
    encoder = open_session(cached_folder("stock-int8", export) / "stock.onnx", usable_cores())
    decoder = Model(prepared_model())
    files = [list(cut_pieces(detect_speech(AudioFile(Path(path)).blocks()))) for path in sys.argv[1:]]
    began = time.perf_counter()
    texts = [
        " ".join(greedy(decoder, encoder.run(None, {"mel": log_mel(p.samples)[None]})[0][0]) for p in pieces)
        for pieces in files
    ]
    print(json.dumps({"seconds": time.perf_counter() - began, "texts": texts}))
