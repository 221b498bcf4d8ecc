"""Guessing where a name was said though it is not written: among the words' alternatives, and by their sound."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from earmark.archive.documents import tokens_in
from earmark.archive.records import Edit, Entry, Match
from earmark.archive.search import lookup
from earmark.archive.search.alternatives import substitutions
from earmark.archive.search.candidates import Candidate, candidates, without_neighbours
from earmark.archive.search.evidence import describe
from earmark.archive.search.index import Index
from earmark.archive.search.likeness import shipped_model
from earmark.archive.search.lookup import Scope
from earmark.archive.search.names import Name
from earmark.archive.search.rewriting import rewritten
from earmark.archive.storage.positions import DOUBTFUL_ERROR_PROBABILITY
from earmark.archive.storage.store import Store
from earmark.boosting.trees import probability
from earmark.text.terms import analyse, terms_of

LEAST_PROBABILITY = 0.03
"""A sound-alike that is less likely than this to be the name is left out."""

_ALONE_WEIGHT = 1 / 3
"""The names that the trees learned from keep to one recording. Judging each run alone too finds those that do not."""
_LEAST_LIKENESS_SHARE = 0.35  # A word that nobody doubts must sound like the name, however well its neighbours agree.


class Guess(NamedTuple):
    entry: Entry
    first: int
    stop: int
    match: Match
    probability: float
    edit: Edit


def by_alternative(store: Store, index: Index, name: Name, scope: Scope, limit: int) -> Iterator[Guess]:
    terms = terms_of(analyse(name.words, name.language))
    for segment in lookup.with_alternatives(index, terms, scope, limit) if terms else []:
        if (entry := store.segments.find(segment)) and entry.language == name.language:
            for first, stop, chance, texts in substitutions(entry.words, name.words, name.language):
                edit = rewritten(entry, first, stop, texts, elided=False)
                yield Guess(entry, first, stop, "alternative", chance, edit)


def by_sound(
    store: Store, index: Index, name: Name, scope: Scope, limit: int, exact: Mapping[str, int]
) -> Iterator[Guess]:
    """Read up to `limit` segments. `exact` counts each recording's segments in which the name is written as it is."""
    if found := misspelt(name, candidates(store, index, name, scope, limit, exact)):
        columns = describe(name, found, exact)
        in_company, alone = probability(shipped_model().trees(columns))
        chances = in_company + _ALONE_WEIGHT * (alone - in_company)
        chances *= (columns["likeness_share"] > _LEAST_LIKENESS_SHARE) | (
            columns["most_wrong"] >= DOUBTFUL_ERROR_PROBABILITY
        )
        for candidate, chance in zip(found, chances.tolist(), strict=True):
            if chance >= LEAST_PROBABILITY:
                entry, run = candidate.heard.entry, without_neighbours(name, candidate)
                edit = rewritten(entry, run.first, run.stop, name.words, elided=run.elided)
                yield Guess(entry, run.first, run.stop, "sound", chance, edit)


def misspelt(name: Name, found: list[Candidate]) -> list[Candidate]:
    """Leave out the runs that already hold all of the name's terms."""
    wanted = set(terms_of(analyse(name.words, name.language)))
    heard = (tokens_in(c.heard.entry.words[c.run.first : c.run.stop], name.language) for c in found)
    return [candidate for candidate, tokens in zip(found, heard, strict=True) if not wanted <= set(terms_of(tokens))]
