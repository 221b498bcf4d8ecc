"""A transcript's cues in either format: those of its own file where it has them, and otherwise new ones."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from earmark.captions.cues import Cue, Line, lay_out
from earmark.captions.marks import check_oracle
from earmark.formats.subtitles.editing import letters_of
from earmark.formats.subtitles.fitting import FittedCue, fit, speakers_in
from earmark.formats.subtitles.markup import NEW_LINE, Markup, Piece, SrtMarkup, VttMarkup
from earmark.formats.subtitles.naming import revoiced, voiced
from earmark.formats.subtitles.styling import to_srt, to_vtt
from earmark.options import Style
from earmark.transcript import Subtitles, Transcript, WrittenCue

_log = logging.getLogger(__name__)

Kind = Literal["srt", "vtt"]


def subtitles_of(transcript: Transcript, style: Style, kind: Kind, name: str) -> Subtitles:
    """Return the cues to write. Any setting of the layout in `style` asks for new ones."""
    check_oracle(transcript, style)
    keep = not (style.line_length or style.reading_speed or style.shortest_cue)
    if (source := transcript.subtitles) and keep and (cues := fit(transcript, style)) is not None:
        labelled = any(piece.kind == "label" for cue in cues for piece in cue.pieces)
        if kind == "srt" and not labelled and len({segment.speaker for segment in transcript.segments}) > 1:
            message = "%s: the cues are kept, so they name no speaker; --line-length 42 makes new ones that do"
            _log.warning(message, name)
        if source.format == kind:
            return replace(source, cues=tuple(cue.written for cue in cues))
        return _converted(cues, kind, name)
    laid_out = lay_out(transcript, style, name)
    markup = _markup(kind, [line.voice.shown_name for cue in laid_out for line in cue.lines if line.voice])
    return Subtitles(kind, tuple(_written(cue, markup) for cue in laid_out))


def _markup(kind: Kind, names: Sequence[str]) -> Markup:
    return VttMarkup() if kind == "vtt" else SrtMarkup(frozenset(names))


def _converted(cues: Sequence[FittedCue], kind: Kind, name: str) -> Subtitles:
    """Return the cues in the other format, and warn of whatever that cannot show."""
    labels = [piece.text for cue in cues for piece in cue.pieces if piece.kind == "label"]
    markup, lost, written = _markup(kind, labels), set[str](), []
    for cue in sorted(cues, key=lambda cue: cue.written.start):
        pieces, settings = (to_vtt if kind == "vtt" else to_srt)(cue.pieces, cue.written.settings, lost)
        if kind == "vtt" and any(one.speaker for one in cue.said):
            pieces = revoiced(letters := letters_of(pieces), speakers_in(letters, cue.said))
        written.append(WrittenCue(cue.written.start, cue.written.end, markup.write(pieces), settings))
    if lost:
        shown = {"srt": "SRT", "vtt": "WebVTT"}[kind]
        _log.warning("%s: %s cannot show %s of the original cues", name, shown, " and ".join(sorted(lost)))
    return Subtitles(kind, tuple(written))


def _written(cue: Cue, markup: Markup) -> WrittenCue:
    lines = [([*_pieces(line, markup), NEW_LINE], line.voice.name if line.voice else None) for line in cue.lines]
    lines[-1][0].pop()
    pieces = voiced(lines) if isinstance(markup, VttMarkup) else [piece for line, _ in lines for piece in line]
    return WrittenCue(cue.start, cue.end, "\n".join(line.rstrip(" ") for line in markup.write(pieces).split("\n")))


def _pieces(line: Line, markup: Markup) -> Iterator[Piece]:
    space = ""
    for span in line.spans:
        if span.kind == "label":
            yield Piece("label", span.body, closing=span.closing)
            continue
        if span.kind in ("marked", "sounds"):
            yield from [Piece("text", space + span.opening)] * bool(space + span.opening)
            yield from (*markup.mark, Piece("text", span.body), *markup.end_of_mark, Piece("text", span.closing))
        else:
            yield Piece("text", space + span.text)
        space = " "
