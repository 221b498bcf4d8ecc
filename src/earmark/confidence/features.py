"""What the estimator knows of each word: Senay et al.'s acoustic, linguistic and graph features, and more.

No feature looks further than `context.HORIZON` past its word's end, except those whose name starts with `LATER`.
"""

from dataclasses import dataclass, replace
from math import log

import numpy as np
from rapidfuzz.distance import Indel

from earmark.confidence import measures
from earmark.confidence.acoustic import acoustic_features
from earmark.confidence.context import HORIZON, MISSING, context_features
from earmark.lattice.confusion import Reading
from earmark.options import ETA, NEIGHBOURHOOD
from earmark.recognizer.model import Model
from earmark.recognizer.recognition import Recognition, sums_between
from earmark.recognizer.search import FRAME_SECONDS
from earmark.recognizer.words import BestWord
from earmark.text.words import word_key
from earmark.transcript import Seconds, Word
from earmark.units import Columns, Floats

LATER = "later_"
SETTLING = ("waited", "passes", "earlier_posterior")
"""A live word's age in seconds, how many passes in a row have heard it, and its posterior in the pass before."""

_TINY = 1e-9


@dataclass(frozen=True)
class Evidence:
    """All that is known of a run of words, with a row for each."""

    words: list[Word]
    columns: Columns
    vectors: Floats
    """The network's hidden state while it wrote each word."""
    readings: list[list[Reading]]

    def __getitem__(self, rows: slice) -> "Evidence":
        columns = {name: values[rows] for name, values in self.columns.items()}
        return Evidence(self.words[rows], columns, self.vectors[rows], self.readings[rows])

    def __add__(self, later: "Evidence") -> "Evidence":
        columns = {name: np.concatenate([self.columns[name], values]) for name, values in later.columns.items()}
        vectors = np.concatenate([self.vectors, later.vectors])
        return Evidence(self.words + later.words, columns, vectors, self.readings + later.readings)


def gather(model: Model, recognition: Recognition, offset: Seconds = 0, earlier: Evidence | None = None) -> Evidence:
    """Return the evidence on a recognition's words, of which it must have at least one. Its audio starts at `offset`.

    In a live stream, `earlier` is the evidence on the words just before.
    """
    acoustic, vectors = acoustic_features(model, recognition)
    graph, readings = _graph_features(recognition)
    own = Evidence(recognition.timed_words(offset), acoustic | graph | _speech_features(recognition), vectors, readings)
    run = earlier + own if earlier else own
    context = context_features(run.words, run.readings, run.columns, recognition.language)
    unsettled = dict.fromkeys(SETTLING, np.full(len(run.words), MISSING))
    return replace(run, columns=run.columns | context | unsettled)[-len(own.words) :]


def when_settled(evidence: Evidence, history: Floats) -> Evidence:
    """Add how each live word came to be final. Its row has the values of `SETTLING`."""
    return replace(evidence, columns=evidence.columns | dict(zip(SETTLING, history.T, strict=True)))


def _speech_features(recognition: Recognition) -> Columns:
    """Tell what the speech detector heard in and around each word."""
    speech, (first, last) = recognition.speech, recognition.frame_spans
    return {
        "speech": speech[np.minimum(first, len(speech) - 1)],
        "speech_mean": sums_between(speech, first, last) / np.maximum(last - first, 1),
        "speech_before": sums_between(speech, np.append(recognition.first_frame, last[:-1]), first),
        "later_speech_after": sums_between(speech, last, np.append(first[1:], len(speech))),
        "later_frames": np.full(len(first), float(len(speech))),
        "later_frames_left": (len(speech) - last).astype(float),
    }


def _graph_features(recognition: Recognition) -> tuple[Columns, list[list[Reading]]]:
    graph, words = recognition.graph, recognition.words
    last_arcs = [word.arcs[-1] for word in words]
    starts, ends = recognition.starts, recognition.ends
    sub_graphs = list(measures.neighbourhoods(graph, last_arcs, NEIGHBOURHOOD, HORIZON))
    readings = measures.rival_readings(graph, [word.arcs for word in words], sub_graphs)
    rows = [_slot_features(word, others) for word, others in zip(words, readings, strict=True)]
    columns: Columns = {name: np.array([row[name] for row in rows], float) for name in rows[0]}
    columns["local"] = measures.local_confidence(graph, last_arcs, sub_graphs, ETA)
    columns["local_wide"] = measures.local_confidence(graph, last_arcs, sub_graphs, 4 * ETA)
    columns["frame_synchronous"] = measures.frame_synchronous_confidence(graph, last_arcs)
    columns["arc"] = graph.scores[last_arcs]
    columns["arc_per_frame"] = graph.scores[last_arcs] * FRAME_SECONDS / np.maximum(ends - starts, FRAME_SECONDS)
    columns["later_sentence"] = measures.sentence_confidence(graph, last_arcs)
    return columns, readings


def _slot_features(word: BestWord, others: list[Reading]) -> dict[str, float]:
    own = max(1 - sum(reading.probability for reading in others), _TINY)
    rival = next((reading for reading in others if reading.words), None)
    return {
        "slot": own,
        "alternatives": len(others),
        "slot_entropy": -sum(share * log(share) for share in (own, *(reading.probability for reading in others))),
        "no_word": sum(reading.probability for reading in others if not reading.words),
        "more_words": sum(reading.probability for reading in others if len(reading.words) > len(word.arcs)),
        "rival": rival.probability if rival else 0,
        "rival_likeness": Indel.normalized_similarity(word_key(word.text), "".join(rival.words)) if rival else MISSING,
    }
