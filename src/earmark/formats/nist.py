"""NIST's formats: CTM for timed words, STM for reference segments, and TRN for utterances with their names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from earmark.formats.imported import FormatError, Run, Token, build_transcript, number, seconds
from earmark.transcript import GAP, Gap, Seconds, Transcript

T = TypeVar("T")

_NUMBER = r"-?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?"
_STM_LINE = re.compile(rf"\S+\s+\S+\s+\S+\s+{_NUMBER}\s+{_NUMBER}(?:\s+(?!{_NUMBER}\s*$).*)?")
_CTM_LINE = re.compile(rf"\S+\s+\S+\s+(?:{_NUMBER}\s+{_NUMBER}|\*\s+\*)\s+\S+(?:\s+\S+){{0,3}}")
_TRN_LINE = re.compile(r"(.*)\(([^\s()]+)\)")
_UTTERANCE_NAME = re.compile(r"\((?=\S*[^\W\d])\S*[\d_-]\S*\)$")  # where a remark would be a word or a year
_CHANNEL = re.compile(r"[A-Z]|\d{1,2}")
_TAGS = re.compile(r"(?<=.)(?<!\\);.+")
_GAP_LINE = re.compile(rf"^;; {re.escape(GAP)} (\S+) ({_NUMBER}) ({_NUMBER})$", re.MULTILINE)
_IGNORED = "ignoretimesegmentinscoring"
_LINES_SEEN = 50


@dataclass(frozen=True, slots=True)
class Alternatives(Generic[T]):
    """A place that offers several sequences of words, any of which may be empty."""

    options: tuple[tuple[T, ...], ...]


Text = Sequence[str | Alternatives[str]]
Channel = tuple[str, str]
"""A recording's name and one of its channels."""


@dataclass(frozen=True, slots=True)
class StmSegment:
    speaker: str
    start: Seconds
    end: Seconds
    text: Text
    ignored: bool


def _lines(text: str) -> Iterator[tuple[str, str]]:
    for index, line in enumerate(text.split("\n"), 1):
        if (line := line.strip()) and not line.startswith((";;", "#")):
            yield f"line {index}", line


def nist_kind(text: str, ending: str) -> str | None:
    """`ctm`, `stm` or `trn`, by what most of the first lines look like.

    A sentence such as "the fee is 2 500 euros" has that shape too. So unless the file's `ending` names the format, the
    lines must show more signs of it, and most of all in a `.txt` file.
    """
    lines = [line[:5000] for _, line in _lines(text[:200_000])][:_LINES_SEEN]
    ctm, stm, trn = ([line for line in lines if shape.fullmatch(line)] for shape in (_CTM_LINE, _STM_LINE, _TRN_LINE))
    needed = 0 if ending in ("ctm", "stm", "trn") else 2 if ending == "txt" else 1
    if _signs(ctm, slice(2, 4)) < needed:
        ctm = []
    if _signs(stm, slice(3, 5)) < needed:
        stm = []
    if ending != "trn" and (len(trn) < len(lines) or (needed and not all(map(_UTTERANCE_NAME.search, trn)))):
        trn = []
    if len(ctm) == len(stm) > 0:  # numbered speakers make a short STM line look like CTM
        return ending if ending in ("ctm", "stm") else "stm" if all(len(line.split()) > 5 for line in lines) else "ctm"
    count, kind = max((len(ctm), "ctm"), (len(stm), "stm"), (len(trn), "trn"))
    return kind if count and 2 * count >= len(lines) else None


def _signs(lines: Sequence[str], times: slice) -> int:
    """How many of these hold: channels named like `A` or `1`, times with decimals, and a channel with several lines."""
    rows = [line.split() for line in lines]
    return (
        all(_CHANNEL.fullmatch(row[1]) for row in rows)
        + any(not any(time.isdigit() for time in row[times]) for row in rows)
        + (len({tuple(row[:2]) for row in rows}) < len(rows) - 1)
    )


def parse_stm(text: str) -> dict[Channel, list[StmSegment]]:
    segments = defaultdict(list)
    for place, line in _lines(text):
        fields = line.split()
        if len(fields) < 5:
            raise FormatError(f"{place}: an STM line needs a recording, a channel, a speaker, a start and an end")
        start, end = seconds(fields[3], place, "the start"), seconds(fields[4], place, "the end")
        if end < start:
            raise FormatError(f"{place}: the segment ends before it starts")
        labelled = len(fields) > 5 and fields[5].startswith("<") and fields[5].endswith(">")
        words = fields[5 + labelled :]
        ignored = any(word.lower().replace("_", "") == _IGNORED for word in words[:2])
        segments[fields[0], fields[1].upper()].append(StmSegment(fields[2], start, end, _text(words, place), ignored))
    return {channel: sorted(found, key=lambda segment: segment.start) for channel, found in segments.items()}


