"""Finding the audio files and the transcripts among the paths that a user gives."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from earmark.audio.endings import AUDIO_ENDINGS, is_audio
from earmark.errors import EarmarkError
from earmark.formats.read import format_of
from earmark.system.files import ending_of, name_key, read_start, stem_of
from earmark.system.writing import is_backup

_log = logging.getLogger(__name__)

_TEXT_ENDINGS = "json jsonl srt vtt ctm stm trs eaf textgrid slf lat".split()
_TYPED_ENDINGS = ("txt", "docx", "odt")
ENDINGS = (*AUDIO_ENDINGS, *_TEXT_ENDINGS, *_TYPED_ENDINGS)
"""The endings of the files that `add` takes from a folder."""
_SAYS_TRANSCRIPT = re.compile(
    r"^(?:re)?transcript(?:ion)?[ _.-]+(?=.)|(?<=.)[ _.-]+(?:(?:re)?transcript(?:ion)?|verbatim)$"
)


class Inputs(NamedTuple):
    transcripts: list[Path]
    typed: dict[Path, bool]
    """The texts that may be typed transcripts, each with whether the user named it."""
    audio: list[Path]


def find_inputs(paths: Sequence[Path], archive: Path) -> Inputs:
    """Sort the files by their kind. Any other file is skipped in a folder, and is audio if named."""
    transcripts, typed, audio, others = [], dict[Path, bool](), [], []
    for path, named in walk(paths, archive):
        if is_transcript(path):
            transcripts.append(path)
        elif is_typed(path):
            typed[path] = named or typed.get(path, False)
        elif named or is_audio(path):
            audio.append(path)
        else:
            others.append(path)
    if others:
        more = f", and {len(others) - 1:,} more" if others[1:] else ""
        _log.warning("passed over as neither audio nor a transcript: %s%s", others[0], more)
    return Inputs(list(dict.fromkeys(transcripts)), typed, list(dict.fromkeys(audio)))


def audio_in(folder: Path) -> dict[str, list[Path]]:
    with suppress(OSError):
        return by_name([path for path in folder.iterdir() if is_audio(path)])
    return {}


def walk(paths: Sequence[Path], archive: Path) -> Iterator[tuple[Path, bool]]:
    """Yield each file and whether the user named it. Folders' hidden, lock, backup and archive files are skipped."""
    seen: set[Path] = set()
    own = archive.resolve()
    for path in (Path(os.path.realpath(path.parent), path.name) for path in map(Path, map(os.path.abspath, paths))):
        if not os.path.isdir(path):  # noqa: PTH112 - never raises
            yield path, True
            continue
        unreadable: list[OSError] = []
        for root, folders, files in os.walk(os.path.realpath(path), onerror=unreadable.append, followlinks=True):
            if (folder := Path(root).resolve()) in seen:
                folders.clear()
                continue
            seen.add(folder)
            folders[:] = sorted(name for name in folders if name[0] != "." and not _is_archives(folder / name, own))
            for name in sorted(files):
                is_archive = folder / re.sub("-(journal|wal|shm)$", "", name) == own
                if not name.startswith((".", "~$")) and not is_archive and not is_backup(Path(name)):
                    yield folder / name, False
        yield from ((Path(error.filename), True) for error in unreadable)


def _is_archives(folder: Path, archive: Path) -> bool:
    """Whether the folder holds any archive's index, or this archive's uploads."""
    is_index = folder.name.endswith("-index") and os.path.isdir(folder / "tantivy")  # noqa: PTH112
    return is_index or folder == Path(f"{archive}-files")


def is_typed(path: Path) -> bool:
    """Whether the file's ending is that of a typed transcript."""
    return ending_of(path) in _TYPED_ENDINGS


def is_transcript(path: Path) -> bool:
    if ending_of(path) in _TEXT_ENDINGS:
        return True
    with suppress(EarmarkError):
        return not is_audio(path) and os.path.isfile(path) and format_of(read_start(path), path) not in (None, "trn")  # noqa: PTH113
    return False


def stem_key(path: Path) -> str:
    return name_key(stem_of(path))


def text_stem(path: Path) -> str:
    """Return the name of a typed text's audio: `tape 1 - transcript.docx` gives `tape 1`."""
    return _SAYS_TRANSCRIPT.sub("", stem_key(path))


def by_name(paths: Sequence[Path]) -> dict[str, list[Path]]:
    """Group files by `stem_key`. Within a group, the best format for listening comes first."""
    found, last = defaultdict(list), len(AUDIO_ENDINGS)
    for path in sorted(paths, key=lambda path: AUDIO_ENDINGS.index(ending_of(path)) if is_audio(path) else last):
        found[stem_key(path)].append(path)
    return found
