"""Where a typed text and the recogniser's words agree, and where they differ."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from earmark.alignment.matching import partners_of
from earmark.alignment.script import Script
from earmark.alignment.tokens import spell_heard, spell_script, tokens_of
from earmark.text.phones import pronunciation
from earmark.text.words import word_key
from earmark.transcript import Gap, Seconds, Word
from earmark.units import Booleans, Integers

_PASSAGE_TOKENS = 3  # so many unpaired tokens in a row are a passage of their own, and no part of a misheard word
_LEAST_AGREEMENT, _CHANCE_TOKENS = 0.25, 3
_MOST_RESPELLED_WORDS = 12


class Difference(NamedTuple):
    """The places of some typed words, and of what was heard instead. If nothing was, that range is empty."""

    typed: range
    heard: range


class Comparison:
    def __init__(self, script: Script, words: Sequence[Word], language: str, wordless: Sequence[Gap] = ()) -> None:
        """`wordless` is the speech for which the recogniser had no word, and so has no opinion."""
        self.script, self.words, self.language, self.wordless = script, words, language, wordless
        self.typed, self.heard = typed, heard = spell_script(script, language), spell_heard(words, language)
        self.partners = self._with_garbled(partners_of(typed.side, heard.side))
        """For each typed token, the place of the heard token that stands for it, or -1."""
        pairs = zip(typed.side.keys, self.partners.tolist(), strict=True)
        self.same: Booleans = np.array([j >= 0 and heard.side.keys[j] == key for key, j in pairs], bool)
        """Whether each typed token was heard."""
        self.agreed = self._all_tokens(self.same)
        """Whether each typed word was heard."""
        self.in_question = ~self._all_tokens(self.same | typed.side.optional)
        """Whether each typed word was not heard, although it should have been."""
        self.differences = list(self._differences())
        for difference in self.differences:
            if self._is_respelling(difference):
                self.agreed[difference.typed], self.in_question[difference.typed] = True, False
            elif self._is_in_wordless_speech(difference):
                self.in_question[difference.typed] = False

    def _all_tokens(self, flags: Booleans) -> Booleans:
        return np.logical_and.reduceat(flags, self.typed.bounds[:-1])

    def _with_garbled(self, partners: Integers) -> Integers:
        """Where both texts have a passage of about the same length that the other lacks, pair them evenly."""
        paired = np.flatnonzero(partners >= 0)
        ends = [(-1, -1), *zip(paired.tolist(), partners[paired].tolist(), strict=True)]
        for (i, j), (next_i, next_j) in pairwise([*ends, (len(partners), len(self.heard.owners))]):
            if min(next_i - i, next_j - j) > _PASSAGE_TOKENS:
                own = [n for n in range(i + 1, next_i) if not self.typed.side.optional[n] and self._is_speech(n)]
                if (count := min(len(own), next_j - j - 1)) * 2 >= max(len(own), next_j - j - 1):
                    steps = np.arange(count)
                    partners[np.array(own)[steps * len(own) // count]] = j + 1 + steps * (next_j - j - 1) // count
        return partners

    def _is_speech(self, token: int) -> bool:
        return self.script[self.typed.owners[token]].heading is None

    @cached_property
    def spans(self) -> list[tuple[int, int] | None]:
        """For each typed word, the places of the first and the last heard token that are paired with it."""
        partners, bounds = self.partners.tolist(), self.typed.bounds.tolist()
        found = ([j for j in partners[first:stop] if j >= 0] for first, stop in pairwise(bounds))
        return [(own[0], own[-1]) if own else None for own in found]

    def _differences(self) -> Iterator[Difference]:
        """A difference takes in the few unpaired heard words beside it, and ends at a passage that one text lacks."""
        paired = np.append(self.partners[self.partners >= 0], len(self.heard.owners))
        paired_before = np.append(0, np.cumsum(self.partners >= 0))[self.typed.bounds]
        owners = np.append(self.heard.owners, len(self.words))
        for run in self._runs_in_question():
            first, stop = paired_before[run.start], paired_before[run.stop]
            low, high = (paired[first - 1] + 1 if first else 0), paired[stop]
            if first < stop:
                low = low if paired[first] - low < _PASSAGE_TOKENS else paired[first]
                high = high if high - paired[stop - 1] <= _PASSAGE_TOKENS else paired[stop - 1] + 1
            elif high - low >= _PASSAGE_TOKENS:
                high = low
            is_between_words = high == low and (not low or owners[low - 1] != owners[low])
            yield self._widened(run, range(owners[low], owners[low] if is_between_words else owners[high - 1] + 1))

    def _widened(self, typed: range, heard: range) -> Difference:
        """Take in the typed neighbours that share a heard word, as "two hundred" and "five" share "205"."""

        def shares(place: int) -> bool:
            span = self.spans[place] if 0 <= place < len(self.script) and not self.in_question[place] else None
            return span is not None and all(self.heard.owners[token] in heard for token in span)

        first, stop = typed.start, typed.stop
        while shares(first - 1):
            first -= 1
        while shares(stop):
            stop += 1
        return Difference(range(first, stop), heard)

    def _runs_in_question(self) -> Iterator[range]:
        for in_question, group in groupby(range(len(self.script)), self.in_question.__getitem__):
            places = list(group)
            if in_question:
                spans = [(place, span) for place in places if (span := self.spans[place])]
                cuts = {place for (_, a), (place, b) in pairwise(spans) if b[0] - a[1] > _PASSAGE_TOKENS}
                for is_paired, own in groupby(places, lambda place: self.spans[place] is not None):
                    if not is_paired and len(unpaired := list(own)) > _PASSAGE_TOKENS:
                        cuts |= {unpaired[0], unpaired[-1] + 1}
                yield from (range(*ends) for ends in pairwise(sorted({places[0], *cuts, places[-1] + 1})))

    def texts_of(self, difference: Difference) -> tuple[list[str], list[str]]:
        return [self.script[n].text for n in difference.typed], [self.words[n].text for n in difference.heard]

    def _is_respelling(self, difference: Difference) -> bool:
        """Whether the two sound the same, or differ only in their spaces or in how a number is read."""
        if not difference.heard or max(map(len, difference)) > _MOST_RESPELLED_WORDS:
            return False
        typed, heard = self.texts_of(difference)
        readings = tokens_of(typed, self.language, heard), tokens_of(heard, self.language, typed)
        spellings = {"".join(key for word in reading for key in word) for reading in readings}
        return len(spellings) == 1 or self.phones_of(typed) == self.phones_of(heard) != ""

    def phones_of(self, texts: Sequence[str]) -> str:
        return "".join(pronunciation(word_key(text), self.language) for text in texts)

    def pause_before(self, place: int) -> tuple[Seconds, Seconds]:
        """Return the start and the end of the time between a heard word and the one before."""
        start = self.words[place - 1].end if place else 0.0
        return start, self.words[place].start if place < len(self.words) else start

    def _is_in_wordless_speech(self, difference: Difference) -> bool:
        start, end = self.pause_before(place := difference.heard.start)
        following = bisect_left(self.wordless, start, key=lambda gap: gap.start)
        if difference.heard or following == len(self.wordless):
            return False
        return self.wordless[following].start < end or place == len(self.words)

    @property
    def is_same_speech(self) -> bool:
        """Whether more of the shorter text is in the other than chance explains."""
        size = min(int(np.sum(~self.typed.side.optional | self.same)), len(self.heard.owners))
        return bool(size and self.same.sum() >= _LEAST_AGREEMENT * size + min(_CHANCE_TOKENS, size / 4))

    @cached_property
    def accounted(self) -> Booleans:
        """Whether the text has something for each heard word."""
        found = np.zeros(len(self.words), bool)
        for span in filter(None, self.spans):
            found[self.heard.owners[span[0]] : self.heard.owners[span[1]] + 1] = True
        for difference in self.differences:
            found[difference.heard] = True
        return found
