"""The local confidence on the AMI lattices, alone and joined end to end."""

import statistics
import time

import numpy as np
from common import DATA, row

import earmark
from earmark.confidence.measures import local_confidence, neighbourhoods
from earmark.formats.lattices.slf import read_slf
from earmark.formats.read import load
from earmark.lattice.graph import WordGraph
from earmark.options import NEIGHBOURHOOD


def seconds(work, repeats=5):
    def once():
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return statistics.median(once() for _ in range(repeats))


def joined(graphs):
    nodes = np.cumsum([0] + [len(graph.times) - 1 for graph in graphs])
    clock = np.cumsum([0] + [graph.times[-1] for graph in graphs])

    def shifted(name, shifts):
        return np.concatenate([getattr(graph, name) + shift for graph, shift in zip(graphs, shifts, strict=False)])

    times = np.concatenate([[0], *(graph.times[1:] + shift for graph, shift in zip(graphs, clock, strict=False))])
    scores, words = np.concatenate([graph.scores for graph in graphs]), [w for graph in graphs for w in graph.words]
    return WordGraph(times, shifted("sources", nodes), shifted("targets", nodes), scores, words, shifted("ends", clock))


def lattices():
    files = sorted((DATA / "formats/slf/htk-ami").iterdir())
    graphs = [read_slf(load(file), earmark.Lattices()).graph for file in files]
    length = sum(graph.times[-1] for graph in graphs)

    def speed(graphs):
        paths = [[arc for arc in graph.best_path() if graph.words[arc]] for graph in graphs]
        spent = seconds(
            lambda: [
                local_confidence(g, p, neighbourhoods(g, p, NEIGHBOURHOOD, NEIGHBOURHOOD))
                for g, p in zip(graphs, paths, strict=True)
            ],
            3,
        )
        return f"{sum(graph.times[-1] for graph in graphs) / spent:.0f} × real time"

    row("Local confidence, each lattice", speed(graphs))
    for copies in (1, 10, 40):
        row(f"Local confidence, one lattice of {length * copies:.0f} s", speed([joined(graphs * copies)]))
    row(
        "With unpacking, parsing and best path",
        f"{length / seconds(lambda: [earmark.convert(f) for f in files]):.0f} × real time",
    )


if __name__ == "__main__":
    lattices()
