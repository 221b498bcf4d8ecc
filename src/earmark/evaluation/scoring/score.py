"""The errors in words and in speakers, and the quality of the confidences, with bootstrap intervals."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from earmark.errors import EarmarkError
from earmark.evaluation.scoring.compare import EXPECTED, SUBSTITUTED, every_word
from earmark.evaluation.scoring.metrics import confidence_metrics
from earmark.evaluation.scoring.trials import Trial
from earmark.transcript import Seconds
from earmark.units import Booleans, Floats, Integers

_RESAMPLES = 1000
_BLOCK_WORDS = 60  # errors come in runs, so the bootstrap draws whole utterances, or blocks of the long ones

_WORD_LABELS = {
    "wer": "Word error rate",
    "eer": "Equal error rate",
    "auc": "Area under the ROC curve",
    "average_precision": "Average precision on errors",
    "nce": "Normalised cross-entropy",
    "calibration_error": "Calibration error",
    "marked_precision": "Marked words that are wrong",
    "marked_recall": "Wrong words that are marked",
}
_SPEAKER_LABELS = {
    "der": "Diarisation error rate",
    "missed_speech": "Missed speech",
    "false_alarm": "False alarm",
    "speaker_confusion": "Speaker confusion",
    "wrong_speaker": "Words with the wrong speaker",
}
LABELS = _WORD_LABELS | _SPEAKER_LABELS
_PERCENTAGES = ("wer", "eer", "marked_precision", "marked_recall", *_SPEAKER_LABELS)


@dataclass(frozen=True, slots=True)
class Estimate:
    """A measured value and its 95% interval. The interval's ends are NaN if the text is too short to have one."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class RecordingSpeakers:
    """The number of speakers on each side, and the diarisation error rate, which is None if nobody spoke."""

    reference: int
    hypothesis: int
    der: float | None


@dataclass(frozen=True, slots=True)
class Speakers:
    """What the speaker figures were measured on."""

    collar: Seconds
    speech_seconds: Seconds
    scored_words: int
    recordings: dict[str, RecordingSpeakers]

    @property
    def counts(self) -> dict[str, int]:
        """Return the numbers of speakers, added up over the recordings."""
        found = self.recordings.values()
        return {"reference": sum(r.reference for r in found), "hypothesis": sum(r.hypothesis for r in found)}

    @property
    def summary(self) -> str:
        numbers = "Speakers: {reference:,} in the reference and {hypothesis:,} in the hypothesis".format(**self.counts)
        if len(self.recordings) > 1:
            right = sum(found.reference == found.hypothesis for found in self.recordings.values())
            numbers += f"; the number is right in {right:,} of {len(self.recordings):,} recordings"
        collar = f"a collar of {self.collar:g} s on either side" if self.collar else "no collar"
        return f"{numbers}.\n{self.speech_seconds:,.0f} s of speech are scored, overlaps included, with {collar}."


@dataclass(frozen=True)
class Score:
    """A hypothesis's errors against its reference, and the quality of its confidences."""

    normalization: str
    words: int
    """The number of words in the reference, after normalisation. It is 0 if only speakers were scored."""
    substitutions: int
    deletions: int
    insertions: int
    figures: dict[str, Estimate]
    """The figures by name, such as `wer` for the word error rate. One that cannot be measured is absent."""
    confidences: Floats = field(repr=False)
    right: Booleans = field(repr=False)
    speakers: Speakers | None = None
    """None unless the reference has speakers and the hypothesis has times."""

    def as_json(self) -> dict[str, Any]:
        """Return the counts, the figures and their intervals as plain data. An absent figure is None."""
        names = "normalization", "words", "substitutions", "deletions", "insertions"
        counts = {name: getattr(self, name) for name in names}
        values = dict.fromkeys(LABELS) | {name: figure.value for name, figure in self.figures.items()}
        intervals = {name: [f.low, f.high] for name, f in self.figures.items() if np.isfinite(f.low)}
        speakers = self.speakers and self.speakers.counts | {"overlap": "scored"} | asdict(self.speakers)
        return counts | {"scored_words": len(self.right)} | values | {"intervals": intervals, "speakers": speakers}

    def rows(self) -> list[tuple[str, str, str]]:
        """Return each figure's label, value and 95% interval, as text for a table."""
        rows = []
        for name, figure in self.figures.items():
            shown = ("{:.1%}" if name in _PERCENTAGES else "{:.3f}").format
            too_short = "too few words" if name in _WORD_LABELS else "too little speech"
            interval = f"{shown(figure.low)} to {shown(figure.high)}" if np.isfinite(figure.low) else too_short
            rows.append((LABELS[name], shown(figure.value), interval))
        return rows

    @property
    def summary(self) -> str:
        """Return a few sentences that give the counts of words, of errors and of speakers."""
        errors = f"{self.substitutions:,} substituted, {self.deletions:,} deleted, {self.insertions:,} inserted"
        how = "word for word" if self.normalization == "literal" else "as spoken"
        judged = f"{len(self.right):,} recognised words have a confidence"
        words = [f"{self.words:,} reference words, compared {how}: {errors}.\n{judged}."] if self.words else []
        return "\n".join(words + ([self.speakers.summary] if self.speakers else []))


