"""SubRip subtitles, read and written.

SubRip has no markup for a speaker, and a subtitle may well open with "Note:". A label is therefore told from speech by
being a name that earmark gives, such as "Speaker 1", or else by the no-break space after its colon.
"""

import re
from collections.abc import Iterator, Sequence

from earmark.captions.cues import Line, lay_out
from earmark.captions.voices import NUMBERED, UNKNOWN
from earmark.formats.imported import ImportedToken, tokens_of
from earmark.formats.subtitles.cues import WORD_JOINER, line_text, split_cues, timing_line, transcript_of_cues
from earmark.options import Style
from earmark.transcript import Transcript

_SRT_MARKUP = re.compile(r"</?(?:[bius]|font|br)(?:[ /][^<>]*)?>|\{(?:\\|[a-zA-Z]:)[^{}]*\}", re.IGNORECASE)
_SRT_BREAK = re.compile(r"<br ?/?>|\\[Nnh]")
_SRT_SYNTAX = re.compile(r"<(?=\S)|\\(?=[Nnh])|&(?=#?\w+;)|-(?=>)")
_WIDE_BRACES, _NARROW_BRACES = str.maketrans("{}", "｛｝"), str.maketrans("｛｝", "{}")
_LABEL = re.compile(rf"({NUMBERED})(?:\s?\?)?\s?:(?: |$)|([^{WORD_JOINER}].*?)(?:\u00a0?\?)?\u00a0?:\u00a0")


def read_srt(text: str, language: str | None) -> Transcript:
    cues = list(split_cues(text))
    has_speakers = _names_speakers([line for _, _, lines in cues for line in _unstyled(lines)])
    speaker = None

    def read_lines(lines: Sequence[str]) -> Iterator[list[ImportedToken]]:
        nonlocal speaker
        for line in _unstyled(lines):
            if label := _LABEL.match(line) if has_speakers else None:
                speaker = None if label[2] in UNKNOWN.values() else label[1] or label[2]
            yield tokens_of(line[label.end() :] if label else line, speaker)

    return transcript_of_cues(cues, read_lines, language)


def _names_speakers(lines: Sequence[str]) -> bool:
    """earmark writes labels only for several speakers, and then from the first line on."""
    labels = [label for line in lines if (label := _LABEL.match(line))]
    several = len({label[1] or label[2] for label in labels}) > 1
    return several and (bool(_LABEL.match(lines[0])) or all(label[1] for label in labels))


def _unstyled(lines: Sequence[str]) -> list[str]:
    return _SRT_MARKUP.sub("", _SRT_BREAK.sub("\n", "\n".join(lines))).translate(_NARROW_BRACES).split("\n")


def write_srt(transcript: Transcript, style: Style, name: str = "") -> str:
    return "".join(
        "\n".join([str(number), timing_line(cue, ","), *map(_line, cue.lines)]) + "\n\n"
        for number, cue in enumerate(lay_out(transcript, style, name), 1)
    )


def _line(line: Line) -> str:
    first, words = line.spans[0], line_text(line.spans, _escape, "<u>{}</u>")
    if first.kind != "label":
        return WORD_JOINER * bool(_LABEL.match(_SRT_MARKUP.sub("", words))) + words
    if re.fullmatch(NUMBERED, first.body):
        return f"{first.text} {words}".rstrip()
    name = re.sub(r"[?:]", rf"\g<0>{WORD_JOINER}", _escape(first.body))  # these are part of the name, not its end
    return f"{name}{first.closing}\u00a0{words}"


def _escape(text: str) -> str:
    return _SRT_SYNTAX.sub(rf"\g<0>{WORD_JOINER}", text).translate(_WIDE_BRACES)
