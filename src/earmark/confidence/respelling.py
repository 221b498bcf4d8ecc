"""Writing a vocabulary's terms into recognised words, as the user spelled them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from earmark.confidence.listed import (
    LEAST_TO_WRITE,
    TermMatch,
    homophone_terms,
    sounded_terms,
    spelled_terms,
    with_displaced,
)
from earmark.recognizer.recognition import Recognition
from earmark.text.lexicon import Lexicon
from earmark.text.words import split_punctuation, word_key
from earmark.transcript import Alternative, Word

_LEAST_TO_OFFER = 0.1
_SURE = 0.9  # a phrase's word that was heard this well does not share the doubt about the others
_MOST_ALTERNATIVES = 4


def terms_in(lexicon: Lexicon, recognition: Recognition, words: Sequence[Word], count: int) -> list[TermMatch]:
    """Return the matches that begin among the first `count` of the recognition's judged words, with no overlaps."""
    if not lexicon:
        return []
    found = (*sounded_terms(lexicon, recognition, words, count), *homophone_terms(lexicon, words, count))
    alike = sorted(found, key=lambda match: -match.probability)
    chosen: list[TermMatch] = []
    for match in (
        *(match for match in alike if match.kind == "sounded" and match.probability >= LEAST_TO_WRITE),
        *(with_displaced(match, recognition) for match in spelled_terms(lexicon, words) if match.first < count),
        *(match for match in alike if match.probability >= _LEAST_TO_OFFER and match.stop == match.first + 1),
    ):
        if all(match.stop <= other.first or other.stop <= match.first for other in chosen):
            chosen.append(match)
    return chosen


def respelled(words: Sequence[Word], matches: Iterable[TermMatch]) -> list[Word]:
    """Write in the matches, which must not overlap. One that is too unlikely becomes its word's alternative."""
    written = list(words)
    for match in sorted(matches, key=lambda match: -match.first):
        heard, chance = words[match.first : match.stop], match.confidence
        if match.kind == "spelled" or match.probability >= LEAST_TO_WRITE:
            written[match.first : match.stop] = _term_words(heard, match)
        else:
            confidence = min(heard[0].confidence or 0, round(1 - chance, 6))
            written[match.first] = _judged(heard[0], confidence, [_offer(match.text, chance), *heard[0].alternatives])
    return written


def _term_words(heard: Sequence[Word], match: TermMatch) -> Iterator[Word]:
    """What was heard stays as an alternative. Where the number of words changes, their letters share the time."""
    texts, chance = match.text.split(" "), match.confidence
    if len(texts) == len(heard):
        displaced = [_offer(match.displaced, 1 - chance)] if match.displaced and len(texts) == 1 else []
        for word, text in zip(heard, texts, strict=True):
            plain = len(texts) > 1 and word_key(text) == word_key(word.text) and (word.confidence or 0) > _SURE
            offered = [_offer(word.text, word.confidence or 0), *displaced, *word.alternatives]
            yield _judged(replace(word, text=text), max(chance, plain * (word.confidence or 0)), offered)
        return
    letters = np.cumsum([0, *map(len, texts)])
    times = np.interp(letters, [0, letters[-1]], [heard[0].start, heard[-1].end]).tolist()
    offered = [_offer(" ".join(word.text for word in heard), 1 - chance)] * (len(texts) == 1)
    yield from (_judged(Word(text, *span), chance, offered) for text, span in zip(texts, pairwise(times), strict=True))


def _offer(text: str, chance: float) -> Alternative:
    return Alternative(split_punctuation(text)[1], max(round(chance, 3), 0.001))


def _judged(word: Word, confidence: float, offered: Sequence[Alternative]) -> Word:
    """Of the offers, keep the first of each text that is not the word itself, scaled to add up to no more than 1."""
    distinct = {word_key(each.text): each for each in reversed(offered) if word_key(each.text) != word_key(word.text)}
    kept = sorted(distinct.values(), key=lambda each: -each.probability)[:_MOST_ALTERNATIVES]
    scale = max(1.0, sum(each.probability for each in kept))
    alternatives = tuple(replace(each, probability=round(each.probability / scale, 3)) for each in kept)
    return replace(word, confidence=confidence, alternatives=alternatives)
