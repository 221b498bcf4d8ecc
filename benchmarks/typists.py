"""Simulated typists: real references with random edits, each of which is known."""

import random
from collections import defaultdict
from dataclasses import dataclass

from rapidfuzz.distance import Indel
from rapidfuzz.process import extract

from earmark.formats.typed.lines import typed_words
from earmark.text.words import fold, split_punctuation, word_key

WRONG, MISHEARD, EXTRA, DROPPED = 0.015, 0.01, 0.01, 0.01
"""The shares of words that are replaced at random, replaced by a similar word, followed by another, and left out."""
ADDED_PASSAGE, DROPPED_PASSAGE = 0.001, 0.002


@dataclass
class Edited:
    words: list[str]
    kinds: list[str]
    """For each word, `said`, or the edit that made it: `wrong`, `misheard`, `extra` or `passage`."""
    sources: list[int | None]
    """For each word, its place in the reference."""
    dropped: list[range]


def edited(text, other, seed):
    """The new words are drawn from `other`, a text in the same language."""
    chance, words, other = random.Random(seed), typed_words(text), typed_words(other)
    pool = [key for word in other if (key := word_key(word)).isalpha()]
    by_length = defaultdict(set)
    for key in pool:
        for length in range(len(key) - 1, len(key) + 2):
            by_length[length].add(key)
    result, place = Edited([], [], [], []), 0

    def add(word, kind, source=None):
        result.words.append(word.upper() if text.isupper() else word)
        result.kinds.append(kind)
        result.sources.append(source)

    while place < len(words):
        opening, body, closing = split_punctuation(words[place])
        weights = [WRONG, MISHEARD, EXTRA, DROPPED, ADDED_PASSAGE, DROPPED_PASSAGE]
        kinds = ["wrong", "misheard", "extra", "dropped", "passage", "omission", "said"]
        (kind,) = chance.choices(kinds, [*weights, 1 - sum(weights)])
        if kind in ("dropped", "omission"):
            stop = min(place + (1 if kind == "dropped" else chance.randint(8, 60)), len(words))
            result.dropped.append(range(place, place := stop))
            continue
        rivals = sorted(by_length[len(body)]) if kind == "misheard" else chance.choices(pool, k=3)
        rivals = (
            [key for key in rivals if fold(key).rstrip("esx") != fold(body).rstrip("esx")] if kind != "said" else []
        )
        if kind == "misheard" and rivals:
            add(
                opening + extract(body.lower(), rivals, scorer=Indel.normalized_similarity)[0][0] + closing, kind, place
            )
        elif kind == "wrong" and rivals:
            add(opening + rivals[0] + closing, kind, place)
        else:
            add(words[place], "said", place)
        if kind == "extra" and rivals:
            add(rivals[0], kind)
        elif kind == "passage":
            first = chance.randrange(len(other))
            for word in other[first : first + chance.randint(6, 20)]:
                add(word, kind)
        place += 1
    return result
