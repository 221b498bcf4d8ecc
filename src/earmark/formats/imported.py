"""Turning another recogniser's tokens into a transcript of whole, timed words, grouped in segments."""

import logging
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from earmark.formats.fields import FormatError
from earmark.formats.segmenting import cut_into_segments
from earmark.text.elision import BEFORE_APOSTROPHE
from earmark.text.languages import guess_language, language_code
from earmark.text.words import printable
from earmark.transcript import (
    GAP,
    SHORTEST_WORD_SECONDS,
    Alternative,
    Gap,
    Seconds,
    Transcript,
    Word,
    ordered,
    shared_by_length,
    to_millisecond,
)

_log = logging.getLogger(__name__)

NOMINAL_WORD = 0.3
"""The duration in seconds that a word is given when its file states none."""

_MAX_WORD_CHARACTERS = 1000
_CLOSING = re.compile(r"[.,;:!?…»”)\]%。、，？！]+")
_OPENING = re.compile(r"[«“(\[¿¡]+")
_ENDS_ELIDED = re.compile(rf"(?:^|[\W_]){BEFORE_APOSTROPHE}$", re.I)
_ENDS_ELIDED_WITH_APOSTROPHE = re.compile(rf"(?:^|[\W_]){BEFORE_APOSTROPHE}['’]$", re.I)
_ENCLITIC = re.compile(
    r"(?:['’](?:s|re|ve|ll|d|m|t)|n['’]t|-(?:je|tu|ils?|elles?|on|nous|vous|t|ce|moi|toi|les?|la|lui|leur|y|en|ci|là|mêmes?|être))\b",
    re.I,
)
_BETWEEN_WORDS = re.compile(r"(?!(?<=\d)[\u00a0\u202f][\d%$€£])\s+")
_NO_BREAK, _IN_A_NUMBER = ("\u00a0", "\u202f"), re.compile(r"\s*[\d%$€£]")


@dataclass(slots=True)
class ImportedToken:
    """A word, part of a word, or punctuation. A `glued` token follows the previous token with no space."""

    text: str
    start: Seconds | None = None
    end: Seconds | None = None
    confidence: float | None = None
    speaker: str | None = None
    glued: bool = False
    alternatives: tuple[Alternative, ...] = ()
    no_break_before: bool = False
    channel: str | None = None


@dataclass(slots=True)
class Run:
    """Tokens that the file keeps together, such as a cue or a sentence."""

    tokens: list[ImportedToken] = field(default_factory=list)
    start: Seconds | None = None
    end: Seconds | None = None


def tokens_of(text: str, speaker: str | None = None) -> list[ImportedToken]:
    return [ImportedToken(part, speaker=speaker) for part in _BETWEEN_WORDS.split(text) if part.strip()]


def build_transcript(
    runs: Iterable[Run], language: str | None = None, shortest: Seconds = SHORTEST_WORD_SECONDS
) -> Transcript:
    """Return the runs' words in segments. Each word lasts at least the `shortest` time."""
    runs = list(runs)
    for run in runs:
        _keep_no_break_spaces(run.tokens)
        for token in run.tokens:
            if len(token.text) > _MAX_WORD_CHARACTERS:
                beginning = printable(token.text[:20])
                raise FormatError(f"'{beginning}…' is over the limit of {_MAX_WORD_CHARACTERS} characters for a word")
            token.text = token.text if token.text.isascii() and token.text.isalnum() else printable(token.text)
        run.tokens = [token for token in run.tokens if token.text]
    tokens = [token for run in runs for token in run.tokens]
    language = language_code(printable(language)) if language else guess_language(token.text for token in tokens)
    drop_improbable_scores(tokens)
    segments, gaps, clock = [], [], 0.0
    for run in _whole_words(runs, language):
        words = _timed_words(run, clock)
        clock = words[-1].end
        gaps += [Gap(word.start, word.end) for word in words if word.text == GAP]
        spoken = (pair for pair in zip(run.tokens, words, strict=True) if pair[1].text != GAP)
        for speaker, pairs in groupby(spoken, lambda pair: pair[0].speaker):
            in_order = list(ordered([word for _, word in pairs], 0, math.inf, shortest))
            segments += cut_into_segments(in_order, speaker=printable(speaker or "") or None)
    return Transcript(language, tuple(sorted(segments, key=lambda segment: segment.start)), tuple(gaps))


