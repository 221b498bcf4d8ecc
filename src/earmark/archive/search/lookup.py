"""Lookups in the search index: a query's best segments, and the segments that hold some words or sound like them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from tantivy import Occur, Searcher
from tantivy import Query as Search

from earmark.archive.search.alternatives import alternative_entry
from earmark.archive.search.index import PHRASE_REACH, SCHEMA, Index, speaker_tag
from earmark.archive.search.ranking import Phrase, Query, idf

_TIE_TOLERANCE = 5e-7  # Tantivy sums in single precision and in no fixed order.
_MOST_TIES = 4096
_RELATED_WEIGHT = 0.5


class Scope(NamedTuple):
    """Where to look."""

    recordings: tuple[int, ...] = ()
    """If this is empty, all of them."""
    speaker: str | None = None
    with_corrections: bool = True
    """Without this, the lookup does not wait for the index to take in the latest corrections."""


def ranked(index: Index, queries: Sequence[Query], limit: int, scope: Scope) -> list[tuple[int, float]]:
    """Return the best segments for any of the queries, with their scores. A tie goes to the earlier segment.

    For a phrase these are only candidates: its first tokens are in the segment, or just after it. With a speaker,
    only the terms and phrases that this speaker said count, and each scores as it would without one.
    """

    def ask(searcher: Searcher) -> list[tuple[int, float]]:
        search = _any([clause for query in queries for clause in _clauses(searcher, query, scope.speaker)])
        search, wanted = _within(search, scope), limit + 8
        while True:
            found = _found(searcher, search, wanted)
            if len(found) < wanted or found[-1][1] < found[limit - 1][1] or wanted > _MOST_TIES:
                return sorted(found, key=lambda hit: (-hit[1], hit[0]))[:limit]
            wanted *= 8

    return index.consult(ask)


def containing(
    index: Index, field: Literal["tokens", "written"], tokens: Sequence[str], scope: Scope, limit: int | None
) -> list[int]:
    return _best(index, _in_a_row(field, tokens), scope, limit)


def all_written(index: Index, tokens: Sequence[str], scope: Scope, *, whole: bool = True) -> list[int]:
    """Return every segment where these written tokens may start. Unless `whole`, they may be parts of words."""
    if not tokens:
        search = Search.all_query()
    elif whole:
        search = _in_a_row("written", tokens)
    else:
        patterns = (".*" + re.sub("[.+$]", r"[\g<0>]", token) + ".*" for token in tokens[:PHRASE_REACH])
        search = Search.boolean_query([(Occur.Must, Search.regex_query(SCHEMA, "written", p)) for p in patterns])
    return _best(index, search, scope, None)


def with_alternatives(index: Index, terms: Sequence[str], scope: Scope, limit: int) -> list[int]:
    """Return segments that have each of the terms as a word or as an alternative, and some as an alternative."""
    others = [_entry(alternative_entry(term)) for term in terms]
    each = [_any([other, _term("terms", term)]) for term, other in zip(terms, others, strict=True)]
    return _best(index, Search.boolean_query([(Occur.Must, part) for part in (_any(others), *each)]), scope, limit)


def entries(index: Index, prefixes: Iterable[str], limit: int, scope: Scope) -> list[tuple[str, str, int]]:
    """Return the first `limit` entries that have these prefixes, each as its prefix, its rest and its frequency."""
    wanted = list(prefixes)

    def ask(searcher: Searcher) -> list[tuple[str, str, int]]:
        found: list[tuple[str, str, int]] = []
        for prefix in wanted:
            listed = searcher.terms_with_prefix("guesses", prefix, limit=limit - len(found))
            found += [(prefix, entry[len(prefix) :], count) for entry, count in listed]
            if len(found) >= limit:
                break
        return found

    return index.consult(ask, with_corrections=scope.with_corrections)


def written_words(index: Index, prefix: str, others: Sequence[str], scope: Scope) -> list[str]:
    """Return the archive's written tokens that have the prefix, and then those that are among the `others`."""

    def ask(searcher: Searcher) -> list[str]:
        held = [word for word in others if not word.startswith(prefix) and searcher.doc_freq("written", word)]
        return [word for word, _ in searcher.terms_with_prefix("written", prefix)] + held

    return index.consult(ask, with_corrections=scope.with_corrections)


