"""Writing a sentence's numbers in one style: in digits from ten up, wherever that cannot change what was said."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from earmark.text.stopwords import STOP_WORDS
from earmark.text.words import closes_sentence, fold, split_punctuation, word_key
from earmark.transcript import Word

_SMALLEST_IN_DIGITS = 10
_LONGEST_PAUSE_SECONDS = 0.5  # words further apart than this may be two numbers


@dataclass(frozen=True, slots=True)
class _Grammar:
    cardinal: str
    """A pattern for the words that make up a number. The other patterns match whole words too, but for `joined`."""
    continuation: str
    """Words that make the number before them an ordinal, a fraction or a decade."""
    joined: str
    """Three words, of which the second joins the others into one number."""
    lead_in: str
    """Words that open a sentence before a number without making it part of a name, besides the stop words."""
    before_year: str
    years: range
    """Numbers that may well be years wherever they stand, unless they are round."""
    separator: str


_GRAMMARS = {
    "en": _Grammar(
        cardinal="zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|hundred|thousand|[mb]illion"
        "|trillion|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty",
        continuation=r"first|second|thirds?|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|\w+(?:teen|tie)|hundred"
        r"|thousand|\w+illion)ths?|(?:twen|thir|for|fif|six|seven|eigh|nine)ties|tens|hundreds|thousands|oh",
        joined=r"(?:hundred|thousand|\w+illion) and .+|.+ point .+",
        lead_in="almost|approximately|around|last|maybe|nearly|next|perhaps|roughly|well",
        before_year="in|since|year",
        years=range(2001, 2100),
        separator=",",
    ),
    "fr": _Grammar(
        cardinal="zéro|une?|deux|trois|quatre|cinq|six|sept|huit|neuf|dix|onze|douze|treize|quatorze|quinze|seize"
        "|vingts?|trente|(?:quar|cinqu|soix|sept|huit|non)ante|cents?|mille|milli(?:on|ard)s?",
        continuation=r"\w+ièmes?",
        joined=r"(?:vingt|trente|\w+ante|mille) et (?:une?|onze|unième)|.+ virgule .+",
        lead_in="environ|pres|quasiment|seulement|soit",
        before_year="en|jusqu'en|qu'en|depuis|dès|l'an|années?|l'année|janvier|février|mars|avril|mai|juin|juillet|août"
        "|septembre|octobre|novembre|décembre",
        years=range(1700, 2100),
        separator="\u00a0",
    ),
}
_MULTIPLIER = re.compile("hundred|thousand|cents?|mille")
_SCALE = re.compile(r"\w*illions?|milliards?")
_RANGE_LINKS = ("to", "or", "and", "à", "ou", "et")


def in_one_style(
    words: Sequence[Word], language: str, before: Sequence[Word] = (), after: Sequence[Word] = ()
) -> list[Word]:
    """Return English or French words with their numbers from ten up in digits. Ambiguous ones stay as they are.

    The words `before` and `after` them are context, and a number that reaches into those stays too.
    """
    styled = list(words)
    for run, digits in reversed(spelled_numbers([*words, *after], language, before)):
        if run.stop <= len(words):
            styled[run.start : run.stop] = [_merged(words[run.start : run.stop], digits)]
    return styled


def spelled_numbers(words: Sequence[Word], language: str, before: Sequence[Word] = ()) -> list[tuple[range, str]]:
    """Return the places of the words of each number that should be in digits, and those digits."""
    if language not in _GRAMMARS:
        return []
    sentence, skipped = _Sentence([*before, *words], language), len(before)
    runs = (run for run in sentence.unambiguous_runs() if run.start >= skipped)
    return [(range(r.start - skipped, r.stop - skipped), digits) for r in runs if (digits := sentence.digits_of(r))]


def links_numbers(text: str) -> bool:
    """Whether the word may join the number before it to another, as in "vingt et un" or "ten or twelve thousand"."""
    return word_key(text) in (*_RANGE_LINKS, "point", "virgule")


class _Sentence:
    def __init__(self, words: Sequence[Word], language: str) -> None:
        self._words, self._language, self._grammar = words, language, _GRAMMARS[language]
        self._keys = [word_key(word.text) for word in words]

    def unambiguous_runs(self) -> list[range]:
        """Return the places of the words of each number, without a following "million", which stays a word."""
        runs = list(self._runs())
        ranges = {run for pair in pairwise(runs) if self._share_a_multiplier(*pair) for run in pair}
        clear = [run for run in runs if run not in ranges and not self._is_name(run) and not self._may_be_two(run)]
        return [run[:-1] if _SCALE.fullmatch(self._keys[run[-1]]) else run for run in clear]

    def digits_of(self, run: range) -> str | None:
        """Return the words in digits, if they are one number of ten or more and a way to read those digits aloud."""
        tokens = self._tokens(run)
        if not tokens or any(map(_SCALE.fullmatch, tokens)) or (len(tokens) == 1 and _MULTIPLIER.fullmatch(tokens[0])):
            return None
        after_year_cue = re.fullmatch(self._grammar.before_year, self._key_before(run))
        if after_year_cue and tokens[0] == "nineteen" and 10 <= (year := _value(tokens[1:], self._language)) < 100:
            value = 1900 + year
        elif (value := _value(tokens, self._language)) < _SMALLEST_IN_DIGITS:
            return None
        is_year = value < self._grammar.years.stop if after_year_cue else value in self._grammar.years and value % 100
        grouped = [] if is_year else [f"{value:,}".replace(",", self._grammar.separator)]
        return next((digits for digits in [*grouped, str(value)] if _reads_as(digits, tokens, self._language)), None)

    def _runs(self) -> Iterator[range]:
        """Yield each longest run of words that could belong to one number, whether or not they make one."""
        start = 0
        while start < len(self._keys):
            stop = start + 1
            if self._is_numeral(start):
                while step := self._continues(stop):
                    stop += step
                yield range(start, stop)
            start = stop

    def _is_numeral(self, at: int) -> bool:
        first = self._keys[at].partition("-")[0]
        return first[:1].isdigit() or bool(re.fullmatch(self._grammar.cardinal, first))

    def _continues(self, at: int) -> int:
        """Return how many words from this place on go with the number before them: none, one, or two as in "et un"."""
        if not self._unpunctuated(at):
            return 0
        if self._is_numeral(at) or re.fullmatch(self._grammar.continuation, self._keys[at].partition("-")[0]):
            return 1
        if self._unpunctuated(at + 1):
            around = self._keys[at - 1].rpartition("-")[2], self._keys[at], self._keys[at + 1].partition("-")[0]
            if re.fullmatch(self._grammar.joined, " ".join(around)) and self._continues(at + 1) == 1:
                return 2
        return 0

    def _unpunctuated(self, at: int) -> bool:
        """Whether there is a word at this place, with no punctuation between it and the word before."""
        if not 0 < at < len(self._words):
            return False
        return not (split_punctuation(self._words[at - 1].text)[2] or split_punctuation(self._words[at].text)[0])

    def _tokens(self, run: range) -> list[str]:
        return [token for at in run for token in self._keys[at].split("-")]

    def _key_before(self, run: range) -> str:
        return self._keys[run.start - 1] if self._unpunctuated(run.start) else ""

    def _share_a_multiplier(self, first: range, second: range) -> bool:
        """Whether two numbers may be a range such as "two or three hundred", which is not "two or 300"."""
        linked = all(key in _RANGE_LINKS for key in self._keys[first.stop : second.start])
        last = self._tokens(second)[-1].removesuffix("s")
        said = (token.removesuffix("s") for token in self._tokens(first))
        return linked and bool(_MULTIPLIER.fullmatch(last)) and last not in said

    def _is_name(self, run: range) -> bool:
        """Whether capitals suggest a name, as in "Louis quatorze", "Twenty-One" or "Twelve Angry Men"."""
        spelled = " ".join(split_punctuation(self._words[at].text)[1] for at in run)
        if any(map(str.isupper, spelled[1:])):
            return True
        if spelled[0].isupper():
            opens = not run.start or closes_sentence(self._words[run.start - 1].text, spelled, self._language)
            return not opens or (self._unpunctuated(run.stop) and self._words[run.stop].text[:1].isupper())
        before = fold(self._key_before(run))
        if not before or split_punctuation(self._words[run.start - 1].text)[1].islower():
            return False
        common = set(before.split("'")) <= STOP_WORDS[self._language] or re.fullmatch(self._grammar.lead_in, before)
        return not common

    def _may_be_two(self, run: range) -> bool:
        """Whether the words may hold a number and something else, as in "between one hundred and twenty"."""
        keys, before = self._keys[run.start : run.stop], self._key_before(run)
        pauses = (b.start - a.end for a, b in pairwise(self._words[run.start : run.stop]))
        return (
            max(pauses, default=0) > _LONGEST_PAUSE_SECONDS
            or (before in ("between", "entre") and any(key in _RANGE_LINKS for key in keys))
            or (before, keys[0]) in (("pour", "cent"), ("pour", "mille"))
            or (keys[-1] in ("un", "une") and "et" not in keys[-2:])
        )


def _value(tokens: Sequence[str], language: str) -> int:
    """Return the number that the words spell, or 0 if they spell none or several."""
    from text_to_num import text2num

    try:
        return int(text2num(" ".join(tokens), language))
    except ValueError:
        return 0


def _reads_as(digits: str, tokens: Sequence[str], language: str) -> bool:
    """Whether scoring would count the digits and the words as the same speech."""
    from earmark.text.normalize import spoken_tokens
    from earmark.text.numbers import readings

    said = spoken_tokens(" ".join(tokens), language)
    return any(spoken_tokens(reading, language) == said for reading in readings(digits, language))


def _merged(parts: Sequence[Word], digits: str) -> Word:
    """An alternative stands for one word, so those of a number's several parts no longer fit."""
    least_sure = min(parts, key=lambda word: 2 if word.confidence is None else word.confidence)
    fitting = least_sure.alternatives if len(parts) == 1 else ()
    return replace(
        least_sure,
        text=split_punctuation(parts[0].text)[0] + digits + split_punctuation(parts[-1].text)[2],
        start=parts[0].start,
        end=parts[-1].end,
        alternatives=tuple(other for other in fitting if word_key(other.text) != digits),
    )
