"""The tiers of ELAN and Praat: named rows of timed annotations, which never overlap within a row."""

from dataclasses import dataclass, field

from earmark.transcript import Seconds

NAMELESS = "transcript"
"""The name of the tier for speech that has no speaker."""
WORDS, DOUBTFUL_WORDS, WRONG_WORDS, DOUBTFUL_SPEAKER = "words", "doubtful words", "wrong words", "doubtful speaker"
GAPS = "gaps"
MILLISECOND = 0.001
"""ELAN's unit of time, and so the shortest annotation."""


@dataclass(frozen=True, slots=True)
class Annotation:
    start: Seconds
    end: Seconds
    text: str


@dataclass(slots=True, eq=False)
class Tier:
    name: str
    annotations: list[Annotation] = field(default_factory=list)
    participant: str | None = None
    parent: "Tier | None" = None
    """The tier whose annotations contain this one's."""
    kind: str = ""
    """What ELAN calls the tier's type."""
    language: str | None = None
    coded: bool = False
    """Whether the annotations are points in time, or come from a fixed list, and so are not speech."""


def dependent_name(parent: str, kind: str) -> str:
    """Name a tier after its parent, as the Montreal Forced Aligner does."""
    return f"{parent} - {kind}"
