"""Giving recognised words their confidence and their alternatives."""

from dataclasses import replace

from earmark.boosting.trees import probability
from earmark.confidence.estimator import VARIANTS, load_estimator
from earmark.confidence.features import Evidence, gather
from earmark.confidence.measures import alternatives, measure_words
from earmark.options import Confidence
from earmark.recognizer.model import Model
from earmark.recognizer.recognition import Recognition
from earmark.transcript import Seconds, Word


class ConfidenceJudge:
    def __init__(self, chosen: Confidence) -> None:
        self._chosen = chosen
        self._estimator = load_estimator(chosen.estimator)
        self.tradeoff = self._estimator.tradeoffs[chosen.measure]

    def __call__(
        self, model: Model, recognition: Recognition, offset: Seconds, evidence: Evidence | None = None
    ) -> list[Word]:
        if not recognition.words:
            return []
        graph, spellings, chosen = recognition.graph, recognition.spellings, self._chosen
        if chosen.measure in VARIANTS:
            evidence = evidence or gather(model, recognition)
            values = probability(self._estimator.log_odds(evidence.columns, evidence.vectors, chosen.measure))
            rivals = evidence.readings
        else:
            values, rivals = measure_words(graph, [word.arcs for word in recognition.words], chosen)
        offered = [alternatives(graph, others, lambda arc: spellings[arc].text) for others in rivals]
        judged = zip(recognition.timed_words(offset), values.tolist(), offered, strict=True)
        return [replace(word, confidence=round(value, 6), alternatives=others) for word, value, others in judged]
