"""Naming the speakers for a reader."""

from collections.abc import Callable
from dataclasses import dataclass

from earmark.transcript import Segment, Transcript

NUMBERED = r"(?:Speaker|Locuteur|Track) \d+(?:\+\d+)*(?:, speaker \d+)?"
"""A pattern for the names that earmark itself gives."""

UNKNOWN = {"en": "Unknown", "fr": "Inconnu"}


@dataclass(frozen=True, slots=True)
class Voice:
    """A speaker as the reader sees them. The name is None for speech that has no speaker, amid speech that has."""

    name: str | None
    doubtful: bool
    french: bool

    @property
    def shown_name(self) -> str:
        return self.name or UNKNOWN["fr" if self.french else "en"]

    @property
    def question_mark(self) -> str:
        return ("\u00a0?" if self.french else "?") * self.doubtful

    @property
    def colon(self) -> str:
        return "\u00a0:" if self.french else ":"


def voices(transcript: Transcript, *, doubts: bool) -> Callable[[Segment], Voice | None]:
    """Return a function that gives each segment's voice. It gives None throughout if there is only one speaker."""
    if len({segment.speaker for segment in transcript.segments if segment.words}) < 2:
        return lambda _: None
    return lambda segment: Voice(segment.speaker, doubts and segment.speaker_doubtful, transcript.language == "fr")
