"""A transcript as text, as bytes or as a file, in any output format."""

from earmark.api.paths import StrPath, as_path, optional_path
from earmark.formats.write import format_from_ending, write, write_bytes
from earmark.options import Format, Style
from earmark.system.writing import write_whole
from earmark.transcript import Transcript


def render(
    transcript: Transcript,
    format: Format = "text",
    style: Style | None = None,
    *,
    name: str = "transcript",
    audio: StrPath | None = None,
) -> str:
    """Return the transcript as text, in any output format but `docx`.

    `name` names the recording. HTML embeds its `audio`, EAF links to it, and a TextGrid lasts as long.
    """
    return write(transcript, format, style or Style(), name, optional_path(audio))


def render_bytes(
    transcript: Transcript,
    format: Format = "text",
    style: Style | None = None,
    *,
    name: str = "transcript",
    audio: StrPath | None = None,
) -> bytes:
    """Return the content of the transcript's file in any output format. The arguments are those of `render`."""
    return write_bytes(transcript, format, style or Style(), name, optional_path(audio))


def save(
    transcript: Transcript,
    path: StrPath,
    format: Format | None = None,
    style: Style | None = None,
    *,
    name: str | None = None,
    audio: StrPath | None = None,
    overwrite: bool = False,
) -> None:
    """Write the transcript to a file, whose ending gives the format and whose name the recording's, by default.

    The file is written in one step. Unless told to `overwrite`, a different file of that name is kept as `NAME.bak`.
    """
    target = as_path(path)
    kind = format or format_from_ending(target)
    content = write_bytes(transcript, kind, style or Style(), name or target.stem, optional_path(audio), target.parent)
    write_whole(target, content, overwrite=overwrite)
