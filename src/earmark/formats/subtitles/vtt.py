"""WebVTT subtitles, read and written."""

import re
from dataclasses import replace

from earmark.formats.subtitles.cues import cue_block, split_cues
from earmark.formats.subtitles.speech import transcript_of
from earmark.formats.subtitles.writing import subtitles_of
from earmark.options import Style
from earmark.transcript import Transcript

_LANGUAGE = re.compile(r"^Language: *(\S+)", re.MULTILINE)


def read_vtt(text: str, language: str | None) -> Transcript:
    stated = _LANGUAGE.search(text.partition("\n\n")[0])
    return transcript_of(split_cues(text, vtt=True), language or (stated[1] if stated else None))


def write_vtt(transcript: Transcript, style: Style, name: str = "transcript") -> str:
    """earmark adds no STYLE block of its own, since FFmpeg 5 drops every cue of a file that has such a block."""
    subtitles = subtitles_of(transcript, style, "vtt", name)
    blocks = [f"{subtitles.header or 'WEBVTT'}\n\n"]
    for cue in subtitles.cues:
        blocks.append(cue_block(replace(cue, text=cue.text.replace("-->", "--&gt;")), cue.identifier, "."))
        blocks += [f"{cue.notes}\n\n"] * bool(cue.notes)
    return "".join(blocks)
