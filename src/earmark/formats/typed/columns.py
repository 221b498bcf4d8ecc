"""Transcripts that are tables, whose header says which columns hold the time, the speaker and the words."""

import csv
import re
from collections.abc import Iterable, Sequence

from earmark.formats.fields import FormatError
from earmark.formats.typed.stamps import STAMP
from earmark.text.words import fold

_MOST_LINES_ABOVE, _LONGEST_HEADER = 40, 300
_HEADERS = {
    "start": re.compile(r"(?:start ?)?time ?(?:code|stamp|span)?|start|begin|tc(?: in)?|temps|minutage|debut"),
    "end": re.compile(r"end(?: ?time)?|tc out|fin"),
    "speaker": re.compile(r"speakers?(?: name)?|name|who|locuteur|intervenant|nom|qui"),
    "text": re.compile(r"texte?|words|content|transcript(?:ion)?|dialogue|contenu|propos|paroles|verbatim"),
}
_SECONDS = re.compile(r"(\d{1,6})([.,]\d{1,3})?\d*")


def as_turns(text: str) -> str:
    """Return the text with a table's rows in the order of time, speaker and words, and without its other columns."""
    lines = text.split("\n")
    for place, line in enumerate(lines[:_MOST_LINES_ABOVE]):
        for delimiter in "\t,;" if len(line) <= _LONGEST_HEADER else "":
            header = line.rstrip(delimiter).split(delimiter)
            if (columns := _columns(header)) and (delimiter == "\t" or f"{delimiter} " not in line):
                rows = _rows(lines[place + 1 :], delimiter, is_quoted=delimiter != "\t" or line.startswith('"'))
                if (last := len(header) - 1) == columns["text"]:  # the words may hold the delimiter
                    rows = ([*row[:last], delimiter.join(row[last:])] if row[last:] else row for row in rows)
                return "\n".join([*lines[:place], *(_turn(row, columns) for row in rows if not _columns(row))])
    return text


def _columns(header: Sequence[str]) -> dict[str, int]:
    names = [fold(cell[:40]).replace("_", " ").strip('\ufeff"#: \t') for cell in header]
    found = {k: n for n, name in reversed(list(enumerate(names))) for k, own in _HEADERS.items() if own.fullmatch(name)}
    return found if "text" in found and len(found) > 1 else {}


def _rows(lines: Sequence[str], delimiter: str, *, is_quoted: bool) -> Iterable[list[str]]:
    try:
        if is_quoted:
            return list(csv.reader((f"{line}\n" for line in lines), delimiter=delimiter))
        return (line.split(delimiter) for line in lines)
    except csv.Error as error:
        raise FormatError(f"is a table that cannot be read ({error}); check its quotation marks") from error


def _turn(row: Sequence[str], columns: dict[str, int]) -> str:
    """A row that is too short, such as a line after the table, stays as it is."""
    if len(row) <= max(columns["text"], 1):
        return "\t".join(row)
    cells = {kind: row[place].strip() for kind, place in columns.items() if place < len(row)}
    start, end = (_stamp(cells.get(kind, "")) for kind in ("start", "end"))
    return "\t".join(filter(None, (start, start and end, " ".join(cells.get("speaker", "").split()), cells["text"])))


def _stamp(cell: str) -> str:
    if seconds := _SECONDS.fullmatch(cell):
        minutes, whole = divmod(int(seconds[1]), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{whole:02}{seconds[2] or ''}"
    return found[0] if (found := re.match(STAMP, cell)) else ""
