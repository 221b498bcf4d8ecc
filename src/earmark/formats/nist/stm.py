"""STM, NIST's format for references: one segment a line, with its speaker, times and words."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from earmark.formats.fields import FormatError, seconds
from earmark.formats.imported import ImportedToken, Run, build_transcript
from earmark.formats.nist.common import Channel, ChoiceText, first_choice, numbered_lines, parse_words
from earmark.formats.nist.rttm import Diarization, Turn
from earmark.transcript import Seconds, Transcript

_IGNORED = "ignoretimesegmentinscoring"


@dataclass(frozen=True, slots=True)
class StmSegment:
    speaker: str
    start: Seconds
    end: Seconds
    text: ChoiceText
    ignored: bool


def parse_stm(text: str) -> dict[Channel, list[StmSegment]]:
    segments = defaultdict(list)
    for place, line in numbered_lines(text):
        fields = line.split()
        if len(fields) < 5:
            raise FormatError(f"{place}: an STM line needs a recording, a channel, a speaker, a start and an end")
        start, end = seconds(fields[3], place, "the start"), seconds(fields[4], place, "the end")
        if end < start:
            raise FormatError(f"{place}: the segment ends before it starts")
        labelled = len(fields) > 5 and fields[5].startswith("<") and fields[5].endswith(">")
        words = fields[5 + labelled :]
        ignored = any(word.lower().replace("_", "") == _IGNORED for word in words[:2])
        segment = StmSegment(fields[2], start, end, parse_words(words, place), ignored)
        segments[fields[0], fields[1].upper()].append(segment)
    return {channel: sorted(found, key=lambda segment: segment.start) for channel, found in segments.items()}


def diarization_of(segments: Sequence[StmSegment]) -> Diarization:
    """Return who spoke when. A segment without words is a pause, whoever its speaker is said to be."""
    turns = [Turn(s.speaker, s.start, s.end) for s in segments if s.text and not s.ignored]
    return Diarization(turns, [Turn(s.speaker, s.start, s.end) for s in segments if s.ignored])


def read_stm(text: str, language: str | None) -> dict[str, Transcript]:
    recordings: defaultdict[str, list[Run]] = defaultdict(list)
    for (recording, _), segments in parse_stm(text).items():
        runs = recordings[recording]  # a recording is listed even if all of its segments are ignored
        for segment in segments:
            if not segment.ignored:
                tokens = [ImportedToken(word, speaker=segment.speaker) for word in first_choice(segment.text)]
                runs.append(Run(tokens, segment.start, segment.end))
    return {name: build_transcript(runs, language) for name, runs in recordings.items()}
