"""What the estimator knows of each word: Senay et al.'s acoustic, linguistic and graph features, and more.

No feature looks further than `HORIZON` past its word's end, except those whose name starts with `LATER`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from math import log

import numpy as np
from rapidfuzz.distance import Indel

from earmark.confidence import measures
from earmark.lattice.confusion import Reading
from earmark.options import ETA, NEIGHBOURHOOD
from earmark.recognizer.model import Model
from earmark.recognizer.recognition import Recognition
from earmark.recognizer.search import FRAME_SECONDS, Emission
from earmark.recognizer.words import BestWord
from earmark.text.ngrams import shipped_ngrams, tokenize
from earmark.text.words import word_key
from earmark.units import Columns, Floats, Integers

HORIZON = NEIGHBOURHOOD
MISSING = -99.0
LATER = "later_"

_LINGUISTIC = ("trigram", "unigram", "ngram_order", "perplexity", "rival_trigram", "rival_unigram", "later_trigram")

_Trigrams = list[list[str]]
_TINY = 1e-9


@dataclass(frozen=True)
class Evidence:
    columns: Columns
    vectors: Floats
    """The network's hidden state while it wrote each word."""
    readings: list[list[Reading]]


def gather(model: Model, recognition: Recognition) -> Evidence:
    """Return the features, hidden states and rival readings of a recognition's words. It must have at least one."""
    acoustic, vectors = _acoustic_features(model, recognition)
    graph, readings = _graph_features(recognition)
    columns = acoustic | graph | _linguistic_features(recognition, readings) | _surface_features(recognition)
    return Evidence(_with_neighbours(columns, recognition.ends), vectors, readings)


def _acoustic_features(model: Model, recognition: Recognition) -> tuple[Columns, Floats]:
    token_table = model.token_table

    def emissions_of(word: BestWord) -> Sequence[Emission]:
        """Return the word's tokens without its punctuation, unless that leaves none."""
        emissions = (emission for arc in word.arcs for emission in recognition.spellings[arc].emissions)
        spoken = [e for e in emissions if token_table.spoken[e.token] or token_table.opens_word[e.token]]
        return spoken or recognition.spellings[word.arcs[0]].emissions

    emitted = [emissions_of(word) for word in recognition.words]
    counts = np.array([len(own) for own in emitted])
    firsts = counts.cumsum() - counts
    tokens, times, durations, states = map(np.array, zip(*chain(*emitted), strict=True))
    frames, rows = recognition.frames[times], np.arange(len(tokens))
    distribution, lengths = model.join(frames, states)
    without_audio, _ = model.join(np.zeros_like(frames), states)

    def either_case(probabilities: Floats) -> Floats:
        twins = token_table.other_case[tokens]
        return np.asarray(np.log(probabilities[rows, tokens] + probabilities[rows, twins] * (twins != tokens) + _TINY))

    pooled = either_case(distribution)
    by_token = {
        "token": np.log(distribution[rows, tokens] + _TINY),
        "pooled": pooled,
        "unconstrained": np.log(distribution[rows, tokens] / distribution.max(axis=1) + _TINY),
        "certainty": (distribution * np.log(distribution + np.float32(_TINY))).sum(axis=1),
        "tail": -np.log(np.sqrt(distribution).sum(axis=1)),
        "not_blank": -np.log(distribution[:, token_table.blank] + _TINY),
        "duration": np.log(lengths[rows, durations] + _TINY),
        "unheard": either_case(without_audio) - np.log(1 - without_audio[:, token_table.blank] + 1e-6),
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
    return columns, np.concatenate([activation[weakest], *means], axis=1, dtype=np.float32)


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


def _linguistic_features(recognition: Recognition, readings: list[list[Reading]]) -> Columns:
    model = shipped_ngrams(recognition.language)
    if model is None:
        return dict.fromkeys(_LINGUISTIC, np.full(len(readings), MISSING))
    history = [".", "."]
    own: list[_Trigrams] = []
    rivals: list[_Trigrams] = []
    for word, others in zip(recognition.words, readings, strict=True):
        tokens = tokenize(word.text)
        rival = next((" ".join(reading.words) for reading in others if reading.words), "")
        for found, text in ((own, tokens), (rivals, tokenize(rival))):
            run = history[-2:] + ([token for token in text if token != "."] or ["?"])
            found.append([run[place : place + 3] for place in range(len(run) - 2)])
        history += tokens

    def scored(words: list[_Trigrams]) -> tuple[Floats, Floats, Integers]:
        firsts = np.cumsum([0] + [len(trigrams) for trigrams in words[:-1]])
        in_context, alone, order = model.score([trigram for trigrams in words for trigram in trigrams])
        total = np.add.reduceat(in_context, firsts)
        return total, np.minimum.reduceat(alone, firsts), np.minimum.reduceat(order, firsts)

    (trigram, unigram, order), (rival_trigram, rival_unigram, _) = scored(own), scored(rivals)
    contested = [any(reading.words for reading in others) for others in readings]
    values = (
        trigram,
        unigram,
        order.astype(float),
        -_recent_mean(trigram, 3),
        np.where(contested, trigram - rival_trigram, MISSING),
        np.where(contested, unigram - rival_unigram, MISSING),
        np.append((trigram - unigram)[1:], 0),
    )
    return dict(zip(_LINGUISTIC, values, strict=True))


def _surface_features(recognition: Recognition) -> Columns:
    words, starts, ends = recognition.words, recognition.starts, recognition.ends
    letters = np.array([sum(character.isalnum() for character in word.text) for word in words], float)
    mid_sentence = [False] + [word.text[-1] not in ".?!" for word in words[:-1]]
    frames = np.minimum(np.rint(starts / FRAME_SECONDS).astype(int), len(recognition.speech) - 1)
    return {
        "letters": letters,
        "seconds": ends - starts,
        "pace": (ends - starts) / np.maximum(letters, 1),
        "pause_before": np.minimum(starts - np.append(-1, ends[:-1]), 1),
        "pause_after": np.minimum(np.append(starts[1:], np.inf) - ends, HORIZON),
        "speech": recognition.speech[frames],
        "name": np.logical_and([word.text[0].isupper() for word in words], mid_sentence).astype(float),
        "number": np.array([any(character.isdigit() for character in word.text) for word in words], float),
    }


def _with_neighbours(columns: Columns, ends: Floats) -> Columns:
    """Add columns that tell how sure the words around each word are, since errors come in runs."""
    added: Columns = {}
    soon = np.append(ends[1:] <= ends[:-1] + HORIZON, False)
    for name in ("pooled_min", "tail_min", "local"):
        values = columns[name]
        following = np.append(values[1:], MISSING)
        added[f"previous_{name}"] = np.append(MISSING, values[:-1])
        added[f"recent_{name}"] = _recent_mean(values, 8)
        if name != "local":  # the next word's local measure looks beyond this word's horizon
            added[f"next_{name}"] = np.where(soon, following, MISSING)
        added[f"later_next_{name}"] = following
        added[f"later_coming_{name}"] = _recent_mean(values[::-1], 8)[::-1]
    return columns | added


def _recent_mean(values: Floats, count: int) -> Floats:
    sums = np.convolve(values, np.ones(count))[: len(values)]
    return np.asarray(sums / np.minimum(np.arange(1, len(values) + 1), count))
