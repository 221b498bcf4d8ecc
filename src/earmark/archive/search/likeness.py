"""How likely a recogniser is to write one string of phones where another was said."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from earmark.boosting.trees import Trees
from earmark.system.model_files import SHIPPED, load_arrays, part_of
from earmark.text.phones import PHONES
from earmark.units import Floats, Integers

FORMAT = "earmark-guesses/1"
SHIPPED_MODEL = SHIPPED / "guesses.npz"

_NUMBERS = bytes(PHONES.find(chr(code)) + 1 for code in range(256))


@dataclass(frozen=True)
class GuessModel:
    """A table of confusions has a row for each phone said and a column for each phone written, where 0 is no phone.

    A cell is the logarithm of how much likelier the written phone is after that one was said than it is by chance.
    """

    english: Floats
    others: Floats
    trees: Trees
    """These give the log-odds that a run of words is the name, misheard: in view of the other runs, and by itself."""

    def confusions(self, language: str) -> Floats:
        return self.english if language == "en" else self.others


@cache
def shipped_model() -> GuessModel:
    arrays = load_arrays(SHIPPED_MODEL, FORMAT)
    return GuessModel(arrays["english"], arrays["others"], part_of(arrays, Trees, "trees"))


def numbered(phones: str) -> Integers:
    return np.frombuffer(phones.encode().translate(_NUMBERS), np.uint8).astype(np.int64)


def likeness(said: str, written: Sequence[str], confusions: Floats) -> Floats:
    """Return, for each written string, the log-likelihood ratio of its best alignment with the phones that were said.

    This is a weighted edit distance, with a column for each string. A row's insertions are a running maximum.
    """
    lengths = np.fromiter(map(len, written), np.int64, len(written))
    width = int(lengths.max(initial=0))
    phones = numbered("".join([text.ljust(width) for text in written])).reshape(len(written), width).T.copy()
    inserted = np.zeros((width + 1, len(written)), confusions.dtype)
    np.cumsum(confusions[0][phones], axis=0, out=inserted[1:])
    best, over_insertion = np.zeros_like(inserted), confusions - confusions[0]  # Scores are kept less `inserted`.
    for phone in numbered(said):
        substituted = best[:-1] + over_insertion[phone][phones]
        best += confusions[phone, 0]
        np.maximum(best[1:], substituted, out=best[1:])
        for place in range(width):  # This is several times as fast as `np.maximum.accumulate`.
            np.maximum(best[place], best[place + 1], out=best[place + 1])
    return np.asarray((best + inserted)[lengths, np.arange(len(written))], float)
