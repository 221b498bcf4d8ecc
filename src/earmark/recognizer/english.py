"""Lowering the odds of English tokens in live French, as `scripts/build_english_odds.py` counted them.

In a noisy room the model can slip into translating. A file is then read again, but a stream has no time for that.
"""

from functools import cache
from pathlib import Path

import numpy as np

from earmark.system.model_files import SHIPPED, load_arrays, save_arrays
from earmark.units import Floats

_FORMAT = "earmark-english-odds/1"
_FADE_OUT_SHARES = (0.05, 0.2)


def english_odds(language: str, checkpoint: str, english_share: float) -> Floats | None:
    """Return a factor for each token. The factors fade to 1 as the share of speech that sounds English rises."""
    odds, strength = _shipped(language, checkpoint), float(np.interp(english_share, _FADE_OUT_SHARES, [1, 0]))
    return odds**strength if odds is not None and strength else None


def save_english_odds(language: str, checkpoint: str, odds: Floats) -> None:
    save_arrays(_path(language), _FORMAT, {"checkpoint": np.array(checkpoint), "odds": odds.astype(np.float16)})


def _path(language: str) -> Path:
    return SHIPPED / f"english-odds-{language}.npz"


@cache
def _shipped(language: str, checkpoint: str) -> Floats | None:
    arrays = load_arrays(path, _FORMAT) if (path := _path(language)).exists() else {}
    return arrays["odds"].astype(np.float32) if str(arrays.get("checkpoint")) == checkpoint else None
