"""A study's answers and their scores, as a spreadsheet."""

import csv
import io
from collections.abc import Sequence

from earmark.study.design import Design
from earmark.study.scoring import Scored

_COLUMNS = """participant hearing text modality finished seconds errors words error_rate right_answers questions
    helpful difficult rewritten"""


def write_csv(design: Design, scored: Sequence[Scored]) -> bytes:
    """Return a row for each text that anyone started. The byte-order mark tells spreadsheets that it is UTF-8."""
    file, most = io.StringIO(), max(len(text.questions) for text in design.texts)
    writer = csv.writer(file)
    numbered = (f"{name}_{n + 1}" for name in ("answer", "right") for n in range(most))
    writer.writerow([*_COLUMNS.split(), *numbered, "wrong_words"])
    for s in scored:
        r = s.response
        row = [r.participant, r.hearing, _safe_cell(design.texts[r.text].name), design.modalities[r.modality]]
        row += [
            int(r.finished),
            None if r.seconds is None else round(r.seconds),
            s.errors,
            s.words,
            f"{s.error_rate:.4f}",
        ]
        row += [sum(s.right), len(s.right), r.helpful, r.difficult]
        row += map(_safe_cell, [r.rewritten, *(r.answers + [""] * most)[:most]])
        row += [*map(int, s.right), *[""] * (most - len(s.right))]
        writer.writerow([*row, _safe_cell(", ".join(map(str, s.mistakes)))])
    return file.getvalue().encode("utf-8-sig", "replace")


def _safe_cell(cell: str) -> str:
    """Put text on one line, with an apostrophe wherever a spreadsheet could start a formula, even after a `;`."""
    parts = " ".join("".join(c if c.isprintable() else " " for c in cell).split()).split(";")
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(tuple("=+-@＝＋－＠")) else part for part in parts)
