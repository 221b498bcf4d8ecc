"""True indexability, Senay et al., section 2.1, for every segment at once.

Put one segment's automatic text into the otherwise correct archive. R is the queries whose top 20 held the segment
before, and H those whose top 20 holds it after. The collection's statistics stay those of the correct archive, so no
other score moves, and a segment is in a top 20 exactly when it beats the 20th best of the others. A tie goes to the
earlier segment.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numba
import numpy as np

from earmark.archive.ranking import TOP, Query, idf, saturation
from earmark.compiled import compiled
from earmark.text.terms import Token, terms_of
from earmark.units import Floats, Integers

Document = Sequence[Token]

_PHRASE = 4096.0
"""A phrase is a term that outweighs all others, so a floor on the score makes it required."""
_SLACK = 1e-9


@dataclass(frozen=True)
class Outcome:
    """How many queries find each segment before, after, and both."""

    before: Floats
    after: Floats
    both: Floats

    @property
    def indexability(self) -> Floats:
        """2|R∩H| / (|R|+|H|); NaN where both are empty."""
        total = self.before + self.after
        return np.asarray(np.divide(2 * self.both, total, out=np.full(len(total), np.nan), where=total > 0))

    @property
    def damage(self) -> Floats:
        """|R∖H| + |H∖R|."""
        return self.before + self.after - 2 * self.both


class _Postings(NamedTuple):
    """Scores by term, highest first, and the same by document, with 256 bits that rule out most terms at a glance."""

    bounds: Integers
    documents: Integers
    scores: Floats
    row_bounds: Integers
    row_terms: Integers
    row_scores: Floats
    signatures: Integers


class Retrieval:
    """The correct archive and what a set of queries finds in it. A query that comes twice counts twice."""

    def __init__(self, references: Sequence[Document], queries: Iterable[Query]) -> None:
        counted = Counter(query for query in queries if query.terms)
        self.queries, self.weights = list(counted), np.array(list(counted.values()), float)
        self._phrases: defaultdict[str, set[tuple[str, ...]]] = defaultdict(set)
        for phrase in (phrase for query in self.queries for phrase in query.phrases):
            self._phrases[phrase[0]].add(phrase)
        self._numbers: dict[str | tuple[str, ...], int] = {}
        keys: list[tuple[str | tuple[str, ...], ...]] = [(*query.terms, *query.phrases) for query in self.queries]
        self._terms = np.array([self._numbers.setdefault(key, len(self._numbers)) for key in chain(*keys)], np.int64)
        self._bounds = np.cumsum([0, *map(len, keys)])
        rows, columns, _, lengths = table = self._count(references)
        self._idf = idf(np.bincount(columns, minlength=len(self._numbers)), len(references))
        self._mean_length = float(lengths.mean()) if len(rows) else 1.0
        floors = _PHRASE * np.array([len(query.phrases) for query in self.queries])
        self._top, self._cutoffs = _best(self._postings(*table), self._bounds, self._terms, floors)
        self._segments = len(references)

    def changes(self, versions: Sequence[Document], segments: Integers) -> tuple[Integers, Integers, Integers]:
        """Each query that finds a version of a segment: the query, the version, and whether it found the reference."""
        postings = self._postings(*self._count(versions))
        queries, found, before = _entering(postings, segments, self._bounds, self._terms, self._top, self._cutoffs).T
        return queries, found, before

    def found(self) -> tuple[Integers, Integers]:
        """Each query and segment of the correct archive's top 20s."""
        queries, ranks = np.nonzero(self._top[:, :TOP] >= 0)
        return queries, self._top[queries, ranks]

    def compare(self, versions: Sequence[Document], segments: Integers | None = None) -> Outcome:
        """Each version in turn in the place of its segment; by default, one version of every segment, in order."""
        segments = np.arange(self._segments) if segments is None else segments
        queries, found, before = self.changes(versions, segments)
        after, both = (np.bincount(found, self.weights[queries] * kept, len(versions)) for kept in (1, before))
        queries, found = self.found()
        held = np.bincount(found, self.weights[queries], self._segments)[segments]
        return Outcome(held.astype(float), after.astype(float), both.astype(float))

    def _count(self, documents: Sequence[Document]) -> tuple[Integers, Integers, Integers, Integers]:
        """Document, queried term and count, for each such pair; and every document's length."""
        terms = [terms_of(document) for document in documents]
        keys = (
            [[*own, *self._phrases_in(d)] for own, d in zip(terms, documents, strict=True)] if self._phrases else terms
        )
        columns = np.array([self._numbers.get(key, -1) for key in chain(*keys)], np.int64)
        rows, width = np.repeat(np.arange(len(keys)), list(map(len, keys))), max(len(self._numbers), 1)
        cells, counts = np.unique((rows * width + columns)[columns >= 0], return_counts=True)
        return cells // width, cells % width, counts, np.array(list(map(len, terms)), np.int64)

    def _phrases_in(self, document: Document) -> set[tuple[str, ...]]:
        texts = tuple(token.text for token in document)
        return {p for at, text in enumerate(texts) for p in self._phrases.get(text, ()) if texts[at : at + len(p)] == p}

    def _postings(self, rows: Integers, columns: Integers, counts: Integers, lengths: Integers) -> _Postings:
        is_phrase = np.array([isinstance(key, tuple) for key in self._numbers], bool)
        scores = self._idf[columns] * saturation(counts, lengths[rows], self._mean_length)
        scores[is_phrase[columns]] = _PHRASE
        order = np.lexsort((-scores, columns))
        signatures = np.zeros((len(lengths), 4), np.int64)
        np.bitwise_or.at(signatures, (rows, columns >> 6 & 3), 1 << (columns & 63))
        bounds = np.searchsorted(columns[order], np.arange(len(self._numbers) + 1))
        row_bounds = np.searchsorted(rows, np.arange(len(lengths) + 1))
        return _Postings(bounds, rows[order], scores[order], row_bounds, columns, scores, signatures)


