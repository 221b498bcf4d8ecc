"""Scoring what a reader wrote. Spelling and silent grammar are forgiven, and a different word or number is not."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import dropwhile, pairwise, takewhile, zip_longest
from typing import NamedTuple

from earmark.study.design import Design
from earmark.study.plan import Question
from earmark.study.sessions import Response
from earmark.study.spelling import NUMBER_LINKS, is_in_use, is_misspelling, is_word, number_words
from earmark.text.normalize import Tokens, normalize, split_words
from earmark.text.phonetics import sounds
from earmark.text.words import fold

_MAX_RUN_TOKENS = 3
_FRENCH_MERGED_VOWELS = {"è": "é", "un": "in"}  # many accents merge these
_MINUS = re.compile(r"(?<!\S)[-−](?=\d)")
_YEAR_OF_DATE = re.compile(r", \d{4}\b")
_ARTICLES = {"en": "the a an some", "fr": "le la les l' un une des du de d'"}
_POSSESSIVES = {
    "en": "my your his her its our their",
    "fr": "mon ma mes ton ta tes son sa ses notre nos votre vos leur leurs",
}
_POINTERS = {"en": "at in on to by this that these those", "fr": "à a au aux en dans chez par sur ce cet cette ces"}
"""These may be left out of an answer but not replaced: "under the box" is not "in the box"."""
_ONE = frozenset({"a", "an", "one", "un", "une"})
_MAX_MISSING_SHARE = 0.2


class Mistake(NamedTuple):
    """Neighbouring words that were said, and those that stand in their place. Either may be empty."""

    said: Tokens
    written: Tokens

    def __str__(self) -> str:
        said, written = (" ".join(tokens).replace("' ", "'") for tokens in self)
        return (
            f"“{written}” for “{said}”" if said and written else f"“{said or written}” {'missing' if said else 'added'}"
        )


@dataclass(frozen=True, slots=True)
class Scored:
    response: Response
    errors: int
    words: int
    right: list[bool]
    """Whether each question was answered rightly."""
    mistakes: Sequence[Mistake] = ()

    @property
    def is_cut_short(self) -> bool:
        return sum(len(said) - len(written) for said, written in self.mistakes) > _MAX_MISSING_SHARE * self.words

    @property
    def error_rate(self) -> float:
        """It stops at 1, so that someone who copies out the whole text weighs no more than one who writes nothing."""
        return min(self.errors / max(self.words, 1), 1)


def score_responses(design: Design, responses: Sequence[Response]) -> list[Scored]:
    scored = []
    for response in responses:
        text = design.texts[response.text]
        answers = zip_longest(text.questions, response.answers[: len(text.questions)])
        right = [is_right(question, given or "", design.language) for question, given in answers]
        errors, words, mistakes = word_errors(text.said, response.rewritten, design.language)
        scored.append(Scored(response, errors, words, right, mistakes))
    return scored


def word_errors(reference: str, written: str, language: str) -> tuple[int, int, list[Mistake]]:
    """Return the number of word errors in what a reader wrote, the reference's length, and the errors themselves."""
    expected, found = _tokens(reference, written, language), _tokens(written, reference, language)
    mistakes = _mistakes(expected, found, language)
    return sum(max(map(len, mistake)) for mistake in mistakes), len(expected), mistakes


def is_right(question: Question, given: str, language: str) -> bool:
    """Return whether an answer is a right choice or, for free text, contains a right answer."""
    if question.choices:
        return given in question.answers
    versions = {given, _YEAR_OF_DATE.sub("", given)}  # in "May 20, 1990", the year does not continue the 20
    return any(_contains(version, answer, language) for version in versions for answer in question.answers)


