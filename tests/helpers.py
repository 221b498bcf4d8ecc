import numpy as np

from earmark import Segment, Transcript, Word
from earmark.evaluation.compare import compare
from earmark.lattice.graph import WordGraph, connect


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


def error_rate(reference, transcript):
    comparison = compare(reference.split(), [word.text for word in transcript.words], transcript.language or "")
    return comparison.errors / comparison.expected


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