def known_item_queries(documents: Sequence[Document], count: int, seed: int = 0) -> list[Query]:
    """Draw a segment in proportion to its length, then one to three of its terms, each in proportion to its IDF."""
    rng, terms = np.random.default_rng(seed), [terms_of(document) for document in documents]
    distinct = [sorted(set(own)) for own in terms]
    holding, lengths = Counter(chain(*distinct)), np.array(list(map(len, terms)))
    if not holding:
        return []
    queries = []
    for own, draws in zip(distinct, rng.multinomial(count, lengths / lengths.sum()).tolist(), strict=True):
        if draws:
            weights = idf(np.array([holding[term] for term in own]), len(documents))
            chosen = (rng.exponential(size=(draws, len(own))) / weights).argsort(axis=1)[:, :3].tolist()
            sizes = rng.integers(1, 4, draws).tolist()
            queries += [
                Query(tuple([own[place] for place in sorted(places[:size])]))
                for places, size in zip(chosen, sizes, strict=True)
            ]
    return queries


@compiled
def _plan(postings: _Postings, terms: Integers) -> tuple[Integers, Floats]:
    """The terms from the weightiest down, and the most that those after each can add to a score."""
    highest = np.zeros(len(terms))
    for place, term in enumerate(terms):
        if postings.bounds[term] < postings.bounds[term + 1]:
            highest[place] = postings.scores[postings.bounds[term]]
    order = np.argsort(-highest)
    return terms[order], highest.sum() - np.cumsum(highest[order]) + _SLACK


@numba.njit(forceinline=True)
def _score(postings: _Postings, document: int, terms: Integers, known: int, known_score: float) -> float:
    """Always summed in the query's order, so that equal texts tie exactly."""
    total = 0.0
    for term in terms:
        if term == known:
            total += known_score
        elif postings.signatures[document, term >> 6 & 3] >> (term & 63) & 1:
            for cell in range(postings.row_bounds[document], postings.row_bounds[document + 1]):
                if postings.row_terms[cell] == term:
                    total += postings.row_scores[cell]
                    break
    return total


@compiled
def _best(postings: _Postings, bounds: Integers, all_terms: Integers, floors: Floats) -> tuple[Integers, Floats]:
    """Each query's best 21 documents, -1 where there are fewer, and the scores of the last two."""
    top, cutoffs = np.full((len(floors), TOP + 1), -1, np.int32), np.zeros((len(floors), 2))
    seen, scores = np.full(len(postings.signatures), -1), np.zeros(TOP + 1)
    for query in range(len(floors)):
        terms, best = all_terms[bounds[query] : bounds[query + 1]], top[query]
        scores[:] = floors[query]
        planned, rests = _plan(postings, terms)
        for step, term in enumerate(planned):
            for cell in range(postings.bounds[term], postings.bounds[term + 1]):
                if postings.scores[cell] + rests[step] < scores[TOP]:
                    break
                document = postings.documents[cell]
                if seen[document] == query:
                    continue
                seen[document], rank = query, TOP + 1
                score = _score(postings, document, terms, term, postings.scores[cell])
                while rank and _beats(score, document, scores[rank - 1], best[rank - 1]):
                    rank -= 1
                    if rank < TOP:
                        scores[rank + 1], best[rank + 1] = scores[rank], best[rank]
                if rank <= TOP:
                    scores[rank], best[rank] = score, document
        cutoffs[query] = scores[TOP - 1 :]
    return top, cutoffs


@numba.njit(forceinline=True)
def _beats(score: float, segment: int, rival_score: float, rival: int) -> bool:
    return score > rival_score or (score == rival_score and (segment < rival or rival < 0))


@compiled
def _entering(
    postings: _Postings, segments: Integers, bounds: Integers, all_terms: Integers, top: Integers, cutoffs: Floats
) -> Integers:
    found = []
    seen, held = np.full(len(segments), -1), np.full(max(top.max() if len(top) else 0, segments.max()) + 2, -1)
    for query in range(len(top)):
        terms = all_terms[bounds[query] : bounds[query + 1]]
        for segment in top[query, :TOP]:
            held[segment] = query
        planned, rests = _plan(postings, terms)
        for step, term in enumerate(planned):
            for cell in range(postings.bounds[term], postings.bounds[term + 1]):
                if postings.scores[cell] + rests[step] < cutoffs[query, 1]:
                    break
                version = postings.documents[cell]
                if seen[version] == query:
                    continue
                seen[version] = query
                score = _score(postings, version, terms, term, postings.scores[cell])
                if score >= cutoffs[query, 1]:
                    before = int(held[segments[version]] == query)  # if so, the 20th of the others was the 21st
                    if _beats(score, segments[version], cutoffs[query, before], top[query, TOP - 1 + before]):
                        found.append((np.int32(query), np.int32(version), np.int32(before)))
    return np.array(found).reshape(-1, 3)
