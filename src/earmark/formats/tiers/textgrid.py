"""Praat's TextGrid files."""

import re
from collections.abc import Sequence
from pathlib import Path

from earmark.formats.fields import FormatError, number, seconds
from earmark.formats.tiers.tier import Annotation, Tier
from earmark.text.words import printable
from earmark.transcript import Seconds

BINARY_TEXTGRID = b"ooBinaryFile\x08TextGrid"

_HEADER = re.compile(
    r'\s*(?:(?:File type\s*=\s*)?"ooTextFile[^"]{0,20}"\s*(?:Object class\s*=\s*)?"TextGrid"'
    r'|(?P<chronological>"Praat chronological TextGrid text file"))'
)
_VALUE = re.compile(r'(?:[\s=]|![^\n]*+|[^\s"\d+<!=-][^\s=]*+)*+(?:"((?:[^"]++|"")*+)"|([^\s"]\S*+))')
"""Praat reads quoted texts, numbers and flags in angle brackets. It skips labels, and comments after `!`."""


def looks_like_textgrid(text: str) -> bool:
    return bool(_HEADER.match(text))


def write_textgrid(tiers: Sequence[Tier], audio: Path | None) -> str:
    """Return the file's text, in Praat's long form. It lasts as long as the `audio`, or else until the last word."""
    from praatio.utilities.textgrid_io import getTextgridAsStr

    end = max([_length_of(audio), *(tier.annotations[-1].end for tier in tiers if tier.annotations)]) or 1.0
    domain = {"xmin": 0.0, "xmax": end}
    rows = [
        {
            "class": "IntervalTier",
            "name": t.name,
            "entries": [(a.start, a.end, a.text) for a in t.annotations],
            **domain,
        }
        for t in tiers
    ]
    return str(getTextgridAsStr({"tiers": rows, **domain}, "long_textgrid", includeBlankSpaces=True))


def _length_of(audio: Path | None) -> Seconds:
    if not (audio and audio.is_file()):  # a pipe cannot be read again
        return 0.0
    from earmark.audio.decode import AudioFile

    next((file := AudioFile(audio)).blocks(warn=False), None)
    return file.seconds or 0.0


def read_textgrid(text: str) -> list[Tier]:
    """Read any of Praat's three text forms: long, short and chronological."""
    header = _HEADER.match(text)
    if not header:
        raise FormatError("is not a TextGrid")
    values = _Values(text, header.end())
    values.skip_domain()
    if header["chronological"]:
        tiers = [values.tier() for _ in range(values.count())]
        while not values.finished:
            if not 1 <= (index := values.count()) <= len(tiers):
                raise FormatError(f"{values.place}: there is no tier {index}")
            values.add_annotation(tiers[index - 1])
        return tiers
    tiers = []
    for _ in range(values.count() if values.word() == "<exists>" else 0):
        tiers.append(tier := values.tier())
        for _ in range(values.count()):
            values.add_annotation(tier)
        tier.annotations.sort(key=lambda annotation: annotation.start)
    if not values.finished:
        raise FormatError(f"{values.place}: more follows than the file's sizes announce; correct them")
    return tiers


class _Values:
    """The values in a file, in turn."""

    def __init__(self, text: str, position: int) -> None:
        self._text, self._position = text, position
        self._line = 1 + text.count("\n", 0, position)

    @property
    def place(self) -> str:
        return f"line {self._line}"

    @property
    def finished(self) -> bool:
        return not _VALUE.match(self._text, self._position)

    def _next(self) -> re.Match[str]:
        if not (found := _VALUE.match(self._text, self._position)):
            raise FormatError(f"{self.place}: the file is cut short, or a quotation mark is missing")
        self._line += self._text.count("\n", self._position, found.end())
        self._position = found.end()
        return found

    def word(self) -> str:
        found = self._next()
        return found[2] or f'"{found[1]}"'

    def text(self) -> str:
        if (found := self._next())[1] is None:
            raise FormatError(f"{self.place}: there should be a text in quotation marks, not {found[2][:40]!r}")
        return found[1].replace('""', '"')

    def count(self) -> int:
        return int(number(self.word(), self.place, "a size"))

    def skip_domain(self) -> None:
        for what in ("the start", "the end"):
            number(self.word(), self.place, what)

    def tier(self) -> Tier:
        if (kind := self.text()) not in ("IntervalTier", "TextTier"):
            raise FormatError(f"{self.place}: a tier should start here, not {kind[:40]!r}")
        tier = Tier(printable(self.text()), coded=kind == "TextTier")
        self.skip_domain()
        return tier

    def add_annotation(self, tier: Tier) -> None:
        start = seconds(self.word(), self.place, "a time")
        end = start if tier.coded else seconds(self.word(), self.place, "a time")
        if end < start:
            raise FormatError(f"{self.place}: the interval ends before it starts")
        if text := self.text():
            tier.annotations.append(Annotation(start, end, text))
