"""The indexability experiment as text, and as one self-contained page with the paper's table and figure."""

from collections.abc import Iterator
from textwrap import fill

from matplotlib.axes import Axes

from earmark.evaluation.indexability.experiment import METHOD_LABELS, THRESHOLD_PERCENTS, Evaluation
from earmark.evaluation.indexability.simulation import EFFORTS
from earmark.evaluation.page import (
    BLUE,
    GREY,
    ORANGE,
    conclusion,
    counted,
    figure,
    glossary,
    new_axes,
    page,
    paragraphs,
    table,
)

_LINE_STYLES = {
    "constant": (GREY, ":"),
    "mc": (ORANGE, "--"),
    "ics": ("#8a4fb5", "-."),
    "mc+ics": ("#14866d", "--"),
    "ours": (BLUE, "-"),
    "Random order": (GREY, ":"),
    "Lowest confidence first": (ORANGE, "--"),
    "Expected errors per second": ("#8a4fb5", "-."),
    "The queue as first printed": (BLUE, "-"),
    "With learning": ("#5b9bf0", "--"),
    "With learning and fix-everywhere": ("#14866d", "-"),
    "Oracle, by segment": ("#1d2026", "--"),
    "Oracle, by passage": ("#1d2026", ":"),
}
_PREDICTORS = {
    "constant": "The same guess for every segment",
    "mc": "Mean confidence: how sure the recogniser was of the words",
    "ics": "Semantic compacity: how often the words occur together elsewhere",
    "mc+ics": "Both of those",
    "ours": "earmark's own, from many features of each word and pause",
}
_ORDERS = {
    "Random order": "Whole segments, by chance.",
    "Lowest confidence first": "Whole segments, starting where the recogniser was least sure.",
    "Expected errors per second": "Whole segments, starting where earmark expects the most wrong words for the effort.",
    "The queue as first printed": "The short passages of earmark's correction queue, in its first order.",
    "With learning": "The same queue, which reorders itself after each correction.",
    "With learning and fix-everywhere": "That, and also checking the other places offered for each correction.",
    "Oracle, by segment": "Whole segments, ordered with knowledge of the true text, which no real tool has.",
    "Oracle, by passage": "Short passages, ordered with that knowledge.",
}
_INDEXABILITY = (
    "A segment is a short stretch of a recording. Its indexability says how well searches find it despite its "
    "transcription errors: 100% if it is found just as its true text would be, and 0% if those searches all miss it."
)
_ERRORS = (
    "The typical error is the root mean square (RMS) of the gap between predicted and true indexability, in points. "
    "The relative error (the distortion, D) is the mean gap as a share of the true value, where that is not 0. "
    "Lower is better."
)


def _summary(result: Evaluation) -> str:
    source = "drawn from the true text" if result.sampled else "from your log"
    return (
        f"{counted(result.recordings, 'recording')}, {result.segments:,} segments, and {result.queries:,} queries "
        f"{source}. The {len(result.true):,} segments that a query finds have a mean indexability of "
        f"{result.true.mean():.1%}."
    )


def _conclusions(result: Evaluation) -> Iterator[str]:
    points = {name: 100 * rms for name, (_, rms) in result.table().items()}
    errors = {name: f"{value:.1f} points" for name, value in points.items()}

    def compared(method: str, other: str, name: str) -> str:
        _, low, high = result.gain(method, other)
        clear = (low > 0 or high < 0) and abs(points[method] - points[other]) >= 0.1
        verdict = "not clearly different from" if not clear else "better than" if low > 0 else "worse than"
        interval = f"; 95% interval of the change in error: {-high:+z.0%} to {-low:+z.0%}"
        meaningful = points[other] >= 1 and low > -10  # a ratio to an error near 0 says nothing
        return f"{verdict} {name} ({errors[other]}{interval * meaningful})"

    yield f"earmark's predictions of indexability are typically off by {errors['ours']}."
    yield f"That is {compared('ours', 'constant', 'one guess for every segment')}."
    yield f"It is {compared('ours', 'mc', 'mean confidence')}."
    yield (
        f"Mean confidence with semantic compacity is off by {errors['mc+ics']}, "
        f"which is {compared('mc+ics', 'mc', 'mean confidence alone')}."
    )
    if repaired := result.at_a_tenth():
        yield (
            "In a simulation with a tenth of the effort of checking everything, the correction queue repairs "
            f"{repaired['With learning']:.0%} of the lost or wrongly added search results, and a random order repairs "
            f"{repaired['Random order']:.0%}."
        )


