"""Where a command's transcripts go, and in what format."""

import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from earmark import api
from earmark.errors import EarmarkError
from earmark.options import Format, Style
from earmark.transcript import Transcript

_ENDINGS: dict[Format, str] = {
    "text": ".txt",
    "json": ".json",
    "vtt": ".vtt",
    "srt": ".srt",
    "ctm": ".ctm",
    "html": ".html",
}
_FORMATS: dict[str, Format] = {ending: kind for kind, ending in _ENDINGS.items()} | {".htm": "html"}
_ONE_TO_A_STREAM = ("vtt", "srt", "html")


class Destination:
    """Standard output, a file or a folder. It never writes over an input, or over what the same run wrote."""

    def __init__(
        self, output: str | None, kind: Format | None, style: Style, inputs: Sequence[Path], reference: Path | None
    ) -> None:
        self._path = None if output in (None, "-") else Path(output or ".")
        self._folder = self._path is not None and (
            self._path.is_dir() or str(output).endswith(("/", os.sep)) or not (self._path.suffix or self._path.exists())
        )
        if kind is None and self._path and not self._folder and self._path.suffix:
            kind = format_from_ending(self._path)
        self._format: Format = kind or "text"
        self._style = replace(style, marks="oracle") if reference and not style.marks else style
        self._reference = reference
        if self._style.marks == "oracle" and reference and not reference.exists():
            raise EarmarkError(f"{reference}: no such file or directory")
        self._inputs = {_identity(path) for path in [*inputs, reference] if path} - {None}
        self._taken: set[str] = set()
        self._several = False
        self.expect(len(inputs))
        if self._path:
            self._refuse_input(self._path)
            check_writable(self._path if self._folder else self._path.parent)

    def expect(self, count: int) -> None:
        self._several |= count > 1
        if self._several and not self._folder and (self._path or self._format in _ONE_TO_A_STREAM):
            raise EarmarkError(f"{count} transcripts need a file each; name a folder with --output")

    def write(self, transcript: Transcript, stem: str, recording: str = "", audio: Path | None = None) -> None:
        from earmark.files import write_whole

        name = (recording or stem).encode(errors="replace").decode()
        if self._reference:
            transcript = api.mark_errors(transcript, self._reference, name)
        if self._path is None:
            return self._print(transcript, name, audio)
        target = self._path
        if self._folder:
            label, number = stem, 1
            while label.casefold() in self._taken:
                label = f"{stem}-{(number := number + 1)}"
            self._taken.add(label.casefold())
            self._refuse_input(target := self._path / (label + _ENDINGS[self._format]))
        return write_whole(
            target, api.render(transcript, self._format, self._style, name=name, audio=audio).encode(errors="replace")
        )

    def _print(self, transcript: Transcript, name: str, audio: Path | None) -> None:
        from earmark.formats.imported import printable
        from earmark.formats.text import write_terminal

        if self._format == "text" and is_terminal():
            style = replace(self._style, marks=self._style.marks or "underline")
            text = write_terminal(
                transcript, style, shutil.get_terminal_size().columns, colour=not os.environ.get("NO_COLOR")
            )
        else:
            text = api.render(transcript, self._format, self._style, name=name, audio=audio)
        emit(f"==> {printable(name)} <==\n{text}\n" if self._several and self._format == "text" else text)

    def _refuse_input(self, target: Path) -> None:
        if _identity(target) in self._inputs:
            raise EarmarkError(f"{target}: is an input, and would be overwritten; choose another --output")


def format_from_ending(path: Path) -> Format:
    if (kind := _FORMATS.get(path.suffix.lower())) is None:
        raise EarmarkError(f"{path}: its ending names no format; use one of {', '.join(_ENDINGS.values())}")
    return kind


def is_terminal() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def emit(text: str) -> None:
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python tries again as it exits
        raise EarmarkError(f"cannot write to standard output: {str(error.strerror).lower()}") from error


def _identity(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_dev, path.stat().st_ino) if os.path.isfile(path) else None  # noqa: PTH113 - never raises


def check_page(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise EarmarkError(f"{path}: the report is a web page; end its name with .html")
    check_writable(path.parent)


def check_writable(folder: Path) -> None:
    """Fail before an hour of work rather than after it."""
    existing = next(parent for parent in (folder.absolute(), *folder.absolute().parents) if os.path.exists(parent))  # noqa: PTH110
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise EarmarkError(f"cannot write in {existing}; choose another --output")
