"""Transcripts that are tables, whose header says which columns hold the times, the speaker and the words."""

import csv
import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from earmark.formats.csv import unguarded
from earmark.formats.fields import FormatError
from earmark.formats.typed.stamps import STAMP, stamp_of
from earmark.text.words import fold, printable
from earmark.transcript import Seconds

_log = logging.getLogger(__name__)

_MOST_LINES_ABOVE, _LONGEST_HEADER = 40, 300
_HEADERS = {
    "time": re.compile(r"time ?(?:code|stamp|span)?|tc|temps|minutage"),
    "start": re.compile(r"(?:start|begin)(?: ?time ?(?:code|stamp)?)?|tc in|debut"),
    "end": re.compile(r"end(?: ?time)?|tc out|fin"),
    "speaker": re.compile(r"speakers?(?: name)?|name|who|locuteur|intervenant|nom|qui"),
    "text": re.compile(r"texte?|words|content|transcript(?:ion)?|dialogue|contenu|propos|paroles|verbatim"),
    "ours": re.compile(r"doubtful words|speaker confidence"),
}
_SECONDS = re.compile(r"\d{1,6}(?:[.,]\d*)?|[.,]\d+|\d[.,]\d+[Ee]\+0[0-5]")
_THOUSANDS = re.compile(r"(?<=\d)(?:[\s'’](?=\d{3})|,(?=\d{3}\.)|\.(?=\d{3},))")
_MIDNIGHT = re.compile(r"^12(?=:\d\d:\d\d(?:[.,]\d+)?\s?AM$)")
_STATED_DELIMITER = re.compile(r'"?sep=."?')
_MOST_SLIPS, _SLIPS_SHARE = 2, 0.2


@dataclass(frozen=True, slots=True)
class TableRow:
    text: str
    speaker: str = ""
    start: Seconds | None = None
    end: Seconds | None = None

    @property
    def as_line(self) -> str:
        stamps = (f"{t // 3600:.0f}:{t // 60 % 60:02.0f}:{t % 60:06.3f}" for t in self._times)
        return "\t".join(filter(None, (*stamps, self.speaker, self.text)))

    @property
    def _times(self) -> list[Seconds]:
        return [] if self.start is None else [self.start] if self.end is None else [self.start, self.end]


@dataclass(frozen=True, slots=True)
class TypedTable:
    above: Sequence[str]
    """The lines before the header."""
    rows: Sequence[TableRow]
    """The rows in the order in which they were said."""
    is_ours: bool

    @property
    def is_exact(self) -> bool:
        """Whether a program timed the rows, as their ends show. Their cells then hold no stamps."""
        return self.is_ours or _has_ends(self.rows)


def read_table(text: str) -> TypedTable | None:
    lines = text.split("\n")
    for place, line in enumerate(lines[:_MOST_LINES_ABOVE]):
        for delimiter in "\t,;" if len(line) <= _LONGEST_HEADER else "":
            header = line.rstrip(delimiter).split(delimiter)
            columns, is_spaced = _columns(header), delimiter != "\t" and f"{delimiter} " in line
            if len(columns) > 2 * is_spaced:  # "time, words" may have been said
                is_ours, is_from_word = "ours" in columns, line.endswith("\t")
                is_quoted = delimiter != "\t" or line.startswith('"') or (is_ours and not is_from_word)
                # A spreadsheet may have sorted the header in among the rows.
                above = [own for own in lines[:place] if not _STATED_DELIMITER.fullmatch(own)]
                first = next((n for n, own in enumerate(above) if _is_row(own.split(delimiter), columns)), len(above))
                cells = _cells([*above[first:], *lines[place + 1 :]], delimiter, is_quoted=is_quoted)
                if (last := len(header) - 1) == columns["text"]:  # the words may hold the delimiter
                    cells = ([*row[:last], delimiter.join(row[last:])] if row[last:] else row for row in cells)
                rows = [_row(row, columns) for row in cells if not _columns(row)]
                if ("start" in columns or is_ours) and not any(row.text for row in rows):
                    raise FormatError("is a table with no words in its column of text")
                return TypedTable(above[:first], _in_order(rows, is_ours=is_ours), is_ours)
    return None


