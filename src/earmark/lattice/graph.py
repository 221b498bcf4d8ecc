"""The word graph. It knows no recogniser: HMM lattices and a transducer's search both end up here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earmark.units import Booleans, Floats, Integers


@dataclass(frozen=True)
class WordGraph:
    """Words on arcs between timed nodes, as parallel arrays.

    Nodes are numbered so that every arc goes up and time never goes down. Every arc lies on a path from the first
    node to the last. Build one with `connect`, which sees to both.
    """

    times: Floats
    """Each node's time in seconds."""
    sources: Integers
    targets: Integers
    scores: Floats
    """Each arc's log-likelihood, acoustic and language-model scales applied."""
    words: Sequence[str]
    """Each arc's word, equal for variants of one word and empty for silence and punctuation."""
    ends: Floats
    """When each arc's word stops being spoken; the arc may go on through a pause."""

    @cached_property
    def starts(self) -> Floats:
        return self.times[self.sources]

    @cached_property
    def word_ids(self) -> Integers:
        """The words as numbers, with 0 for none."""
        numbers = {"": 0}
        return np.array([numbers.setdefault(word, len(numbers)) for word in self.words], np.int64)

    def arcs_during(self, start: float, end: float) -> Integers:
        """The arcs that touch a stretch of time, found without reading the others."""
        first = np.searchsorted(self._latest_time, start)
        candidates = np.arange(first, np.searchsorted(self.starts, end, side="right"))
        return candidates[self.times[self.targets[candidates]] >= start]

    @cached_property
    def _latest_time(self) -> Floats:
        return np.maximum.accumulate(self.times[self.targets])

    def best_path(self, gains: Floats | None = None) -> list[int]:
        """The arcs of the path with the highest sum of `gains`, which are the scores unless given."""
        best = [0.0] + [-np.inf] * (len(self.times) - 1)
        arrival = [0] * len(self.times)
        sources = self.sources.tolist()
        weights = (self.scores if gains is None else gains).tolist()
        for arc, (source, target, weight) in enumerate(zip(sources, self.targets.tolist(), weights, strict=True)):
            if best[source] + weight > best[target]:
                best[target], arrival[target] = best[source] + weight, arc
        path, node = [], len(self.times) - 1
        while node:
            path.append(arrival[node])
            node = sources[arrival[node]]
        return path[::-1]


class GraphError(ValueError):
    """The arcs do not form a word graph."""


def connect(graph: WordGraph, first: int, last: int) -> tuple[WordGraph, Integers]:
    """Order any nodes and arcs into a word graph, dropping dead ends. Also returns the arcs' former numbers."""
    sources, targets, times = graph.sources, graph.targets, graph.times
    live = _reachable(sources, targets, first, len(times)) & _reachable(targets, sources, last, len(times))
    if not live[last]:
        raise GraphError("no path leads from its first node to its last")
    arcs = np.flatnonzero(live[sources] & live[targets])
    ordered = np.array(list(topological_order(sources[arcs], targets[arcs], len(times))), np.int64)
    if len(ordered) < len(times):
        raise GraphError("it has a cycle")
    ordered = ordered[live[ordered]]
    if (times[targets[arcs]] < times[sources[arcs]]).any():  # as in Sphinx4's lattices, which merge nearby nodes
        times, following = times.copy(), _following(sources[arcs], targets[arcs], len(times))
        for node in ordered:
            times[following[node]] = np.maximum(times[following[node]], times[node])
    ordered = ordered[np.argsort(times[ordered], kind="stable")]
    number = np.zeros(len(times), np.int64)
    number[ordered] = np.arange(len(ordered))
    arcs = arcs[np.argsort(number[sources[arcs]], kind="stable")]
    words = [graph.words[arc] for arc in arcs.tolist()]
    tidy = WordGraph(
        times[ordered],
        number[sources[arcs]],
        number[targets[arcs]],
        graph.scores[arcs],
        words,
        np.maximum(graph.ends[arcs], times[sources[arcs]]),
    )
    return tidy, arcs


def topological_order(sources: Integers, targets: Integers, nodes: int) -> Iterator[int]:
    """The nodes, each after all that lead to it. Those in or behind a cycle never come."""
    following = _following(sources, targets, nodes)
    waiting = np.bincount(targets, minlength=nodes).tolist()
    ready = [node for node, count in enumerate(waiting) if not count]
    for node in ready:
        yield node
        for target in following[node]:
            waiting[target] -= 1
            if not waiting[target]:
                ready.append(target)


def _following(sources: Integers, targets: Integers, nodes: int) -> list[list[int]]:
    ordered = targets[np.argsort(sources, kind="stable")].tolist()
    bounds = np.bincount(sources, minlength=nodes).cumsum().tolist()
    return [ordered[start:end] for start, end in zip([0, *bounds], bounds, strict=False)]


def _reachable(sources: Integers, targets: Integers, origin: int, nodes: int) -> Booleans:
    following = _following(sources, targets, nodes)
    seen, frontier = {origin}, {origin}
    while frontier:
        frontier = set().union(*(following[node] for node in frontier)) - seen
        seen |= frontier
    return np.isin(np.arange(nodes), list(seen))
