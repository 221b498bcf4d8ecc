"""Finding the lemma (dictionary form) of a word without case or accents, in `scripts/build_lemmas.py`'s tables."""

import re
from bisect import bisect_left
from functools import cache

from earmark.system.files import read_bytes
from earmark.system.model_files import SHIPPED

_PLURAL = re.compile(r"(?!news$)[a-z]{2,}[^ius\d]s")  # the table lacks new words, and takes "sales" for a lemma


@cache
def _table(language: str) -> list[bytes]:
    """Return sorted lines, to bisect without parsing: a form, how many letters to cut from it, and what to add."""
    path = SHIPPED / f"lemmas-{language}.xz"
    return read_bytes(path).split(b"\n") if language in ("en", "fr") else []


def _line(form: str, language: str) -> bytes | None:
    table, key = _table(language), form.encode(errors="replace") + b" "
    place = bisect_left(table, key)
    return table[place] if place < len(table) and table[place].startswith(key) else None


def in_dictionary(form: str, language: str) -> bool:
    """Whether the tables have the word or its plural. They list only inflected forms, and few names."""
    return bool(_line(form, language) or _line(f"{form}s", language))


def lemma(form: str, language: str) -> str:
    if line := _line(form, language):
        _, cut, ending = line.decode().split(" ")
        return form[: len(form) - int(cut)] + ending
    return lemma(form[:-1], language) if language == "en" and _PLURAL.fullmatch(form) else form
