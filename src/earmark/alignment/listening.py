"""Asking the model, while it recognises a recording, how likely the typed words are where it hears others."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field

from earmark.alignment.comparison import Comparison, Difference
from earmark.alignment.matching import places_of_runs, runs_in
from earmark.alignment.script import Script
from earmark.alignment.tokens import Spelled, spell_heard, spell_script
from earmark.recognizer.forcing import log_odds_of
from earmark.recognizer.recognition import Recognition
from earmark.text.words import capitalised, split_punctuation
from earmark.transcript import Seconds, Word

_MOST_WORDS, _MOST_PLACES, _MARGIN_TOKENS = 8, 24, 60
_FEWEST_VOTES, _TOKENS_A_SECOND = 3, 2.5
_SAME_TIME_SECONDS = 1.0


@dataclass
class Answers:
    """The log-odds of typed words against those heard, by the words of both and then by time."""

    _found: dict[tuple[str, str], list[tuple[Seconds, float]]] = field(default_factory=dict)

    def add(self, comparison: Comparison, difference: Difference, odds: float) -> None:
        key, time = self._question(comparison, difference)
        self._found.setdefault(key, []).append((time, odds))

    def odds(self, comparison: Comparison, difference: Difference) -> float | None:
        key, time = self._question(comparison, difference)
        return max((odds for at, odds in self._found.get(key, ()) if abs(at - time) < _SAME_TIME_SECONDS), default=None)

    @staticmethod
    def _question(comparison: Comparison, difference: Difference) -> tuple[tuple[str, str], Seconds]:
        typed, heard = comparison.typed, comparison.heard
        texts = typed.side.keys[typed.tokens_of(difference.typed.start, difference.typed.stop)]
        others = heard.side.keys[heard.tokens_of(difference.heard.start, difference.heard.stop)]
        near = difference.heard.start if difference.heard else max(difference.heard.start - 1, 0)
        return (" ".join(texts), " ".join(others)), comparison.words[near].start


class Listener:
    """Finds each piece of a recording in the text. Only the answers are kept, and none of the audio."""

    def __init__(self, script: Script) -> None:
        self._script, self.answers = script, Answers()
        self._indexes: dict[str, tuple[Spelled, dict[int, list[int]]]] = {}
        self._last = 0, 0.0
        """The first token and the time of the last piece that was found."""

    def __call__(self, recognition: Recognition, words: Sequence[Word]) -> None:
        if not (near := self._text_near(words, recognition.language)):
            return
        comparison = Comparison(near, words, recognition.language)
        for difference in comparison.differences:
            is_small = max(len(difference.typed), len(difference.heard)) <= _MOST_WORDS
            if is_small and comparison.in_question[difference.typed].any():
                self.answers.add(comparison, difference, _odds(recognition, comparison, difference))

    def _text_near(self, words: Sequence[Word], language: str) -> Script:
        if language not in self._indexes:
            spelled = spell_script(self._script, language)
            self._indexes[language] = spelled, places_of_runs(spelled.side.keys)
        (spelled, places), keys = self._indexes[language], spell_heard(words, language).side.keys
        if len(spelled.owners) <= len(keys) + 2 * _MARGIN_TOKENS:
            return self._script
        starts = sorted(at - n for n, run in enumerate(runs_in(keys)) for at in places.get(run, ())[:_MOST_PLACES])
        votes = [bisect_left(starts, start + _MARGIN_TOKENS) - n for n, start in enumerate(starts)]
        if max(votes, default=0) >= _FEWEST_VOTES:
            self._last = starts[votes.index(max(votes))], words[0].start
        start = self._last[0] + round((words[0].start - self._last[1]) * _TOKENS_A_SECOND)  # for a piece of few words
        first, stop = max(start - _MARGIN_TOKENS, 0), min(start + len(keys) + 2 * _MARGIN_TOKENS, len(spelled.owners))
        return self._script[spelled.owners[first] : spelled.owners[stop - 1] + 1] if first < stop else ()


def _odds(recognition: Recognition, comparison: Comparison, difference: Difference) -> float:
    """The model's own capitals and punctuation are tried too, since the question is only what was said."""
    (typed, heard), (first, stop) = comparison.texts_of(difference), (difference.heard.start, difference.heard.stop)
    said = " ".join(split_punctuation(text)[1] for text in typed).replace("’", "'")
    said = said.lower() if said.isupper() and len(said) > 1 else said
    spellings = {said, said.lower(), capitalised(said)}
    if heard:
        closing = split_punctuation(heard[-1])[2].strip()
        return log_odds_of(recognition, first, stop, {text + end for text in spellings for end in ("", closing)})
    if first:  # nothing was heard, so the question is about a neighbour with these words and without them
        opening, body, closing = split_punctuation(before := comparison.words[first - 1].text)
        texts = {each for text in spellings for each in (f"{before} {text}", f"{opening}{body} {text}{closing}")}
        return log_odds_of(recognition, first - 1, first, {text.replace("\u00a0", "") for text in texts})
    after = comparison.words[0].text
    return log_odds_of(recognition, 0, 1, {f"{text} {each}" for text in spellings for each in (after, after.lower())})
