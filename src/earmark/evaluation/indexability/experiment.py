"""The experiment of Senay et al.: how well is indexability predicted, on recordings whose true text is known?

The paper predicts from MC, the mean confidence of a segment's content words, and ICS, how well those words go together.
"""

import json
import logging
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from earmark.archive.ingest.pairing import untagged
from earmark.archive.prediction.features import Collection
from earmark.archive.prediction.predictor import INPUTS, inputs
from earmark.archive.prediction.settings import PredictionSettings
from earmark.archive.search.ranking import LONGEST_QUERY
from earmark.archive.storage.originals import Original
from earmark.archive.storage.renamings import safe_name
from earmark.archive.storage.store import Store
from earmark.errors import EarmarkError
from earmark.evaluation.indexability.perceptron import distortion, f_measure, fit_perceptron, rms, well_classified
from earmark.evaluation.indexability.simulation import EFFORTS, simulate_queues
from earmark.evaluation.indexability.truth import Checked, Truth
from earmark.evaluation.scoring.trials import read_references
from earmark.system.files import name_key, read_text
from earmark.text.terms import terms_of
from earmark.units import Columns, Floats, Integers

_log = logging.getLogger(__name__)

THRESHOLD_PERCENTS = tuple(range(10, 95, 5))
METHOD_LABELS = {"constant": "Constant", "mc": "MC", "ics": "ICS", "mc+ics": "MC + ICS", "ours": "earmark"}

_FOLDS, _RESAMPLES = 5, 1000
_MIN_SEGMENTS = 5


@dataclass(frozen=True)
class Evaluation:
    """The true and the predicted indexability of an archive's segments, as `Archive.evaluate` returns them."""

    recordings: int
    segments: int
    queries: int
    sampled: bool
    """Whether the queries were sampled from the references, for lack of a log."""
    true: Floats
    """The true indexability of each segment that some query finds."""
    groups: Integers
    """Each such segment's recording or, if recordings are few, its run of segments. Folds and resamples take groups."""
    predicted: dict[str, Floats]
    repaired: dict[str, Floats]
    """For each order of work, the share of the search damage that a simulated archivist repairs at each effort."""

    def table(self) -> dict[str, tuple[float, float]]:
        """Return each method's mean relative error (D) and root mean square error (RMS), as in the paper's Table 1."""
        return {name: (distortion(found, self.true), rms(found, self.true)) for name, found in self.predicted.items()}

    def gain(self, method: str, over: str) -> tuple[float, float, float]:
        """Return the share by which one method's RMS is lower than another's, and the ends of its 95% interval."""
        errors = np.array([np.bincount(self.groups, (self.predicted[m] - self.true) ** 2) for m in (method, over)])
        count = errors.shape[1]
        draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _RESAMPLES)
        sums = errors @ np.vstack([np.ones(count), draws]).T + 1e-12
        gains = 1 - np.sqrt(sums[0] / sums[1])
        low, high = np.quantile(gains[1:], [0.025, 0.975])
        return float(gains[0]), float(low), float(high)

    def classification(self, method: str) -> tuple[list[float], list[float]]:
        """Return the shares of segments well classified, and the F-measures, at thresholds from 10% to 90% by fives."""
        cases = [(self.predicted[method], self.true, percent / 100) for percent in THRESHOLD_PERCENTS]
        return [well_classified(*case) for case in cases], [f_measure(*case) for case in cases]

    def at_a_tenth(self) -> dict[str, float]:
        """Return, for each order of work, the share of the damage repaired with a tenth of a full check's effort."""
        return {name: float(np.interp(0.1, EFFORTS, curve)) for name, curve in self.repaired.items()}

    def as_json(self) -> dict[str, Any]:
        """Return the results as plain data for JSON, with None for a figure that is undefined."""
        methods = {}
        for name, (d, error) in self.table().items():
            classified, f_measures = self.classification(name)
            methods[name] = {"d": d, "rms": error, "well_classified": classified, "f_measure": f_measures}
        found: dict[str, Any] = {"recordings": self.recordings, "segments": self.segments, "queries": self.queries}
        found |= {"thresholds": THRESHOLD_PERCENTS, "methods": methods, "repaired_at_a_tenth": self.at_a_tenth()}
        return dict(json.loads(json.dumps(found), parse_constant=lambda _: None))


