"""SubRip and WebVTT, read and written."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from earmark.captions.cues import Cue, lay_out
from earmark.formats.imported import FormatError, Run, Token, build_transcript, seconds, tokens_of
from earmark.formats.repeats import ReadCue, without_repeats
from earmark.options import Style
from earmark.transcript import Seconds, Transcript

_STAMP = r"(?:(\d{1,9}):)?([0-5]?\d):([0-5]?\d)(?:[.,](\d{1,3}))?"
_ARROW = r"(?:[-=\u2010-\u2015\u2212]{1,4}\s?(?:>|&gt;)|-*[→⟶⇒➔])"  # as word processors and translators rewrite it
_TIMING = re.compile(rf"[\s\u200e\u200f\ufeff]*{_STAMP}\s*{_ARROW}\s*{_STAMP}(?:\s.*)?")
_MEANT_AS_TIMING = re.compile(rf"^[^\w\n]{{0,9}}\w?\d+ ?: ?[\d:].{{0,20}}{_ARROW}", re.MULTILINE)
_TWO_STAMPS = re.compile(r"\W*(?:\d+ ?[:：] ?){1,2}\d+[.,，:] ?\d+\D{1,9}(?:\d+ ?[:：] ?){1,2}\d+[.,，:] ?\d+\W*")
_VTT_BLOCK = re.compile(r"\ufeff?(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)")
_SRT_MARKUP = re.compile(r"</?(?:[bius]|font|br)(?:[ /][^<>]*)?>|\{(?:\\|[a-zA-Z]:)[^{}]*\}", re.IGNORECASE)
_SRT_BREAK = re.compile(r"<br ?/?>|\\[Nnh]")
_VTT_MARKUP = re.compile(r"<rt>[^<>]*</rt>|</?[a-zA-Z\d][^<>]*>")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_LANGUAGE = re.compile(r"^Language: *(\S+)", re.MULTILINE)

# SubRip has no escapes. An invisible word joiner keeps players from seeing markup, but nothing keeps them from
# hiding what stands between braces, so those become their wide forms.
_JOINER = "\u2060"
_SRT_SYNTAX = re.compile(r"<(?=\S)|\\(?=[Nnh])|&(?=#?\w+;)|-(?=>)")
_WIDE_BRACES, _NARROW_BRACES = str.maketrans("{}", "｛｝"), str.maketrans("｛｝", "{}")


def looks_like_subtitles(text: str) -> bool:
    return text.lstrip().startswith("WEBVTT") or bool(_MEANT_AS_TIMING.search(text[:2000]))


def read_subtitles(text: str, language: str | None) -> Transcript:
    vtt = text.lstrip().startswith("WEBVTT")
    cues = [
        ReadCue(start, end, "\n".join(lines), [line for line in (_vtt_lines if vtt else _srt_lines)(lines) if line])
        for start, end, lines in _cues(text, vtt=vtt)
    ]
    cues = without_repeats(cues, rolling=vtt and "><c>" in text)  # automatic captions with word times always roll
    stated = _LANGUAGE.search(text.partition("\n\n")[0]) if vtt else None
    runs = [Run(cue.tokens, cue.start, cue.end) for cue in cues]
    return build_transcript(runs, language or (stated[1] if stated else None))


def _srt_lines(lines: Sequence[str]) -> Iterator[list[Token]]:
    text = _SRT_MARKUP.sub("", _SRT_BREAK.sub("\n", "\n".join(lines))).translate(_NARROW_BRACES)
    return map(tokens_of, text.split("\n"))


def _vtt_lines(lines: Sequence[str]) -> Iterator[list[Token]]:
    voice = ""
    for line in lines:
        parts = [voice, *_VOICE.split(line)]
        yield [
            token
            for voice, words in zip(parts[::2], parts[1::2], strict=True)
            for token in tokens_of(html.unescape(_VTT_MARKUP.sub("", words)), html.unescape(voice) or None)
        ]
        voice = parts[-2]


def _cues(text: str, *, vtt: bool) -> Iterator[tuple[Seconds, Seconds, list[str]]]:
    """All that stands between two timings is the first one's text, but for comments and the next one's name."""
    lines = text.split("\n")
    timings = []
    for index, line in enumerate(lines):
        if timing := _TIMING.fullmatch(line):
            start, end = (_read_stamp(timing.groups()[at : at + 4], index) for at in (0, 4))
            if end < start:
                raise FormatError(f"line {index + 1}: the cue ends before it starts")
            timings.append((index, start, end))
        elif _MEANT_AS_TIMING.match(line) or _TWO_STAMPS.fullmatch(line[:200]):
            raise FormatError(
                f"line {index + 1}: {line.strip()[:60]!r} is not a timing like 00:01:02.500 --> 00:01:04.000"
            )
    for (index, start, end), following in zip(timings, [timing[0] for timing in timings[1:]] + [None], strict=False):
        body = lines[index + 1 : following]
        filled = [place for place, line in enumerate(body) if line.strip()]
        if following and filled:  # the last line may be the next cue's number or name
            last = filled[-1]
            touches, apart = last == len(body) - 1, last > 0 and not body[last - 1].strip()
            numbered = body[last].strip("\ufeff \t").isdigit()
            if (numbered and (touches or (apart and len(filled) > 1))) or (vtt and touches and apart):
                del body[last]
        blocks = [list(block) for is_text, block in groupby(body, lambda line: bool(line.strip())) if is_text]
        first = blocks[:1] if filled[:1] == [0] else []
        later = [block for block in blocks[len(first) :] if not (vtt and _VTT_BLOCK.match(block[0]))]
        yield start, end, [line for block in first + later for line in block]


def _read_stamp(parts: tuple[str | None, ...], index: int) -> Seconds:
    hours, minutes, whole, fraction = (part or "0" for part in parts)
    return seconds(int(hours) * 3600 + int(minutes) * 60 + float(f"{whole}.{fraction}"), f"line {index + 1}", "a time")


def write_srt(transcript: Transcript, style: Style) -> str:
    def escape(text: str) -> str:
        return _SRT_SYNTAX.sub(rf"\g<0>{_JOINER}", text).translate(_WIDE_BRACES)

    cues = lay_out(transcript, style, name_speakers=True)
    return "".join(f"{n}\n{_timing(cue, ',')}\n{_body(cue, escape, '<u>{}</u>')}\n\n" for n, cue in enumerate(cues, 1))


def write_vtt(transcript: Transcript, style: Style) -> str:
    """There is no STYLE block, since FFmpeg 5 drops every cue of a file that has one."""

    def escape(text: str) -> str:
        return re.sub(r"\\(?=[Nnh])", rf"\\{_JOINER}", html.escape(text, quote=False))

    blocks = ["WEBVTT"]
    for cue in lay_out(transcript, style, name_speakers=False):
        voice = f"<v {escape(cue.speaker)}>" if cue.speaker else ""
        blocks.append(f"{_timing(cue, '.')}\n{voice}{_body(cue, escape, '<c.doubt><u>{}</u></c>')}")
    return "\n\n".join(blocks) + "\n\n"


def _body(cue: Cue, escape: Callable[[str], str], marked: str) -> str:
    return "\n".join(
        " ".join(
            escape(span.opening) + marked.format(escape(span.body)) + escape(span.closing)
            if span.kind in ("marked", "sounds")
            else escape(span.text)
            for span in line
        )
        for line in cue.lines
    )


def _timing(cue: Cue, point: str) -> str:
    stamps = (round(time * 1000) for time in (cue.start, cue.end))
    return " --> ".join(
        f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}{point}{ms % 1000:03}" for ms in stamps
    )
