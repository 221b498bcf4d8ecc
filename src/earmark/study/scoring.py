"""Scoring what a reader wrote. Spelling and silent grammar are forgiven, and a different word or number is not."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import dropwhile, pairwise, zip_longest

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


@dataclass(frozen=True, slots=True)
class Scored:
    response: Response
    errors: int
    words: int
    right: list[bool]
    """Whether each question was answered rightly."""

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
        scored.append(Scored(response, *word_errors(text.said, response.rewritten, design.language), right))
    return scored


def word_errors(reference: str, written: str, language: str) -> tuple[int, int]:
    """Return the number of word errors in what a reader wrote, and the reference's length."""
    expected, found = _tokens(reference, written, language), _tokens(written, reference, language)
    return _distance(expected, found, language), len(expected)


def is_right(question: Question, given: str, language: str) -> bool:
    """Return whether an answer is a right choice or, for free text, contains a right answer."""
    if question.choices:
        return given in question.answers
    versions = {given, _YEAR_OF_DATE.sub("", given)}  # in "May 20, 1990", the year does not continue the 20
    return any(_contains(version, answer, language) for version in versions for answer in question.answers)


def _contains(given: str, answer: str, language: str) -> bool:
    """A number must be whole and be a number: "20" is not in "25" or "120", and "4" is not in "for ages"."""
    expected, found = _tokens(answer, given, language), _tokens(given, answer, language)
    if not expected:
        return given.strip() == answer
    numbers = number_words(language)

    def is_number(token: str) -> bool:
        return token in numbers or (
            not is_word(token, language) and any(_distance((n,), (token,), language) == 0 for n in numbers)
        )

    def edge_is_sound(wanted: str, typed: str, beyond: Tokens) -> bool:
        following = next(dropwhile(NUMBER_LINKS.__contains__, beyond), None)
        return wanted not in numbers or (
            (typed in numbers or not is_word(typed, language)) and not (following and is_number(following))
        )

    return any(
        _distance(expected, found[start:end], language) == 0
        and edge_is_sound(expected[0], found[start], found[:start][::-1])
        and edge_is_sound(expected[-1], found[end - 1], found[end:])
        for start in range(len(found))
        for end in range(start + 1, min(start + len(expected) + _MAX_RUN_TOKENS, len(found) + 1))
    )


def _tokens(text: str, other: str, language: str) -> Tokens:
    """Sounds that a reader copied, such as s_o_m_é, make one token."""
    text = _MINUS.sub("moins " if language == "fr" else "minus ", text.replace("_", ""))
    words, others = split_words(text, language), split_words(other, language)
    return tuple(token for tokens in normalize(words, language, others) for token in tokens)


def _distance(expected: Tokens, found: Tokens, language: str) -> int:
    """Return the edit distance. A misspelling costs nothing, and nor do words that sound alike, wherever their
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
    return costs[-1][-1]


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