def _contains(given: str, answer: str, language: str) -> bool:
    """The answer's opening articles, possessives and prepositions may be left out.

    A number must be whole and be a number: "20" is not in "25" or "120", and "4" is not in "for ages".
    """
    expected, found = _tokens(answer, given, language), _tokens(given, answer, language)
    if not expected:
        return given.strip() == answer
    numbers = number_words(language)
    articles, owners, pointers = (set(kind.get(language, "").split()) for kind in (_ARTICLES, _POSSESSIVES, _POINTERS))
    optional, several = articles | owners | pointers, numbers - _ONE | {"des"}

    def is_number(token: str) -> bool:
        return token in numbers or (
            not is_word(token, language) and any(not _mistakes((n,), (token,), language) for n in numbers)
        )

    def edge_is_sound(wanted: str, typed: str, beyond: Tokens) -> bool:
        following = next(dropwhile(NUMBER_LINKS.__contains__, beyond), None)
        return wanted not in numbers or (
            (typed in numbers or not is_word(typed, language)) and not (following and is_number(following))
        )

    def places(wanted: Tokens) -> Iterator[tuple[Tokens, Tokens]]:
        """Yield the words before each match, and those of the match."""
        for start in range(len(found)):
            for end in range(start + 1, min(start + len(wanted) + _MAX_RUN_TOKENS, len(found) + 1)):
                if (
                    not _mistakes(wanted, found[start:end], language)
                    and edge_is_sound(wanted[0], found[start], found[:start][::-1])
                    and edge_is_sound(wanted[-1], found[end - 1], found[end:])
                ):
                    yield found[:start], found[start:end]

    opening = tuple(takewhile(optional.__contains__, expected[:-1]))
    core = expected[len(opening) :]
    return (
        any(places(expected))
        or any(
            (match == core or not optional.issuperset(match))  # "au" is not "l'eau"
            and (pointers.isdisjoint(opening) or articles.union(owners, opening).issuperset(before))
            and (owners.isdisjoint(opening) or owners.difference(opening).isdisjoint(before[-1:]))  # "her" is not "his"
            and (_ONE.isdisjoint(opening) or several.isdisjoint(before[-3:]))  # "deux mois" is not "un mois"
            for before, match in (places(core) if opening else ())
        )
    )


def _tokens(text: str, other: str, language: str) -> Tokens:
    """Sounds that a reader copied, such as s_o_m_é, make one token."""
    text = _MINUS.sub("moins " if language == "fr" else "minus ", text.replace("_", ""))
    words, others = split_words(text, language), split_words(other, language)
    return tuple(token for tokens in normalize(words, language, others) for token in tokens)


def _mistakes(expected: Tokens, found: Tokens, language: str) -> list[Mistake]:
    """Align by edit distance. A misspelling costs nothing, and nor do words that sound alike, wherever their
    breaks fall: "quel que" matches "quelque"."""
    written_runs = defaultdict(list)
    for key, start, end in _runs(found, language):
        written_runs[key].append((start, end))
    alike = defaultdict(list)
    for key, first, last in _runs(expected, language):
        for start, end in written_runs[key]:
            alike[last, end].append((first, start))
    for j, typed in enumerate(found):
        for i, meant in enumerate(() if is_in_use(typed, language) else expected):
            if is_misspelling(typed, meant, language):
                alike[i + 1, j + 1].append((i, j))
    costs = [list(range(len(found) + 1))]
    for i in range(1, len(expected) + 1):
        costs.append(row := [i])
        for j, (diagonal, above) in enumerate(pairwise(costs[i - 1]), 1):
            cost = 1 + min(row[-1], above, diagonal)
            row.append(min(cost, *(costs[a][b] for a, b in alike[i, j])) if (i, j) in alike else cost)
    mistakes, (i, j) = [], (stop := (len(expected), len(found)))
    while i or j:
        if match := next(((a, b) for a, b in alike.get((i, j), ()) if costs[a][b] == costs[i][j]), None):
            mistakes.append(Mistake(expected[i : stop[0]], found[j : stop[1]]))
            i, j = stop = match
        else:
            steps = (i - 1, j), (i, j - 1), (i - 1, j - 1)
            i, j = next((a, b) for a, b in steps if min(a, b) >= 0 and costs[a][b] < costs[i][j])
    return [each for each in (Mistake(expected[: stop[0]], found[: stop[1]]), *reversed(mistakes)) if any(each)]


def _runs(tokens: Tokens, language: str) -> Iterator[tuple[str, int, int]]:
    """Yield each match key of each run of one to three tokens, with the run's start and end."""
    for start in range(len(tokens)):
        for end in range(start + 1, min(start + _MAX_RUN_TOKENS, len(tokens)) + 1):
            yield from ((key, start, end) for key in _match_keys(tokens[start:end], language))


@lru_cache(maxsize=1 << 16)
def _match_keys(run: Tokens, language: str) -> frozenset[str]:
    """Return a run's spelling without accents and its sounds without liaisons. Runs match if they share either."""
    heard = [sound for word in " ".join(run).replace("' ", "'").split() for sound in sounds(word, language).split("_")]
    if language == "fr":
        heard = [_FRENCH_MERGED_VOWELS.get(sound, sound) for sound in heard]
    return frozenset({re.sub(r"\W", "", fold("".join(run))), f"/{'_'.join(heard)}/"} - {"", "//"})
