"""Writing a transcript in any format."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from earmark.formats.native import write_json
from earmark.formats.nist.ctm import write_ctm
from earmark.formats.nist.rttm import write_rttm
from earmark.formats.page.write import write_html
from earmark.formats.subtitles.srt import write_srt
from earmark.formats.subtitles.vtt import write_vtt
from earmark.formats.text import write_text
from earmark.options import Format, Style, require_choice
from earmark.transcript import Transcript


def write(transcript: Transcript, kind: Format, style: Style, name: str, audio: Path | None = None) -> str:
    """Return the file's text. Unless the style says otherwise, plain text has no marks and the rest underline."""
    require_choice("the format", kind, Format)
    style = replace(style, marks=style.marks or ("none" if kind == "text" else "underline"))
    writers: dict[Format, Callable[[], str]] = {
        "text": lambda: write_text(transcript, style),
        "json": lambda: write_json(transcript, name),
        "vtt": lambda: write_vtt(transcript, style),
        "srt": lambda: write_srt(transcript, style),
        "ctm": lambda: write_ctm(transcript, name),
        "rttm": lambda: write_rttm(transcript, name),
        "html": lambda: write_html(transcript, style, name, audio),
    }
    return writers[kind]()
