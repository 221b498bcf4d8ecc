"""A name that someone is looking for, with the ways in which it may be said."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earmark.archive.search.sounds import MOST_PHONES, spoken
from earmark.text.ngrams import shipped_ngrams, tokenize
from earmark.text.phones import pronunciation
from earmark.text.terms import written_text
from earmark.units import Floats

_LONGEST_ACRONYM = 5
_MOST_ANCHOR_WORDS = 2
_UNKNOWN_SURPRISAL = 12.0
_MAY_BE_HARD, _HARD = re.compile("(?<![st])ch|(?<![dg])g(?=[eiy].)"), {"ch": "k", "g": "gh"}  # as in Bach and Vogel


@dataclass(frozen=True)
class Name:
    words: tuple[str, ...]
    language: str

    @cached_property
    def letters(self) -> str:
        return written_text(self.words).replace(" ", "")

    @cached_property
    def readings(self) -> list[str]:
        """Its phones, those of a foreign name so spelled and, for a short word, those of its letters one by one."""
        foreign = [_MAY_BE_HARD.sub(lambda found: _HARD[found[0]], word.lower()) for word in self.words]
        readings = ["".join(spoken(word, self.language).phones for word in words) for words in (self.words, foreign)]
        if len(self.words) == 1 and 1 < len(self.letters) <= _LONGEST_ACRONYM and self.letters.isalpha():
            readings.append(pronunciation(".".join(self.letters.upper()) + ".", self.language))
        return [phones for phones in dict.fromkeys(readings) if 0 < len(phones) <= MOST_PHONES]

    @cached_property
    def anchors(self) -> list["Name"]:
        """What to look up: the whole name and, as the index has few runs of several words, its rarest words too."""
        terms = [word for word in self.words if spoken(word, self.language).has_term]
        rarest = np.argsort(-surprisals(terms, self.language), kind="stable")[:_MOST_ANCHOR_WORDS]
        return list(dict.fromkeys([self, *(Name((terms[at],), self.language) for at in rarest)]))


def surprisals(words: Sequence[str], language: str) -> Floats:
    """Return how rare each word is in the language, as a negative log-probability."""
    if (ngrams := shipped_ngrams(language)) is None:
        return np.full(len(words), _UNKNOWN_SURPRISAL)
    tokens = [max(tokenize(word), key=len, default="") for word in words]
    return -ngrams.score([(".", ".", token) for token in tokens])[1]
