"""Parsing queries, and the formulas that rank segments: Lucene's BM25, which is also Tantivy's."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from earmark.errors import EarmarkError
from earmark.text.inflections import related_lemmas
from earmark.text.terms import analyse, is_spoken, terms_of, written_text
from earmark.units import Floats, Integers

TOP = 20
"""The number of results that a user is assumed to look at."""

LONGEST_QUERY = 1000

_K1, _B = 1.2, 0.75
_EXACT_LENGTHS = 24
_MOST_NAME_WORDS = 6
_NOT_IN_NAMES = re.compile(r"""["«»“”„]|^[^\w$€£]+|(?:[,;:?!…*)\]]|(?<=\w\w)\.)+$""")
_QUOTED = re.compile(r'(«[^«»]*»|“[^“”]*”|"[^"]*"|["«“„][^"«»“”„]*["»”“])')
_ALL_QUOTED = re.compile(r'\s*["«“„](.*["«»“”„].*)["»”“]\s*', re.DOTALL)


class Phrase(NamedTuple):
    """Words in a row. A text holds them if it has either of these sequences of tokens."""

    written: tuple[str, ...]
    analysed: tuple[str, ...]
    """The tokens with one spelling for numbers and initials, or none if that would drop a word such as "um"."""


class Query(NamedTuple):
    """A segment must hold every phrase, and is ranked by the terms."""

    terms: tuple[str, ...]
    phrases: tuple[Phrase, ...] = ()
    unquoted: tuple[tuple[str, ...], ...] = ()
    """For each word outside quotes, its term and then the other terms that its inflections are indexed under."""


def parse_query(text: str, language: str) -> Query:
    """Quotes make a phrase, and nothing else is syntax. Stop words alone are taken as a phrase."""
    if len(text) > LONGEST_QUERY:
        raise EarmarkError(f"the query is over the limit of {LONGEST_QUERY:,} characters")
    parts = _QUOTED.split(text)
    return _query(parts[::2], [part[1:-1] for part in parts[1::2]], language)


def parse_queries(text: str, languages: Sequence[str]) -> list[Query]:
    """Parse a query in each language. One that is all in quotes, with more inside, is also read as one phrase."""
    queries = [parse_query(text, language) for language in languages]
    if whole := _ALL_QUOTED.fullmatch(text):
        queries += [_query([], [whole[1]], language) for language in languages]
    return list(dict.fromkeys(queries))


def names_in(text: str, language: str) -> list[tuple[str, ...]]:
    """Return the runs of a query's words that may each be a misheard name.

    That is its one quoted phrase if it has one, and otherwise the whole of a short query and each word in it.
    """
    parts = _QUOTED.split(text)
    quoted = [part[1:-1] for part in parts[1::2] if written_text([part])]
    words = tuple(word for word in (quoted[0] if quoted else text).split() if written_text([word]))
    if quoted[1:] or not 0 < len(words) <= _MOST_NAME_WORDS:
        return []
    names = [words] if quoted else [words, *((word,) for word in words)]
    bare = (tuple(_NOT_IN_NAMES.sub("", " ".join(name)).split()) for name in names)
    return [name for name in dict.fromkeys(bare) if terms_of(analyse(name, language))]


def _query(unquoted: Sequence[str], quoted: Sequence[str], language: str) -> Query:
    loose = [token for text in unquoted for token in analyse(text.split(), language) if token.term]
    in_quotes = [token for text in quoted for token in analyse(text.split(), language) if token.term]
    phrases = [phrase for text in quoted if (phrase := _phrase(text, language)).written]
    if not loose and not phrases:
        phrases = [phrase for text in unquoted if (phrase := _phrase(text, language)).written]
    families = [(t.term, *(f"{language}:{other}" for other in related_lemmas(t.text, language))) for t in loose]
    terms = terms_of([*loose, *in_quotes])
    return Query(tuple(dict.fromkeys(terms)), tuple(dict.fromkeys(phrases)), tuple(dict.fromkeys(families)))


def _phrase(text: str, language: str) -> Phrase:
    words = text.split()
    analysed = analyse(words, language) if all(is_spoken(word, language) for word in words) else []
    return Phrase(tuple(written_text(words).split()), tuple(token.text for token in analysed))


def idf(document_frequency: Floats | Integers, segments: int) -> Floats:
    """Return BM25's inverse document frequency: the weight of a term that this many of the segments hold."""
    return np.log1p((segments - document_frequency + 0.5) / (document_frequency + 0.5))


def saturation(counts: Integers, lengths: Integers, mean_length: float) -> Floats:
    """Return BM25's factor on that weight, for a term that occurs `counts` times in a segment of `lengths` terms."""
    return counts * (_K1 + 1) / (counts + _K1 * (1 - _B + _B * _stored_length(lengths) / mean_length))


def _stored_length(lengths: Integers) -> Integers:
    """Round lengths as the index does to fit them in a byte: the excess over the exact ones keeps its top four bits."""
    excess = np.maximum(lengths - _EXACT_LENGTHS, 0)
    shift = np.maximum(np.frexp(excess)[1] - 4, 0)
    return np.asarray(lengths - excess + (excess >> shift << shift))
