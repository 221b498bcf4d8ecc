"""WebVTT subtitles, read and written."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from earmark.captions.cues import Line, lay_out
from earmark.formats.imported import ImportedToken, tokens_of
from earmark.formats.subtitles.cues import WORD_JOINER, line_text, split_cues, timing_line, transcript_of_cues
from earmark.options import Style
from earmark.transcript import Transcript

_VTT_MARKUP = re.compile(r"<c\.speaker-label>[^<>]*</c>|<rt>[^<>]*</rt>|</?[a-zA-Z\d][^<>]*>")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>|</v>")
_LANGUAGE = re.compile(r"^Language: *(\S+)", re.MULTILINE)


def read_vtt(text: str, language: str | None) -> Transcript:
    stated = _LANGUAGE.search(text.partition("\n\n")[0])
    language = language or (stated[1] if stated else None)
    rolling = "><c>" in text  # automatic captions with word times always roll
    return transcript_of_cues(split_cues(text, vtt=True), _vtt_lines, language, rolling=rolling)


def _vtt_lines(lines: Sequence[str]) -> Iterator[list[ImportedToken]]:
    voice = ""
    for line in lines:
        parts = [voice, *(part or "" for part in _VOICE.split(line))]
        yield [
            token
            for voice, words in zip(parts[::2], parts[1::2], strict=True)
            for token in tokens_of(html.unescape(_VTT_MARKUP.sub("", words)), html.unescape(voice) or None)
        ]
        voice = parts[-2]


def write_vtt(transcript: Transcript, style: Style, name: str = "") -> str:
    """Write WebVTT without a STYLE block, since FFmpeg 5 drops every cue of a file that has such a block."""
    blocks = ["WEBVTT"]
    for cue in lay_out(transcript, style, name):
        turns = [(voice, "\n".join(map(_line, lines))) for voice, lines in groupby(cue.lines, lambda line: line.voice)]
        closing = "</v>" * (len(turns) > 1)
        texts = (f"<v {_escape(voice.name)}>{text}{closing}" if voice and voice.name else text for voice, text in turns)
        blocks.append("\n".join([timing_line(cue, "."), *texts]))
    return "\n\n".join(blocks) + "\n\n"


def _line(line: Line) -> str:
    """Players do not show the name in a `<v>` tag, so a label repeats it where the speaker changes."""
    first, words = line.spans[0], line_text(line.spans, _escape, "<c.doubt><u>{}</u></c>")
    return f"<c.speaker-label>{_escape(first.text)}</c> {words}".rstrip() if first.kind == "label" else words


def _escape(text: str) -> str:
    return re.sub(r"\\(?=[Nnh])", rf"\\{WORD_JOINER}", html.escape(text, quote=False))
