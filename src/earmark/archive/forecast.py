"""Keeping every recording's predictions up to date with the archive around it.

Predictions are always made on the recogniser's original words; `outlook` takes the corrections into account.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from earmark.archive import outlook
from earmark.archive.features import Collection
from earmark.archive.outlook import SLOT, Span
from earmark.archive.parallel import spread
from earmark.archive.settings import Settings
from earmark.archive.slots import Slots
from earmark.archive.sounds import sound_keys
from earmark.archive.store import Original, Store, pack
from earmark.console import tracked
from earmark.runtime import usable_cores

_SEGMENTS_A_PROCESS = 4000
_SEGMENTS_A_BATCH = 200


@dataclass(frozen=True)
class _Forecast:
    segment: int
    start: float
    end: float
    indexability: float
    sounds: str
    slots: bytes
    passages: list[Span]


def collection_around(store: Store, recordings: Sequence[int], settings: Settings) -> Collection:
    """The archive's statistics, for the terms of those recordings."""
    with store.reading():
        texts = store.rows(
            "SELECT terms FROM segments WHERE recording IN (SELECT value FROM json_each(?))", pack(recordings)
        )
        terms = list({term for (text,) in texts for term in text.split()})
        holding = store.rows(
            "SELECT term, holding FROM terms WHERE term IN (SELECT value FROM json_each(?))", pack(terms)
        )
        segments, length = store.rows("SELECT total(segments), total(terms) FROM recordings")[0]
    return Collection(max(int(segments), 1), max(length, 1) / max(segments, 1), dict(holding), settings.background)


def bring_up_to_date(store: Store, recordings: Sequence[tuple[int, int]]) -> None:
    """Predict these recordings, each given with its number of segments. Each batch is committed as it is done."""
    settings, batches = Settings.of(store), list(_batches(recordings))
    size = int(store.value("SELECT total(segments) FROM recordings"))

    def jobs() -> Iterator[tuple[list[Original], Collection, Settings]]:
        for batch in batches:
            yield (
                [store.original(recording) for recording in batch],
                collection_around(store, batch, settings),
                settings,
            )

    processes = min(usable_cores(), sum(count for _, count in recordings) // _SEGMENTS_A_PROCESS)
    for results in tracked(spread(_forecast_all, jobs(), processes), "Predicting", len(batches)):
        with store.writing():
            for recording, forecasts in results.items():
                _keep(store, recording, forecasts, size)


def _batches(recordings: Sequence[tuple[int, int]]) -> Iterator[list[int]]:
    batch, size = [], 0
    for recording, count in recordings:
        batch.append(recording)
        if (size := size + count + 1) >= _SEGMENTS_A_BATCH or recording == recordings[-1][0]:
            yield batch
            batch, size = [], 0


def _forecast_all(job: tuple[list[Original], Collection, Settings]) -> dict[int, list[_Forecast]]:
    return {original.recording: list(_forecast(original, *job[1:])) for original in job[0]}


def _forecast(original: Original, collection: Collection, settings: Settings) -> Iterator[_Forecast]:
    transcript = original.transcript()
    if not transcript.segments:
        return
    slots = Slots.of(transcript)
    prediction = settings.predictor.predict(slots, transcript.gaps, collection)
    table = np.empty(len(slots.words), SLOT)
    table["start"], table["end"] = np.rint(1000 * slots.start), np.rint(1000 * slots.end)
    table["wrong"], table["damage"] = prediction.wrong, prediction.damage
    table["spoken"] = [bool(word.text) for word in slots.words]
    predicted = prediction.indexability[settings.method].round(4).tolist()
    for number, segment in enumerate(transcript.segments):
        own = table[slots.bounds[number] : slots.bounds[number + 1]]
        doubtful = outlook.doubtful_words(segment.words, own)
        keys = sound_keys([word.text for word in segment.words], doubtful, slots.languages[number])
        passages = outlook.passages(own, ())
        yield _Forecast(
            original.segments[number], segment.start, segment.end, predicted[number], keys, own.tobytes(), passages
        )


def _keep(store: Store, recording: int, forecasts: list[_Forecast], size: int) -> None:
    with store.writing() as database:
        query = "SELECT id, checked != '[]' FROM segments WHERE recording = ?"
        checked = dict(database.execute(query, (recording,)).fetchall())
        if checked.keys() != {forecast.segment for forecast in forecasts}:  # changed meanwhile, by another program
            return
        database.executemany(
            "INSERT OR REPLACE INTO forecasts VALUES (?, ?, ?, ?, ?, ?, NULL, ?, ?)",
            [
                (f.segment, recording, f.start, f.end, f.indexability, f.indexability, f.sounds, f.slots)
                for f in forecasts
            ],
        )
        outlook.keep_passages(database, recording, {forecast.segment: forecast.passages for forecast in forecasts})
        damage = sum(span[2] for forecast in forecasts for span in forecast.passages)
        query = "UPDATE recordings SET forecast_among = ?, predicted_damage = ? WHERE id = ?"
        database.execute(query, (size, damage, recording))
        for segment in (segment for segment, done in checked.items() if done):
            outlook.revise_segment(database, segment)
        outlook.revise_recording(database, recording)
        database.execute("INSERT INTO changes (recording) VALUES (?)", (recording,))
