"""Keeping every recording's predictions up to date with the archive around it.

Predictions are always made on the recogniser's original words; `feedback` takes the corrections into account.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from earmark.archive.prediction import feedback
from earmark.archive.prediction.features import Collection
from earmark.archive.prediction.positions import Positions
from earmark.archive.prediction.settings import PredictionSettings
from earmark.archive.search.entries import guess_entries
from earmark.archive.storage.forecasts import Forecast, PassageRow
from earmark.archive.storage.originals import Original
from earmark.archive.storage.positions import POSITION, error_probabilities
from earmark.archive.storage.recordings import RecordingSize
from earmark.archive.storage.store import Store
from earmark.system.console import tracked
from earmark.system.processes import parallel_map, usable_cores

_SEGMENTS_PER_PROCESS = 4000
_SEGMENTS_PER_BATCH = 200

_Predicted = tuple[Forecast, list[PassageRow]]
_Job = tuple[list[Original], Collection, PredictionSettings]


def bring_up_to_date(store: Store, recordings: Sequence[RecordingSize]) -> None:
    """Predict these recordings. Each batch is committed as it is done."""
    settings, batches = PredictionSettings.of(store), list(_batches(recordings))
    size = store.recordings.totals().segments
    jobs = (_job(store, batch, settings) for batch in batches)
    processes = min(usable_cores(), sum(recording.segments for recording in recordings) // _SEGMENTS_PER_PROCESS)
    for results in tracked(parallel_map(_forecast_all, jobs, processes), "Predicting", len(batches)):
        with store.writing():
            for recording, forecasts in results.items():
                _store_forecasts(store, recording, forecasts, size)
            if recordings[-1].id in results:
                feedback.calibrate(store, [recording.id for recording in recordings])


def _batches(recordings: Sequence[RecordingSize]) -> Iterator[list[int]]:
    batch, size = [], 0
    for recording in recordings:
        batch.append(recording.id)
        if (size := size + recording.segments + 1) >= _SEGMENTS_PER_BATCH or recording == recordings[-1]:
            yield batch
            batch, size = [], 0


def _job(store: Store, batch: Sequence[int], settings: PredictionSettings) -> _Job:
    """Read all that another process needs to predict a batch of recordings."""
    originals = [Original.read(store, recording) for recording in batch]
    with store.reading():
        terms = {term for text in store.segments.terms(batch).values() for term in text.split()}
        frequencies, totals = store.terms.document_frequencies(terms), store.recordings.totals()
    segments = max(totals.segments, 1)
    return originals, Collection(segments, max(totals.terms, 1) / segments, frequencies, settings.background), settings


def _forecast_all(job: _Job) -> dict[int, list[_Predicted]]:
    originals, collection, settings = job
    return {original.recording: list(_forecast(original, collection, settings)) for original in originals}


def _forecast(original: Original, collection: Collection, settings: PredictionSettings) -> Iterator[_Predicted]:
    transcript = original.transcript()
    if not transcript.segments:
        return
    positions = Positions.of(transcript)
    prediction = settings.predictor.predict(positions, transcript.gaps, collection)
    table = np.empty(len(positions.words), POSITION)
    table["start"], table["end"] = np.rint(1000 * positions.start), np.rint(1000 * positions.end)
    table["wrong"], table["damage"], table["lasting"] = prediction.wrong, prediction.damage, prediction.lasting
    table["spoken"] = [bool(word.text) for word in positions.words]
    predicted = prediction.indexability[settings.method].round(4).tolist()
    for number, (stored, segment) in enumerate(zip(original.segments, transcript.segments, strict=True)):
        own = table[positions.bounds[number] : positions.bounds[number + 1]]
        entries = guess_entries(segment.words, error_probabilities(segment.words, own), positions.languages[number])
        forecast = Forecast(stored, segment.start, segment.end, predicted[number], entries, own.tobytes())
        yield forecast, feedback.passages(own, ())


def _store_forecasts(store: Store, recording: int, predicted: list[_Predicted], size: int) -> None:
    checked, passages = store.segments.which_checked(recording), {f.segment: rows for f, rows in predicted}
    if checked.keys() != passages.keys():  # Another program has changed the recording meanwhile.
        return
    store.forecasts.replace(recording, (forecast for forecast, _ in predicted))
    store.forecasts.set_passages(recording, passages)
    store.recordings.set_predicted(recording, size, sum(row.damage for rows in passages.values() for row in rows))
    for segment in (segment for segment, done in checked.items() if done):
        feedback.revise_segment(store, recording, segment)
    feedback.revise_recording(store, recording)
    store.changes.log(recording)
