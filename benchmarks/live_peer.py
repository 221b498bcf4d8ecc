"""WhisperLiveKit's LocalAgreement on faster-whisper, printing the same JSON lines as `earmark live`.

live_peer.py MODEL LANGUAGE
"""

import json
import queue
import sys
import threading

import numpy as np
from whisperlivekit.local_agreement.backends import FasterWhisperASR
from whisperlivekit.local_agreement.online_asr import OnlineASRProcessor

folder, language = sys.argv[1:]
model = FasterWhisperASR(language, model_dir=folder)
model.tokenizer, model.confidence_validation, model.buffer_trimming, model.buffer_trimming_sec = (
    None,
    False,
    "segment",
    15,
)
online, arrived = OnlineASRProcessor(model), queue.SimpleQueue()


def listen():
    sys.stdin.buffer.read(24)
    while block := sys.stdin.buffer.read(3200):
        arrived.put(block)
    arrived.put(b"")


def say(tokens):
    for token in tokens:
        word = {"text": token.text.strip(), "start": token.start, "end": token.end, "confidence": token.probability}
        print(json.dumps({"type": "word"} | word))
    print(json.dumps({"type": "partial", "text": online.get_buffer().text.strip()}), flush=True)


threading.Thread(target=listen).start()
print("Listening", file=sys.stderr, flush=True)
blocks = [None]
while blocks[-1] != b"":
    blocks = [arrived.get()] + [arrived.get() for _ in range(arrived.qsize())]
    online.insert_audio_chunk(np.frombuffer(b"".join(blocks), ">i2").astype(np.float32) / 32768)
    say(online.process_iter()[0])
say(online.finish()[0])