def _columns(header: Sequence[str]) -> dict[str, int]:
    names = [fold(cell[:40]).replace("_", " ").strip('\ufeff"#: \t') for cell in header]
    found = {k: n for n, name in reversed(list(enumerate(names))) for k, own in _HEADERS.items() if own.fullmatch(name)}
    if "text" not in found and {"start", "end", "ours"} <= found.keys():
        raise FormatError("is a table without a column named text")
    return found if "text" in found and len(found) > 1 else {}


def _is_row(cells: Sequence[str], columns: dict[str, int]) -> bool:
    places = (columns.get(kind, len(cells)) for kind in ("start", "end"))
    return all(place < len(cells) and _time(cells[place].strip('" ')) is not None for place in places)


def _cells(lines: Sequence[str], delimiter: str, *, is_quoted: bool) -> Iterable[list[str]]:
    try:
        if is_quoted:
            return list(csv.reader((f"{line}\n" for line in lines), delimiter=delimiter))
        return (line.split(delimiter) for line in lines)
    except csv.Error as error:
        raise FormatError(f"is a table that cannot be read ({error}); check its quotation marks") from error


def _row(row: Sequence[str], columns: dict[str, int]) -> TableRow:
    """A row that is too short, such as a line after the table, is all text. A start is finer than a time."""
    if len(row) <= max(columns["text"], 1):
        return TableRow("\t".join(row))
    cells = dict.fromkeys(_HEADERS, "") | {kind: row[n].strip() for kind, n in columns.items() if n < len(row)}
    times = {kind: _time(cells[kind]) for kind in ("start", "time", "end")}
    for kind in ("start", "end"):
        if times[kind] is None and cells[kind] and cells["text"]:
            _log.warning("the %s '%s' in a table is not a time, and was passed over", kind, printable(cells[kind][:40]))
    start, end = times["time"] if times["start"] is None else times["start"], times["end"]
    if end is None and (stamp := re.match(STAMP, cells["start"] or cells["time"])):
        end = stamp_of(stamp[0]).end
    return TableRow(unguarded(cells["text"]), unguarded(" ".join(cells["speaker"].split())), start, end)


def _time(cell: str) -> Seconds | None:
    """Read seconds or a stamp, in any of the ways that a spreadsheet may show them."""
    if _SECONDS.fullmatch(number := _THOUSANDS.sub("", unicodedata.normalize("NFKC", cell[:40]))):
        return round(float(number.replace(",", ".")), 3)
    return stamp_of(found[0]).start if (found := re.match(STAMP, _MIDNIGHT.sub("0", cell))) else None


def _has_ends(rows: Sequence[TableRow]) -> bool:
    return 2 * sum(row.start is not None and row.end is not None for row in rows) >= sum(bool(row.text) for row in rows)


def _in_order(rows: Sequence[TableRow], *, is_ours: bool) -> Sequence[TableRow]:
    """Undo a spreadsheet's sorting. Where a typist gave only starts, a few that are out of order are slips."""
    starts = [row.start for row in rows if row.start is not None]
    voices = [name for name, _ in groupby(row.speaker for row in rows if row.speaker)]
    is_by_speaker = 1 < len(voices) == len(set(voices))
    is_shuffled = sum(after < before for before, after in pairwise(starts)) > max(
        _MOST_SLIPS, _SLIPS_SHARE * len(starts)
    )
    is_exact = is_ours or _has_ends(rows)
    if not (is_exact or is_by_speaker or is_shuffled):
        return rows
    return [row for _, row in sorted(_placed(rows, fills=is_exact and not is_ours), key=lambda pair: pair[0])]


def _placed(rows: Sequence[TableRow], *, fills: bool) -> Iterator[tuple[Seconds, TableRow]]:
    """A row without a start follows the one above. With `fills`, one without a speaker has that row's."""
    time, speaker = 0.0, ""
    for row in rows:
        time, speaker = time if row.start is None else row.start, row.speaker or speaker * fills
        yield time, replace(row, speaker=speaker)
