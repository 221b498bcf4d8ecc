"""The true indexability of every segment at once, as Senay et al. define it in section 2.1.

Put one segment's automatic text into the otherwise correct archive. R is the queries whose top 20 held the segment
before, and H those whose top 20 holds it after. Indexability is the overlap of R and H, and search damage is the number
of queries lost or gained. The collection's statistics stay those of the correct archive, so no other score moves, and a
segment is in a top 20 exactly when it beats the 20th best of the others. A tie goes to the earlier segment.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from earmark.archive.search.ranking import TOP, Query, idf, saturation
from earmark.evaluation.indexability import postings, subsets
from earmark.evaluation.indexability.rankings import Rankings, ScoreTable
from earmark.text.terms import SearchToken, terms_of
from earmark.units import Floats, Integers

Document = Sequence[SearchToken]

_PHRASE_SCORE = 4096.0
"""A quoted phrase is a term that outweighs all the others, so that a floor on the score can make it compulsory."""
_SCORE_STEP = 2.0**-32
"""Sums of its multiples are exact, so rounding never decides a tie, in whatever order the terms are added."""


@dataclass(frozen=True)
class Outcome:
    """For each segment, how many queries find its correct text, how many find the text that replaces it, and both."""

    before: Floats
    after: Floats
    both: Floats

    @property
    def indexability(self) -> Floats:
        """Return 2|R∩H| / (|R|+|H|), or NaN where no query finds either text."""
        total = self.before + self.after
        return np.asarray(np.divide(2 * self.both, total, out=np.full(len(total), np.nan), where=total > 0))

    @property
    def damage(self) -> Floats:
        """Return |R∖H| + |H∖R|: the queries that no longer find the segment, and those that now find it wrongly."""
        return self.before + self.after - 2 * self.both


class Retrieval:
    """What a set of queries finds in the correct archive. A query that comes twice counts twice."""

    def __init__(self, references: Sequence[Document], queries: Iterable[Query]) -> None:
        counted = Counter(query for query in queries if query.terms)
        self.queries, self.weights = list(counted), np.array(list(counted.values()), float)
        self._phrases: defaultdict[str, set[tuple[str, ...]]] = defaultdict(set)
        quoted = [[phrase.analysed or phrase.written for phrase in query.phrases] for query in self.queries]
        for phrase in chain(*quoted):
            self._phrases[phrase[0]].add(phrase)
        keys = [[*query.terms, *phrases] for query, phrases in zip(self.queries, quoted, strict=True)]
        self._numbers = {key: number for number, (key, _) in enumerate(reversed(Counter(chain(*keys)).most_common()))}
        terms = np.array([self._numbers[key] for key in chain(*keys)], np.int64)
        rows, columns, _, lengths = table = self._count(references)
        self._idf = idf(np.bincount(columns, minlength=len(self._numbers)), len(references))
        self._mean_length = float(lengths.mean()) if len(rows) else 1.0
        floors = _PHRASE_SCORE * np.array([len(query.phrases) for query in self.queries])
        self._rankings = Rankings.empty(np.cumsum([0, *map(len, keys)]), terms, floors)
        are_short = all(len(set(own)) == len(own) <= subsets.MOST_TERMS for own in keys)
        self._engine = subsets if are_short else postings
        self._engine.rank_documents(self._scores(*table), self._rankings)
        self._segments = len(references)

    def changes(self, versions: Sequence[Document], segments: Integers) -> tuple[Integers, Integers, Integers]:
        """Return each query that finds a version of a segment, that version, and whether it found the correct text."""
        table = self._scores(*self._count(versions))
        queries, found, before = self._engine.entering(table, self._rankings, segments).T
        return queries, found, before

    def found(self) -> tuple[Integers, Integers]:
        """Return the query and the segment of every entry in the correct archive's top 20s."""
        queries, ranks = np.nonzero(self._rankings.top[:, :TOP] >= 0)
        return queries, self._rankings.top[queries, ranks]

    def compare(self, versions: Sequence[Document], segments: Integers | None = None) -> Outcome:
        """Put each version in turn in its segment's place. By default there is one version of each segment."""
        segments = np.arange(self._segments) if segments is None else segments
        queries, found, before = self.changes(versions, segments)
        after, both = (np.bincount(found, self.weights[queries] * kept, len(versions)) for kept in (1, before))
        queries, found = self.found()
        held = np.bincount(found, self.weights[queries], self._segments)[segments]
        return Outcome(held.astype(float), after.astype(float), both.astype(float))

    def _count(self, documents: Sequence[Document]) -> tuple[Integers, Integers, Integers, Integers]:
        """Return the rows, columns and counts of a sparse table of documents by terms, and each document's length."""
        terms = [terms_of(document) for document in documents]
        keys: Sequence[Sequence[Sequence[str]]] = terms
        if self._phrases:
            keys = [[*own, *self._phrases_in(document)] for own, document in zip(terms, documents, strict=True)]
        columns = np.array([self._numbers.get(key, -1) for key in chain(*keys)], np.int64)
        rows, width = np.repeat(np.arange(len(keys)), list(map(len, keys))), max(len(self._numbers), 1)
        cells, counts = np.unique((rows * width + columns)[columns >= 0], return_counts=True)
        return cells // width, cells % width, counts, np.array(list(map(len, terms)), np.int64)

    def _phrases_in(self, document: Document) -> set[tuple[str, ...]]:
        texts = tuple(token.text for token in document)
        return {p for at, text in enumerate(texts) for p in self._phrases.get(text, ()) if texts[at : at + len(p)] == p}

    def _scores(self, rows: Integers, columns: Integers, counts: Integers, lengths: Integers) -> ScoreTable:
        is_phrase = np.array([isinstance(key, tuple) for key in self._numbers], bool)
        scores = self._idf[columns] * saturation(counts, lengths[rows], self._mean_length)
        scores = np.where(is_phrase[columns], _PHRASE_SCORE, np.round(scores / _SCORE_STEP) * _SCORE_STEP)
        row_bounds = np.searchsorted(rows, np.arange(len(lengths) + 1))
        return ScoreTable(rows.astype(np.int32), columns.astype(np.int32), scores, row_bounds, len(self._numbers))


def known_item_queries(documents: Sequence[Document], count: int, seed: int = 0) -> list[Query]:
    """Sample known-item queries, which imitate a user who looks for one segment that they remember. Each draws a
    segment in proportion to its length, then one to three of its terms in proportion to their rarity (IDF)."""
    rng, terms = np.random.default_rng(seed), [terms_of(document) for document in documents]
    distinct = [sorted(set(own)) for own in terms]
    document_frequency, lengths = Counter(chain(*distinct)), np.array(list(map(len, terms)))
    if not document_frequency:
        return []
    queries = []
    for own, draws in zip(distinct, rng.multinomial(count, lengths / lengths.sum()).tolist(), strict=True):
        if draws:
            weights = idf(np.array([document_frequency[term] for term in own]), len(documents))
            chosen = (rng.exponential(size=(draws, len(own))) / weights).argsort(axis=1)[:, :3].tolist()
            sizes = rng.integers(1, 4, draws).tolist()
            for places, size in zip(chosen, sizes, strict=True):
                queries.append(Query(tuple([own[place] for place in sorted(places[:size])])))
    return queries
