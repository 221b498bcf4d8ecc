"""A compiled search engine for very many short queries, which does the work for each subset of their terms once.

A document that ranks for a query is among the best of those that hold the same subset of the query's terms. The subsets
form a tree, in which each adds one term to its parent, and a document goes down only the branches that it holds. The
work for a document is therefore bounded by its own length, and that for a query by its seven subsets, however large
the archive is.
"""

from typing import NamedTuple

import numpy as np

from earmark.archive.search.ranking import TOP
from earmark.evaluation.indexability.rankings import Rankings, ScoreTable, beats, enters
from earmark.system.compiled import compiled
from earmark.units import Floats, Integers

MOST_TERMS = 3

_Visit = tuple[int, Integers, Floats]
"""A subset and, for each document that holds it, the cell of its last term and the sum of its terms' scores."""


class _SubsetTree(NamedTuple):
    """Subset n adds `terms[n]` to its parent. Its children are the subsets from `children[n]` to `children[n + 1]`, and
    `queries[bounds[n]:bounds[n + 1]]` have it. Subset 0 is empty."""

    terms: Integers
    children: Integers
    bounds: Integers
    queries: Integers

    @classmethod
    def of(cls, rankings: Rankings, width: int) -> "_SubsetTree":
        sizes = np.diff(rankings.bounds)
        own = np.full((len(sizes), MOST_TERMS), width)
        own[np.arange(MOST_TERMS) < sizes[:, None]] = rankings.terms
        own.sort()
        queries, subsets, last = np.arange(len(sizes)), np.zeros(len(sizes), int), np.full(len(sizes), -1)
        keys, holders, counts = [np.array([-1])], list[Integers](), [np.array([0, 0])]
        for _ in range(MOST_TERMS):
            grown, last = np.nonzero((own[queries] < width) & (np.arange(MOST_TERMS) > last[:, None]))
            wanted = subsets[grown] * width + own[queries[grown], last]
            queries, last = queries[grown][order := wanted.argsort()], last[order]
            distinct, count = np.unique(wanted[order], return_counts=True)
            subsets = sum(map(len, keys)) + np.repeat(np.arange(len(distinct)), count)
            keys, holders, counts = [*keys, distinct], [*holders, queries], [*counts, count]
        parents, terms = np.divmod(np.concatenate(keys), max(width, 1))
        children = np.searchsorted(parents, np.arange(len(parents) + 1))
        return cls(terms, children, np.concatenate(counts).cumsum(), np.concatenate(holders))


def rank_documents(table: ScoreTable, rankings: Rankings) -> None:
    """Fill in the rankings. It is quickest if the rarest terms have the lowest numbers."""
    _rank(table, _SubsetTree.of(rankings, table.width), rankings)


def entering(table: ScoreTable, rankings: Rankings, segments: Integers) -> Integers:
    """Return what `postings.entering` does."""
    found = np.sort(_entering(table, _SubsetTree.of(rankings, table.width), rankings, segments))
    pairs, before = np.divmod(found[np.diff(found, prepend=-1) > 0], 2)  # several subsets may find a document
    return np.array([*np.divmod(pairs, max(len(segments), 1)), before], np.int32).T


@compiled
def _add_children(table: ScoreTable, tree: _SubsetTree, visit: _Visit, slots: Integers, waiting: list[_Visit]) -> None:
    """Share out a subset's documents among its children. `slots` has -1 for each term, before and after."""
    subset, cells, sums = visit
    first, count = tree.children[subset], tree.children[subset + 1] - tree.children[subset]
    for child in range(count):
        slots[tree.terms[first + child]] = child
    bounds, matches = np.zeros(count + 2, np.int64), []
    for at in range(len(cells)):
        stop = table.row_bounds[table.rows[cells[at]] + 1] if subset else len(table.rows)
        for cell in range(cells[at] + 1, stop):
            if slots[table.terms[cell]] >= 0:
                matches.append((slots[table.terms[cell]], cell, sums[at] + table.scores[cell]))
                bounds[slots[table.terms[cell]] + 2] += 1
    for child in range(count):
        bounds[child + 2] += bounds[child + 1]
    child_cells, child_sums = np.empty(len(matches), np.int64), np.empty(len(matches))
    for slot, match, total in matches:  # a counting sort, which keeps each child's documents in order
        child_cells[bounds[slot + 1]], child_sums[bounds[slot + 1]] = match, total
        bounds[slot + 1] += 1
    for child in range(count):
        slots[tree.terms[first + child]] = -1
        low, high = bounds[child], bounds[child + 1]
        if low < high:
            waiting.append((first + child, child_cells[low:high], child_sums[low:high]))


@compiled
def _place(scores: Floats, top: Integers, rank: int, score: float, document: int) -> None:
    """Write a document over the entry at `rank`, and move it up to its place."""
    while rank and beats(score, document, scores[rank - 1], top[rank - 1]):
        scores[rank], top[rank], rank = scores[rank - 1], top[rank - 1], rank - 1
    scores[rank], top[rank] = score, document


@compiled
def _rank(table: ScoreTable, tree: _SubsetTree, rankings: Rankings) -> None:
    waiting: list[_Visit] = [(0, np.full(1, -1), np.zeros(1))]
    slots = np.full(table.width, -1)
    best_scores, best = np.zeros(TOP + 1), np.zeros(TOP + 1, np.int32)
    while waiting:
        subset, cells, sums = visit = waiting.pop()
        if tree.children[subset] < tree.children[subset + 1]:
            _add_children(table, tree, visit, slots, waiting)
        for at in range(len(cells) if subset else 0):
            if at <= TOP or sums[at] > best_scores[TOP]:  # the documents come in order, so a tie loses
                _place(best_scores, best, min(at, TOP), sums[at], table.rows[cells[at]])
        for query in tree.queries[tree.bounds[subset] : tree.bounds[subset + 1]]:
            scores, top = rankings.scores[query], rankings.top[query]
            for at in range(min(len(cells), TOP + 1)):
                if not beats(best_scores[at], best[at], scores[TOP], top[TOP]):
                    break
                rank = 0
                while rank < TOP and top[rank] != best[at] and top[rank] >= 0:  # another subset may have brought it
                    rank += 1
                if beats(best_scores[at], best[at], scores[rank], top[rank]):
                    _place(scores, top, rank, best_scores[at], best[at])


@compiled
def _entering(table: ScoreTable, tree: _SubsetTree, rankings: Rankings, segments: Integers) -> Integers:
    waiting: list[_Visit] = [(0, np.full(1, -1), np.zeros(1))]
    slots = np.full(table.width, -1)
    found, hopeful = [], np.zeros(len(segments), np.int64)
    while waiting:
        subset, cells, sums = visit = waiting.pop()
        if tree.children[subset] < tree.children[subset + 1]:
            _add_children(table, tree, visit, slots, waiting)
        queries, lowest, count = tree.queries[tree.bounds[subset] : tree.bounds[subset + 1]], np.inf, 0
        for query in queries:
            lowest = min(lowest, rankings.scores[query, TOP])
        for at in range(len(cells)):
            if sums[at] >= lowest:
                hopeful[count], count = at, count + 1
        for query in queries:
            for at in hopeful[:count]:
                if sums[at] >= rankings.scores[query, TOP]:
                    document = table.rows[cells[at]]
                    ranks, before = enters(rankings.scores[query], rankings.top[query], sums[at], segments[document])
                    if ranks:
                        found.append((query * len(segments) + document) * 2 + before)
    return np.array(found)
