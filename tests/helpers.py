import json
import os
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from earmark import Segment, Transcript, Word
from earmark.evaluation.scoring.compare import compare
from earmark.lattice.graph import WordGraph, connect
from earmark.recognizer.tokens import TokenTable

REFERENCE = Path(__file__).parent / "reference"


def spoken(text, language="en", pace=0.4, speaker=None):
    """A transcript of evenly timed words. A leading * makes one doubtful."""
    words = tuple(
        Word(
            word.lstrip("*"),
            round(n * pace, 3),
            round((n + 0.9) * pace, 3),
            0.2 if word[0] == "*" else 0.99,
            word[0] == "*",
        )
        for n, word in enumerate(text.split(" "))
    )
    return Transcript(language, (Segment(0, words[-1].end, words, speaker),))


def summary(transcript):
    return [(word.text, word.start, word.end, word.confidence) for word in transcript.words]


def marked(hit):
    return [hit.excerpt[start:end] for start, end in hit.highlights]


def error_rate(reference, transcript):
    comparison = compare(reference.split(), [word.text for word in transcript.words], transcript.language or "")
    return comparison.errors / comparison.expected


class Scripted:
    """A transducer whose frames are its own probabilities: those of the tokens and the blank, then five durations."""

    initial_state = np.zeros(1)

    def __init__(self, tokens):
        self.tokens, self.token_table = tokens, TokenTable(tokens)

    def predict(self, tokens, states):
        return states

    def join(self, frames, states):
        return frames[:, :-5], frames[:, -5:]

    @classmethod
    def of(cls, *script):
        """A transducer and its frames. Each step is a token, or the probabilities of several; None is the blank."""
        steps = [step if isinstance(step, dict) else {step: 1} for step in script]
        tokens = sorted({token for step in steps for token in step if token})
        rows = [[step.get(token, 0) for token in (*tokens, None)] + [0, 1, 0, 0, 0] for step in steps]
        return cls(tokens), np.array(rows, float)


def graph_of(times, arcs):
    """A word graph from (source, target, word, score), running from the first node to the last."""
    sources, targets, words, scores = zip(*arcs, strict=True)
    times, targets = np.array(times, float), np.array(targets)
    rough = WordGraph(times, np.array(sources), targets, np.array(scores, float), words, times[targets])
    return connect(rough, 0, len(times) - 1)[0]


def random_graph(rng, nodes=9):
    times = np.sort(rng.choice(np.arange(0, 4, 0.25), nodes))
    pairs = [(n, n + 1) for n in range(nodes - 1)] + [sorted(rng.choice(nodes, 2, replace=False)) for _ in range(12)]
    return graph_of(times, [(a, b, str(rng.choice(list("abc"))), rng.normal(-2, 2)) for a, b in pairs])


def all_paths(graph, node=0, stops=None):
    if (node == len(graph.times) - 1) if stops is None else stops(node):
        yield []
        return
    for arc in np.flatnonzero(graph.sources == node):
        yield from ([arc, *rest] for rest in all_paths(graph, graph.targets[arc], stops))


def ctm(name, text, start=0.0):
    """A word every 0.4 s. `word?` is doubtful, and `|` is a pause that ends a segment."""
    lines = []
    for word in text.split():
        if word != "|":
            lines.append(f"{name} A {start:.2f} 0.35 {word.rstrip('?')} {0.2 if word.endswith('?') else 0.98}\n")
        start += 2.4 if word == "|" else 0.4
    return "".join(lines)


def made_up_speech(rng, segments, vocabulary=300):
    """Lists of pronounceable nonsense words, some far commoner than others."""
    syllables = [c + v for c in "bdkmprtz" for v in "aiou"]
    words = list(dict.fromkeys("".join(rng.choice(syllables, 3)) + "x" for _ in range(vocabulary)))
    chances = 1 / np.arange(1, len(words) + 1)
    return [rng.choice(words, rng.integers(1, 60), p=chances / chances.sum()).tolist() for _ in range(segments)]


def misheard(rng, words, rate, pool):
    """With errors, which `?` mostly marks."""
    heard = []
    for word in words:
        wrong = rng.random() < rate
        heard.append((rng.choice(pool) if wrong else word) + "?" * (rng.random() < (0.8 if wrong else 0.03)))
    return heard


@contextmanager
def served(*arguments, port=0, within=()):
    """The real command's server, on loopback unless it runs `within` a test host. Yields its process, with its `link`."""
    command = [*within, sys.executable, "-m", "earmark", *map(str, arguments), "--port", str(port)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            process.link = next(line for line in process.stderr if "upgrading" not in line).split()[-1]
            assert process.link.startswith("http://" if within else "http://127.0.0.1:"), (
                process.link + process.stderr.read()
            )
            yield process
        finally:
            process.terminate()
        assert "Traceback" not in process.stderr.read()


def api(link, request):
    """The address of a request to the server behind a link, with the link's token."""
    page, _, token = link.partition("#")
    return f"{page}api/{request}{'&' if '?' in request else '?'}token={token}"


def srt(*cues):
    """Each cue is its start, its end and its text."""

    def stamp(time):
        ms = round(1000 * time)
        return f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02},{ms % 1000:03}"

    return "".join(f"{n}\n{stamp(a)} --> {stamp(b)}\n{text}\n\n" for n, (a, b, text) in enumerate(cues, 1))


def fetch(url, body=None, **headers):
    """The status and content of an answer."""
    headers = {"Content-Type": "application/json"} | {name.replace("_", "-"): value for name, value in headers.items()}
    request = urllib.request.Request(url, None if body is None else json.dumps(body).encode(), headers)
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return answer.status, answer.read()
    except urllib.error.HTTPError as error:
        return error.code, error.read()


def file_names(folder):
    """Those at any depth. A server may remove a folder meanwhile, which `os.walk` allows and `Path.rglob` does not."""
    return sorted(name for *_, names in os.walk(folder) for name in names)


def until(find):
    """Wait for `find` to return something, and return that."""
    for _ in range(15_000):
        if found := find():
            return found
        time.sleep(0.02)
    raise TimeoutError
