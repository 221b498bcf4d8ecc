"""A score as a web page, with plots of the detection error trade-off (DET) and of the confidences' reliability."""

from statistics import NormalDist

import numpy as np
from matplotlib.axes import Axes

from earmark.confidence.thresholds import Tradeoff
from earmark.evaluation.page import BLUE, GREY, figure, new_axes, page, table
from earmark.evaluation.scoring.metrics import reliability
from earmark.evaluation.scoring.score import Score

_TICK_PERCENTS = (0.1, 1, 5, 10, 20, 40, 60, 80, 95)
_MAX_PLOTTED_POINTS = 1500
_DET_CAPTION = "Detection error trade-off. Lower and further left is better; the dot is the equal error rate."
_RELIABILITY_CAPTION = "Reliability. On the diagonal, a confidence is a true probability. Larger dots hold more words."
_SPEAKERS_NOTE = (
    "The diarisation error rate is the sum of missed speech, false alarms (a speaker found where there is none) and "
    "confusion (speech given to the wrong speaker), each as a share of the time spoken."
)


def write_report(score: Score, title: str) -> str:
    plots = "<p>The plots need confidences, with some words right and some wrong.</p>" * bool(score.words)
    if "eer" in score.figures:
        plots = figure(_det_plot(score), _DET_CAPTION) + figure(_reliability_plot(score), _RELIABILITY_CAPTION)
    figures = table(("Figure", "Value", "95% interval"), score.rows())
    return page(title, score.summary, f'{figures}<div class="plots">{plots}</div>{_speakers(score)}')


def _speakers(score: Score) -> str:
    if score.speakers is None:
        return ""
    rows = (
        (name, str(found.reference), str(found.hypothesis), "no speech" if found.der is None else f"{found.der:.1%}")
        for name, found in score.speakers.recordings.items()
    )
    heads = "Recording", "Speakers in the reference", "In the hypothesis", "Diarisation error rate"
    return f"<h2>Speakers</h2><p>{_SPEAKERS_NOTE}</p>{table(heads, rows)}"


def _det_plot(score: Score) -> Axes:
    deviate = np.vectorize(lambda share: NormalDist().inv_cdf(min(max(share, 1e-5), 1 - 1e-5)))
    curve = Tradeoff.measure(score.confidences, score.right)
    kept = np.unique(np.geomspace(1, len(curve.recall), _MAX_PLOTTED_POINTS).astype(int) - 1)
    ticks, labels = deviate(np.array(_TICK_PERCENTS) / 100), [f"{percent:g}" for percent in _TICK_PERCENTS]
    axes = new_axes("Right words marked (%)", "Wrong words missed (%)")
    axes.plot(ticks, ticks, color=GREY, linestyle=":")
    axes.plot(deviate(curve.false_alarms[kept]), deviate(1 - curve.recall[kept]), color=BLUE)
    axes.plot(*[deviate(score.figures["eer"].value)] * 2, "o", color=BLUE)
    limits = ticks[[0, -1]]
    axes.set(xticks=ticks, yticks=ticks, xticklabels=labels, yticklabels=labels, xlim=limits, ylim=limits)
    return axes


def _reliability_plot(score: Score) -> Axes:
    claimed, observed, shares = reliability(score.confidences, score.right, np.ones(len(score.right)))
    axes = new_axes("Confidence", "Share of words that are right")
    axes.plot([0, 1], [0, 1], color=GREY, linestyle=":")
    axes.plot(claimed, observed, color=BLUE)
    axes.scatter(claimed, observed, s=12 + 300 * np.sqrt(shares), color=BLUE, clip_on=False)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    return axes
