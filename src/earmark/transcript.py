"""The transcript and the live events that all parts of earmark exchange. Times are seconds from the audio's start."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import Literal

Seconds = float

GAP = "[…]"
"""How a gap is written."""

OUR_ORIGIN = "earmark/"
FILE_ORIGIN, LIVE_ORIGIN = f"{OUR_ORIGIN}boosted", f"{OUR_ORIGIN}live"

DOUBTFUL_SPEAKER = 0.7
"""A speaker whose confidence is lower than this is shown as doubtful."""

SHORTEST_WORD_SECONDS = 0.02

MOST_WORDS_LATE = 30
"""In a live stream, a change of speaker reaches back over no more words than this."""


@dataclass(frozen=True, slots=True)
class Alternative:
    """Something else that the recogniser may have heard in a word's place. Empty text means no word at all."""

    text: str
    probability: float


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    start: Seconds
    end: Seconds
    confidence: float | None = None
    """The probability that the word is right, or None where an imported transcript gives no ground for one."""
    doubtful: bool = False
    alternatives: tuple[Alternative, ...] = ()
    wrong: bool | None = None
    """Whether the word is wrong, or None until the transcript has been compared with a reference."""

    @property
    def middle(self) -> Seconds:
        return (self.start + self.end) / 2


@dataclass(frozen=True, slots=True)
class Gap:
    """Speech for which no word came out."""

    start: Seconds
    end: Seconds


@dataclass(frozen=True, slots=True)
class Segment:
    start: Seconds
    end: Seconds
    words: tuple[Word, ...]
    speaker: str | None = None
    language: str | None = None
    """The segment's language, which is set only where it differs from the transcript's."""
    indexability: float | None = None
    """In an archive, how well a search is predicted to find the segment, from 0 to 1."""
    checked: tuple[tuple[Seconds, Seconds], ...] = ()
    """The stretches that someone has corrected or confirmed, in the segment or in the pause after it."""
    speaker_confidence: float | None = None
    """The probability that the speaker is the right one, where earmark told the voices apart."""

    @property
    def speaker_doubtful(self) -> bool:
        return self.speaker_confidence is not None and self.speaker_confidence < DOUBTFUL_SPEAKER

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


@dataclass(frozen=True, slots=True)
class WrittenCue:
    """One subtitle, as its file has it."""

    start: Seconds
    end: Seconds
    text: str
    """The text with its line breaks and tags."""
    settings: str = ""
    """What follows the times on their line, such as a position."""
    identifier: str = ""
    notes: str = ""
    """The WebVTT comments that follow the cue."""


@dataclass(frozen=True, slots=True)
class Subtitles:
    """The cues of a subtitle file. Writing subtitles fits the transcript's present words into them."""

    format: Literal["srt", "vtt"]
    cues: tuple[WrittenCue, ...]
    header: str = ""
    """All that comes before the first cue of a WebVTT file, such as its styles and regions."""


@dataclass(frozen=True, slots=True)
class Transcript:
    language: str | None
    segments: tuple[Segment, ...]
    gaps: tuple[Gap, ...] = ()
    origin: str | None = field(default=None, compare=False)
    """Where its confidences come from: `earmark/` and the measure's name, or another recogniser or format."""
    tracks: tuple[int, ...] = ()
    """Where the recording has several audio tracks, those that were transcribed, counted from 1."""
    subtitles: Subtitles | None = field(default=None, compare=False, repr=False)
    """Where the transcript was read from subtitles, their cues."""

    @property
    def is_ours(self) -> bool:
        """Whether the transcript is from earmark's own recogniser, which reports all the speech that gave no word."""
        return (self.origin or "").startswith(OUR_ORIGIN)

    @property
    def is_live(self) -> bool:
        return (self.origin or "").startswith(LIVE_ORIGIN)

    @property
    def words(self) -> tuple[Word, ...]:
        return tuple(word for segment in self.segments for word in segment.words)

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    def map_words(self, change: Callable[[Word], Word]) -> "Transcript":
        """Return a copy with `change` applied to each word, in order."""
        return replace(self, segments=tuple(replace(s, words=tuple(map(change, s.words))) for s in self.segments))


@dataclass(frozen=True, slots=True)
class Partial:
    """In a live stream, the provisional words that follow the last final word. Each Partial replaces the one before."""

    text: str


@dataclass(frozen=True, slots=True)
class Status:
    state: Literal["listening", "silent", "behind", "disconnected", "paused", "ended"]


@dataclass(frozen=True, slots=True)
class Language:
    """In a live stream, the language of the words that follow."""

    code: str


@dataclass(frozen=True, slots=True)
class SpeakerChange:
    """In a live stream, the voice of the words that follow, counted from 1. A stream begins with the first voice."""

    number: int
    words_late: int = 0
    """How many words late the change was noticed. That many of the last final words are by this voice too."""


Event = Word | Partial | Gap | Status | Language | SpeakerChange
"""What a live stream yields. A word in it is final."""


def in_main_language(segments: Sequence[Segment], gaps: Sequence[Gap], language: str | None = None) -> Transcript:
    """Join segments that each state their language. The transcript's language is by default that of most words."""
    spoken = Counter(segment.language for segment in segments for _ in segment.words)
    main = language or max(spoken, key=spoken.__getitem__, default=None)
    segments = tuple(replace(s, language=None) if s.language == main else s for s in segments)
    return Transcript(main, segments, tuple(gaps))


def speaker_name(number: int, language: str | None) -> str:
    """Return the label of a recording's voice, counted from 1."""
    return f"{'Locuteur' if language == 'fr' else 'Speaker'} {number}"


def clock(time: Seconds) -> str:
    """Write a time in the form `1:02:03`."""
    return f"{int(time // 3600)}:{int(time // 60 % 60):02}:{int(time % 60):02}"


def shared_by_length(texts: Iterable[str], start: Seconds, length: Seconds) -> list[tuple[Seconds, Seconds]]:
    """Share a stretch of time among words in proportion to their length, and return each one's start and end."""
    edges = [0, *accumulate(len(text) + 1 for text in texts)]
    return list(pairwise(to_millisecond(start + length * edge / max(edges[-1], 1)) for edge in edges))


def to_millisecond(time: Seconds) -> Seconds:
    return round(time * 1000) / 1000  # several times as fast as rounding to three digits


def ordered(
    words: Sequence[Word], earliest: Seconds, latest: Seconds, shortest: Seconds = SHORTEST_WORD_SECONDS
) -> Iterator[Word]:
    """Yield the words, moved as little as needed for each to have a duration and to follow the one before."""
    for index, word in enumerate(words):
        room = latest - (len(words) - index - 1) * shortest
        following = words[index + 1].start if index + 1 < len(words) else latest
        start = to_millisecond(max(earliest, min(word.start, room - shortest)))
        earliest = to_millisecond(max(start + shortest, min(word.end, following, room)))
        yield word if (start, earliest) == (word.start, word.end) else replace(word, start=start, end=earliest)
