"""A file's recordings, analysed and encoded for the database. Another process can prepare them."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from earmark.archive.documents import search_language
from earmark.archive.storage.recordings import Description
from earmark.archive.storage.segments import SegmentRow
from earmark.archive.storage.utterances import Document
from earmark.formats.subtitles.stored import subtitles_to_json
from earmark.text.words import printable
from earmark.transcript import Transcript


@dataclass(frozen=True)
class Packed:
    """One recording. `part` is its name in a file that holds several."""

    part: str
    description: Description
    rows: list[SegmentRow]
    cues: str | None = None
    """Its hand-made subtitles, as JSON."""

    @classmethod
    def of(cls, transcript: Transcript, part: str = "") -> "Packed":
        """Each of the transcript's segments is stored as one document; `as_documents` gives them a good length."""
        documents = (s if isinstance(s, Document) else Document.of([s]) for s in transcript.segments)
        rows = [SegmentRow.of(d, search_language(d.language, transcript.language)) for d in documents]
        description = Description(None, transcript.language, transcript.gaps, transcript.origin, transcript.tracks)
        cues = subtitles_to_json(transcript.subtitles) if transcript.subtitles else None
        return cls(printable(part), description, rows, cues)

    def with_audio(self, audio: Path) -> "Packed":
        return replace(self, description=self.description._replace(audio=audio))

    @cached_property
    def segments(self) -> list[Document]:
        return [row.unpacked() for row in self.rows]

    @cached_property
    def texts(self) -> list[str]:
        return [word.text for segment in self.segments for word in segment.words]
