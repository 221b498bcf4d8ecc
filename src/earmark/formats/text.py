"""Plain text for files and pipes, and coloured text for a terminal."""

from collections.abc import Iterator, Sequence

from earmark.captions.marks import Span
from earmark.captions.paragraphs import shown_paragraphs
from earmark.captions.voices import Voice
from earmark.options import Style
from earmark.transcript import Seconds, Transcript, clock

# A terminal that lacks the dotted underline (4:4) falls back on the solid underline (4) that is set first.
_MARKED, _SOUNDS, FAINT, _BOLD, PLAIN = "\x1b[4m\x1b[4:4m", "\x1b[3m", "\x1b[2m", "\x1b[1m", "\x1b[0m"
_BLUE = "\x1b[38;5;33m"
_MAX_COLUMNS = 100


def write_text(transcript: Transcript, style: Style) -> str:
    """Write each paragraph on a line, with blank lines between. A doubtful word is `[word?]`, as transcribers write."""
    return "\n".join(
        (f"{stamp} " if stamp else "")
        + (f"{voice.shown_name}{voice.question_mark}{voice.colon} " if voice else "")
        + " ".join(map(plain, spans))
        + "\n"
        for stamp, voice, spans in _paragraphs(transcript, style)
    )


def write_terminal(transcript: Transcript, style: Style, width: int, *, colour: bool) -> str:
    """Write paragraphs wrapped to the terminal's width, with names in bold."""
    blocks = []
    for stamp, voice, spans in _paragraphs(transcript, style):
        words = [(styled(span, colour=colour), len(span.text)) for span in spans]
        if voice:
            name, mark = voice.shown_name + voice.question_mark, (_MARKED + _BLUE * colour) * voice.doubtful
            words.insert(0, (f"{_BOLD}{mark}{name}{PLAIN}{_BOLD}{voice.colon}{PLAIN}", len(name + voice.colon)))
        if stamp:
            words.insert(0, (f"{FAINT}{stamp}{PLAIN}", len(stamp)))
        blocks.append("".join(_wrapped(words, min(width, _MAX_COLUMNS))))
    return "\n".join(blocks)


def time_stamp(time: Seconds) -> str:
    """Write a time in the form `01:02:03`."""
    return clock(time).zfill(8)


def plain(span: Span) -> str:
    return f"{span.opening}[{span.body}?]{span.closing}" if span.kind == "marked" else span.text


def styled(span: Span, *, colour: bool) -> str:
    if span.kind == "plain":
        return span.text
    effect = FAINT if span.kind == "gap" else (_MARKED if span.kind == "marked" else _SOUNDS) + _BLUE * colour
    return f"{span.opening}{effect}{span.body}{PLAIN}{span.closing}"


def _paragraphs(transcript: Transcript, style: Style) -> Iterator[tuple[str, Voice | None, list[Span]]]:
    """Yield each paragraph's time if it is wanted, its voice, and its spans. Without times, a turn is named once."""
    for paragraph in shown_paragraphs(transcript, style):
        stamp = f"[{time_stamp(paragraph.start)}]" if style.times else ""
        yield stamp, paragraph.voice if paragraph.opens_turn or stamp else None, paragraph.spans


def _wrapped(words: Sequence[tuple[str, int]], width: int) -> Iterator[str]:
    column = 0
    for text, length in words:
        if column:
            fits = column + 1 + length <= width
            yield " " if fits else "\n"
            column = column + 1 if fits else 0
        yield text
        column += length
    yield "\n"
