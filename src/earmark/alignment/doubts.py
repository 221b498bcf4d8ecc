"""How likely a typed word is to have been said, where the recogniser heard something else.

Either the typist or the recogniser is wrong there. A logistic regression, which `benchmarks/align.py fit` fits, weighs
the evidence.
"""

from collections.abc import Iterator
from math import log

import numpy as np
from rapidfuzz.distance import Indel

from earmark.alignment.comparison import Comparison, Difference
from earmark.alignment.listening import Answers
from earmark.boosting.trees import probability
from earmark.text.lexicon import RARE, letters_of, rarities
from earmark.text.words import split_punctuation, word_key
from earmark.transcript import Alternative

WEIGHTS = {
    "constant": 3.56,
    "asked": 2.63,
    "odds_a_word": 0.26,
    "unheard": -0.24,
    "unheard_words": -1.05,
    "room": 1.68,
    "sureness": -0.46,
    "hardness": 1.02,
    "rarity": 0.16,
    "letters": -0.61,
    "offered": 2.67,
    "rare_alike": 1.34,
}

_SUREST, _UNKNOWN, _WORST_ODDS, _RAREST = 0.999, 0.9, -40.0, 18.0
_MOST_SOUNDED_WORDS, _NEIGHBOURS = 8, 30
_WORD_SECONDS = 0.3


def chances_said(comparison: Comparison, answers: Answers) -> Iterator[tuple[int, float, Alternative]]:
    """Yield the place of each word in question, the probability that it was said, and what was heard instead."""
    for difference in comparison.differences:
        heard = dict(zip(difference.typed, _heard_instead(comparison, difference), strict=True))
        for place, features in evidence(comparison, difference, answers):
            chance = float(probability(np.array(sum(WEIGHTS[name] * value for name, value in features.items()))))
            yield place, round(chance, 6), Alternative(heard[place], round(1 - chance, 3))


def evidence(
    comparison: Comparison, difference: Difference, answers: Answers
) -> Iterator[tuple[int, dict[str, float]]]:
    """Yield the place and the features of each of the difference's words that is in question."""
    if not comparison.in_question[difference.typed].any():
        return
    language, (typed, heard) = comparison.language, comparison.texts_of(difference)
    others = comparison.words[difference.heard.start : difference.heard.stop]
    sure = [min(max(_UNKNOWN if w.confidence is None else w.confidence, 1 - _SUREST), _SUREST) for w in others]
    odds = answers.odds(comparison, difference)
    is_short = bool(heard) and max(len(typed), len(heard)) <= _MOST_SOUNDED_WORDS
    alike = Indel.normalized_similarity(*map(comparison.phones_of, (typed, heard))) if is_short else 0.0
    shared = {
        "constant": 1.0,
        "asked": float(odds is not None),
        "odds_a_word": 0.0 if odds is None else max(odds, _WORST_ODDS) / len(typed),
        "unheard": float(not heard),
        "unheard_words": 0.0 if heard else log(min(len(typed), 10)),
        "room": 0.0 if heard else _room(comparison, difference),
        "sureness": sum(log(each / (1 - each)) for each in sure) / max(len(sure), 1),
        "hardness": _hardness(comparison, difference),
    }
    offered = {word_key(other.text) for word in others for other in word.alternatives}
    for place, text, rarity in zip(difference.typed, typed, rarities(typed, language).tolist(), strict=True):
        if comparison.in_question[place]:
            own = {"rarity": min(rarity, _RAREST), "letters": log(1 + len(letters_of(text)))}
            yield (
                place,
                shared | own | {"offered": float(word_key(text) in offered), "rare_alike": alike * (rarity >= RARE)},
            )


def _room(comparison: Comparison, difference: Difference) -> float:
    """Return the share of the unheard words for which the pause in their place leaves time."""
    start, end = comparison.pause_before(difference.heard.start)
    return min(max(end - start, 0) / (_WORD_SECONDS * len(difference.typed)), 1)


def _hardness(comparison: Comparison, difference: Difference) -> float:
    """Return the log of the share of words that the recogniser expects to get wrong around here."""
    first, stop = difference.heard.start, difference.heard.stop
    near = [*comparison.words[max(first - _NEIGHBOURS, 0) : first], *comparison.words[stop : stop + _NEIGHBOURS]]
    wrong = sum(1 - (_UNKNOWN if word.confidence is None else word.confidence) for word in near)
    return log((wrong + 1 - _UNKNOWN) / (len(near) + 1))


def _heard_instead(comparison: Comparison, difference: Difference) -> Iterator[str]:
    """Share the heard words among the typed ones. Each goes to the first word that it is paired with, or the last."""
    done, spans = difference.heard.start, [comparison.spans[place] for place in difference.typed]
    last = max((n for n, span in enumerate(spans) if span), default=0)
    for n, span in enumerate(spans):
        stop = difference.heard.stop if n == last else comparison.heard.owners[span[1]] + 1 if span else done
        yield " ".join(split_punctuation(word.text)[1] for word in comparison.words[done:stop])
        done = max(done, stop)
