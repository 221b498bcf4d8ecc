"""Which words of a hypothesis are right, and how many errors it makes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from earmark.evaluation.scoring.align import Options, align
from earmark.formats.nist.common import Choice, ChoiceText
from earmark.text.normalize import Tokens, normalize
from earmark.units import Integers

T = TypeVar("T")

EXPECTED, SUBSTITUTED, DELETED, INSERTED = range(4)


@dataclass(frozen=True, slots=True)
class Comparison:
    right: tuple[bool | None, ...]
    """Whether each word of the hypothesis, alternatives included, has all its tokens right; None if it has no token."""
    counts: Integers
    """The tokens expected, substituted, deleted and inserted: a row for the text's start, then one for each word."""

    @property
    def expected(self) -> int:
        return int(self.counts[:, EXPECTED].sum())

    @property
    def errors(self) -> int:
        return int(self.counts[:, SUBSTITUTED:].sum())


def compare(reference: ChoiceText, hypothesis: ChoiceText, language: str | None) -> Comparison:
    """Compare two texts as they are spoken in `language` or, if that is None, word for word but ignoring case."""
    texts = [list(every_word(text)) for text in (reference, hypothesis)]
    expected: Sequence[Tokens]
    heard: Sequence[Tokens]
    if language is None:
        expected, heard = ([(word.lower(),) for word in words] for words in texts)
    else:
        expected, heard = normalize(texts[0], language, texts[1]), normalize(texts[1], language, texts[0])
    wanted = [token for tokens in expected for token in tokens]
    found = [(word, token) for word, tokens in enumerate(heard) for token in tokens]
    right: list[bool | None] = [None] * len(heard)
    counts = [[0, 0, 0, 0] for _ in range(len(heard) + 1)]
    word = -1
    for r, h in align(_options(reference, expected), _options(hypothesis, heard)):
        if h < 0:
            counts[word + 1][DELETED] += 1
        else:
            word, token = found[h]
            same = r >= 0 and wanted[r] == token
            right[word] = same and right[word] is not False
            counts[word + 1][INSERTED if r < 0 else SUBSTITUTED] += not same
        counts[word + 1][EXPECTED] += r >= 0
    return Comparison(tuple(right), np.array(counts))


def every_word(text: Sequence[T | Choice[T]]) -> Iterator[T]:
    for item in text:
        yield from (word for option in item.options for word in option) if isinstance(item, Choice) else [item]


def _options(text: ChoiceText, tokens: Sequence[Tokens]) -> list[Options]:
    remaining = iter(tokens)
    return [
        (next(remaining),)
        if isinstance(item, str)
        else [[token for _ in option for token in next(remaining)] for option in item.options]
        for item in text
    ]