def with_references(store: Store, references: Path) -> list[Checked]:
    """Return the archive's recordings that have a reference, with their text as it was before any correction."""
    known = {name_key(safe_name(name)): reference for name, reference in read_references(references, None).items()}
    rows = store.recordings.with_text()
    if len(known) == len(rows) == 1:
        known = {name_key(rows[0].name): next(iter(known.values()))}
    found = [known.get(name_key(row.name)) or known.get(untagged(name_key(row.name))) for row in rows]
    matched = [(number, name, said) for (number, name, _), said in zip(rows, found, strict=True) if said]
    if not matched:
        raise EarmarkError(f"{references}: names none of the archive's recordings; `earmark archive list` shows them")
    if len(matched) < len(rows):
        _log.warning("%d of the %d recordings have no reference, and are left out", len(rows) - len(matched), len(rows))
    return [Checked.of(name, Original.read(store, number).transcript(), said.words) for number, name, said in matched]


def read_queries(path: Path) -> list[str]:
    """Read a log that has one query on each line, either as plain text or as a JSON object with a `query`."""
    lines = [(number, line.strip()) for number, line in enumerate(read_text(path).split("\n"), 1) if line.strip()]
    queries = []
    for number, line in lines:
        try:
            query = json.loads(line)["query"] if lines[0][1].startswith("{") else line
        except (ValueError, KeyError, TypeError, RecursionError):
            query = None
        if not isinstance(query, str) or len(query) > LONGEST_QUERY:
            raise EarmarkError(
                f"{path}: line {number} should be a query of {LONGEST_QUERY:,} characters at most, "
                'as text or, like the first line, as {"query": …}'
            )
        queries.append(query)
    return queries


def collection_of(truth: Truth, settings: PredictionSettings) -> Collection:
    terms = [terms_of(tokens) for tokens in truth.heard]
    document_frequency = Counter(term for own in terms for term in set(own))
    return Collection(len(terms), max(sum(map(len, terms)), 1) / len(terms), document_frequency, settings.background)


def joined(tables: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def evaluate(store: Store, references: Path, queries: Path | None, *, simulate: bool) -> Evaluation:
    """Run the experiment. It favours the baselines, since only they are fitted here, by cross-validation."""
    recordings, settings = with_references(store, references), PredictionSettings.of(store)
    truth = Truth(recordings, None if queries is None else read_queries(queries))
    true = truth.outcome.indexability
    if (known := np.isfinite(true)).sum() < _MIN_SEGMENTS:
        raise EarmarkError(f"the queries find only {known.sum()} segments; the experiment needs {_MIN_SEGMENTS}")
    collection = collection_of(truth, settings)
    predictions = [settings.predictor.predict(r.positions, r.transcript.gaps, collection) for r in recordings]
    columns = joined([prediction.segments for prediction in predictions])
    groups = np.repeat(np.arange(len(recordings)), [len(recording.said) for recording in recordings])[known]
    if len(set(groups)) < _FOLDS:
        groups = np.arange(known.sum()) * min(2 * _FOLDS, known.sum()) // known.sum()
    groups = np.unique(groups, return_inverse=True)[1]
    known_columns = {name: column[known] for name, column in columns.items()}
    predicted = dict(_baselines(known_columns, true[known], groups % _FOLDS))
    predicted["ours"] = np.concatenate([prediction.indexability["ours"] for prediction in predictions])[known]
    repaired = simulate_queues(truth, predictions, settings) if simulate and truth.outcome.damage.any() else {}
    count = math.ceil(truth.retrieval.weights.sum())
    return Evaluation(len(recordings), len(true), count, queries is None, true[known], groups, predicted, repaired)


def _baselines(columns: Columns, true: Floats, folds: Integers) -> Iterator[tuple[str, Floats]]:
    yield "constant", np.array([true[folds != fold].mean() for fold in range(_FOLDS)])[folds]
    for method in INPUTS:
        table, predicted = inputs(columns, method), np.zeros(len(true))
        for fold in range(_FOLDS):
            predicted[folds == fold] = fit_perceptron(table[folds != fold], true[folds != fold])(table[folds == fold])
        yield method, predicted
