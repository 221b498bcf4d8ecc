"""Features of each word that come from asking the network about its tokens again."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from earmark.recognizer.model import Model
from earmark.recognizer.recognition import Recognition, sums_between
from earmark.recognizer.search import Emission
from earmark.units import Columns, Floats

_TINY = np.float32(1e-9)
_NEAR_FRAMES, _WIDE_FRAMES = 5, 10


def acoustic_features(model: Model, recognition: Recognition) -> tuple[Columns, Floats]:
    """Return the features, and the network's hidden state while it wrote each word."""
    token_table, blank = model.token_table, model.token_table.blank
    written = [[e for arc in word.arcs for e in recognition.spellings[arc].emissions] for word in recognition.words]
    emitted = [
        [e for e in own if token_table.spoken[e.token] or token_table.opens_word[e.token]] or own for own in written
    ]
    counts = np.array([len(own) for own in emitted])
    firsts = counts.cumsum() - counts
    tokens, times, durations, states = map(np.array, zip(*chain(*emitted), strict=True))
    frames, rows, twins = recognition.frames[times], np.arange(len(tokens)), token_table.other_case[tokens]

    def either_case(probabilities: Floats) -> Floats:
        return np.asarray(np.log(probabilities[rows, tokens] + probabilities[rows, twins] * (twins != tokens) + _TINY))

    def unless_blank(probabilities: Floats) -> Floats:
        return np.asarray(either_case(probabilities) - np.log(1 - probabilities[:, blank] + 1e-6))

    distribution, lengths = model.join(frames, states)
    adapted, adapted_lengths = recognition.decoder.adapted(frames, states, distribution.copy(), lengths.copy())
    without_text, _ = model.join(frames, model.predict(np.array([blank]), model.initial_state[None]))
    pooled, rivals = either_case(distribution), adapted.copy()
    rivals[rows, tokens] = rivals[rows, twins] = rivals[:, blank] = 0
    by_token = {
        "token": np.log(distribution[rows, tokens] + _TINY),
        "pooled": pooled,
        "unconstrained": np.log(distribution[rows, tokens] / distribution.max(axis=1) + _TINY),
        "certainty": (distribution * np.log(distribution + _TINY)).sum(axis=1),
        "tail": -np.log(np.sqrt(distribution).sum(axis=1)),
        "not_blank": -np.log(distribution[:, blank] + _TINY),
        "duration": np.log(lengths[rows, durations] + _TINY),
        "unheard": unless_blank(model.join(np.zeros_like(frames), states)[0]),
        "unread": unless_blank(without_text),
        "adapted": either_case(adapted),
        "adapted_not_blank": -np.log(adapted[:, blank] + _TINY),
        "adapted_duration": np.log(adapted_lengths[rows, durations] + _TINY),
        "margin": either_case(adapted) - np.log(rivals.max(axis=1) + _TINY),
        "no_rival": -np.log(rivals.sum(axis=1) + _TINY),
    }
    columns: Columns = {"tokens": counts.astype(float)}
    columns |= {"first_token": pooled[firsts], "last_token": pooled[firsts + counts - 1]}
    for name, values in by_token.items():
        columns[f"{name}_min"] = np.minimum.reduceat(values, firsts)
        columns[f"{name}_mean"] = np.add.reduceat(values, firsts) / counts
    columns["likelihood"] = np.add.reduceat(pooled, firsts)
    weakest = np.lexsort((by_token["tail"], np.repeat(firsts, counts)))[firsts]
    activation = model.activation(frames, states)
    layers = activation, frames, recognition.hidden[times]
    means = [np.add.reduceat(layer, firsts) / counts[:, None] for layer in layers]
    vectors = np.concatenate([activation[weakest], *means], axis=1, dtype=np.float32)
    return columns | _passed_over(recognition, [*chain(*written)]), vectors


def _passed_over(recognition: Recognition, emissions: Sequence[Emission]) -> Columns:
    """Sum what else the frames between tokens would have written, which shows overlapping speech and lost words."""
    tokens, times, _, states = zip(*emissions, strict=True)
    between = np.setdiff1d(np.arange(recognition.first_frame, times[-1]), times)
    mass = np.zeros(len(recognition.frames))
    if len(between):
        coming = np.searchsorted(times, between)
        others, _ = recognition.decoder.join(recognition.frames[between], np.array(states)[coming])
        others[np.arange(len(between)), np.array(tokens)[coming]] = 0
        mass[between] = others @ np.array(recognition.decoder.token_table.spoken, np.float32)
    first, last = recognition.frame_spans
    spans = {
        "inside": (first, last),
        "before": (first - _NEAR_FRAMES, first),
        "after": (last, last + _NEAR_FRAMES),
        "around": (first - _NEAR_FRAMES - _WIDE_FRAMES, last + _WIDE_FRAMES),
    }
    return {f"passed_{name}": sums_between(mass, *span) for name, span in spans.items()}
