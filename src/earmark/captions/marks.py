"""Marking doubtful words, as spans of text that each output format then styles.

There are four kinds of marks. `none` shows plain text, `underline` flags the doubtful words, `phonetic` shows their
sounds, and `oracle` flags the words that a reference transcript shows to be wrong.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from earmark.errors import EarmarkError
from earmark.options import ORACLE_NEEDS, Style
from earmark.text.words import split_punctuation
from earmark.transcript import GAP, Gap, Seconds, Segment, Transcript, Word

_MAX_PAUSE_SECONDS = 1.0
_MAX_CHARACTERS = 80


@dataclass(frozen=True, slots=True)
class Span:
    """The text shown for a word, a run of words, a gap or a name. Only its `body` is marked, not its punctuation."""

    kind: Literal["plain", "marked", "sounds", "gap", "label"]
    start: Seconds
    end: Seconds
    body: str
    opening: str = ""
    closing: str = ""

    @property
    def text(self) -> str:
        return self.opening + self.body + self.closing


def check_oracle(transcript: Transcript, style: Style) -> None:
    if style.marks == "oracle" and transcript.words and all(word.wrong is None for word in transcript.words):
        raise EarmarkError(ORACLE_NEEDS)


def shows_gaps(transcript: Transcript, style: Style) -> bool:
    """A live transcript shows its gaps even without marks, as its readers saw them: a minute may have been lost."""
    return style.marks != "none" or transcript.is_live


def with_gaps(transcript: Transcript, apart: Seconds = math.inf) -> Iterator[tuple[Segment, list[Gap]]]:
    """Yield each segment that has words, with the gaps before its end. Each later gap comes with an empty segment.

    So does a gap between two segments. It stays with the earlier speaker, so that the next turn keeps its time.
    Gaps with no word between them come as one, unless they are further `apart` than that.
    """

    def alone(gap: Gap) -> tuple[Segment, list[Gap]]:
        return replace(last, start=gap.start, end=gap.end, words=()), [gap]

    gaps, last = _joined_gaps(transcript, apart)[::-1], Segment(0, 0, ())
    for segment in (segment for segment in transcript.segments if segment.words):
        while last.words and gaps and gaps[-1].start < segment.start:
            yield alone(gaps.pop())
        own, last = [], segment
        while gaps and gaps[-1].start < segment.end:
            own.append(gaps.pop())
        yield segment, own
    yield from map(alone, reversed(gaps))


def _joined_gaps(transcript: Transcript, apart: Seconds) -> list[Gap]:
    starts, gaps = sorted(word.start for word in transcript.words), list[Gap]()
    for gap in sorted(transcript.gaps, key=lambda gap: gap.start):
        near = gaps and gap.start - gaps[-1].end <= apart
        if near and bisect_left(starts, gaps[-1].start) == bisect_right(starts, gap.start):
            gaps[-1] = Gap(gaps[-1].start, max(gaps[-1].end, gap.end))
        else:
            gaps.append(gap)
    return gaps


def segment_spans(
    segment: Segment, gaps: Sequence[Gap], transcript: Transcript, style: Style, longest: int = _MAX_CHARACTERS
) -> list[Span]:
    """Return the spans of a segment and its gaps. No run of sounds has more than `longest` characters."""
    found = list(spans(segment.words, style, segment.language or transcript.language, longest))
    found += [Span("gap", gap.start, gap.end, GAP) for gap in gaps if shows_gaps(transcript, style)]
    return sorted(found, key=lambda span: span.start)


def spans(words: Sequence[Word], style: Style, language: str | None, longest: int = _MAX_CHARACTERS) -> Iterator[Span]:
    done = 0
    for first, last, run in sound_runs(words, style, language, longest) if style.marks == "phonetic" else []:
        yield from (_word(word, marked=word.doubtful) for word in words[done:first])
        if style.beside:
            *others, final = (_word(word, marked=True) for word in words[first:last])
            yield from (*others, replace(final, closing=""), replace(run, start=final.start, opening=""))
        else:
            yield run
        done = last
    for word in words[done:]:
        marked = bool(word.wrong) if style.marks == "oracle" else word.doubtful and style.marks != "none"
        yield _word(word, marked=marked)


def sound_runs(
    words: Sequence[Word], style: Style, language: str | None, longest: int = _MAX_CHARACTERS
) -> Iterator[tuple[int, int, Span]]:
    """Yield each run of adjacent doubtful words as its first index, the index after its last word, and its sounds.

    The recogniser's word breaks are probably wrong there, so the sounds have none. A run ends with its sentence.
    """
    from earmark.text.phonetics import sounds

    def sounds_span(first: int, last: int) -> Span:
        if language is None:
            raise EarmarkError("the sounds of words depend on their language; give --language")
        before, after = words[first - 1].text if first else "", words[last].text if last < len(words) else ""
        text = " ".join(word.text for word in words[first:last])
        opening, _, closing = split_punctuation(text)
        body = sounds(text, language, before, after, ipa=style.alphabet == "ipa")
        return Span("sounds", words[first].start, words[last - 1].end, f"/{body}/", opening, closing)

    first = 0
    while first < len(words):
        last = first + 1
        if words[first].doubtful:
            while last < len(words) and last - first < longest // 4 and _continues_run(words[last - 1], words[last]):
                last += 1
            while len((run := sounds_span(first, last)).text) > longest and last > first + 1:
                last = first + max(1, min(last - first - 1, (last - first) * longest // len(run.text)))
            if run.body != "//" and len(run.text) <= longest:
                yield first, last, run
        first = last


def _continues_run(word: Word, following: Word) -> bool:
    return following.doubtful and word.text[-1] not in ".?!…" and following.start - word.end < _MAX_PAUSE_SECONDS


def _word(word: Word, *, marked: bool) -> Span:
    if not marked:
        return Span("plain", word.start, word.end, word.text)
    opening, body, closing = split_punctuation(word.text)
    return Span("marked", word.start, word.end, body, opening, closing)
