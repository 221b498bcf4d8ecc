"""What the benchmarks share. They read their data from $EARMARK_DATA, laid out as docs/benchmarks.md says."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

from earmark import Word
from earmark.evaluation.scoring.manifest import read_manifest
from earmark.evaluation.scoring.score import score_trials
from earmark.evaluation.scoring.trials import Trial
from earmark.recognizer.cache import cache_root
from earmark.text.normalize import split_words

DATA = Path(os.environ.get("EARMARK_DATA", "data"))
EARMARK = [sys.executable, "-m", "earmark"]
PEERS = os.environ.get("EARMARK_PEERS")
"""The Python in which the other tools are installed, if they have one of their own."""
PEER = [PEERS or sys.executable, str(Path(__file__).with_name("whisper_peer.py"))]
TRANSCRIBE = ["-m", "earmark", "transcribe", "--format", "json"]
RELEASES = {"today": sys.executable} | ({"baseline": path} if (path := os.environ.get("EARMARK_BASELINE")) else {})
"""The Python that runs each release. $EARMARK_BASELINE names one in which an earlier earmark is installed."""


def without_vnni():
    """The start of a command that runs as on a processor with AVX2 alone. It needs Linux, and a C compiler."""
    library = cache_root() / "hide_vnni.so"
    subprocess.run(
        ["cc", "-O2", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("hide_vnni.c")], check=True
    )
    return ["env", f"LD_PRELOAD={library}"]


def processors():
    """This processor, and then the same one without VNNI if it has it and can hide it."""
    flags = Path("/proc/cpuinfo").read_text()
    print(re.search("model name.*: (.*)", flags)[1])
    if "vnni" not in flags:
        return {"without VNNI": []}
    return {"with VNNI": []} | ({"VNNI hidden": without_vnni()} if "cpuid_fault" in flags else {})


def words_of(line):
    return [Word(w["text"], w["start"], w["end"]) for s in json.loads(line)["segments"] for w in s["words"]]


def clips(name):
    return read_manifest(DATA / "speech" / f"{name}.tsv")


def scored(said, heard):
    """The score of each clip's list of words."""
    pairs = zip(said, heard, strict=True)
    return score_trials(Trial(split_words(clip.text, clip.language), words, clip.language) for clip, words in pairs)


def cell(score, name, *, interval=False):
    figure = score.figures[name]
    shape = ".3f" if name in ("nce", "calibration_error") else ".1%"
    return f"{figure.value:{shape}}" + f" ({figure.low:{shape}}–{figure.high:{shape}})" * interval


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


@dataclass
class Run:
    output: str
    seconds: float
    cpu_seconds: float
    megabytes: float


def timed(*command):
    """A whole process: its output, wall time, processor time and peak memory (on Linux)."""
    began = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, encoding="utf-8") as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command[:4]} failed")
    return Run(output, time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


@contextmanager
def serving(*arguments):
    """The link that an earmark server prints, with its token after the `#`."""
    with subprocess.Popen([*EARMARK, *map(str, arguments), "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            yield server.stderr.readline().split()[-1]
        finally:
            server.terminate()


def request_to(link, request, **query):
    page, _, token = link.partition("#")
    return f"{page}api/{request}?{urlencode(query | {'token': token})}"


def whisper_model(size="small"):
    """One of OpenAI's Whisper models, converted once for faster-whisper."""
    folder = cache_root() / f"faster-whisper-{size}"
    if not folder.exists():
        converter = [PEERS or sys.executable, "-m", "ctranslate2.converters.transformers", "--quantization", "int8"]
        copied = "--copy_files", "tokenizer.json", "preprocessor_config.json"
        subprocess.run([*converter, "--model", f"openai/whisper-{size}", "--output_dir", folder, *copied], check=True)
    return folder


def peer_words(line):
    return [Word(*fields) for fields in json.loads(line)]
