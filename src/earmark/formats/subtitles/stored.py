"""A file's cues as JSON, which is how earmark's transcripts and archives store them."""

import json
from typing import Any

from earmark.formats.fields import FormatError
from earmark.formats.json_tree import Node, parse_json, read_span
from earmark.formats.subtitles.cues import without_controls
from earmark.transcript import Subtitles, WrittenCue

_OPTIONAL = ("settings", "identifier", "notes")


def subtitles_to_json(subtitles: Subtitles) -> str:
    return json.dumps(subtitles_fields(subtitles), ensure_ascii=False, separators=(",", ":"))


def subtitles_from_json(text: str) -> Subtitles:
    return read_subtitles_fields(parse_json(text))


def subtitles_fields(subtitles: Subtitles) -> dict[str, Any]:
    cues = [
        {"start": cue.start, "end": cue.end, "text": cue.text}
        | {name: value for name in _OPTIONAL if (value := getattr(cue, name))}
        for cue in subtitles.cues
    ]
    return {"format": subtitles.format, "header": subtitles.header, "cues": cues}


def read_subtitles_fields(node: Node) -> Subtitles:
    if (kind := node.text("format")) not in ("srt", "vtt"):
        raise FormatError("the 'format' of its 'subtitles' should be srt or vtt")
    header = without_controls(node.text("header") or "")
    return Subtitles("srt" if kind == "srt" else "vtt", tuple(map(_cue, node.each("cues"))), header)


def _cue(node: Node) -> WrittenCue:
    return WrittenCue(*read_span(node), *(without_controls(node.text(name) or "") for name in ("text", *_OPTIONAL)))
