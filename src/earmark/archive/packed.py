"""A file's recordings, analysed and ready to be written. This much can be done in another process."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from earmark.archive.segments import indexed_text, search_language
from earmark.archive.store import pack, pack_words, unpack_stretches, unpack_words
from earmark.formats.imported import printable
from earmark.transcript import Seconds, Segment, Transcript

_UNSAFE = re.compile(r'^\.+|[/\\:*?"<>|]')


@dataclass(frozen=True, slots=True)
class Source:
    path: Path
    size: int
    modified: int
    digest: str


class Row(NamedTuple):
    """A segment, as the columns of its table."""

    start: Seconds
    end: Seconds
    speaker: str | None
    language: str
    tokens: str
    terms: str
    written: str
    original: str
    checked: str

    @classmethod
    def of(cls, segment: Segment, language: str) -> "Row":
        text = indexed_text([word.text for word in segment.words], language)
        return cls(
            segment.start,
            segment.end,
            segment.speaker,
            language,
            *text,
            pack_words(segment.words),
            pack(segment.checked),
        )


@dataclass(frozen=True)
class Packed:
    """One recording. `part` is its name in a file that holds several."""

    part: str
    audio: Path | None
    language: str | None
    gaps: str
    origin: str | None
    tracks: str
    rows: list[Row]

    @classmethod
    def of(cls, transcript: Transcript, part: str, audio: Path | None) -> "Packed":
        rows = [Row.of(s, search_language(s.language, transcript.language)) for s in transcript.segments]
        gaps = pack([[gap.start, gap.end] for gap in transcript.gaps])
        return cls(printable(part), audio, transcript.language, gaps, transcript.origin, pack(transcript.tracks), rows)

    @cached_property
    def segments(self) -> list[Segment]:
        return [
            Segment(
                row.start,
                row.end,
                unpack_words(row.original),
                row.speaker,
                row.language,
                None,
                unpack_stretches(row.checked),
            )
            for row in self.rows
        ]

    @cached_property
    def texts(self) -> list[str]:
        return [word.text for segment in self.segments for word in segment.words]


def safe_name(wanted: str) -> str:
    """A recording's name, which is also safe for a file."""
    return _UNSAFE.sub("_", printable(wanted)).encode()[:200].decode(errors="ignore") or "recording"
