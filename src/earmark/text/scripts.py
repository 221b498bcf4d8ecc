"""The three scripts, or alphabets, of the recogniser's languages."""

import re
from typing import Literal

Script = Literal["latin", "cyrillic", "greek"]

_LETTERS: dict[Script, re.Pattern[str]] = {
    "cyrillic": re.compile("[\u0400-\u052f]"),
    "greek": re.compile("[\u0370-\u03ff\u1f00-\u1fff]"),
    "latin": re.compile(r"[^\W\d_]"),
}
_NOT_LATIN: dict[str, Script] = {"bg": "cyrillic", "ru": "cyrillic", "uk": "cyrillic", "el": "greek"}


def script_of(language: str) -> Script:
    return _NOT_LATIN.get(language, "latin")


def script_in(text: str) -> Script | None:
    """Return the script of the text's letters, or None if it has none. One Cyrillic or Greek letter decides."""
    return next((script for script, letter in _LETTERS.items() if letter.search(text)), None)
