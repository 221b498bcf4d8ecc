"""The peer, in a process of its own: faster-whisper, int8, batched, greedy, with word times.

whisper_peer.py MODEL LANGUAGE AUDIO...
"""

import json
import os
import sys

from faster_whisper import BatchedInferencePipeline, WhisperModel

folder, language, *recordings = sys.argv[1:]
model = BatchedInferencePipeline(WhisperModel(folder, "cpu", compute_type="int8", cpu_threads=os.cpu_count()))
for recording in recordings:
    segments, _ = model.transcribe(recording, language=language, beam_size=1, batch_size=8, word_timestamps=True)
    words = []
    for word in (word for segment in segments for word in segment.words):
        if words and not word.word.startswith(" "):
            text, start, _, probability = words.pop()
            words.append((text + word.word, start, word.end, min(probability, word.probability)))
        else:
            words.append((word.word.strip(), word.start, word.end, word.probability))
    print(json.dumps(words))
