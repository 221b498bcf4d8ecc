"""CTM, NIST's format for timed words: one word a line, with its recording, channel, times, confidence and speaker."""

import re
from collections import defaultdict
from dataclasses import replace

from earmark.formats.fields import FormatError, number, seconds
from earmark.formats.imported import ImportedToken, Run, build_transcript
from earmark.formats.nist.common import (
    NUMBER,
    UNSET,
    Channel,
    Choice,
    as_field,
    first_choice,
    numbered_lines,
    speaker_fields,
    speaker_of,
    untagged_word,
)
from earmark.transcript import GAP, Gap, Transcript

_GAP_LINE = re.compile(rf"^;; {re.escape(GAP)} (\S+) ({NUMBER}) ({NUMBER})$", re.MULTILINE)


def parse_ctm(text: str) -> dict[Channel, list[ImportedToken | Choice[ImportedToken]]]:
    words: defaultdict[Channel, list[ImportedToken | Choice[ImportedToken]]] = defaultdict(list)
    options: list[list[ImportedToken]] | None = None
    for place, line in numbered_lines(text):
        fields = line.split()
        if not 5 <= len(fields) <= 8:
            raise FormatError(f"{place}: a CTM line needs a recording, a channel, a start, a duration and one word")
        found, word = words[fields[0], fields[1].upper()], fields[4].upper()
        if word == "<ALT_BEGIN>" and options is None:
            options = [[]]
        elif word == "<ALT>" and options is not None:
            options.append([])
        elif word == "<ALT_END>" and options is not None:
            found.append(Choice(tuple(map(tuple, options))))
            options = None
        elif word != "@" or options is None:
            (found if options is None else options[-1]).append(_token(fields, place))
    if options is not None:
        raise FormatError("an <ALT_BEGIN> is never closed")
    return words


def _token(fields: list[str], place: str) -> ImportedToken:
    start, length = seconds(fields[2], place, "the start"), seconds(fields[3], place, "the duration")
    confidence = number(fields[5], place, "the confidence") if len(fields) > 5 and fields[5] not in UNSET else None
    speaker = speaker_of(fields[7]) if len(fields) > 7 and fields[7] not in UNSET else None
    return ImportedToken(untagged_word(fields[4]), start, start + length, confidence, speaker)


def read_ctm(text: str, language: str | None) -> dict[str, Transcript]:
    """Return a transcript for each recording. If a recording has several channels, they stand for its speakers."""
    recordings: defaultdict[str, dict[str, list[ImportedToken]]] = defaultdict(dict)
    for (recording, channel), items in parse_ctm(text).items():
        recordings[recording][channel] = sorted(first_choice(items), key=lambda token: token.start or 0)
    for channels in recordings.values():
        for channel, tokens in channels.items():
            for token in tokens if len(channels) > 1 else []:
                token.speaker = token.speaker or channel
    gaps: defaultdict[str, list[Gap]] = defaultdict(list)
    for name, start, end in _GAP_LINE.findall(text) if GAP in text else ():
        gaps[name].append(Gap(*sorted(seconds(time, "a gap", "its time") for time in (start, end))))
    return {
        name: replace(build_transcript(map(Run, channels.values()), language), gaps=tuple(gaps[name]))
        for name, channels in recordings.items()
    }


def write_ctm(transcript: Transcript, name: str) -> str:
    """Write a line for each word. A live transcript's gaps become comments, which a scorer does not count as words.

    A word that has a speaker gets the eight fields of NIST's Rich Transcription evaluations, where `lex` is its type.
    """
    recording, speakers = as_field(name), speaker_fields(s.speaker for s in transcript.segments if s.speaker)
    gaps = transcript.gaps if transcript.is_live else ()
    lines = [(gap.start, f";; {GAP} {recording} {gap.start:.3f} {gap.end:.3f}\n") for gap in gaps]
    for segment in transcript.segments:
        for word in segment.words:
            text = "".join(word.text.split()).replace(";", "\\;")
            rest = "" if word.confidence is None else f" {word.confidence:.6g}"
            if segment.speaker:
                rest = f"{rest or ' NA'} lex {speakers[segment.speaker]}"
            lines.append((word.start, f"{recording} A {word.start:.3f} {word.end - word.start:.3f} {text}{rest}\n"))
    return "".join(line for _, line in sorted(lines, key=lambda timed: timed[0]))