def _keep_no_break_spaces(tokens: Sequence[ImportedToken]) -> None:
    """Flag the no-break spaces inside a number such as "20 000 €", whichever of two tokens carries the space."""
    for before, token in pairwise(tokens):
        if (token.text[:1] in _NO_BREAK or before.text[-1:] in _NO_BREAK) and _IN_A_NUMBER.match(token.text):
            token.no_break_before = before.text.rstrip()[-1:].isdigit()


def drop_improbable_scores(tokens: Sequence[ImportedToken]) -> None:
    """Remove all confidences if any is not a probability, such as a log-likelihood. Rounding just over 1 is allowed."""
    invalid = [t.confidence for t in tokens if t.confidence is not None and not 0 <= t.confidence <= 1.01]
    if invalid:
        _log.warning("scores such as %g are not probabilities, so the words are left without confidence", invalid[0])
    for token in tokens:
        token.confidence = None if invalid or token.confidence is None else min(token.confidence, 1.0)


def _whole_words(runs: Sequence[Run], language: str | None) -> Iterator[Run]:
    whole: list[Run] = []
    last: ImportedToken | None = None
    for run in runs:
        whole.append(Run([], run.start, run.end))
        for token in run.tokens:
            may_join = whole[-1].tokens or token.glued or _CLOSING.fullmatch(token.text)
            has_room = last and len(last.text) < _MAX_WORD_CHARACTERS
            if last and may_join and has_room and (separator := _separator(last, token, language)) is not None:
                _merge_into(last, separator, token)
            else:
                whole[-1].tokens.append(last := token)
    return (run for run in whole if run.tokens)


def _separator(before: ImportedToken, token: ImportedToken, language: str | None) -> str | None:
    """Return the text that joins two tokens of one written word, or None if they are separate words."""
    if token.glued or token.no_break_before:
        return "\u00a0" * token.no_break_before
    if before.text[-1].isalnum() and token.text[0].isalnum():
        return "" if token.text.lower() == "n't" else None
    if _CLOSING.fullmatch(token.text):
        return "\u00a0" if token.text[0] == "»" or (language == "fr" and token.text[0] in "?!:;%") else ""
    if _OPENING.fullmatch(before.text):
        return "\u00a0" if before.text[-1] == "«" else ""
    if before.speaker != token.speaker:
        return None
    split_elision = token.text[0] in "'’" and _ENDS_ELIDED.search(before.text)
    enclitic = before.text[-1].isalnum() and _ENCLITIC.match(token.text)
    return "" if _ENDS_ELIDED_WITH_APOSTROPHE.search(before.text) or split_elision or enclitic else None


def lowest_confidence(*tokens: ImportedToken) -> float | None:
    return min((token.confidence for token in tokens if token.confidence is not None), default=None)


def _merge_into(word: ImportedToken, separator: str, token: ImportedToken) -> None:
    """Append a token to a word, which takes the lower confidence. Punctuation affects neither times nor confidence."""
    if _OPENING.fullmatch(word.text):
        word.start, word.end, word.confidence, word.speaker = token.start, token.end, token.confidence, token.speaker
    elif not _CLOSING.fullmatch(token.text) or token.text == "%":
        word.confidence = lowest_confidence(word, token)
        word.start = token.start if word.start is None else word.start
        word.end = word.end if token.end is None else token.end
        word.alternatives = ()
    word.text += separator + token.text


def _timed_words(run: Run, clock: Seconds) -> list[Word]:
    """Return the run's words. Those without times share the time between their neighbours, in proportion to length."""
    words: list[Word] = []
    for untimed, group in groupby(enumerate(run.tokens), lambda item: item[1].start is None):
        indices, tokens = zip(*group, strict=True)
        if untimed:
            following = run.tokens[indices[-1] + 1].start if indices[-1] + 1 < len(run.tokens) else run.end
            nominal = NOMINAL_WORD * len(tokens)
            earliest = words[-1].end if words else run.start
            if earliest is None:
                earliest = max(clock, following - nominal) if following and len(tokens) < len(run.tokens) else clock
            duration = nominal if following is None else max(following - earliest, 0)
            times = shared_by_length((token.text for token in tokens), earliest, duration)
        else:
            given = ((t.start or 0.0, (t.start or 0.0) + NOMINAL_WORD if t.end is None else t.end) for t in tokens)
            times = [(to_millisecond(start), to_millisecond(end)) for start, end in given]
        for token, (start, end) in zip(tokens, times, strict=True):
            words.append(Word(token.text, start, end, token.confidence, False, token.alternatives))
    return words
