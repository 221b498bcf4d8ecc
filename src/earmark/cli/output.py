"""Where a command's transcripts go, and in what format."""

import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import cast

import earmark
from earmark.cli.messages import tell
from earmark.errors import EarmarkError
from earmark.formats.write import FORMAT_OF_ENDING, OUTPUT_FORMATS, format_from_ending
from earmark.options import Format, Style, require_choice
from earmark.system.files import name_key
from earmark.system.os_errors import cause_of, require_existing
from earmark.transcript import Transcript


@dataclass(frozen=True, slots=True)
class _Target:
    path: Path | None
    """The file or folder to write in, or None for standard output."""
    is_folder: bool
    format: Format


class Destination:
    """Writes transcripts to standard output, files and folders, but never over an input or this run's own output."""

    def __init__(
        self,
        outputs: Sequence[str] | None,
        formats: Sequence[str] | None,
        style: Style,
        inputs: Sequence[Path],
        reference: Path | None = None,
        *,
        overwrite: bool = False,
        also_read: Sequence[Path] | None = None,
    ) -> None:
        self._targets = _targets(list(dict.fromkeys(outputs or ["-"])), list(dict.fromkeys(formats or [])))
        self._style = replace(style, marks="oracle") if reference and not style.marks else style
        self._reference, self._overwrite = reference, overwrite
        if self._style.marks == "oracle" and reference:
            require_existing(reference)
        self._inputs = {_identity(path) for path in [*inputs, reference, *(also_read or [])] if path} - {None}
        self._taken: set[str] = set()
        self._several = self._warned_of_audio = False
        self.expect(len(inputs))
        for target in self._targets:
            if target.path:
                self._refuse_input(target.path)
                check_writable(target.path if target.is_folder else target.path.parent)
            elif OUTPUT_FORMATS[target.format].binary and sys.stdout.isatty():
                raise EarmarkError(f"a terminal cannot show {target.format}; name a file with --output")

    def expect(self, transcripts: int) -> None:
        """Refuse several transcripts if an output can hold only one."""
        self._several |= transcripts > 1
        single = any(not t.is_folder and (t.path or OUTPUT_FORMATS[t.format].one_recording) for t in self._targets)
        if self._several and single:
            raise EarmarkError(f"{transcripts} transcripts need a file each; name a folder with --output")

    def write(self, transcript: Transcript, stem: str, recording: str = "", audio: Path | None = None) -> None:
        name = (recording or stem).encode(errors="replace").decode()
        if self._reference:
            transcript = earmark.mark_errors(transcript, self._reference, name)
        label = next(label for n in count(1) if name_key(label := f"{stem}-{n}" if n > 1 else stem) not in self._taken)
        self._taken.add(name_key(label))
        for target in self._targets:
            if target.path is None:
                self._print(transcript, target.format, name, audio)
            else:
                path = target.path / (label + OUTPUT_FORMATS[target.format].ending) if target.is_folder else target.path
                self._refuse_input(path)
                earmark.save(
                    transcript, path, target.format, self._style, name=name, audio=audio, overwrite=self._overwrite
                )
            if audio and target.format == "html" and not self._warned_of_audio:
                self._warned_of_audio = True
                tell("The audio is embedded in the web page, so sharing the page shares the recording.")

    def _print(self, transcript: Transcript, kind: Format, name: str, audio: Path | None) -> None:
        from earmark.formats.text import write_terminal
        from earmark.text.words import printable

        if kind != "text":
            emit(earmark.render_bytes(transcript, kind, self._style, name=name, audio=audio))
            return
        if is_terminal():
            style = replace(self._style, marks=self._style.marks or "underline")
            width, colour = shutil.get_terminal_size().columns, not os.environ.get("NO_COLOR")
            text = write_terminal(transcript, style, width, colour=colour)
        else:
            text = earmark.render(transcript, kind, self._style)
        emit(f"==> {printable(name)} <==\n{text}\n" if self._several else text)

    def _refuse_input(self, target: Path) -> None:
        if _identity(target) in self._inputs:
            raise EarmarkError(f"{target}: is an input, and would be overwritten; choose another --output")


def _targets(outputs: Sequence[str], formats: Sequence[str]) -> list[_Target]:
    """Pair outputs with formats. A folder takes them all. A file takes its extension's, unless one output and one
    format were given."""
    for kind in formats:
        require_choice("the format", kind, Format)
    asked, targets = cast(Sequence[Format], formats), list[_Target]()
    for output in outputs:
        path = None if output == "-" else Path(output or ".")
        if path and (path.is_dir() or output.endswith(("/", os.sep)) or not (path.suffix or path.exists())):
            targets += [_Target(path, True, kind) for kind in asked or ["text"]]
        elif (
            path and path.suffix and (len(asked) != 1 or (len(outputs) > 1 and path.suffix.lower() in FORMAT_OF_ENDING))
        ):
            targets.append(_Target(path, False, format_from_ending(path)))
        else:
            targets.append(_Target(path, False, asked[0] if asked else "text"))
    if unused := [kind for kind in asked if all(target.format != kind for target in targets)]:
        raise EarmarkError(f"no output takes the format {unused[0]}; name a folder with --output, or a file for each")
    return targets


def single_output(outputs: Sequence[Path] | None, default: Path) -> Path:
    """Return the output of a command that makes one file, and refuse several."""
    if outputs and len(set(outputs)) > 1:
        raise EarmarkError("this command writes one file, so give --output once")
    return outputs[0] if outputs else default


def is_terminal() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def emit(content: str | bytes) -> None:
    try:
        if isinstance(content, str):
            sys.stdout.write(content)
        else:
            sys.stdout.buffer.write(content)
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # otherwise Python retries as it exits
        raise EarmarkError(f"cannot write to standard output: {cause_of(error)}") from error


def _identity(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_dev, path.stat().st_ino) if os.path.isfile(path) else None  # noqa: PTH113 - never raises


def check_pages(paths: Sequence[Path]) -> Sequence[Path]:
    """Return the paths, once sure that a report can be written to each."""
    for path in paths:
        if path.suffix.lower() not in (".html", ".htm"):
            raise EarmarkError(f"{path}: the report is a web page; end its name with .html")
        check_writable(path.parent)
    return paths


def check_writable(folder: Path) -> None:
    """Refuse a folder that cannot be written in, so that a command fails before an hour of work, not after it."""
    existing = next(parent for parent in (folder.absolute(), *folder.absolute().parents) if os.path.exists(parent))  # noqa: PTH110
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise EarmarkError(f"cannot write in {existing}; choose another --output")
