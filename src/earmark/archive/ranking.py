"""How a query is read and how segments are ranked: Lucene's BM25, which is also Tantivy's."""

import re
from typing import NamedTuple

import numpy as np

from earmark.errors import EarmarkError
from earmark.text.normalize import split_words
from earmark.text.terms import analyse, terms_of
from earmark.units import Floats, Integers

TOP = 20
"""The results that a user is taken to look at."""

LONGEST_QUERY = 1000

_K1, _B = 1.2, 0.75
_EXACT_LENGTHS = 24
_QUOTED = re.compile(r'["«“„]([^"«»“”„]*)["»”“]')


class Query(NamedTuple):
    """A segment must hold every phrase, word for word, and is ranked by the terms."""

    terms: tuple[str, ...]
    phrases: tuple[tuple[str, ...], ...] = ()


def parse_query(text: str, language: str) -> Query:
    """Quotes make a phrase, and nothing else is syntax. Stop words alone are taken as a phrase."""
    if len(text) > LONGEST_QUERY:
        raise EarmarkError(f"the query is over the limit of {LONGEST_QUERY:,} characters")
    parts = [analyse(split_words(part, language), language) for part in _QUOTED.split(text)]
    terms = tuple(dict.fromkeys(term for tokens in parts for term in terms_of(tokens)))
    phrases = [tokens for tokens in parts[1::2] if tokens]
    if not terms and not phrases:
        phrases = [tokens for tokens in parts if tokens]
    return Query(terms, tuple(dict.fromkeys(tuple(token.text for token in tokens) for tokens in phrases)))


def idf(holding: Floats | Integers, segments: int) -> Floats:
    """The weight of a term that `holding` of the archive's segments hold."""
    return np.log1p((segments - holding + 0.5) / (holding + 0.5))


def saturation(counts: Integers, lengths: Integers, mean_length: float) -> Floats:
    """What multiplies that weight, for a term that comes `counts` times in a segment of `lengths` terms."""
    return counts * (_K1 + 1) / (counts + _K1 * (1 - _B + _B * _stored_length(lengths) / mean_length))


def _stored_length(lengths: Integers) -> Integers:
    """The index keeps a length in one byte: past the exact ones, only its four highest bits."""
    excess = np.maximum(lengths - _EXACT_LENGTHS, 0)
    shift = np.maximum(np.frexp(excess)[1] - 4, 0)
    return np.asarray(lengths - excess + (excess >> shift << shift))
