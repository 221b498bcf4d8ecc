"""The output formats, and writing a transcript in any of them. Nothing heavy is imported here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.options import Format, Style, require_choice
from earmark.transcript import Transcript

_WORD_MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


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
        OutputFormat("docx", ".docx", _WORD_MEDIA_TYPE, binary=True),
        OutputFormat("csv", ".csv", "text/csv"),
        OutputFormat("eaf", ".eaf", "text/x-eaf+xml"),
        OutputFormat("textgrid", ".TextGrid", "text/praat-textgrid"),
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


def write_bytes(
    transcript: Transcript, kind: Format, style: Style, name: str, audio: Path | None = None, folder: Path | None = None
) -> bytes:
    """Return the content of a file that is meant for `folder`. It is always the same for the same arguments."""
    if kind == "docx":
        from earmark.formats.word import write_docx

        return write_docx(transcript, _with_defaults(style, kind), name)
    encoding = "utf-8-sig" if kind == "csv" else "utf-8"  # Excel garbles accents without a byte order mark
    return write(transcript, kind, style, name, audio, folder).encode(encoding, "replace")


def write(
    transcript: Transcript, kind: Format, style: Style, name: str, audio: Path | None = None, folder: Path | None = None
) -> str:
    """Return the text of a file in any format that is not binary."""
    from earmark.formats.csv import write_csv
    from earmark.formats.native import write_json
    from earmark.formats.nist.ctm import write_ctm
    from earmark.formats.nist.rttm import write_rttm
    from earmark.formats.page.write import write_html
    from earmark.formats.subtitles.srt import write_srt
    from earmark.formats.subtitles.vtt import write_vtt
    from earmark.formats.text import write_text
    from earmark.formats.tiers.eaf import write_eaf
    from earmark.formats.tiers.layout import tiers_of
    from earmark.formats.tiers.textgrid import write_textgrid

    require_choice("the format", kind, Format)
    style = _with_defaults(style, kind)
    match kind:
        case "text":
            return write_text(transcript, style)
        case "json":
            return write_json(transcript, name)
        case "vtt":
            return write_vtt(transcript, style, name)
        case "srt":
            return write_srt(transcript, style, name)
        case "ctm":
            return write_ctm(transcript, name)
        case "rttm":
            return write_rttm(transcript, name)
        case "html":
            return write_html(transcript, style, name, audio)
        case "csv":
            return write_csv(transcript, style)
        case "eaf":
            return write_eaf(tiers_of(transcript, style), transcript.language, audio, folder)
        case "textgrid":
            return write_textgrid(tiers_of(transcript, style), audio)
        case "docx":
            raise EarmarkError("a Word file is not text; use earmark.save or earmark.render_bytes")


def _with_defaults(style: Style, kind: Format) -> Style:
    marks = style.marks or ("none" if kind in ("text", "csv") else "underline")
    return replace(style, marks=marks, times=kind == "docx" if style.times is None else style.times)
