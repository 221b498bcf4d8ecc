"""Finding a vocabulary's terms among recognised words, and telling how likely each is to have been said.

Words may spell a term, often because the search favoured it, or only sound like one, or be a homophone of a listed
name. Each kind of match has a logistic regression, which `fit_terms.py` or `homophones.py` in `benchmarks/` fits.
"""

from collections.abc import Iterator, Sequence
from math import log
from typing import Literal, NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from earmark.boosting.trees import probability
from earmark.recognizer.forcing import heard_unbiased, log_odds_of
from earmark.recognizer.recognition import Recognition
from earmark.text.affixes import renamed, split_name
from earmark.text.lemmas import in_dictionary
from earmark.text.lexicon import COMMON, RARE, Form, Lexicon, letters_of, rarities, rarity_of
from earmark.text.phones import pronunciation
from earmark.text.vocabulary import MOST_TERM_WORDS
from earmark.text.words import closes_sentence, fold, is_written_as_name, split_punctuation
from earmark.transcript import Word

MatchKind = Literal["spelled", "sounded", "homophone"]

WEIGHTS: dict[MatchKind, dict[str, float]] = {
    "spelled": {
        "constant": -2.66,
        "least_sure": 0.69,
        "rival": -0.24,
        "letters": 0.93,
        "bonus": 0.24,
        "rarity": 0.01,
        "crowding": -0.18,
    },
    "sounded": {
        "constant": -15.65,
        "odds": 0.32,
        "phones_alike": 0.85,
        "letters_alike": 2.18,
        "least_sure": 0.47,
        "most_sure": -0.35,
        "more_words": 0.54,
        "rarity": 0.12,
        "term_rarity": 0.74,
        "term_letters": 0.78,
        "crowding": -0.93,
    },
    "homophone": {"constant": -5.62, "rarity": 0.44, "crowding": -2.77},
}
LEAST_TO_WRITE = 0.5
"""A term that only sounds like some words replaces them from this probability on."""

_FORCED_ODDS, _FORCED_CONFIDENCE = -0.6, 0.55  # about half the terms that the estimator doubts this much are wrong
_INTERJECTIONS = frozenset(
    "right well good great fine sure true nice look see wait hi hey hello bye bon ben tiens merci salut allo".split()
)
"""These get a capital even where the sentence before them has no full stop."""
_MOST_SOUNDING_WORDS = 3
_SCREEN = {"phones_alike": 4.0, "letters_alike": 6.0, "least_sure": -0.8, "rarity": 0.2, "crowding": -0.7}
_SCREEN_PASS = 9.3  # only a sound-alike that scores this much is worth asking the model about
_SUREST, _RAREST, _WORST_ODDS = 0.999, 18.0, -40.0


class TermMatch(NamedTuple):
    first: int
    stop: int
    text: str
    """The term as it would stand there, with the punctuation and the elision around it."""
    kind: MatchKind
    features: dict[str, float]
    displaced: str = ""
    """The known words that the recogniser hears there without the vocabulary."""
    sounds_displaced: bool = False
    """Whether those words sound different from the term."""

    @property
    def probability(self) -> float:
        return float(probability(np.array(_weighed(self.features, WEIGHTS[self.kind]))))

    @property
    def confidence(self) -> float:
        """A term that the list forced in, against what the model heard, always stays under the usual threshold.

        A homophone is no surer than the word whose sound it takes.
        """
        features = self.features
        if self.kind == "homophone":
            return round(min(self.probability, float(probability(np.array(features["least_sure"])))), 6)
        forced = features["least_sure"] < _FORCED_ODDS if self.kind == "spelled" else features["phones_alike"] < 1
        return round(min(self.probability, _FORCED_CONFIDENCE if forced or self.sounds_displaced else 1), 6)


def _weighed(features: dict[str, float], weights: dict[str, float]) -> float:
    return sum(weight * features[name] for name, weight in weights.items())


def spelled_terms(lexicon: Lexicon, words: Sequence[Word]) -> list[TermMatch]:
    """Return the runs of words that spell a term. Where two begin together, the longer wins."""
    found: list[TermMatch] = []
    for first in range(len(words)):
        if not (found and first < found[-1].stop):
            found += [*_spelled_from(lexicon, words, first)][-1:]
    return found


def with_displaced(match: TermMatch, recognition: Recognition) -> TermMatch:
    language = recognition.language
    unbiased = heard_unbiased(recognition, match.first, match.stop) if match.features["bonus"] else ""
    own = " ".join(word.text for word in recognition.words[match.first : match.stop])
    if not unbiased or letters_of(own) in letters_of(unbiased) or rarities(unbiased.split(), language).max() >= _RAREST:
        return match
    same = pronunciation(own.lower(), language) == pronunciation(unbiased.lower(), language)
    return match._replace(displaced=unbiased, sounds_displaced=not same)


def _spelled_from(lexicon: Lexicon, words: Sequence[Word], first: int) -> Iterator[TermMatch]:
    for stop in range(first + 1, min(first + 2 * MOST_TERM_WORDS, len(words)) + 1):
        text = " ".join(word.text for word in words[first:stop])
        readings = [*_readings(text, lexicon.language)]
        for heard, elided in readings:
            if (form := lexicon.spelled_by(heard)) and _is_meant(form, heard, words, first, lexicon.language):
                features = _features(lexicon, words[first:stop], heard) | {"bonus": lexicon.bonus_of(heard)}
                written = _in_place(text, heard, form, lexicon.language, elided)
                yield TermMatch(first, stop, written, "spelled", features)
                break
        if not any(lexicon.is_begun_by(heard) for heard, _ in readings):
            return


