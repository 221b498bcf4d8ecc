"""A compiled search engine that finds the top 20 documents of queries of any length, one query at a time.

A term's postings are the documents that hold it, each with the term's score there. A query reads its terms' postings
from the highest score down, and stops when no later document could still rank.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from earmark.archive.search.ranking import TOP
from earmark.evaluation.indexability.rankings import Rankings, ScoreTable, beats, enters
from earmark.system.compiled import compiled
from earmark.system.processes import usable_cores
from earmark.units import Floats, Integers

T = TypeVar("T")

_OWN_BITMAPS = 2048
_QUERIES_PER_BATCH = 4096


class Postings(NamedTuple):
    """Two sparse tables of the same scores: by term, highest score first, and by document (the `row_` fields)."""

    bounds: Integers
    documents: Integers
    scores: Floats
    row_bounds: Integers
    row_terms: Integers
    row_scores: Floats
    bitmap_of: Integers
    bitmaps: Integers
    """A term's bitmap has a bit set for each document that may hold the term. Rare terms share their bitmaps."""

    @classmethod
    def of(cls, table: ScoreTable) -> "Postings":
        rows, columns, scores, row_bounds, width = table
        order = np.lexsort((-scores, columns))
        bounds = np.searchsorted(columns[order], np.arange(width + 1))
        rank = np.argsort(np.argsort(-np.diff(bounds)))
        bitmap_of = np.where(rank < _OWN_BITMAPS, rank, _OWN_BITMAPS + rank % _OWN_BITMAPS)
        bitmaps = np.zeros((2 * _OWN_BITMAPS, len(row_bounds) // 64 + 1), int)
        np.bitwise_or.at(bitmaps, (bitmap_of[columns], rows >> 6), np.int64(1) << (rows & 63))
        return cls(bounds, rows[order], scores[order], row_bounds, columns, scores, bitmap_of, bitmaps)


def rank_documents(table: ScoreTable, rankings: Rankings) -> None:
    """Fill in the rankings."""
    _in_batches(partial(_rank_batch, Postings.of(table), rankings), len(rankings.top))


def entering(table: ScoreTable, rankings: Rankings, segments: Integers) -> Integers:
    """Return a row wherever a document would be in a query's top 20 if it replaced its own entry of `segments`. The
    row holds the query, the document, and whether the replaced segment was in that top 20."""
    found = _in_batches(partial(_entering_batch, Postings.of(table), rankings, segments), len(rankings.top))
    return np.concatenate([np.zeros((0, 3), np.int32), *found])


def _in_batches(work: Callable[[int, int], T], count: int) -> list[T]:
    size = _QUERIES_PER_BATCH
    with ThreadPoolExecutor(usable_cores()) as pool:
        return list(pool.map(lambda low: work(low, min(low + size, count)), range(0, count, size)))


@compiled
def _candidates(postings: Postings, terms: Integers, scores: Floats, documents: Integers, keep_best: bool) -> int:
    """Fill the buffers with the documents that score at least `scores[-1]`, and return how many there were.
    With `keep_best` the buffers hold only the best documents so far, in order, so the score to reach keeps rising."""
    bounds, listed, weights, row_bounds, row_terms, row_scores, bitmap_of, bitmaps = postings
    highest, count, last = np.zeros(len(terms)), 0, len(scores) - 1
    for place, term in enumerate(terms):
        highest[place] = weights[bounds[term]] if bounds[term] < bounds[term + 1] else 0.0
    order, steps, term_bitmaps, rest = terms.copy(), terms.copy(), terms.copy(), 0.0
    for place, term in enumerate(terms):  # sort the terms by hand, since Numba takes seconds to compile a sort
        step = 0
        for other in range(len(terms)):
            step += highest[other] > highest[place] or (highest[other] == highest[place] and other < place)
        order[step], steps[place], term_bitmaps[place], rest = place, step, bitmap_of[term], rest + highest[place]
    for step, place in enumerate(order):
        rest -= highest[place]
        for cell in range(bounds[terms[place]], bounds[terms[place] + 1]):
            if weights[cell] + rest < scores[last]:
                break
            document, most = listed[cell], weights[cell]
            for other in order[step + 1 :]:
                most += highest[other] * (bitmaps[term_bitmaps[other], document >> 6] >> (document & 63) & 1)
            if most < scores[last]:
                continue
            score = 0.0
            for other in range(len(terms)):
                if other == place:
                    score += weights[cell]
                elif bitmaps[term_bitmaps[other], document >> 6] >> (document & 63) & 1:
                    for held in range(row_bounds[document], row_bounds[document + 1]):
                        if row_terms[held] == terms[other]:  # an earlier term has already dealt with its documents
                            score += row_scores[held] if steps[other] > step else -np.inf
                            break
            if score < scores[last]:
                continue
            rank = last + 1 if keep_best else count
            while keep_best and rank and beats(score, document, scores[rank - 1], documents[rank - 1]):
                rank -= 1
                if rank < last:
                    scores[rank + 1], documents[rank + 1] = scores[rank], documents[rank]
            if rank <= last:
                scores[rank], documents[rank], count = score, document, count + 1
    return count


@compiled
def _rank_batch(postings: Postings, rankings: Rankings, low: int, high: int) -> None:
    bounds, terms, top, top_scores = rankings
    for query in range(low, high):
        _candidates(postings, terms[bounds[query] : bounds[query + 1]], top_scores[query], top[query], True)


@compiled
def _entering_batch(postings: Postings, rankings: Rankings, segments: Integers, low: int, high: int) -> Integers:
    bounds, terms, top, top_scores = rankings
    found, scores, documents = [], np.zeros(len(segments) + 1), np.zeros(len(segments) + 1, np.int32)
    for query in range(low, high):
        scores[-1] = top_scores[query, TOP]
        for place in range(_candidates(postings, terms[bounds[query] : bounds[query + 1]], scores, documents, False)):
            ranks, before = enters(top_scores[query], top[query], scores[place], segments[documents[place]])
            if ranks:
                found.append((np.int32(query), documents[place], np.int32(before)))
    return np.array(found).reshape(-1, 3)
