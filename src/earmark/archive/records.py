"""The records that an archive's methods return. This module is loaded at start-up, so it imports nothing heavy.

A segment's indexability, from 0 to 1, says how far searches still find it as they would if it had no errors. Search
damage counts the times that errors put a segment into a query's top results or keep it out of them. The queue
counts only the lasting damage, which leaves out the words that a search still finds by their sound or alternatives.
"""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self

from earmark.errors import EarmarkError
from earmark.transcript import Seconds, Segment, Word

Reason = Literal["doubtful-terms", "wordless-speech", "small-risks", "bad-recording"]
Match = Literal["exact", "alternative", "sound"]
CorrectionKind = Literal["edit", "replace", "rename", "merge", "reassign", "rename-recording"]


@dataclass(frozen=True, slots=True)
class Recording:
    name: str
    source: Path
    audio: Path | None
    language: str | None
    seconds: Seconds
    segments: int
    indexability: float | None
    """The mean indexability of its segments."""
    corrected: int
    """How many of its segments have been corrected or confirmed, wholly or in part."""
    profile: tuple[int | None, ...]
    """Its indexability in percent over each sixtieth of its length; None where nobody speaks."""
    tracks: tuple[int, ...] = ()
    """The audio tracks that were transcribed, if its file has several."""

    @property
    def audible(self) -> bool:
        """Whether its audio is where the archive last saw it."""
        return self.audio is not None and os.path.isfile(self.audio)  # noqa: PTH113 - never raises


@dataclass(frozen=True, slots=True)
class Clash:
    """Words or a speaker's name that changed both in the archive and in their file. The archive keeps its version."""

    recording: str
    time: Seconds
    kept: str
    in_file: str


@dataclass(frozen=True, slots=True)
class Added:
    """The result of adding one file."""

    source: Path
    state: Literal["added", "updated", "unchanged", "failed"]
    recordings: tuple[str, ...] = ()
    error: str | None = None
    clashes: tuple[Clash, ...] = ()
    cause: EarmarkError | None = field(default=None, compare=False, repr=False)
    """The exception that `error` is the message of."""

    @classmethod
    def failed(cls, source: Path, cause: EarmarkError) -> Self:
        return cls(source, "failed", error=str(cause), cause=cause)


@dataclass(frozen=True, slots=True)
class Entry:
    """A segment as it now stands. `version` goes up with each correction."""

    recording: str
    segment: int
    version: int
    start: Seconds
    end: Seconds
    words: tuple[Word, ...]
    language: str
    speaker: str | None
    """Who says its words, if one person says them all."""
    indexability: float | None
    checked: tuple[tuple[Seconds, Seconds], ...]
    """The stretches that someone has corrected or confirmed."""
    utterances: tuple[Segment, ...] = ()
    """The same words as the transcript divided them, such as into sentences, each with its one speaker."""

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def checked_share(self) -> float:
        """The share of its words that someone has corrected or confirmed."""
        done = [any(start <= word.middle <= end for start, end in self.checked) for word in self.words]
        return sum(done) / len(done) if done else float(bool(self.checked))


@dataclass(frozen=True, slots=True)
class Stretch:
    """The words of a recording whose middle is from `start` to `end`. Where segments overlap, `segment` picks one."""

    start: Seconds
    end: Seconds
    segment: int | None = None


@dataclass(frozen=True, slots=True)
class Passage:
    """A stretch of one version of a segment, and the words whose middle is in it."""

    recording: str
    segment: int
    version: int
    start: Seconds
    end: Seconds
    text: str


@dataclass(frozen=True, slots=True)
class Edit(Passage):
    """A passage, and the text to put in its place."""

    replacement: str


@dataclass(frozen=True, slots=True)
class Hit:
    """A segment that a search found. To correct it, get its `Entry` with `Archive.segment`."""

    recording: str
    segment: int
    start: Seconds
    end: Seconds
    """`start` and `end` are those of the whole segment."""
    time: Seconds
    """When the excerpt's first highlighted word is said."""
    score: float
    """BM25 for an exact hit, and for any other the estimated probability that the query was said there."""
    excerpt: str
    highlights: tuple[tuple[int, int], ...]
    """The start and end of each matching part of the excerpt, in characters."""
    speaker: str | None = None
    """Who speaks at `time`. A dash in the excerpt marks each change of speaker."""
    speaker_confidence: float | None = None
    speaker_doubtful: bool = False
    match: Match = "exact"
    """Whether the query is written there, is among a word's alternatives, or sounds like what is written."""
    written: str = ""
    """What the transcript has at `time`, where the match is."""
    edits: tuple[Edit, ...] = ()
    """The edits that would write the query wherever the segment seems to have it wrong, for `Archive.accept`."""


@dataclass(frozen=True, slots=True)
class Item(Passage):
    """A passage in the correction queue. `effort` is the time that checking it should take."""

    effort: Seconds
    gain: float
    """The lasting search damage that correcting it should repair."""
    share: float
    """That gain, as a share of all the lasting damage predicted for the archive before any correction."""
    indexability: float
    reason: Reason
    doubts: tuple[str, ...]
    """The search terms most likely to cost something, as they are written."""


@dataclass(frozen=True, slots=True)
class Offer(Edit):
    """Another place where a correction may apply. Nothing changes until it is accepted."""

    before: str
    after: str
    """`before` and `after` are the words on either side of the passage."""
    listen_from: Seconds
    listen_to: Seconds
    effort: Seconds
    identical: bool = False
    """Whether it has the very words that were corrected, and not only words that sound like the new ones."""


@dataclass(frozen=True, slots=True)
class Replacement:
    """A place that find and replace would change: the whole words that hold the match, and what they would become."""

    key: str
    recording: str
    segment: int
    start: Seconds
    end: Seconds
    before: str
    text: str
    replacement: str
    after: str
    """`before` and `after` are the words on either side."""
    listen_from: Seconds
    listen_to: Seconds
    edits: tuple[Edit, ...]
    """The change itself, in each segment that it touches."""
    kind: Literal["words", "speaker", "recording"] = "words"
    """For the name of a speaker or of the recording, `text` is the whole name, and there are no times or edits."""


@dataclass(frozen=True, slots=True)
class Change:
    """One passage that a correction changed, with its text `before` and `after`."""

    segment: int
    recording: str
    start: Seconds
    end: Seconds
    before: str
    after: str


@dataclass(frozen=True, slots=True)
class Relabelling:
    """Words that went from one speaker to another: all of that speaker's, or those of a stretch of one segment."""

    recording: str
    before: str | None
    after: str
    segment: int | None = None
    start: Seconds | None = None
    end: Seconds | None = None


@dataclass(frozen=True, slots=True)
class Renaming:
    """A recording's name `before` and `after` a correction."""

    before: str
    after: str


@dataclass(frozen=True, slots=True)
class Correction:
    """One action in the history: an edit, a confirmation, offers accepted together, or a change of names."""

    number: int
    time: str
    """When it was made, in UTC and in ISO 8601 format."""
    changes: tuple[Change, ...]
    undone: bool
    kind: CorrectionKind = "edit"
    relabellings: tuple[Relabelling, ...] = ()
    """A `rename`, a `merge` and a `reassign` have these in place of `changes`, and a `replace` may have both."""
    renamings: tuple[Renaming, ...] = ()
    """A `rename-recording` has one of these, and a `replace` may have some."""


@dataclass(frozen=True, slots=True)
class Progress:
    """Totals over the corrections that have not been undone."""

    corrections: int
    seconds: Seconds
    repaired: float
    """The share of the archive's predicted search damage that they are estimated to repair."""
