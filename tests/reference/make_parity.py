"""Record what Transformers makes of the English example, in 32-bit floats, for `test_parity.py`.

It needs PyTorch, so it is run by hand: `pip install torch transformers librosa`, then this file.
"""

from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForTDT, AutoProcessor

from earmark.audio.decode import read_audio
from earmark.recognizer.prepare import REPOSITORY, REVISION

HERE = Path(__file__).parent

samples = np.rint(read_audio(HERE.parents[1] / "examples" / "talk.mp3")[:83_200] * 32767).astype(np.int16)
processor = AutoProcessor.from_pretrained(REPOSITORY, revision=REVISION)
model = AutoModelForTDT.from_pretrained(REPOSITORY, revision=REVISION).eval()
inputs = processor(samples.astype(np.float32) / 32767, sampling_rate=16_000, return_tensors="pt")
with torch.no_grad():
    frames = model.get_audio_features(**inputs).pooler_output[0]
    emitted = model.generate(**inputs).sequences[0]
    tokens = [int(token) for token in emitted if token != model.config.blank_token_id]
    predictions = model.decoder(torch.tensor([[model.config.blank_token_id, *tokens]]))[0]
    logits = model.joint(predictions[:4], frames[:4])
np.savez_compressed(
    HERE / "parity.npz",
    samples=samples,
    mel=inputs.input_features[0, ::10].numpy().astype(np.float16),
    frames=frames.numpy().astype(np.float16),
    tokens=tokens,
    predictions=predictions.numpy().astype(np.float16),
    logits=logits.numpy().astype(np.float16),
    text=processor.decode(tokens, skip_special_tokens=True),
)