def _readings(text: str, language: str) -> Iterator[tuple[str, bool]]:
    """Yield the text without its punctuation, then without its possessive and its elision, and whether that went."""
    (opening, body, _), (prefix, name, _) = split_punctuation(text), split_name(text)
    yield body, False
    if (whole := prefix.removeprefix(opening) + name) != body:
        yield whole, False
    if whole != name and language == "fr":
        yield name, True


def _in_place(text: str, heard: str, form: Form, language: str, elided: bool) -> str:
    prefix, name, suffix = renamed(text, form.written, language, elided=elided)
    if letters_of(heard) == letters_of(form.heard):  # no part of the term was taken for a possessive
        suffix = text[text.index(heard) + len(heard) :]
    return prefix + name + suffix.removeprefix("." * name.endswith("."))


def _is_meant(form: Form, heard: str, words: Sequence[Word], first: int, language: str) -> bool:
    """The word must be rare or have been given a capital. One of the dictionary, such as "bonnet", keeps its case."""
    same, capitals = fold(heard) == fold(form.written), [[*map(str.isupper, text)] for text in (heard, form.written)]
    if same and not form.written.islower() and capitals[0] != capitals[1] and in_dictionary(fold(heard), language):
        return False
    has_capital = heard[0].isupper() and _is_inside_sentence(words, first, language)
    return (same and has_capital) or rarity_of(heard, language) >= RARE


def _is_inside_sentence(words: Sequence[Word], place: int, language: str) -> bool:
    return place > 0 and not closes_sentence(words[place - 1].text, split_name(words[place].text)[1], language)


def homophone_terms(lexicon: Lexicon, words: Sequence[Word], count: int) -> Iterator[TermMatch]:
    """Yield the listed names that sound exactly like a name among the first `count` words, as "Marc" does like "Mark".

    The audio cannot tell the two apart, so the model is not asked.
    """
    for place, word in enumerate(words[:count]):
        prefix, heard, suffix = split_name(word.text)
        listed = _is_name(heard, words, place, lexicon.language) and lexicon.homophone_of(heard)
        if listed and (suffix or not any(_is_stranger(lexicon, other) for other in words[place + 1 : place + 2])):
            yield TermMatch(place, place + 1, prefix + listed + suffix, "homophone", _features(lexicon, [word], heard))


def _is_name(heard: str, words: Sequence[Word], place: int, language: str) -> bool:
    """A sentence's first word has a capital anyway, so it must be rare, and in no dictionary."""
    if not is_written_as_name(heard) or fold(heard) in _INTERJECTIONS:
        return False
    if _is_inside_sentence(words, place, language):
        return rarity_of(heard, language) > COMMON
    return rarity_of(heard, language) >= RARE and not in_dictionary(fold(heard), language)


def _is_stranger(lexicon: Lexicon, following: Word) -> bool:
    """Whether an initial or an unlisted surname follows a first name, which is then probably someone else's."""
    name = split_name(following.text)[1]
    is_initial = following.text == f"{name[:1]}." and name.isupper()
    return (is_initial or is_written_as_name(name)) and not (lexicon.has_word(name) or lexicon.homophone_of(name))


def sounded_terms(lexicon: Lexicon, recognition: Recognition, words: Sequence[Word], count: int) -> Iterator[TermMatch]:
    """Yield the terms that may have been misheard as the recognition's `words`, beginning among the first `count`."""
    language, spelled = lexicon.language, spelled_terms(lexicon, words)
    texts = {(first, stop): " ".join(word.text for word in words[first:stop]) for first, stop in _runs(words, count)}
    readings = [(heard, elided, run) for run, text in texts.items() for heard, elided in _readings(text, language)]
    found = lexicon.sounding_like([heard for heard, *_ in readings])
    for (heard, elided, (first, stop)), alike in zip(readings, found, strict=True):
        text = texts[first, stop]
        inside = [letters_of(split_name(m.text)[1]) for m in spelled if m.first < stop and first < m.stop]
        for form, phones_alike, term_rarity in alike:
            letters = letters_of(form.written)
            if fold(heard) == fold(form.written) or not all(own in letters and own != letters for own in inside):
                continue
            features = _features(lexicon, words[first:stop], heard) | {
                "phones_alike": phones_alike,
                "letters_alike": Indel.normalized_similarity(letters_of(heard), letters_of(form.heard)),
                "term_rarity": min(term_rarity, _RAREST),
                "term_letters": log(len(letters)),
            }
            if _weighed(features, _SCREEN) >= _SCREEN_PASS:
                prefix, name, suffix = renamed(text, form.written, language, elided=elided)
                spellings = {prefix + each + suffix for each in (form.heard.lower(), form.heard.title())}
                features["odds"] = max(log_odds_of(recognition, first, stop, spellings), _WORST_ODDS)
                yield TermMatch(first, stop, prefix + name + suffix, "sounded", features)


def _runs(words: Sequence[Word], count: int) -> Iterator[tuple[int, int]]:
    for first in range(count):
        for stop in range(first + 1, min(first + _MOST_SOUNDING_WORDS, len(words)) + 1):
            yield first, stop
            if not words[stop - 1].text[-1].isalnum():
                break


def _features(lexicon: Lexicon, words: Sequence[Word], heard: str) -> dict[str, float]:
    odds = [_log_odds(word.confidence or 0) for word in words]
    rival = max((other.probability for word in words for other in word.alternatives), default=0)
    return {
        "constant": 1.0,
        "least_sure": min(odds),
        "most_sure": max(odds),
        "rival": _log_odds(rival),
        "more_words": len(words) - 1,
        "letters": log(len(heard)),
        "rarity": min(rarity_of(heard, lexicon.language), _RAREST),
        "crowding": lexicon.crowding,
    }


def _log_odds(chance: float) -> float:
    chance = min(max(chance, 1 - _SUREST), _SUREST)
    return log(chance / (1 - chance))
