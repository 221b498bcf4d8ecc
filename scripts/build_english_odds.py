"""Find the tokens that English uses far more than French does: `build_english_odds.py ENGLISH_TEXT FRENCH_TEXT...`.

The shipped file comes from the first six million characters of each of the background texts.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np

from earmark.pipeline.engine import Engine
from earmark.recognizer.english import save_english_odds
from earmark.recognizer.tokens import TokenTable
from earmark.system.files import read_text
from earmark.units import Floats

_CHARACTERS, _LONGEST_WORD, _PRIOR_COUNT = 6_000_000, 30, 5
_FREE, _STEEPNESS, _MOST = 1.5, 1.5, 5.0


def log_shares(table: TokenTable, paths: list[Path]) -> Floats:
    counts = np.zeros(table.blank + 1)
    for word, count in Counter(word for path in paths for word in read_text(path)[:_CHARACTERS].split()).items():
        np.add.at(counts, table.encode(word[:_LONGEST_WORD]), count)
    return np.asarray(np.log((counts + _PRIOR_COUNT) / counts.sum()))


if __name__ == "__main__":
    model, (english, *french) = Engine().model, map(Path, sys.argv[1:])
    lead = log_shares(model.token_table, [english]) - log_shares(model.token_table, french)
    save_english_odds("fr", model.checkpoint, np.exp(-np.clip(_STEEPNESS * (lead - _FREE), 0, _MOST)))
