"""A table for spreadsheets, with a row for each segment, in the form of RFC 4180."""

import csv
import re
from io import StringIO
from statistics import fmean

from earmark.captions.marks import check_oracle, segment_spans, with_gaps
from earmark.formats.text import plain, time_stamp
from earmark.options import Style
from earmark.text.words import printable, split_punctuation
from earmark.transcript import Transcript

_COLUMNS = ("time", "start", "end", "speaker", "text", "confidence", "doubtful_words", "speaker_confidence")
_CELL_START = "(?:^|(?<=;))"
"""A cell also starts after a semicolon, for a spreadsheet that is set to a language with decimal commas."""
_FORMULA = r"""(?='*[\s"]*[-+=@－＋＝＠])"""
_BEFORE_FORMULA, _GUARD = re.compile(_CELL_START + _FORMULA), re.compile(f"{_CELL_START}'{_FORMULA}")


def write_csv(transcript: Transcript, style: Style) -> str:
    check_oracle(transcript, style)
    table = csv.writer(text := StringIO())
    table.writerow(_COLUMNS)
    for segment, gaps in with_gaps(transcript):
        if spans := segment_spans(segment, gaps, transcript, style):
            start, end = spans[0].start, max(span.end for span in spans)
            scores = [word.confidence for word in segment.words if word.confidence is not None]
            doubtful = " ".join(split_punctuation(word.text)[1] for word in segment.words if word.doubtful)
            when = time_stamp(start), _number(start), _number(end)
            said = _as_text(segment.speaker or ""), _as_text(" ".join(map(plain, spans)))
            trust = _number(fmean(scores) if scores else None), _as_text(doubtful), _number(segment.speaker_confidence)
            table.writerow([*when, *said, *trust])
    return text.getvalue()


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"


def _as_text(cell: str) -> str:
    """Put an apostrophe in front of anything that a spreadsheet would take for a formula."""
    return _BEFORE_FORMULA.sub("'", printable(cell))


def unguarded(cell: str) -> str:
    """Remove the apostrophes that keep a spreadsheet from taking the cell for a formula."""
    return _GUARD.sub("", cell)
