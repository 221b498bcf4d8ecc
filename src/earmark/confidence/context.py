"""Features of each word that depend on the words around it."""

from collections.abc import Sequence

import numpy as np

from earmark.lattice.confusion import Reading
from earmark.options import NEIGHBOURHOOD
from earmark.text.ngrams import shipped_ngrams, tokenize
from earmark.text.stopwords import STOP_WORDS
from earmark.text.words import is_hesitation, word_key
from earmark.transcript import Word
from earmark.units import Columns, Floats, Integers

HORIZON = NEIGHBOURHOOD
MISSING = -99.0
RECENT_WORDS = 8
"""No feature looks further back than this."""

_LINGUISTIC = ("trigram", "unigram", "ngram_order", "perplexity", "rival_trigram", "rival_unigram", "later_trigram")
_REPEAT_WORDS = 3
_RATE_SECONDS = 1.5

_Trigrams = list[list[str]]


def context_features(words: Sequence[Word], readings: list[list[Reading]], own: Columns, language: str) -> Columns:
    """Return the features of a run of words, given their rival readings and their `own` features."""
    starts, ends = np.array([(word.start, word.end) for word in words]).T
    texts = [word.text for word in words]
    columns = _linguistic_features(texts, readings, language) | _written_features(texts, language)
    return columns | _timing_features(starts, ends, columns["letters"]) | _neighbour_features(own, ends)


def _linguistic_features(texts: Sequence[str], readings: list[list[Reading]], language: str) -> Columns:
    model = shipped_ngrams(language)
    if model is None:
        return dict.fromkeys(_LINGUISTIC, np.full(len(readings), MISSING))
    history = [".", "."]
    own: list[_Trigrams] = []
    rivals: list[_Trigrams] = []
    for written, others in zip(texts, readings, strict=True):
        tokens = tokenize(written)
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


def _written_features(texts: Sequence[str], language: str) -> Columns:
    keys = [word_key(text) for text in texts]
    marks = np.array([2 * (text[-1] in ".?!") + (text[-1] == ",") for text in texts], float)
    hesitations = np.array([is_hesitation(key, language) for key in keys], float)

    def repeats(keys: Sequence[str]) -> Floats:
        """Return how many words back each word was last said, or 0."""
        reach = range(1, _REPEAT_WORDS + 1)
        back = (next((n for n in reach if n <= at and keys[at - n] == key), 0) for at, key in enumerate(keys))
        return np.fromiter(back, float)

    return {
        "letters": np.array([sum(character.isalnum() for character in text) for text in texts], float),
        "name": np.logical_and([text[0].isupper() for text in texts], np.append(2, marks[:-1]) < 2).astype(float),
        "number": np.array([any(character.isdigit() for character in text) for text in texts], float),
        "compound": np.array(["'" in key or "-" in key for key in keys], float),
        "function_word": np.array([key in STOP_WORDS.get(language, ()) for key in keys], float),
        "french": np.full(len(keys), float(language == "fr")),
        "punctuation": marks,
        "previous_punctuation": np.append(2, marks[:-1]),
        "previous_hesitation": np.append(0, hesitations[:-1]),
        "later_hesitation": np.append(hesitations[1:], 0),
        "repeats": repeats(keys),
        "later_repeated": repeats(keys[::-1])[::-1],
    }


def _timing_features(starts: Floats, ends: Floats, letters: Floats) -> Columns:
    return {
        "seconds": ends - starts,
        "pace": (ends - starts) / np.maximum(letters, 1),
        "rate": np.minimum(np.arange(len(starts)) - np.searchsorted(starts, starts - _RATE_SECONDS), RECENT_WORDS),
        "pause_before": np.minimum(starts - np.append(-np.inf, ends[:-1]), 1),
        "pause_after": np.minimum(np.append(starts[1:], np.inf) - ends, HORIZON),
    }


def _neighbour_features(columns: Columns, ends: Floats) -> Columns:
    """Tell how sure the words around each word are, since errors come in runs."""
    added: Columns = {}
    soon = np.append(ends[1:] <= ends[:-1] + HORIZON, False)
    for name in ("pooled_min", "tail_min", "local"):
        values = columns[name]
        following = np.append(values[1:], MISSING)
        added[f"previous_{name}"] = np.append(MISSING, values[:-1])
        added[f"recent_{name}"] = _recent_mean(values, RECENT_WORDS)
        if name != "local":  # the next word's local measure looks beyond this word's horizon
            added[f"next_{name}"] = np.where(soon, following, MISSING)
        added[f"later_next_{name}"] = following
        added[f"later_coming_{name}"] = _recent_mean(values[::-1], RECENT_WORDS)[::-1]
    return added


def _recent_mean(values: Floats, count: int) -> Floats:
    sums = np.convolve(values, np.ones(count))[: len(values)]
    return np.asarray(sums / np.minimum(np.arange(1, len(values) + 1), count))