def score_trials(trials: Iterable[Trial]) -> Score:
    blocks: list[Integers] = []
    judged: list[tuple[int, float, bool, bool]] = []
    literal = False
    for trial in trials:
        comparison, literal = trial.compare(), trial.language is None
        for place, (word, right) in enumerate(zip(every_word(trial.hypothesis), comparison.right, strict=True), 1):
            if right is not None and word.confidence is not None:
                judged.append((len(blocks) + place // _BLOCK_WORDS, word.confidence, right, word.doubtful))
        blocks += list(np.add.reduceat(comparison.counts, range(0, len(comparison.counts), _BLOCK_WORDS)))
    counts = np.array(blocks).reshape(-1, 4)
    if not counts[:, EXPECTED].any():
        raise EarmarkError("the reference has no words, so there is no error rate")
    table = np.array(judged).reshape(-1, 4)
    block_of = table[:, 0].astype(int)
    kinds, kind_of = np.unique(table[:, 1:], axis=0, return_inverse=True)  # identical words are measured once
    confidences, is_right, marked = kinds[:, 0], kinds[:, 1] == 1, kinds[:, 2] == 1

    def measure(repeats: Floats) -> list[float]:
        """Return the figures of `_WORD_LABELS` for a sample that holds each block `repeats` times."""
        totals, weights = repeats @ counts, np.bincount(kind_of, repeats[block_of], len(kinds)).astype(float)
        wrong, quality = weights * ~is_right, confidence_metrics(confidences, is_right, weights)
        caught = wrong[marked].sum() if marked.any() else np.nan
        with np.errstate(invalid="ignore", divide="ignore"):
            error_rate = totals[SUBSTITUTED:].sum() / totals[EXPECTED]
            return [error_rate, *quality.values(), caught / weights[marked].sum(), caught / wrong.sum()]

    figures = _estimates(_WORD_LABELS, measure, len(counts))
    words, substitutions, deletions, insertions = counts.sum(axis=0).tolist()
    normalization = "literal" if literal else "spoken"
    return Score(normalization, words, substitutions, deletions, insertions, figures, table[:, 1], table[:, 2] == 1)


def speaker_figures(seconds: Floats, words: Floats) -> dict[str, Estimate]:
    """Return the figures of `_SPEAKER_LABELS`, from the blocks of `time_errors` and of `word_errors`."""

    def measure_time(repeats: Floats) -> list[float]:
        speech, *errors = repeats @ seconds
        return [error / speech if speech else np.nan for error in (sum(errors), *errors)]

    def measure_words(repeats: Floats) -> list[float]:
        scored, wrong = repeats @ words
        return [wrong / scored if scored else np.nan]

    *of_time, of_words = _SPEAKER_LABELS
    return _estimates(of_time, measure_time, len(seconds)) | _estimates([of_words], measure_words, len(words))


def _estimates(names: Iterable[str], measure: Callable[[Floats], list[float]], blocks: int) -> dict[str, Estimate]:
    """Measure the figures, and again on resamplings of the blocks for their intervals. NaN figures are left out."""
    rng = np.random.default_rng(0)
    samples = (np.bincount(rng.integers(blocks, size=blocks), minlength=blocks) * 1.0 for _ in range(_RESAMPLES))
    resampled = np.array(list(map(measure, samples)))
    return {
        name: Estimate(float(value), *(_interval(draws) if blocks > 1 else (np.nan, np.nan)))
        for name, value, draws in zip(names, measure(np.ones(blocks)), resampled.T, strict=True)
        if np.isfinite(value)
    }


def _interval(draws: Floats) -> list[float]:
    return list(map(float, np.percentile(draws[np.isfinite(draws)], [2.5, 97.5])))
