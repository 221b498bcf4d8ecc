"""What SubRip and WebVTT share. Both are lists of cues, each a timing line followed by the text to show."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from earmark.captions.cues import Cue
from earmark.captions.marks import Span
from earmark.formats.fields import FormatError, seconds
from earmark.formats.imported import ImportedToken, Run, build_transcript
from earmark.formats.subtitles.repeats import ReadCue, without_repeats
from earmark.transcript import Seconds, Transcript

_STAMP = r"(?:(\d{1,9}):)?([0-5]?\d):([0-5]?\d)(?:[.,](\d{1,3}))?"
_ARROW = r"(?:[-=\u2010-\u2015\u2212]{1,4}\s?(?:>|&gt;)|-*[→⟶⇒➔])"  # as word processors and translators rewrite it
_TIMING = re.compile(rf"[\s\u200e\u200f\ufeff]*{_STAMP}\s*{_ARROW}\s*{_STAMP}(?:\s.*)?")
_MEANT_AS_TIMING = re.compile(rf"^[^\w\n]{{0,9}}\w?\d+ ?: ?[\d:].{{0,20}}{_ARROW}", re.MULTILINE)
_TWO_STAMPS = re.compile(r"\W*(?:\d+ ?[:：] ?){1,2}\d+[.,，:] ?\d+\D{1,9}(?:\d+ ?[:：] ?){1,2}\d+[.,，:] ?\d+\W*")
_VTT_BLOCK = re.compile(r"\ufeff?(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)")

# SubRip has no escapes. An invisible word joiner keeps players from seeing markup, but nothing keeps them from
# hiding text between braces, so braces are written in their full-width forms.
WORD_JOINER = "\u2060"


def looks_like_subtitles(text: str) -> bool:
    return text.lstrip().startswith("WEBVTT") or bool(_MEANT_AS_TIMING.search(text[:2000]))


def transcript_of_cues(
    cues: Iterable[tuple[Seconds, Seconds, list[str]]],
    read_lines: Callable[[Sequence[str]], Iterator[list[ImportedToken]]],
    language: str | None,
    *,
    rolling: bool = False,
) -> Transcript:
    read = [ReadCue(start, end, "\n".join(lines), list(filter(None, read_lines(lines)))) for start, end, lines in cues]
    return build_transcript([Run(c.tokens, c.start, c.end) for c in without_repeats(read, rolling=rolling)], language)


def split_cues(text: str, *, vtt: bool = False) -> Iterator[tuple[Seconds, Seconds, list[str]]]:
    """Yield each cue's times and text: every line up to the next timing, except comments and the next cue's name."""
    lines = text.split("\n")
    timings = []
    for index, line in enumerate(lines):
        if timing := _TIMING.fullmatch(line):
            start, end = (_read_stamp(timing.groups()[at : at + 4], index) for at in (0, 4))
            if end < start:
                raise FormatError(f"line {index + 1}: the cue ends before it starts")
            timings.append((index, start, end))
        elif _MEANT_AS_TIMING.match(line) or _TWO_STAMPS.fullmatch(line[:200]):
            example = "00:01:02.500 --> 00:01:04.000"
            raise FormatError(f"line {index + 1}: {line.strip()[:60]!r} is not a timing like {example}")
    for (index, start, end), following in zip(timings, [timing[0] for timing in timings[1:]] + [None], strict=False):
        body = lines[index + 1 : following]
        filled = [place for place, line in enumerate(body) if line.strip()]
        if following and filled:  # the last line may be the next cue's number or name
            last = filled[-1]
            at_end, after_blank = last == len(body) - 1, last > 0 and not body[last - 1].strip()
            numbered = body[last].strip("\ufeff \t").isdigit()
            if (numbered and (at_end or (after_blank and len(filled) > 1))) or (vtt and at_end and after_blank):
                del body[last]
        blocks = [list(block) for is_text, block in groupby(body, lambda line: bool(line.strip())) if is_text]
        first = blocks[:1] if filled[:1] == [0] else []
        later = [block for block in blocks[len(first) :] if not (vtt and _VTT_BLOCK.match(block[0]))]
        yield start, end, [line for block in first + later for line in block]


def _read_stamp(parts: tuple[str | None, ...], index: int) -> Seconds:
    hours, minutes, whole, fraction = (part or "0" for part in parts)
    return seconds(int(hours) * 3600 + int(minutes) * 60 + float(f"{whole}.{fraction}"), f"line {index + 1}", "a time")


def line_text(spans: Sequence[Span], escape: Callable[[str], str], marked: str) -> str:
    """Return a line's words, without its label."""
    return " ".join(
        escape(span.opening) + marked.format(escape(span.body)) + escape(span.closing)
        if span.kind in ("marked", "sounds")
        else escape(span.text)
        for span in spans
        if span.kind != "label"
    )


def timing_line(cue: Cue, point: str) -> str:
    stamps = (round(time * 1000) for time in (cue.start, cue.end))
    return " --> ".join(
        f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}{point}{ms % 1000:03}" for ms in stamps
    )
