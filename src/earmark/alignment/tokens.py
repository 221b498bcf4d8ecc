"""Words as the tokens that were spoken, so that spelling, numbers, elisions and hyphens make no difference."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from earmark.alignment.matching import Side
from earmark.alignment.script import Script
from earmark.text.normalize import normalize
from earmark.text.words import ends_sentence, fold, word_key
from earmark.transcript import Word
from earmark.units import Integers

HESITATION = "…"
"""The token of every word such as "um" and "euh"."""

_BREAK_SECONDS = 0.3
_BRACKETS = re.compile(r"[\[\]<>]")
_IN_FULL = {
    "en": {"gonna": "going to", "wanna": "want to", "gotta": "got to", "kinda": "kind of", "can't": "can not",
           "cannot": "can not", "won't": "will not", "cause": "because", "alright": "all right", "till": "until"}
          | {f"{word}'s": f"{word} is" for word in "he she it that there here what who where".split()},
    "fr": {"n": "ne", "t": "tu", "cela": "ca"},
}  # fmt: skip
_CONTRACTED = re.compile(r"(.+?)(n't|'re|'ll|'ve|'m)")
_ENDINGS = {"n't": "not", "'re": "are", "'ll": "will", "'ve": "have", "'m": "am"}
_SMALL_SOUNDS = {
    "en": frozenset([HESITATION, *"oh huh yeah yep okay".split()]),
    "fr": frozenset([HESITATION, *"ah oh eh ben bah beh hein ouais ne".split()]),
}
"""Tokens that typists and the recogniser add and drop so freely that it says nothing."""


@dataclass(frozen=True, slots=True)
class Spelled:
    """A text's tokens, and the words that they belong to."""

    side: Side
    bounds: Integers
    """The place of each word's first token, and then the number of tokens."""
    owners: Integers
    """The place of each token's word."""

    def tokens_of(self, first: int, stop: int) -> slice:
        return slice(self.bounds[first], self.bounds[stop])


def spell_script(script: Script, language: str) -> Spelled:
    keys = [word_key(word.text) for word in script]
    repeated = [a == b for a, b in pairwise(["", *keys, ""])]
    optional = [
        word.in_note or repeated[n] or repeated[n + 1] or word.text.endswith("-") for n, word in enumerate(script)
    ]
    beside_note = [a.in_note != b.in_note for a, b in pairwise([*script[:1], *script])]
    opens = [word.opens or is_beside for word, is_beside in zip(script, beside_note, strict=True)]
    return _spelled([word.text for word in script], language, opens, optional)


def spell_heard(words: Sequence[Word], language: str) -> Spelled:
    opens = [ends_sentence(a.text) or b.start - a.end >= _BREAK_SECONDS for a, b in pairwise([*words[:1], *words])]
    return _spelled([word.text for word in words], language, opens, [False] * len(words))


def _spelled(texts: Sequence[str], language: str, opens: Sequence[bool], optional: Sequence[bool]) -> Spelled:
    tokens = tokens_of(texts, language)
    keys, sizes = [key for own in tokens for key in own], np.array([len(own) for own in tokens], int)
    bounds, owners = np.append(0, sizes.cumsum()), np.repeat(np.arange(len(texts)), sizes)
    breaks = np.zeros(len(keys) + 1, bool)
    breaks[bounds[:-1][np.array(opens, bool)]] = breaks[[0, -1]] = True
    small = _SMALL_SOUNDS.get(language, frozenset([HESITATION]))
    free = np.array(optional, bool)[owners] | np.array([key in small for key in keys], bool)
    return Spelled(Side(keys, breaks, free), bounds, owners)


def tokens_of(texts: Sequence[str], language: str, other: Sequence[str] = ()) -> list[tuple[str, ...]]:
    """Return each word's tokens, of which there is at least one. Numbers are read as the `other` text reads them."""
    return [_keys(own, language) for own in normalize([_BRACKETS.sub("", text) for text in texts], language, other)]


@lru_cache(maxsize=65_536)
def _keys(tokens: tuple[str, ...], language: str) -> tuple[str, ...]:
    keys: list[str] = []
    for token in map(fold, tokens):
        if token in (in_full := _IN_FULL.get(language, {})):
            keys += in_full[token].split()
        elif language == "en" and (contracted := _CONTRACTED.fullmatch(token)):
            keys += contracted[1], _ENDINGS[contracted[2]]
        else:
            keys.append(token.replace("'", ""))
    return tuple(keys) or (HESITATION,)
