"""What SubRip and WebVTT share. Both are lists of cues, each a timing line followed by the text to show."""

import re
from collections.abc import Iterator
from itertools import groupby

from earmark.formats.fields import FormatError, seconds
from earmark.transcript import Seconds, Subtitles, WrittenCue

_STAMP = r"(?:(\d{1,9}):)?([0-5]?\d):([0-5]?\d)(?:[.,](\d{1,3}))?"
_ARROW = r"(?:[-=\u2010-\u2015\u2212]{1,4}\s?(?:>|&gt;)|-*[→⟶⇒➔])"  # as word processors and translators rewrite it
_TIMING = re.compile(rf"[\s\u200e\u200f\ufeff]*{_STAMP}\s*{_ARROW}\s*{_STAMP}(\s.*)?")
_MEANT_AS_TIMING = re.compile(rf"^[^\w\n]{{0,9}}\w?\d+ ?: ?[\d:].{{0,20}}{_ARROW}", re.MULTILINE)
_TWO_STAMPS = re.compile(r"\W*(?:\d+ ?[:：] ?){1,2}\d+[.,，:] ?\d+\D{1,9}(?:\d+ ?[:：] ?){1,2}\d+[.,，:] ?\d+\W*")
_VTT_BLOCK = re.compile(r"\ufeff?(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff]")


def looks_like_subtitles(text: str) -> bool:
    return text.lstrip().startswith("WEBVTT") or bool(_MEANT_AS_TIMING.search(text[:2000]))


def split_cues(text: str, *, vtt: bool = False) -> Subtitles:
    """Return a file's cues. A cue's text is every line up to the next timing, except comments and the next's name."""
    lines = text.split("\n")
    timings = list(_timings(lines))
    places = [index for index, *_ in timings]
    bodies = [lines[index + 1 : following] for index, following in zip([-1, *places], [*places, None], strict=True)]
    names = [_pop_identifier(body, vtt=vtt) for body in bodies[:-1]]
    cues = []
    for (_, start, end, settings), name, body in zip(timings, names, bodies[1:], strict=True):
        said, notes = [], []
        for number, block in enumerate(_blocks(body)):
            if not (vtt and _VTT_BLOCK.match(block)) or (number == 0 and body[0].strip()):
                said.append(block)
            elif not block.lstrip("\ufeff").startswith("WEBVTT"):
                notes.append(block)
        cues.append(
            WrittenCue(start, end, *map(without_controls, ("\n".join(said), settings, name, "\n\n".join(notes))))
        )
    header = without_controls("\n\n".join(_blocks(bodies[0])).lstrip()) if vtt else ""
    return Subtitles("vtt" if vtt else "srt", tuple(cues), header)


def without_controls(text: str) -> str:
    """Remove the characters that could control a terminal."""
    return _CONTROL.sub(lambda found: " " * found[0].isspace(), text)


def _timings(lines: list[str]) -> Iterator[tuple[int, Seconds, Seconds, str]]:
    """Yield each timing line's index, its two times and the settings that follow them."""
    for index, line in enumerate(lines):
        if timing := _TIMING.fullmatch(line):
            start, end = (_read_stamp(timing.groups()[at : at + 4], index) for at in (0, 4))
            if end < start:
                raise FormatError(f"line {index + 1}: the cue ends before it starts")
            yield index, start, end, (timing[9] or "").strip()
        elif _MEANT_AS_TIMING.match(line) or _TWO_STAMPS.fullmatch(line[:200]):
            example = "00:01:02.500 --> 00:01:04.000"
            raise FormatError(f"line {index + 1}: {line.strip()[:60]!r} is not a timing like {example}")


def _pop_identifier(body: list[str], *, vtt: bool) -> str:
    """Remove and return the last of the lines before a timing, if it is that cue's number or name."""
    if not (filled := [place for place, line in enumerate(body) if line.strip()]):
        return ""
    last = filled[-1]
    at_end, after_blank = last == len(body) - 1, last > 0 and not body[last - 1].strip()
    numbered = body[last].strip("\ufeff \t").isdigit()
    named = (numbered and (at_end or (after_blank and len(filled) > 1))) or (vtt and at_end and after_blank)
    return body.pop(last).strip() if named else ""


def _blocks(lines: list[str]) -> Iterator[str]:
    return ("\n".join(block) for is_text, block in groupby(lines, lambda line: bool(line.strip())) if is_text)


def _read_stamp(parts: tuple[str | None, ...], index: int) -> Seconds:
    hours, minutes, whole, fraction = (part or "0" for part in parts)
    return seconds(int(hours) * 3600 + int(minutes) * 60 + float(f"{whole}.{fraction}"), f"line {index + 1}", "a time")


def cue_block(cue: WrittenCue, identifier: str, point: str) -> str:
    """Return a cue as a file has it, with the blank line that ends it. `point` comes before the milliseconds."""
    stamps = (round(time * 1000) for time in (cue.start, cue.end))
    timing = " --> ".join(
        f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}{point}{ms % 1000:03}" for ms in stamps
    )
    lines = [identifier, f"{timing} {cue.settings}".rstrip(), *cue.text.split("\n")]
    return "".join(f"{line}\n" for line in lines if line.strip()) + "\n"
