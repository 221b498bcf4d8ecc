"""Turning a recording's words into segments, each of which is one sentence of one speaker.

The recogniser closes a sentence wherever its audio was cut, and opens another, whether or not the speaker did. So the
punctuation and the capital at each such join are decided again, from the pause and from how the words go together.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import log

from earmark.text.intrusions import is_english_sentence
from earmark.text.ngrams import shipped_ngrams, tokenize
from earmark.text.number_style import in_one_style
from earmark.text.stopwords import STOP_WORDS
from earmark.text.words import capitalised, closes_sentence, ends_sentence, fold, is_hesitation, split_punctuation
from earmark.transcript import Segment, Word

_LONGEST_SECONDS, _MOST_WORDS, _FEWEST_WORDS = 30.0, 70, 5
_LONG_PAUSE_SECONDS, _USUAL_PAUSE_SECONDS = 4.0, 0.7
_FOR_A_STOP, _FOR_A_QUESTION, _FOR_A_COMMA, _FOR_A_CAPITAL = 1.0, 4.0, -1.0, 1.2  # log-odds of a sentence's end
_TEXT_WEIGHT, _TEXT_RANGE = 0.5, (-8.0, 3.0)
_NEVER_LAST = {
    "en": "the a an and but or of because if my your their our i'm it's uh um".split(),
    "fr": """le la les de du des au aux et ou mais que qui dans par sur je tu j'ai c'est ma mon mes votre vos notre ce
        cette ne me euh""".split(),
}
_COMMON_WORD = -10.0  # a word with a higher log-probability is taken not to be a name


@dataclass(frozen=True, slots=True)
class Spoken:
    """A word with what is known of it beyond its own piece."""

    word: Word
    language: str
    speaker: int = 0
    speaker_confidence: float = 1.0
    opens_piece: bool = False


def sentences(spoken: Sequence[Spoken]) -> Iterator[Sequence[Spoken]]:
    """Yield the words sentence by sentence. A change of speaker or of language always ends one."""
    text = _Text(spoken)
    cuts = [place for place in range(1, len(spoken)) if text.ends_before(place)]
    for first, last in pairwise([0, *cuts, len(spoken)] if spoken else []):
        for start, end in text.short_enough(first, last):
            yield text.punctuated(start, end)


def segment_of(sentence: Sequence[Spoken], speaker: str | None) -> Segment:
    said, language = [each.word for each in sentence], sentence[0].language
    if language != "en" and is_english_sentence([word.text for word in said]):
        said, language = [replace(w, text=re.sub("\u00a0(?=[?!:])", "", w.text)) for w in said], "en"
    words = tuple(in_one_style(said, language))
    confidence = round(sum(each.speaker_confidence for each in sentence) / len(sentence), 3) if speaker else None
    return Segment(words[0].start, words[-1].end, words, speaker, language, speaker_confidence=confidence)


class _Text:
    """A place is the number of a word, and stands for the boundary before it."""

    def __init__(self, spoken: Sequence[Spoken]) -> None:
        self._spoken, self._texts = spoken, [each.word.text for each in spoken]
        inside = zip(pairwise(self._texts), spoken[1:], strict=True)
        self._inside_sentences = Counter(
            _body(text) for (before, text), each in inside if before[-1] not in ".?!:" and not each.opens_piece
        )

    def ends_before(self, place: int) -> bool:
        before, after = self._spoken[place - 1], self._spoken[place]
        if (before.speaker, before.language) != (after.speaker, after.language):
            return True
        if self._pause(place) >= _LONG_PAUSE_SECONDS:
            return True
        stop, capital = self._has_stop(place), self._opens(place)
        if after.opens_piece or (stop and capital is False) or (capital and not stop and self._is_stray(place)):
            return self._odds(place) > 0
        return stop

    def short_enough(self, first: int, last: int) -> Iterator[tuple[int, int]]:
        """Cut a sentence that runs on for too long at its likeliest ends."""
        while True:
            start = self._spoken[first].word.start
            fitting = range(first + 1, min(first + _MOST_WORDS, last) + 1)
            ends = [end for end in fitting if self._spoken[end - 1].word.end - start <= _LONGEST_SECONDS] or [first + 1]
            if ends[-1] == last:
                yield first, last
                return
            end = max(ends, key=lambda end: (min(end - first, last - end) >= _FEWEST_WORDS, self._odds(end, comma=1)))
            yield first, (first := end)

    def punctuated(self, first: int, last: int) -> list[Spoken]:
        """Return the words as one sentence. One that breaks off ends with an ellipsis."""
        texts = self._texts[first:last]
        for place in range(first + 1, last):
            if self._has_stop(place):  # inside a piece, the model heard at least a break there
                comma = not self._spoken[place].opens_piece or self._text_odds(place) > 0
                texts[place - first - 1] = texts[place - first - 1].rstrip(".?!\u00a0") + "," * comma
            if self._opens(place) and (
                self._has_stop(place) or self._spoken[place].opens_piece or self._is_stray(place)
            ):
                texts[place - first] = _uncapitalised(texts[place - first])
        texts[0] = capitalised(texts[0])
        bare = texts[-1].rstrip(".,;:\u00a0-")
        if len(texts) > 1 and bare in _NEVER_LAST.get(self._spoken[first].language, ()):
            texts[-1] = f"{bare}..."
        elif not ends_sentence(texts[-1]):
            texts[-1] = f"{bare}."
        return [
            each if text == each.word.text else replace(each, word=replace(each.word, text=text))
            for each, text in zip(self._spoken[first:last], texts, strict=True)
        ]

    def _pause(self, place: int) -> float:
        return self._spoken[place].word.start - self._spoken[place - 1].word.end

    def _has_stop(self, place: int) -> bool:
        return closes_sentence(self._texts[place - 1], self._texts[place], self._spoken[place - 1].language)

    def _opens(self, place: int) -> bool | None:
        """Whether the word has a capital that it would lack inside a sentence, or None if it may have one anywhere."""
        body, language = _body(self._texts[place]), self._spoken[place].language
        if not body[0].isupper():
            return False if body.islower() else None
        if body != "I" and self._is_stray(place):
            return True
        small = body[0].lower() + body[1:]
        if lead := self._inside_sentences[small] - self._inside_sentences[body]:
            return lead > 0 or None
        model, tokens = shipped_ngrams(language), tokenize(body)
        common = model and tokens and model.score([(".", ".", tokens[0])])[1][0] > _COMMON_WORD
        return bool(common and small.islower() and (language, tokens[0].partition("'")[0]) != ("en", "i")) or None

    def _is_stray(self, place: int) -> bool:
        """Whether the word is a hesitation, or a function word after a pause, and so cannot be part of a name."""
        body, language = _body(self._texts[place]), self._spoken[place].language
        hesitated = is_hesitation(_body(self._texts[place - 1]), language)
        after_pause = hesitated or self._pause(place) > _USUAL_PAUSE_SECONDS / 2
        return is_hesitation(body, language) or (after_pause and fold(body) in STOP_WORDS.get(language, ()))

    def _text_odds(self, place: int) -> float:
        """Return the log-odds of a full stop before the place, by the words alone. They are 0 without n-grams."""
        if (model := shipped_ngrams(self._spoken[place - 1].language)) is None:
            return 0.0
        past = [token for text in self._texts[max(0, place - 2) : place] for token in tokenize(text.rstrip(".?!"))]
        a, b = [".", ".", *past][-2:]
        if not (following := tokenize(self._texts[place])[:1]):
            return 0.0
        stop, opening, going_on = model.score([(a, b, "."), (b, ".", *following), (a, b, *following)])[0]
        return float(stop + opening - going_on)

    def _odds(self, place: int, comma: float = _FOR_A_COMMA) -> float:
        """Return the log-odds that a sentence ends before the place."""
        mark, capital = self._texts[place - 1][-1], self._opens(place)
        odds = _FOR_A_QUESTION if mark in "?!" else comma if mark == "," else _FOR_A_STOP * (2 * (mark == ".") - 1)
        odds += 0 if capital is None else _FOR_A_CAPITAL * (2 * capital - 1)
        odds += _TEXT_WEIGHT * min(max(self._text_odds(place), _TEXT_RANGE[0]), _TEXT_RANGE[1])
        return odds + log(max(self._pause(place), 0.1) / _USUAL_PAUSE_SECONDS)


def _body(text: str) -> str:
    return split_punctuation(text)[1]


def _uncapitalised(text: str) -> str:
    """Make the first letter small, unless the word has other capitals, as `NASA` does."""
    opening, body, closing = split_punctuation(text)
    return opening + body[0].lower() + body[1:] + closing if body[1:2] == body[1:2].lower() else text