def sounding(index: Index, weighted: Mapping[str, float], scope: Scope, limit: int) -> list[int]:
    """Return the segments that have the weightiest of these entries."""
    clauses = [Search.const_score_query(_entry(entry), weight) for entry, weight in weighted.items()]
    return _best(index, Search.disjunction_max_query(clauses), scope, limit) if clauses else []


def _best(index: Index, search: Search, scope: Scope, limit: int | None) -> list[int]:
    search = _within(search, scope)
    found = index.consult(lambda searcher: _found(searcher, search, limit), with_corrections=scope.with_corrections)
    return [segment for segment, _ in found]


def _within(search: Search, scope: Scope) -> Search:
    if scope.recordings:
        search = _only(search, _any([Search.term_query(SCHEMA, "recording", n, "basic") for n in scope.recordings]))
    if scope.speaker is not None:
        search = _only(search, Search.term_query(SCHEMA, "speakers", speaker_tag(scope.speaker), "basic"))
    return search


def _entry(entry: str) -> Search:
    return Search.term_query(SCHEMA, "guesses", entry, "basic")


def _only(search: Search, condition: Search) -> Search:
    """Keep the results that meet a condition, with their scores unchanged."""
    return Search.boolean_query([(Occur.Must, search), (Occur.Must, Search.const_score_query(condition, 0.0))])


def _said(field: str, tokens: Sequence[str], speaker: str | None) -> Search:
    """Search for a term or for tokens in a row, said by this speaker or else by anyone."""
    if speaker is None:
        return _in_a_row(field, tokens)
    return _only(_in_a_row(field, tokens), _in_a_row(f"said_{field}", [speaker_tag(speaker) + t for t in tokens]))


def _clauses(searcher: Searcher, query: Query, speaker: str | None) -> list[Search]:
    terms = [_said("terms", [term], speaker) for term in query.terms]
    for own, *others in query.unquoted:
        terms += [_related(searcher, own, other, speaker) for other in others if other not in query.terms]
    if not query.phrases:
        return terms
    phrases = [Search.boost_query(_phrase(phrase, speaker), 0.0 if terms else 1.0) for phrase in query.phrases]
    return [Search.boolean_query([(Occur.Must, p) for p in phrases] + [(Occur.Should, t) for t in terms])]


def _related(searcher: Searcher, own: str, other: str, speaker: str | None) -> Search:
    """Search for another inflection of a query's word, with at most half that word's weight however rare it is."""
    counts = np.array([searcher.doc_freq("terms", term) for term in (own, other)])
    weights = idf(counts, max(searcher.num_docs, int(counts.max())))
    weight = _RELATED_WEIGHT * min(float(weights[0] / weights[1]), 1)
    return Search.boost_query(_said("terms", [other], speaker), weight)


def _phrase(phrase: Phrase, speaker: str | None) -> Search:
    forms = ("written", phrase.written), ("tokens", phrase.analysed)
    return Search.disjunction_max_query([_said(field, tokens, speaker) for field, tokens in forms if tokens])


def _in_a_row(field: str, tokens: Sequence[str]) -> Search:
    return Search.phrase_query(SCHEMA, field, [*tokens[:PHRASE_REACH]]) if tokens[1:] else _term(field, tokens[0])


def _term(field: str, text: str) -> Search:
    return Search.term_query(SCHEMA, field, text, "freq")


def _any(clauses: Sequence[Search]) -> Search:
    return Search.boolean_query([(Occur.Should, clause) for clause in clauses])


def _found(searcher: Searcher, search: Search, limit: int | None) -> list[tuple[int, float]]:
    hits = searcher.search(search, limit or max(searcher.num_docs, 1), count=False).hits
    segments = searcher.fast_field_values("segment", [address for _, address in hits])
    found: list[tuple[int, float]] = []
    for segment, (score, _) in zip(segments, hits, strict=True):
        tied = found and found[-1][1] - score <= _TIE_TOLERANCE * score
        found.append((int(segment or 0), found[-1][1] if tied else score))
    return found
