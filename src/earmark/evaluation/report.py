"""A score as one self-contained page, with its DET and reliability plots."""

from html import escape
from io import StringIO
from statistics import NormalDist

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from earmark.confidence.thresholds import Tradeoff
from earmark.evaluation.metrics import reliability
from earmark.evaluation.score import Score

BLUE, GREY = "#1049c4", "#7a808a"

_PERCENTS = (0.1, 1, 5, 10, 20, 40, 60, 80, 95)
_MOST_POINTS = 1500
_STYLE = """
body { max-width: 56rem; margin: 2.5rem auto; padding: 0 1rem; font: 1rem/1.5 system-ui, sans-serif; color: #1d2026; }
h1 { margin-bottom: 0.2rem; overflow-wrap: anywhere; } p, figcaption, thead, td + td { color: #5b616c; }
table { border-collapse: collapse; margin: 1.5rem 0; font-variant-numeric: tabular-nums; }
th, td { padding: 0.4rem 1.5rem 0.4rem 0; border-bottom: 1px solid #e3e1da; text-align: left; }
th { font-weight: normal; } th + td { font-weight: 600; }
.plots { display: flex; flex-wrap: wrap; gap: 2rem; } figure { flex: 1 1 20rem; margin: 0; }
svg { width: 100%; height: auto; }
"""


def write_report(score: Score, title: str) -> str:
    rows = "".join(
        f'<tr><th scope="row">{label}</th><td>{value}</td><td>{span}</td></tr>' for label, value, span in score.rows()
    )
    plots = "<p>The plots need confidences, with some words right and some wrong.</p>"
    if "eer" in score.figures:
        plots = _figure(
            _det(score), "Detection error trade-off. Lower and further left is better; the dot is the equal error rate."
        )
        plots += _figure(
            _reliability(score),
            "Reliability. On the diagonal, a confidence is a true probability. Larger dots hold more words.",
        )
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta name="viewport" content="width=device-width, initial-scale=1"><title>{escape(title)}</title>'
        f"<style>{_STYLE}</style></head><body><main><h1>{escape(title)}</h1><p>{score.summary}</p>"
        f"<table><thead><tr><th>Figure</th><th>Value</th><th>95% interval</th></tr></thead>"
        f"<tbody>{rows}</tbody></table>"
        f'<div class="plots">{plots}</div></main></body></html>\n'
    )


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


def _figure(axes: Axes, caption: str) -> str:
    return (
        f'<figure><div role="img" aria-label="{caption}">{svg(axes)}</div><figcaption>{caption}</figcaption></figure>'
    )


def _det(score: Score) -> Axes:
    deviate = np.vectorize(lambda share: NormalDist().inv_cdf(min(max(share, 1e-5), 1 - 1e-5)))
    curve = Tradeoff.measure(score.confidences, score.right)
    kept = np.unique(np.geomspace(1, len(curve.recall), _MOST_POINTS).astype(int) - 1)
    ticks, labels = deviate(np.array(_PERCENTS) / 100), [f"{percent:g}" for percent in _PERCENTS]
    axes = new_axes("Right words marked (%)", "Wrong words missed (%)")
    axes.plot(ticks, ticks, color=GREY, linestyle=":")
    axes.plot(deviate(curve.false_alarms[kept]), deviate(1 - curve.recall[kept]), color=BLUE)
    axes.plot(*[deviate(score.figures["eer"].value)] * 2, "o", color=BLUE)
    axes.set(
        xticks=ticks, yticks=ticks, xticklabels=labels, yticklabels=labels, xlim=ticks[[0, -1]], ylim=ticks[[0, -1]]
    )
    return axes


def _reliability(score: Score) -> Axes:
    claimed, observed, shares = reliability(score.confidences, score.right, np.ones(len(score.right)))
    axes = new_axes("Confidence", "Share of words that are right")
    axes.plot([0, 1], [0, 1], color=GREY, linestyle=":")
    axes.plot(claimed, observed, color=BLUE)
    axes.scatter(claimed, observed, s=12 + 300 * np.sqrt(shares), color=BLUE, clip_on=False)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    return axes
