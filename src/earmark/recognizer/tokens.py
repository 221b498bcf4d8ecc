"""The transducer's tokens."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from earmark.text.scripts import Script, script_in
from earmark.text.words import word_key
from earmark.units import Floats


class TokenTable:
    """The SentencePiece tokens, in which `▁` opens a word. The last number is the blank, which writes nothing."""

    def __init__(self, tokens: Sequence[str]) -> None:
        self.blank = len(tokens)
        self.texts = ["" if token.startswith("<") else token.lstrip("▁") for token in tokens] + [""]
        self.opens_word = np.array([token.startswith("▁") for token in tokens] + [False], np.float32)
        self.spoken = [bool(word_key(text)) for text in self.texts]
        self._masks: dict[frozenset[Script], Floats] = {}
        self._numbers = places = {token: number for number, token in enumerate(tokens)}
        self.other_case = np.array([places.get(_recased(token), number) for number, token in enumerate(tokens)])
        """For each token, the number of the same token in the other letter case, or its own if there is none."""

    @cached_property
    def by_letters(self) -> dict[tuple[bool, str], list[int]]:
        """The tokens by whether they open a word and by their small letters. A token's beginnings are keys too."""
        found: dict[tuple[bool, str], list[int]] = {}
        for token, letters in enumerate(map(str.lower, self.texts)):
            if letters.isalnum():
                for length in range(1, len(letters) + 1):
                    same = found.setdefault((bool(self.opens_word[token]), letters[:length]), [])
                same.append(token)
        return found

    def of_scripts(self, scripts: frozenset[Script]) -> Floats:
        """Return 1 for each token whose letters, if any, are in those scripts, and 0 for the others."""
        if scripts not in self._masks:
            self._masks[scripts] = np.array([script_in(t) in (None, *scripts) for t in self.texts], np.float32)
        return self._masks[scripts]

    def encode(self, text: str) -> list[int]:
        """Split the text into tokens as the model was taught to: neighbours merge, lowest numbers first."""
        parts = list("".join(f"▁{word}" for word in text.split()))
        while merges := [
            (self._numbers[a + b], n) for n, (a, b) in enumerate(pairwise(parts)) if a + b in self._numbers
        ]:
            place = min(merges)[1]
            parts[place : place + 2] = [parts[place] + parts[place + 1]]
        return [self._numbers[part] for part in parts if part in self._numbers]


def _recased(token: str) -> str:
    return token.lower() if token != token.lower() else token.title()
