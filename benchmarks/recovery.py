"""Whether the queue repairs more of the lasting damage, which no guess of the search makes up for, by predicting it.

    python benchmarks/recovery.py FOLDER [strong unscored weak en fr]
    python benchmarks/recovery.py FOLDER fit

The sets are those of `names.py`. `fit` makes `recovery.npz` from their training parts, after `fit_guesses.py`.
"""

import sys
from functools import cache
from pathlib import Path

import lightgbm
import numpy as np
from common import row
from fit_guesses import SETS, TREES
from names import numbers_of, opened, words_said

from earmark.archive.prediction import recovery
from earmark.archive.prediction.features import describe
from earmark.archive.prediction.passages import cut_passages, effort
from earmark.archive.prediction.settings import PredictionSettings
from earmark.archive.search.ranking import TOP
from earmark.boosting.export import export_trees
from earmark.evaluation.indexability.experiment import collection_of, joined
from earmark.evaluation.indexability.truth import Truth
from earmark.system.model_files import flattened, save_arrays

EFFORTS = 0.02, 0.1  # shares of a full check


def measured(archive, recordings, language):
    """Each position's true damage and lasting damage, and the statistics that predictions need."""
    truth, said = Truth(recordings, density=40), words_said(archive, recordings, language)
    numbers = [number for recording in recordings for number in numbers_of(archive, recording)]
    written = archive.store.terms.document_frequencies(said)

    @cache
    def guessed(term):
        has_room = term in said and written.get(term, 0) < TOP
        return {hit.segment for hit in archive.search(said[term].text, TOP) if hit.match != "exact"} if has_room else ()

    damage, lasting = truth.blame()[1], truth.blame(lambda segment, term: numbers[segment] in guessed(term))[1]
    return damage, lasting, collection_of(truth, PredictionSettings())


def repaired(recordings, predicted, true):
    """The share of each true damage that lies in the passages which a queue made from the prediction puts first."""
    start, end = (np.concatenate([getattr(r.positions, side) for r in recordings]) for side in ("start", "end"))
    bounds = np.cumsum([0, *(size for recording in recordings for size in np.diff(recording.positions.bounds))])
    passages = []
    for own in map(slice, bounds[:-1], bounds[1:]):
        middles = (start[own] + end[own]) / 2
        for low, high, gain in cut_passages(start[own], end[own], predicted[own]):
            inside, seconds = (low <= middles) & (middles <= high), float(effort(high - low))
            passages.append((gain / seconds, seconds, *(damage[own][inside].sum() / damage.sum() for damage in true)))
    _, spent, *shares = np.cumsum(sorted(passages, reverse=True), axis=0).T
    full = effort(end[bounds[1:] - 1] - start[bounds[:-1]]).sum()
    return [f"{share:.1%}" for own in shares for share in np.interp(EFFORTS, spent / full, own)]


def fit_trees(columns, damage, lasting):
    rows, table = damage > 0, np.column_stack(list(columns.values()))
    data = lightgbm.Dataset(table[rows], np.clip(1 - lasting[rows] / damage[rows], 0, 1), weight=damage[rows] / 40)
    return export_trees(
        [lightgbm.train(TREES | {"objective": "cross_entropy", "num_leaves": 12}, data, 120)], list(columns)
    )


def fit(folder):
    tables, damages = [], []
    for name in SETS:
        with opened(folder, name) as (archive, recordings, language):
            *true, collection = measured(archive, recordings, language)
        tables += [describe(r.positions, r.transcript.gaps, collection)[0] for r in recordings]
        damages.append(true)
    save_arrays(
        recovery.SHIPPED_MODEL, recovery.FORMAT, flattened({"trees": fit_trees(joined(tables), *np.hstack(damages))})
    )


def main(folder, names):
    row("Set", "Lasting", "Order", *(f"{kind} at {share:.0%}" for kind in ("All", "Lasting") for share in EFFORTS))
    for name in names or ("strong", "unscored", "weak", "en", "fr"):
        with opened(folder, name) as (archive, recordings, language):
            damage, lasting, collection = measured(archive, recordings, language)
        found = [PredictionSettings().predictor.predict(r.positions, r.transcript.gaps, collection) for r in recordings]
        for order in ("damage", "lasting"):
            predicted = np.concatenate([getattr(prediction, order) for prediction in found])
            row(name, f"{lasting.sum() / damage.sum():.0%}", order, *repaired(recordings, predicted, (damage, lasting)))


if __name__ == "__main__":
    fit(Path(sys.argv[1])) if sys.argv[2:] == ["fit"] else main(Path(sys.argv[1]), sys.argv[2:])
