"""Transcription's speed and memory, on an idle machine: `speed.py [PART...]`, where a part is a function here."""

import json
import statistics
import sys
import tempfile
import time
from itertools import cycle, islice, product
from pathlib import Path

import numpy as np
from common import (
    DATA,
    PEER,
    RELEASES,
    TRANSCRIBE,
    cell,
    clips,
    peer_words,
    processors,
    row,
    scored,
    timed,
    whisper_model,
    words_of,
)

import earmark
from earmark.audio.decode import in_blocks, read_audio
from earmark.audio.encode import encode
from earmark.confidence.judge import ConfidenceJudge
from earmark.pipeline.engine import Engine, Job

OURS = [sys.executable, *TRANSCRIBE]


def seconds_of(said):
    return sum(len(read_audio(clip.audio)) for clip in said) / 16_000


def five_seconds():
    return min(clips("test-en")[::4], key=lambda clip: abs(seconds_of([clip]) - 5)).audio


def releases():
    """Each release on each kind of processor: long sets, one short recording, and a first run with an empty cache."""
    five = five_seconds()
    sets = {"long-en": [c.audio for c in clips("long-en")], "conversation": sorted(DATA.glob("conversation/**/*.opus"))}
    with tempfile.TemporaryDirectory() as folder:
        (piece := Path(folder, "piece.flac")).write_bytes(
            encode([read_audio(sets["long-en"][0])[:400_000]], "flac", "flac", 0)
        )
        inputs = [
            ("first run", [five], 1),
            ("5 s", [five], 5),
            ("25 s", [piece], 5),
            *((n, a, 1) for n, a in sets.items()),
        ]
        for (processor, prefix), (name, audio, times) in product(processors().items(), inputs):
            length = sum(len(read_audio(path)) for path in audio) / 16_000
            for release, python in RELEASES.items():
                command = ["env", f"EARMARK_CACHE={folder}/{processor} {release}", *prefix, python, *TRANSCRIBE, *audio]
                run = sorted((timed(*command) for _ in range(times)), key=lambda run: run.seconds)[times // 2]
                speed, busy = f"{length / run.seconds:.1f} × real time", f"{run.cpu_seconds / run.seconds:.2f} cores"
                row(processor, name, release, f"{run.seconds:.2f} s", speed, busy, f"{run.megabytes:.0f} MB")


def peer():
    """earmark beside faster-whisper on each kind of processor, on long-en and on a 5 s clip."""
    said, five = clips("long-en"), five_seconds()
    audio, length = [clip.audio for clip in said], seconds_of(said)
    row("Processor", "Recogniser", "Seconds", "× real time", "WER", "Peak MB", "A 5 s clip")
    recognizers = ("earmark", OURS, words_of), ("faster-whisper small", [*PEER, whisper_model(), "en"], peer_words)
    for (processor, prefix), (name, command, parse) in product(processors().items(), recognizers):
        brief = statistics.median(timed(*prefix, *command, five).seconds for _ in range(5))
        run = timed(*prefix, *command, *audio)
        wer = cell(scored(said, map(parse, run.output.splitlines())), "wer")
        speed = f"{run.seconds:.1f}", f"{length / run.seconds:.1f}"
        row(processor, name, *speed, wer, f"{run.megabytes:.0f}", f"{brief:.2f} s")


def stock():
    """With the model loaded, on long-en."""
    said, transcriber = clips("long-en"), earmark.Transcriber()
    audio, length = [clip.audio for clip in said], seconds_of(said)
    theirs = json.loads(timed(sys.executable, Path(__file__).with_name("stock_peer.py"), *audio).output)
    transcriber.transcribe(clips("test-en")[0].audio)
    began = time.perf_counter()
    ours = [transcript.words for transcript in transcriber.transcribe_all(audio)]
    for name, seconds, heard in (
        ("earmark", time.perf_counter() - began, ours),
        ("Stock int8 export", theirs["seconds"], [[earmark.Word(w, 0, 0) for w in t.split()] for t in theirs["texts"]]),
    ):
        row(name, f"{length / seconds:.1f} × real time", cell(scored(said, heard), "wer"))


def short():
    said = clips("test-en")[::4]
    run = timed(*OURS, *(clip.audio for clip in said))
    row(f"earmark, {len(said)} short clips", f"{seconds_of(said) / run.seconds:.1f} × real time")


def estimator():
    """Processor time inside the judge, as a share of all the transcription's, through the Python API."""
    engine, samples = Engine(), read_audio(clips("long-en")[0].audio)
    assert engine.model
    for measure in ("local", "boosted"):
        judge, spent = ConfidenceJudge(earmark.Confidence(measure)), []

        def clocked(*arguments, judge=judge, spent=spent):
            began = time.thread_time()
            words = judge(*arguments)
            spent.append(time.thread_time() - began)
            return words

        began = time.process_time()
        list(engine.run([Job(in_blocks(samples), "en", clocked)]))
        row(measure, f"{sum(spent) / (time.process_time() - began - sum(spent)):.1%} more than recognition alone")


def memory():
    speech = np.concatenate([read_audio(clip.audio) for clip in clips("long-en")])
    with tempfile.TemporaryDirectory() as folder:
        for minutes in (3, 180):
            path = Path(folder, "long.flac")
            path.write_bytes(encode(islice(cycle(in_blocks(speech)), minutes * 15), "flac", "flac", 0))
            run = timed(*OURS, path)
            row(f"{minutes} minutes", f"{run.megabytes:.0f} MB", f"{minutes * 60 / run.seconds:.1f} × real time")


if __name__ == "__main__":
    # A child's peak memory starts at its parent's, so the parts that load the model here come last.
    for part in (releases, peer, short, memory, stock, estimator):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
