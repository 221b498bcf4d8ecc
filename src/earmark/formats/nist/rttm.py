"""RTTM, NIST's format for who spoke when: one turn a line, with its recording, times and speaker, and no words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from earmark.formats.fields import FormatError, seconds
from earmark.formats.nist.common import as_field, first_lines, numbered_lines, speaker_fields
from earmark.transcript import Seconds, Transcript, Word, speaker_name

_LONGEST_PAUSE_SECONDS = 0.5
_TYPES = frozenset(
    "SPEAKER NOSCORE SPKR-INFO SEGMENT NO_RT_METADATA LEXEME NON-LEX NON-SPEECH FILLER EDIT SU IP CB A/P".split()
)
_EXAMPLE = "SPEAKER talk 1 2.50 1.25 <NA> <NA> Ann <NA> <NA>"


@dataclass(frozen=True, slots=True)
class Turn:
    speaker: str
    start: Seconds
    end: Seconds


@dataclass(frozen=True, slots=True)
class Diarization:
    """Who spoke when in one recording."""

    turns: list[Turn] = field(default_factory=list)
    unscored: list[Turn] = field(default_factory=list)
    """The stretches that a reference leaves out of the scoring."""


def is_rttm(text: str, ending: str) -> bool:
    rows = (line.upper().split() for line in first_lines(text))
    return ending == "rttm" or any(row[0] in _TYPES and "<NA>" in row for row in rows)


def parse_rttm(text: str) -> dict[str, Diarization]:
    """Return each recording's turns, from all its channels. An empty file is one recording in which nobody spoke."""
    recordings: defaultdict[str, Diarization] = defaultdict(Diarization)
    for place, line in numbered_lines(text):
        fields = line.partition(";;")[0].split()
        if (kind := fields[0].upper()) not in _TYPES or not 8 <= len(fields) <= 10:
            raise FormatError(f"{place}: an RTTM line is like '{_EXAMPLE}', with no space inside a name")
        found = recordings[fields[1]]
        if kind in ("SPEAKER", "NOSCORE"):
            start = seconds(fields[3].rstrip("*"), place, "the start")  # NIST puts a star after an estimated time
            if fields[4].startswith("-"):
                raise FormatError(f"{place}: the duration is negative")
            end = round(start + seconds(fields[4].rstrip("*"), place, "the duration"), 9)
            (found.turns if kind == "SPEAKER" else found.unscored).append(Turn(fields[7], start, end))
    return recordings or {"": Diarization()}


def spoken_words(transcript: Transcript) -> Iterator[tuple[str, Word]]:
    """Yield each word with its speaker, who is `Speaker 1` if the transcript names nobody."""
    named = any(segment.speaker for segment in transcript.segments)
    nobody = "unknown" if named else speaker_name(1, transcript.language)
    return ((segment.speaker or nobody, word) for segment in transcript.segments for word in segment.words)


def turns_of(words: Iterable[tuple[str, Word]]) -> list[Turn]:
    """Merge each speaker's words into turns. A turn ends at a long pause, or at one in which someone else starts."""
    turns: list[Turn] = []
    latest: dict[str, int] = {}
    for speaker, word in sorted(words, key=lambda spoken: spoken[1].start):
        own = turns[latest[speaker]] if speaker in latest else None
        answered = own and turns[-1] is not own and turns[-1].start >= own.end
        if own and round(word.start - own.end, 3) <= (0 if answered else _LONGEST_PAUSE_SECONDS):
            turns[latest[speaker]] = Turn(speaker, own.start, max(own.end, word.end))
        else:
            latest[speaker] = len(turns)
            turns.append(Turn(speaker, word.start, word.end))
    return turns


def write_rttm(transcript: Transcript, name: str) -> str:
    turns = turns_of(spoken_words(transcript))
    recording, speakers = as_field(name), speaker_fields(turn.speaker for turn in turns)
    return "".join(
        f"SPEAKER {recording} 1 {t.start:.3f} {t.end - t.start:.3f} <NA> <NA> {speakers[t.speaker]} <NA> <NA>\n"
        for t in turns
    )
