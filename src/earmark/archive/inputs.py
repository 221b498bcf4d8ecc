"""Finding the recordings and transcripts among what a user names, and pairing them."""

import logging
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.files import read_start, stem_of
from earmark.formats.read import format_of

_log = logging.getLogger(__name__)

_AUDIO = """wav flac aiff aif aifc w64 bwf caf wv ape au sph m4a m4b mp3 mp2 aac ogg oga opus spx wma amr 3gp ac3 mka
    mp4 m4v mov mkv webm avi wmv mpg mpeg mts m2ts ts mxf flv ogv""".split()
_TRANSCRIPTS = "json jsonl srt vtt ctm stm trs slf lat".split()
_LANGUAGE_TAG = re.compile(r"\.[a-z]{2,3}(-[a-z]{2,4})?$")


@dataclass(frozen=True, slots=True)
class Input:
    """A transcript with its audio, if it has any; or audio alone, which is its own source."""

    source: Path
    audio: Path | None
    spares: bool = False
    """Whether that audio is among the inputs too, and needs transcribing only if this transcript cannot be read."""

    @property
    def needs_hearing(self) -> bool:
        return self.source == self.audio


def find_inputs(paths: Sequence[Path], archive: Path) -> list[Input]:
    """In a folder, what is neither audio nor a transcript is passed over. Named outright, it is tried as audio."""
    transcripts: dict[Path, None] = {}
    recordings: dict[Path, None] = {}
    others = []
    for path, named in walk(paths, archive):
        if _is_transcript(path):
            transcripts[path] = None
        elif named or is_audio(path):
            recordings[path] = None
        else:
            others.append(path)
    if others:
        _log.warning("passed over as neither audio nor a timed transcript: %s%s", others[0], _and_more(len(others) - 1))
    named_audio, named_texts = by_name(list(recordings)), by_name(list(transcripts))
    beside = cache(audio_in)

    def audio_of(transcript: Path) -> Path | None:
        """Audio of the same name: beside it or, if that leaves no doubt, anywhere among the inputs."""
        key = name_key(transcript)
        for name in (key, _LANGUAGE_TAG.sub("", key), key.rpartition(".")[0] if is_audio(Path(key)) else ""):
            if near := beside(transcript.parent).get(name):
                return near[0]
        far, alike = named_audio.get(key, []), {path.parent for path in named_texts[key]}
        return far[0] if len(far) == len(alike) == 1 else None

    inputs = [Input(path, audio := audio_of(path), audio in recordings) for path in transcripts]
    paired = {(item.audio.parent, name_key(item.audio)) for item in inputs if item.audio}
    return inputs + [Input(path, path) for path in recordings if (path.parent, name_key(path)) not in paired]


def audio_in(folder: Path) -> dict[str, list[Path]]:
    with suppress(OSError):
        return by_name([path for path in folder.iterdir() if is_audio(path)])
    return {}


def walk(paths: Sequence[Path], archive: Path) -> Iterator[tuple[Path, bool]]:
    """Each file, in order, and whether it was named outright. Hidden files and archives' own are left out."""
    seen: set[Path] = set()
    own = archive.resolve()
    for path in (Path(os.path.realpath(path.parent), path.name) for path in map(Path, map(os.path.abspath, paths))):
        if not os.path.isdir(path):  # noqa: PTH112 - never raises
            yield path, True
            continue
        unreadable: list[OSError] = []
        for root, folders, files in os.walk(os.path.realpath(path), onerror=unreadable.append, followlinks=True):
            folder = Path(root).resolve()
            folders[:] = (
                [] if folder in seen else sorted(f for f in folders if f[0] != "." and not _is_index(folder / f))
            )
            for name in [] if folder in seen else sorted(files):
                if name[0] != "." and folder / re.sub("-(wal|shm)$", "", name) != own:
                    yield folder / name, False
            seen.add(folder)
        yield from ((Path(error.filename), True) for error in unreadable)


def _is_index(folder: Path) -> bool:
    return folder.name.endswith("-index") and os.path.isdir(folder / "tantivy")  # noqa: PTH112


def _ending(path: Path) -> str:
    return re.sub(r"\.(gz|xz)$", "", path.name.lower()).rpartition(".")[2]


def is_audio(path: Path) -> bool:
    return path.suffix[1:].lower() in _AUDIO


def _is_transcript(path: Path) -> bool:
    if _ending(path) in _TRANSCRIPTS:
        return True
    with suppress(EarmarkError):
        return not is_audio(path) and os.path.isfile(path) and format_of(read_start(path)) not in (None, "trn")  # noqa: PTH113
    return False


def name_key(path: Path) -> str:
    """Names match whatever their case, and however a Mac or a keyboard wrote their accents."""
    return unicodedata.normalize("NFC", stem_of(path)).casefold()


def by_name(paths: Sequence[Path]) -> dict[str, list[Path]]:
    """Where a recording comes in several formats, the best for listening is first."""
    found = defaultdict(list)
    for path in sorted(paths, key=lambda path: _AUDIO.index(_ending(path)) if is_audio(path) else len(_AUDIO)):
        found[name_key(path)].append(path)
    return found


def _and_more(count: int) -> str:
    return f", and {count:,} more" if count else ""
