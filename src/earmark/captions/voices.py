"""Naming the speakers for a reader."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from earmark.transcript import Segment, Transcript

NUMBERED = r"(?:Speaker|Locuteur|Track) \d+(?:\+\d+)*(?:, speaker \d+)?"
"""A pattern for the names that earmark itself gives."""

UNKNOWN = {"en": "Unknown", "fr": "Inconnu"}

_RECOGNISERS_LABEL = re.compile(r"(?i)(?:speaker|spkr?|s|channel|guest)?[ _-]?\d+|(?:speaker )?[a-z]|unknown|uu")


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


def voices(transcript: Transcript, *, doubts: bool, even_alone: bool = False) -> Callable[[Segment], Voice | None]:
    """Return a function that gives each segment's voice.

    It gives None throughout if there is only one speaker, unless a name that a person gave is wanted `even_alone`.
    """
    spoken = [segment for segment in transcript.segments if segment.words]
    if len({segment.speaker for segment in spoken}) < 2:
        is_named = even_alone and any(map(_is_named, spoken))
        only = Voice(spoken[0].speaker, False, transcript.language == "fr") if is_named else None
        return lambda _: only
    return lambda segment: Voice(segment.speaker, doubts and segment.speaker_doubtful, transcript.language == "fr")


def _is_named(segment: Segment) -> bool:
    """A label such as `SPEAKER_00` or `A` is a recogniser's, unless someone has vouched for it."""
    if not segment.speaker or re.fullmatch(NUMBERED, segment.speaker):
        return False
    return segment.speaker_confidence == 1 or not _RECOGNISERS_LABEL.fullmatch(segment.speaker)
