"""Grouping a transcript's words into paragraphs, for plain text, the terminal, the web page and Word files."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from earmark.captions.marks import Span, check_oracle, segment_spans, with_gaps
from earmark.captions.voices import Voice, voices
from earmark.options import Style
from earmark.text.words import closes_sentence, ends_sentence
from earmark.transcript import Gap, Seconds, Segment, Transcript, Word

_LONG_PAUSE_SECONDS, _LONG_PAUSE_IN_A_SENTENCE_SECONDS = 3.0, 10.0
_FEWEST_WORDS, _FEW_WORDS, _MANY_WORDS, _MOST_WORDS = 20, 60, 120, 240
_DASH = re.compile(r"(?:[-‐–—]|>>) ?[^\w\s]*\s?(\w)")
_NAME = re.compile(r"([^\W\d_][\w'’ -]+)\s?:(?: |$)")
_LONGEST_OPENING_WORDS = 3

Part = tuple[Segment, list[Gap]]
"""A segment, or as much of it as lies in one paragraph, with the gaps that are shown among its words."""


@dataclass(frozen=True, slots=True)
class Paragraph:
    voice: Voice | None
    opens_turn: bool
    """Whether the voice differs from the previous paragraph's, and so has to be named."""
    parts: list[Part]


@dataclass(frozen=True, slots=True)
class ShownParagraph:
    voice: Voice | None
    opens_turn: bool
    start: Seconds
    """When it starts, but never before the previous paragraph: programs that import times need them in order."""
    spans: list[Span]
    languages: list[str | None]
    """Each span's language, where that differs from the transcript's."""


def shown_paragraphs(transcript: Transcript, style: Style) -> Iterator[ShownParagraph]:
    """Yield the paragraphs that have anything to show, with their words marked in the given style."""
    check_oracle(transcript, style)
    start = 0.0
    for paragraph in paragraphs(transcript, doubts=style.marks != "none"):
        spans, languages = list[Span](), list[str | None]()
        for segment, gaps in paragraph.parts:
            spans += (own := segment_spans(segment, gaps, transcript, style))
            languages += [segment.language] * len(own)
        if spans:
            start = max(start, spans[0].start)
            yield ShownParagraph(paragraph.voice, paragraph.opens_turn, start, spans, languages)


def paragraphs(transcript: Transcript, *, doubts: bool) -> Iterator[Paragraph]:
    """Start a paragraph at each change of speaker, at a long pause, and every 60 to 120 words or so of a monologue.

    Subtitles' own signs of a turn or a song start one too. With `doubts`, the sentences whose speaker is doubtful
    stand apart from those whose speaker is sure.
    """
    voice_of, is_sung = voices(transcript, doubts=doubts, even_alone=True), _sung(transcript)
    punctuated = any(ends_sentence(word.text) for word in transcript.words)
    for voice, group in groupby(with_gaps(transcript), lambda part: voice_of(part[0])):
        turn = list(group)
        starts = _starts([word for segment, _ in turn for word in segment.words], is_sung, punctuated=punctuated)
        for index, parts in enumerate(_cut(turn, set(starts))):
            yield Paragraph(voice, index == 0, parts)


def _sung(transcript: Transcript) -> Callable[[Word], bool]:
    """Return a function that says whether a word is in a cue that has a musical note."""
    cues = transcript.subtitles.cues if transcript.subtitles else ()
    songs = sorted((cue.start, cue.end) for cue in cues if "♪" in cue.text or "♫" in cue.text)
    starts = [start for start, _ in songs]
    return lambda word: bool(at := bisect_right(starts, word.middle)) and word.middle <= songs[at - 1][1]


def _opens_turn(words: Sequence[Word], index: int) -> bool:
    """Whether the word is a dialogue dash, or opens a name in capitals such as `ANNA:`. Both follow punctuation."""
    before = words[index - 1].text
    if before[-1].isalnum() or before in ("-", "–", "—", ">>"):
        return False
    text = " ".join(word.text for word in words[index : index + _LONGEST_OPENING_WORDS])
    if dash := _DASH.match(text):
        return not dash[1].islower() and (ends_sentence(before) or not dash[1].isdigit())
    name = _NAME.match(text)
    return name is not None and name[1].isupper() and before[-1] not in ",;:"


def _starts(words: Sequence[Word], is_sung: Callable[[Word], bool], *, punctuated: bool) -> Iterator[int]:
    """Yield the index of each word that starts a paragraph, apart from the first."""
    pauses = [0.0, *(word.start - before.end for before, word in pairwise(words))]
    new_sentence = [True, *(_between_sentences(before.text, word.text) for before, word in pairwise(words))]

    def merit(first: int, index: int) -> tuple[bool, int, float]:
        size, comma = index - first, not words[index - 1].text[-1].isalnum()
        misfit = max(_FEW_WORDS - size, size - _MANY_WORDS, 0)
        off_centre = abs(2 * size - _FEW_WORDS - _MANY_WORDS) / 1000  # this decides only between equal pauses
        return new_sentence[index], -misfit, pauses[index] + comma - off_centre

    def must_start(index: int) -> bool:
        if is_sung(words[index]) != is_sung(words[index - 1]) or _opens_turn(words, index):
            return True
        free = new_sentence[index] or not punctuated
        return pauses[index] >= (_LONG_PAUSE_SECONDS if free else _LONG_PAUSE_IN_A_SENTENCE_SECONDS)

    for first, last in pairwise([0, *filter(must_start, range(1, len(words))), len(words)]):
        if first:
            yield first
        while last - first > _MANY_WORDS:
            places = range(first + _FEWEST_WORDS, min(first + _MOST_WORDS, last - _FEWEST_WORDS) + 1)
            *_, best = max((merit(first, index), index) for index in places)
            if punctuated and not new_sentence[best] and last - first <= _MOST_WORDS:
                break
            yield (first := best)


def _between_sentences(before: str, after: str) -> bool:
    return closes_sentence(before, after) and not after[0].islower()


def _cut(turn: Sequence[Part], starts: set[int]) -> list[list[Part]]:
    found: list[list[Part]] = [[]]
    done = 0
    for segment, gaps in turn:
        first = 0
        for index in (index for index in range(len(segment.words)) if done + index in starts):
            if words := segment.words[first:index]:
                own = [gap for gap in gaps if gap.start < words[-1].end]
                found[-1].append((replace(segment, words=words), own))
                gaps = gaps[len(own) :]
            found.append([])
            first = index
        found[-1].append((replace(segment, words=segment.words[first:]), gaps))
        done += len(segment.words)
    return found
