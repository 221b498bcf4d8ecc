"""Deciding which of a pass's words are new, and which of those can become final. All times are in seconds."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from earmark.confidence.listed import TermMatch
from earmark.text.lexicon import Lexicon
from earmark.text.normalize import normalize
from earmark.text.number_style import links_numbers, spelled_numbers
from earmark.text.words import word_key
from earmark.transcript import Seconds, Word

COMPARED_LETTERS = 14

_SETTLED_AGE = 0.3  # a younger word is too near the cut edge, where the model invents an ending
_LAST_WORD_AGE = 0.65  # the next word tells whether a sentence has ended, so the last one waits longer for it
_OVERDUE_AGE = 0.85
_PHRASE_WAIT, _NUMBER_WAIT = 1.3, 2.5
_SURE_POSTERIOR = 0.5
_FIRST_PASS_AGE, _FIRST_PASS_POSTERIOR = 0.45, 0.8  # a word that only one pass has heard must be older and surer
_SHORT_WORD_LETTERS, _WORDS_AFTER_SHORT = 3, 2  # a short word near the edge often proves to be the start of a long one
_CUT_WORD_AGE, _CUT_WORD_LIKELIHOOD = 0.5, 0.3
# The model crowds its words away from the cut edge, so they mostly move later from one pass to the next.
_DRIFT, _LETTERS_A_SECOND_LATER, _LETTERS_A_SECOND_EARLIER = 0.6, 3, 7


class Provisional(NamedTuple):
    word: Word
    posterior: float
    passes: int = 1
    """How many passes in a row have heard it."""
    earlier_posterior: float = 0.0


def _letters(words: Sequence[Word], language: str) -> str:
    """Spell the words as they are said, because one pass writes `Dr.` or `20` and the next `Doctor` or `twenty`."""
    texts = [word.text for word in words[-COMPARED_LETTERS:]]
    said = ("".join(tokens) or word_key(text) for text, tokens in zip(texts, normalize(texts, language), strict=True))
    return "".join(filter(str.isalnum, "".join(said)))


def _undoubled(words: Sequence[Word]) -> list[Word]:
    """A word that moves later just as its frames freeze is heard twice. The last word may be a real repeat."""
    return [*(next(same) for _, same in groupby(words[:-1], lambda word: word_key(word.text))), *words[-1:]]


def count_repeated(final: Sequence[Word], heard: Sequence[Word], language: str) -> int:
    """Return how many of a pass's words repeat those that are already final.

    Times move between passes, so they only narrow the choice. The last letters of the two texts decide it.
    """
    if not final:
        return 0
    edge, ending = final[-1].end, _letters(final, language)[-COMPARED_LETTERS:]
    first = sum(word.end < edge - _DRIFT for word in heard)
    last = sum(word.start < edge + _DRIFT for word in heard)

    def cost(count: int) -> float:
        later = heard[count - 1].end - edge if count else 0
        earlier = edge - heard[count].start if count < len(heard) else 0
        texts = {_letters(words, language) for words in (heard[:count], _undoubled(heard[:count]))}
        lengths = range(1, 2 * COMPARED_LETTERS)
        changes = min(Levenshtein.distance(ending, text[-length:]) for text in texts for length in lengths)
        return changes + _LETTERS_A_SECOND_LATER * max(later, 0) + _LETTERS_A_SECOND_EARLIER * max(earlier, 0)

    return min(range(first, max(first, last) + 1), key=cost)


def rest_of_compound(final: Word, heard: Word) -> str:
    """Return `armed` for a word that became final as `one` and is now heard as `one-armed`, and otherwise nothing."""
    if heard.start < final.end + _DRIFT / 2:
        for joint in re.finditer(r"-(?=\w)|'(?=\w{3})", heard.text):
            if word_key(heard.text[: joint.start()]) == word_key(final.text):
                return heard.text[joint.end() :]
    return ""


def followed(previous: Sequence[Provisional], fresh: Sequence[Provisional]) -> list[Provisional]:
    """Return the fresh words, each with its history if the previous pass had it in about the same place."""

    def with_history(place: int, new: Provisional) -> Provisional:
        for old in previous[max(0, place - 1) : place + 2]:
            if word_key(old.word.text) == word_key(new.word.text):
                return new._replace(passes=old.passes + 1, earlier_posterior=old.posterior)
        return new

    return [with_history(place, new) for place, new in enumerate(fresh)]


def count_settled(fresh: Sequence[Provisional], now: Seconds) -> int:
    """Return how many words can become final: those that are sure and old enough, and any that are overdue."""
    for place, each in enumerate(fresh):
        if now - each.word.end < _age_needed(each, len(fresh) - place - 1):
            return place
    return len(fresh)


def _age_needed(word: Provisional, followers: int) -> Seconds:
    needed = _SETTLED_AGE if followers else _LAST_WORD_AGE
    if word.passes > 1 and word.posterior > _SURE_POSTERIOR:
        return needed
    whole = len(word.word.text) > _SHORT_WORD_LETTERS or followers >= _WORDS_AFTER_SHORT
    return max(needed, _FIRST_PASS_AGE) if whole and word.posterior > _FIRST_PASS_POSTERIOR else _OVERDUE_AGE


def count_before_phrase(fresh: Sequence[Provisional], count: int, now: Seconds, lexicon: Lexicon) -> int:
    """Return how many of `count` settled words come before a listed phrase that is still being said."""
    texts = [each.word.text for each in fresh]
    waiting = (place for place in range(count) if now - fresh[place].word.end < _PHRASE_WAIT)
    return next((place for place in waiting if lexicon.is_begun_by(" ".join(texts[place:]))), count)


def count_before_number(
    fresh: Sequence[Provisional], count: int, now: Seconds, language: str, before: Sequence[Word]
) -> int:
    """Return how many of `count` settled words come before a number that may still grow.

    It can be put in digits only once the next word has settled, or "twenty-four" might become "20 four".
    """
    words = [each.word for each in fresh]
    for run, _ in spelled_numbers(words, language, before) if 0 < count < len(words) else ():
        needed = run.stop + 1 + (run.stop < len(words) and links_numbers(words[run.stop].text))
        if run.start < count < needed and now - words[run.start].end < _NUMBER_WAIT:
            return run.start
    return count


def count_whole_terms(fresh: Sequence[Provisional], count: int, now: Seconds, terms: Sequence[TermMatch]) -> int:
    """Move a cut that falls inside a term: to before it or, if its first word has waited long enough, to after it."""
    for term in terms:
        if term.first < count < term.stop:
            return term.first if now - fresh[term.first].word.end < _PHRASE_WAIT else term.stop
    return count


def count_before_cut(fresh: Sequence[Provisional], likelihoods: Sequence[float], now: Seconds) -> int:
    """Where the audio stops in mid-speech, return how many words come before the ending that the model invents."""
    for place, (each, likelihood) in enumerate(zip(fresh, likelihoods, strict=True)):
        if now - each.word.start < _CUT_WORD_AGE and likelihood < _CUT_WORD_LIKELIHOOD:
            return place
    return len(fresh)