def _error_rows(result: Evaluation) -> list[tuple[str, ...]]:
    rows = result.table().items()
    return [(METHOD_LABELS[name], _PREDICTORS[name], f"{100 * rms:.2f}", f"{100 * d:.2f}") for name, (d, rms) in rows]


def _repair_rows(result: Evaluation) -> list[tuple[str, ...]]:
    return [(name, f"{share:.1%}") for name, share in result.at_a_tenth().items()]


def write_summary(result: Evaluation) -> str:
    rows = [("Predictor", "", "RMS", "D"), *_error_rows(result)]
    lines = [f"{fill(text, 100)}\n" for text in (_summary(result), _INDEXABILITY, " ".join(_conclusions(result)))]
    lines += [*(f"{name:<10}{rms:>7}{d:>8}  {about}".rstrip() for name, about, rms, d in rows), "", fill(_ERRORS, 100)]
    if result.repaired:
        lines += ["", "Search damage repaired with a tenth of a full check's effort, in simulation:"]
        lines += [f"{name:<36}{share:>8}" for name, share in _repair_rows(result)]
    return "\n".join(lines) + "\n"


def write_page(result: Evaluation, title: str) -> str:
    classified = _classification_plot(result, 0, "Well classified (%)")
    f_measures = _classification_plot(result, 1, "F-measure (%)")
    body = (
        paragraphs(_INDEXABILITY)
        + conclusion(_conclusions(result))
        + "<h2>How far off each predictor is</h2>"
        + table(("Predictor", "What it is", "Typical error", "Relative error (%)"), _error_rows(result))
        + paragraphs(
            _ERRORS,
            "earmark's predictor is used as it is. The others were fitted to these references, by five-fold "
            "cross-validation, which favours them.",
        )
        + "<h2>Telling good segments from poor ones</h2>"
        + paragraphs("A segment is called poor if its indexability is under a threshold. Higher lines are better.")
        + '<div class="plots">'
        + figure(classified, "The share of segments that are rightly called good or poor.")
        + figure(f_measures, "The F-measure is 100% when all the poor segments, and no others, are called poor.")
        + "</div>"
    )
    if result.repaired:
        body += (
            "<h2>What to correct first: a simulation</h2>"
            + paragraphs(
                "Search damage is the number of search results that the errors lose or wrongly add. A simulated "
                "archivist, who makes no mistake, spends on each item its audio, 3 s at least, plus 2 s. A full check "
                "spends that on every segment."
            )
            + figure(_repair_plot(result), "Search damage repaired against effort, for each order of work.")
            + table(("Order of work", "Repaired with a tenth of the effort"), _repair_rows(result))
            + glossary((name, _ORDERS[name]) for name in result.repaired)
        )
    return page(title, _summary(result), body)


def _classification_plot(result: Evaluation, measure: int, label: str) -> Axes:
    axes = new_axes("Indexability threshold (%)", label)
    for name in result.predicted:
        values = [100 * value for value in result.classification(name)[measure]]
        colour, dashes = _LINE_STYLES[name]
        axes.plot(THRESHOLD_PERCENTS, values, color=colour, linestyle=dashes, label=METHOD_LABELS[name])
    axes.legend(frameon=False)
    return axes


def _repair_plot(result: Evaluation) -> Axes:
    axes = new_axes("Effort (% of a full check)", "Search damage repaired (%)", (4.6, 6))
    for name, curve in sorted(result.repaired.items(), key=lambda item: -item[1][-1]):
        colour, dashes = _LINE_STYLES[name]
        axes.plot(100 * EFFORTS, 100 * curve, color=colour, linestyle=dashes, label=name)
    axes.set(xlim=(0, 100 * EFFORTS[-1]), ylim=(0, 100))
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(0, -0.15))
    return axes
