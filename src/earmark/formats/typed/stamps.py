"""The time stamps that typists and their programs write."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from earmark.transcript import Seconds

_FRACTION = r"(?:[.,]\d{1,3}|-\d(?!\d))?"
_LONG = rf"\d{{1,3}}:[0-5]?\d:[0-5]?\d(?:[:;]\d\d)?{_FRACTION}"  # hours first, and perhaps a video's frame last
_SHORT = rf"\d{{1,3}}:[0-5]\d{_FRACTION}"
_DOTTED = r"\d\d?\.[0-5]\d\.[0-5]\d"
_UNITS = r"(?:\d\d? ?h ?:?)?\d{1,3} ?(?:min|mn|m|['’′]) ?:?[0-5]\d ?(?:sec|s|[\"”″]|['’]{2})?|\d\d? ?h ?[0-5]\d:[0-5]\d"
_TO = r" ?(?:-{1,2}>|[-–—→]|to|à) ?"
_ANY = f"(?:{_LONG}|{_SHORT}|{_UNITS})"
_ENCLOSED = rf"[\[({{<#] ?(?:{_ANY}|{_DOTTED}(?= ?[\]}}#]))(?:{_TO}{_ANY})? ?[\])}}>#]"
_FREE = r"(?![^\s:|\]*-])(?!:\d)"

SURE = rf"(?:{_ENCLOSED}|(?<![\w:]){_LONG}(?:{_TO}{_LONG})?{_FREE})"
"""A stamp that cannot be a time of day that someone said."""
STAMP = rf"(?:{SURE}|(?<![\w:])(?:{_SHORT}(?:{_TO}{_SHORT})?|{_UNITS}){_FREE})"

_TIME = re.compile(f"{_LONG}|{_UNITS}|{_DOTTED}|{_SHORT}")
_LAST_FRACTION = re.compile(r"[.,-](\d+)$")
_IN_TEXT = re.compile(rf"(?P<stamp>{_ENCLOSED}|(?<!\S){_LONG}(?!\S)|(?<=\t){_SHORT}(?![^\t]))|[\[(][^\[\]()]*[\])]")

_ARROWS = re.compile(rf"^(?:\d:\d:\d\d?\.\d{{1,3}} --> |\[{_ANY} --> {_ANY}\] )", re.MULTILINE)


class Stamp(NamedTuple):
    start: Seconds
    end: Seconds | None = None
    """The second time of a range."""


def stamp_of(text: str) -> Stamp:
    """Return the times in text that matches `STAMP`."""
    return Stamp(*map(_seconds, _TIME.findall(text)[:2]))


def _seconds(text: str) -> Seconds:
    fraction = None if re.fullmatch(_DOTTED, text) else _LAST_FRACTION.search(text)
    fields = re.findall(r"\d+", text[: fraction.start()] if fraction else text)[:3]
    whole = sum(int(field) * 60**power for power, field in enumerate(reversed(fields)))
    return float(f"{whole}.{fraction[1] if fraction else 0}")


def split_at_stamps(text: str) -> Iterator[str | Stamp]:
    """Yield a line's text and the stamps within it. A time in a note, as in `[inaudible 0:03:12]`, stays text."""
    done = 0
    for found in _IN_TEXT.finditer(text):
        if found["stamp"]:
            yield from (text[done : found.start()], stamp_of(found[0]))
            done = found.end()
    yield text[done:]


def has_stamp(text: str) -> bool:
    return any(found["stamp"] for found in _IN_TEXT.finditer(text))


def has_typed_arrows(text: str) -> bool:
    """Whether the text's ranges only resemble those of subtitles, as in Teams' Word files and Whisper's log."""
    return bool(_ARROWS.search(text[:2000])) and not text.lstrip().startswith(("WEBVTT", "1\n"))
