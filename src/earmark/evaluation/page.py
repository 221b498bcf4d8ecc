"""The self-contained web page, with tables and plots, on which every report is written."""

from collections.abc import Iterable, Sequence
from html import escape
from io import StringIO

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE, GREY, ORANGE = "#1049c4", "#7a808a", "#c2571a"

_STYLE = """
body { max-width: 56rem; margin: 2.5rem auto; padding: 0 1rem; font: 1rem/1.5 system-ui, sans-serif; color: #1d2026; }
h1 { margin-bottom: 0.2rem; line-height: 1.2; overflow-wrap: anywhere; } h2 { margin-top: 2.5rem; }
figcaption, thead { color: #5b616c; }
.conclusion { padding: 0.1rem 1rem; border-left: 4px solid #1049c4; background: #f3f5fa; }
.table { overflow-x: auto; margin: 1rem 0; background: linear-gradient(#fff, #fff) right / 1rem 100% no-repeat local,
  linear-gradient(to left, #0003, #0000) right / 1rem 100% no-repeat; }
dt { font-weight: 600; } dd { margin: 0 0 0.5rem; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 0.4rem 1.5rem 0.4rem 0; border-bottom: 1px solid #e3e1da; text-align: left; }
th { font-weight: normal; }
.plots { display: flex; flex-wrap: wrap; gap: 2rem; } figure { flex: 1 1 20rem; margin: 0; }
svg { width: 100%; max-width: 34rem; height: auto; }
@media (max-width: 36rem) { table { font-size: 0.85rem; } th, td { padding-right: 0.6rem; } }
"""


def page(title: str, summary: str, body: str) -> str:
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta name="viewport" content="width=device-width, initial-scale=1"><title>{escape(title)}</title>'
        f"<style>{_STYLE}</style></head><body><main><h1>{escape(title)}</h1><p>{escape(summary)}</p>"
        f"{body}</main></body></html>\n"
    )


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return an HTML table in which the first cell of each row is that row's heading."""
    body = "".join(
        f'<tr><th scope="row">{escape(label)}</th>{"".join(f"<td>{escape(cell)}</td>" for cell in cells)}</tr>'
        for label, *cells in rows
    )
    header = "".join(f"<th>{escape(head)}</th>" for head in heads)
    whole = f"<table><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table>"
    return f'<div class="table" tabindex="0">{whole}</div>'


def paragraphs(*texts: str) -> str:
    return "".join(f"<p>{escape(text)}</p>" for text in texts if text)


def conclusion(sentences: Iterable[str]) -> str:
    return f'<h2>Conclusion</h2><div class="conclusion">{paragraphs(*sentences)}</div>'


def glossary(meanings: Iterable[tuple[str, str]]) -> str:
    return f"<dl>{''.join(f'<dt>{escape(term)}</dt><dd>{escape(meaning)}</dd>' for term, meaning in meanings)}</dl>"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def new_axes(xlabel: str, ylabel: str, size: tuple[float, float] = (4.6, 4.4)) -> Axes:
    axes = Figure(figsize=size, layout="constrained").subplots()
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.grid(color="#e9e7e1")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def svg(axes: Axes) -> str:
    text, figure = StringIO(), axes.figure
    assert isinstance(figure, Figure)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": axes.get_xlabel()}):
        figure.savefig(text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return text.getvalue()[text.getvalue().index("<svg") :]


def figure(axes: Axes, caption: str) -> str:
    image = f'<div role="img" aria-label="{caption}">{svg(axes)}</div>'
    return f"<figure>{image}<figcaption>{caption}</figcaption></figure>"