def parse_trn(text: str) -> dict[str, Text]:
    utterances: dict[str, Text] = {}
    for place, line in _lines(text):
        if not (found := _TRN_LINE.fullmatch(line)) or found[2].lower() in utterances:
            raise FormatError(f"{place}: a TRN line ends with its own name in brackets, used once")
        utterances[found[2].lower()] = _text(found[1].split(), place)
    return utterances


def _text(words: list[str], place: str) -> Text:
    """Words, with `{ one / other / @ }` as alternatives and `word;tag` without its tags."""
    text: list[str | Alternatives[str]] = []
    options: list[list[str]] | None = None
    for word in words:
        if word == "{" and options is None:
            options = [[]]
        elif word == "}" and options is not None:
            text.append(Alternatives(tuple(map(tuple, options))))
            options = None
        elif options is None:
            text.append(_untagged(word))
        elif word == "{":
            raise FormatError(f"{place}: alternatives inside alternatives are not supported")
        elif word == "/":
            options.append([])
        elif word != "@":
            options[-1].append(_untagged(word))
    if options is not None:
        raise FormatError(f"{place}: a '{{' is never closed")
    return text


def _untagged(word: str) -> str:
    return _TAGS.sub("", word).replace("\\;", ";") if ";" in word else word


def parse_ctm(text: str) -> dict[Channel, list[Token | Alternatives[Token]]]:
    words: defaultdict[Channel, list[Token | Alternatives[Token]]] = defaultdict(list)
    options: list[list[Token]] | None = None
    for place, line in _lines(text):
        fields = line.split()
        if not 5 <= len(fields) <= 8:
            raise FormatError(f"{place}: a CTM line needs a recording, a channel, a start, a duration and one word")
        found, word = words[fields[0], fields[1].upper()], fields[4]
        if word[0] not in "<@" and options is None and (plain := _plain_token(fields)):
            found.append(plain)
        elif word.upper() == "<ALT_BEGIN>" and options is None:
            options = [[]]
        elif word.upper() == "<ALT>" and options is not None:
            options.append([])
        elif word.upper() == "<ALT_END>" and options is not None:
            found.append(Alternatives(tuple(map(tuple, options))))
            options = None
        elif word != "@" or options is None:
            start, length = seconds(fields[2], place, "the start"), seconds(fields[3], place, "the duration")
            score, _, speaker = (None if f in ("NA", "<NA>", "-", "null") else f for f in [*fields, "-", "-", "-"][5:8])
            confidence = None if score is None else number(score, place, "the confidence")
            (found if options is None else options[-1]).append(
                Token(_untagged(word), start, start + length, confidence, speaker)
            )
    if options is not None:
        raise FormatError("an <ALT_BEGIN> is never closed")
    return words


def _plain_token(fields: list[str]) -> Token | None:
    """The usual line, which an archive reads millions of times; None for one that needs a closer look."""
    try:
        start, length, score = float(fields[2]), float(fields[3]), float(fields[5]) if len(fields) == 6 else None
    except ValueError:
        return None
    usual = len(fields) <= 6 and 0 <= start <= start + length < 1e6 and 0 <= (score or 0) <= 1
    return Token(_untagged(fields[4]), start, start + length, score) if usual else None


def first_choice(items: Sequence[T | Alternatives[T]]) -> list[T]:
    return [word for item in items for word in (item.options[0] if isinstance(item, Alternatives) else [item])]


def read_ctm(text: str, language: str | None) -> dict[str, Transcript]:
    """A transcript for each recording. Where one has several channels, they stand for its speakers."""
    recordings: defaultdict[str, dict[str, list[Token]]] = defaultdict(dict)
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


def read_stm(text: str, language: str | None) -> dict[str, Transcript]:
    recordings: defaultdict[str, list[Run]] = defaultdict(list)
    for (recording, _), segments in parse_stm(text).items():
        recordings[recording] += [
            Run(
                [Token(word, speaker=segment.speaker) for word in first_choice(segment.text)],
                segment.start,
                segment.end,
            )
            for segment in segments
            if not segment.ignored
        ]
    return {name: build_transcript(runs, language) for name, runs in recordings.items()}


def write_ctm(transcript: Transcript, name: str) -> str:
    """A live transcript's gaps are comments, which a scorer does not count as words."""
    recording = re.sub(r"^[;#]|\s", "_", name)
    gaps = transcript.gaps if transcript.is_live else ()
    lines = [(gap.start, f";; {GAP} {recording} {gap.start:.3f} {gap.end:.3f}\n") for gap in gaps]
    for word in transcript.words:
        text = "".join(word.text.split()).replace(";", "\\;")
        confidence = "" if word.confidence is None else f" {word.confidence:.6g}"
        lines.append((word.start, f"{recording} A {word.start:.3f} {word.end - word.start:.3f} {text}{confidence}\n"))
    return "".join(line for _, line in sorted(lines, key=lambda timed: timed[0]))
