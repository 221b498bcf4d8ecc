"""The output formats, and writing a transcript in any of them. Nothing heavy is imported here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.options import Format, Style, require_choice
from earmark.transcript import Transcript


@dataclass(frozen=True, slots=True)
class OutputFormat:
    name: Format
    ending: str
    media_type: str
    one_recording: bool = True
    """Whether it holds one recording only. In the other formats, several can follow each other in one stream."""
    binary: bool = False


OUTPUT_FORMATS: dict[Format, OutputFormat] = {
    row.name: row
    for row in (
        OutputFormat("text", ".txt", "text/plain", one_recording=False),
        OutputFormat("json", ".json", "application/json", one_recording=False),
        OutputFormat("vtt", ".vtt", "text/vtt"),
        OutputFormat("srt", ".srt", "application/x-subrip"),
        OutputFormat("ctm", ".ctm", "text/plain", one_recording=False),
        OutputFormat("rttm", ".rttm", "text/plain", one_recording=False),
        OutputFormat("html", ".html", "text/html"),
    )
}
FORMAT_OF_ENDING: dict[str, Format] = {row.ending.lower(): row.name for row in OUTPUT_FORMATS.values()} | {
    ".htm": "html"
}


def format_from_ending(path: Path, other_endings: Sequence[str] = ()) -> Format:
    """Return the format that a file's ending names. A refusal also lists the `other_endings` that the caller takes."""
    if (kind := FORMAT_OF_ENDING.get(path.suffix.lower())) is None:
        endings = ", ".join([*(row.ending for row in OUTPUT_FORMATS.values()), *other_endings])
        raise EarmarkError(f"{path}: its ending names no format; use one of {endings}")
    return kind


def write_bytes(transcript: Transcript, kind: Format, style: Style, name: str, audio: Path | None = None) -> bytes:
    """Return the file's content, which is always the same for the same arguments."""
    return write(transcript, kind, style, name, audio).encode(errors="replace")


def write(transcript: Transcript, kind: Format, style: Style, name: str, audio: Path | None = None) -> str:
    """Return the file's text. Unless the style says otherwise, plain text has no marks and the rest underline."""
    from earmark.formats.native import write_json
    from earmark.formats.nist.ctm import write_ctm
    from earmark.formats.nist.rttm import write_rttm
    from earmark.formats.page.write import write_html
    from earmark.formats.subtitles.srt import write_srt
    from earmark.formats.subtitles.vtt import write_vtt
    from earmark.formats.text import write_text

    require_choice("the format", kind, Format)
    style = replace(style, marks=style.marks or ("none" if kind == "text" else "underline"))
    match kind:
        case "text":
            return write_text(transcript, style)
        case "json":
            return write_json(transcript, name)
        case "vtt":
            return write_vtt(transcript, style)
        case "srt":
            return write_srt(transcript, style)
        case "ctm":
            return write_ctm(transcript, name)
        case "rttm":
            return write_rttm(transcript, name)
        case "html":
            return write_html(transcript, style, name, audio)
