"""A simulated archivist, who listens to whatever a queue proposes and types the reference without a mistake.

Effort is the time that this takes. A full check is the effort of listening to every segment.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from earmark.archive.documents import tokens_in, words_within
from earmark.archive.ingest.packed import Packed
from earmark.archive.ingest.recordings import store_recordings
from earmark.archive.prediction.forecast import bring_up_to_date
from earmark.archive.prediction.passages import cut_passages, effort
from earmark.archive.prediction.predictor import Prediction
from earmark.archive.prediction.settings import PredictionSettings
from earmark.archive.records import Offer
from earmark.archive.review.corrections import correct
from earmark.archive.review.offers import offers
from earmark.archive.review.queue import queue
from earmark.archive.search.index import Index
from earmark.archive.storage.files import SourceFile
from earmark.archive.storage.store import Store
from earmark.evaluation.indexability.truth import Truth
from earmark.system.console import tracked
from earmark.system.scratch import scratch_folder
from earmark.text.terms import analyse, terms_of
from earmark.transcript import Seconds, Word
from earmark.units import Floats

EFFORTS = np.linspace(0, 0.25, 51)  # the shares of a full check's effort at which the repair is measured

_TIME_TOLERANCE_SECONDS = 0.15


@dataclass(frozen=True, slots=True)
class _Step:
    """One piece of work: the effort that it takes, and the words that it leaves in its segment."""

    effort: Seconds
    segment: int
    words: Sequence[Word]


def simulate_queues(truth: Truth, predictions: Sequence[Prediction], settings: PredictionSettings) -> dict[str, Floats]:
    """Return, for each order of work, the share of the search damage that is repaired at each of `EFFORTS`."""
    archivist, damage = _Archivist(truth), truth.outcome.damage
    confidence = np.array([_mean_confidence(segment.words) for segment in archivist.segments])
    predicted = zip(truth.recordings, predictions, strict=True)
    errors = np.concatenate([np.bincount(recording.positions.segment, p.wrong) for recording, p in predicted])
    true_damages = np.split(truth.blame()[1], np.cumsum([len(p.wrong) for p in predictions]))
    orders = {
        "Random order": archivist.by_segment(np.random.default_rng(0).random(len(damage))),
        "Lowest confidence first": archivist.by_segment(-confidence) if np.isfinite(confidence).any() else None,
        "Expected errors per second": archivist.by_segment(errors / archivist.efforts),
        "The queue as first printed": archivist.by_passage([prediction.lasting for prediction in predictions]),
        "With learning": archivist.by_review(settings, fixing=False),
        "With learning and fix-everywhere": archivist.by_review(settings, fixing=True),
        "Oracle, by segment": archivist.by_segment(damage / archivist.efforts),
        "Oracle, by passage": archivist.by_passage(true_damages),
    }
    return {name: archivist.curve(steps) for name, steps in tracked(orders.items(), "Simulating") if steps}


def _mean_confidence(words: Sequence[Word]) -> float:
    known = [word.confidence for word in words if word.confidence is not None]
    return sum(known) / len(known) if known else np.nan


class _Archivist:
    """The orders in which the archivist may work. Segments are numbered from 0 through all the recordings."""

    def __init__(self, truth: Truth) -> None:
        self._truth = truth
        self.segments = [segment for recording in truth.recordings for segment in recording.transcript.segments]
        self._said = [words for recording in truth.recordings for words in recording.said]
        self._languages = [language for recording in truth.recordings for language in recording.positions.languages]
        positions = [recording.positions for recording in truth.recordings]
        self.efforts = effort(np.concatenate([s.end[s.bounds[1:] - 1] - s.start[s.bounds[:-1]] for s in positions]))
        """A segment's effort includes any pause after it that may hide speech, so a full check repairs everything."""

    def curve(self, steps: Iterable[_Step]) -> Floats:
        """Return the share of the damage repaired at each of `EFFORTS`, measuring it anew after every step."""
        taken, spent, full = [], [0.0], self.efforts.sum()
        for step in steps:
            taken.append(step)
            spent.append(spent[-1] + step.effort / full)
            if spent[-1] >= EFFORTS[-1]:
                break
        versions = [tokens_in(step.words, self._languages[step.segment]) for step in taken]
        after = self._truth.retrieval.compare(versions, np.array([step.segment for step in taken])).damage
        damage, repaired = self._truth.outcome.damage.copy(), [0.0]
        for step, left in zip(taken, after, strict=True):
            repaired.append(repaired[-1] + damage[step.segment] - left)
            damage[step.segment] = left
        return np.asarray(np.interp(EFFORTS, spent, repaired) / self._truth.outcome.damage.sum())

    def by_segment(self, priorities: Floats) -> Iterator[_Step]:
        return (_Step(self.efforts[n], n, self._said[n]) for n in np.argsort(-priorities, kind="stable").tolist())

    def by_passage(self, damages: Sequence[Floats]) -> Iterator[_Step]:
        """Correct the passages of a queue made once from these damages, the greatest gain for the effort first."""
        cuts = [
            list(cut_passages(r.positions.start[low:high], r.positions.end[low:high], damage[low:high]))
            for r, damage in zip(self._truth.recordings, damages, strict=False)
            for low, high in zip(r.positions.bounds, r.positions.bounds[1:], strict=False)
        ]
        passages = [(n, *cut) for n, own in enumerate(cuts) for cut in own]
        items = [(gain / float(effort(end - start)), n, start, end) for n, start, end, gain in passages]
        current = [list(segment.words) for segment in self.segments]
        for _, n, start, end in sorted(items, reverse=True):
            current[n][words_within(current[n], start, end)] = self._said_between(n, start, end)
            yield _Step(float(effort(end - start)), n, tuple(current[n]))

    def by_review(self, settings: PredictionSettings, *, fixing: bool) -> Iterator[_Step]:
        """Work on a real archive, whose queue learns from each correction. With `fixing`, also listen to every other
        place that is offered for the same correction, and accept the offers that are right."""
        with scratch_folder() as folder, closing(Store(folder / "trial", create=True, durable=False)) as store:
            settings.keep(store)
            for number, recording in enumerate(self._truth.recordings):
                store_recordings(store, SourceFile(Path(str(number)), 0, 0, ""), [Packed.of(recording.transcript)])
            bring_up_to_date(store, store.recordings.due_for_prediction())
            index = Index(store)
            while items := queue(store, np.inf, 1):
                (item,) = items
                typed = " ".join(word.text for word in self._said_between(item.segment - 1, item.start, item.end))
                correction = correct(store, [(item, typed)])
                yield _Step(item.effort, item.segment - 1, store.segments.get(item.segment).words)
                for offer in offers(store, index, correction) if fixing else []:
                    if self._is_right(offer):
                        correct(store, [(offer, offer.replacement)])
                    yield _Step(offer.effort, offer.segment - 1, store.segments.get(offer.segment).words)

    def _said_between(self, segment: int, start: Seconds, end: Seconds) -> list[Word]:
        return [word for word in self._said[segment] if start <= word.start <= end]

    def _is_right(self, offer: Offer) -> bool:
        language = self._languages[offer.segment - 1]
        start, end = offer.start - _TIME_TOLERANCE_SECONDS, offer.end + _TIME_TOLERANCE_SECONDS
        said = set(terms_of(tokens_in(self._said_between(offer.segment - 1, start, end), language)))
        old, new = (set(terms_of(analyse(text.split(), language))) for text in (offer.text, offer.replacement))
        return new <= said and not (old - new) & said
