"""Bringing the speakers' names in a cue up to date, in its labels and in WebVTT's voices."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from earmark.captions.voices import Voice
from earmark.formats.subtitles.markup import END_OF_VOICE, Piece, VttMarkup, lines_of

Speakers = Sequence[tuple[int, str | None]]
"""The index of each word's first character in a cue, with the word's speaker."""

_VOICE_NAME = re.compile(r"(?<=[ \t]).*(?=>$)")
_DOUBT = re.compile(r"\s?\?")


def relabelled(letters: Sequence[Piece], speakers: Speakers, before: Voice | None, *, french: bool) -> list[Piece]:
    """Give each label the name of its line's speaker, and add one wherever the speaker now changes."""
    result: list[Piece] = []
    for line, own in _with_speakers(letters, speakers):
        if own:
            voice = Voice(own[0], False, french)
            at = next(index for index, piece in enumerate(line) if piece.kind in ("label", "text"))
            if line[at].kind == "label" and line[at].text != voice.shown_name:
                line[at] = Piece("label", voice.shown_name, closing=line[at].closing)
            elif line[at].kind != "label" and voice != before:
                line.insert(at, Piece("label", voice.shown_name, closing=voice.colon))
            before = voice
        result += line
    return result


def without_doubts(cues: Sequence[Sequence[Piece]]) -> Iterator[list[Piece]]:
    """Yield each cue without its labels' question marks, and without the labels that showed only a change of doubt."""
    last = Piece("label")
    for cue in cues:
        result = []
        for piece in cue:
            if piece.kind != "label":
                result.append(piece)
                continue
            if piece.text != last.text or "?" not in piece.closing + last.closing:
                closing = _DOUBT.sub("", piece.closing)
                name, found, rest = piece.raw.rpartition(piece.closing) if piece.closing else ("", "", "")
                result.append(piece._replace(raw=name + closing + rest if found else "", closing=closing))
            last = piece
        yield result


def revoiced(letters: Sequence[Piece], speakers: Speakers) -> list[Piece]:
    """Rename the cue's voices or, if its words are now shared out differently, give each line its speaker's voice."""
    starts = [index for index, piece in enumerate(letters) if piece.kind == "voice"]
    result = list(letters)
    for first, last in zip([-1, *starts], [*starts, len(letters)], strict=True):
        names = {name for index, name in speakers if first < index < last}
        current = letters[first].text or None if first >= 0 else None
        if names <= {current}:
            continue
        if len(names) > 1 or current is None or not (name := names.pop()):
            lines = _with_speakers(letters, speakers)
            return voiced([([p for p in line if p.kind != "voice"], own[0] if own else None) for line, own in lines])
        escaped = VttMarkup.escape(name).replace("\\", "\\\\")
        result[first] = Piece("voice", name, _VOICE_NAME.sub(escaped, letters[first].raw, 1))
    return result


def voiced(lines: Sequence[tuple[Sequence[Piece], str | None]]) -> list[Piece]:
    """Join lines, each with its break, and put those of each speaker in a voice."""
    turns = [(name, [p for line, _ in own for p in line]) for name, own in groupby(lines, lambda line: line[1])]
    result: list[Piece] = []
    for name, pieces in turns:
        if name and len(turns) > 1:
            pieces.insert(len(pieces) - (pieces[-1].kind == "break"), END_OF_VOICE)
        result += [Piece("voice", name), *pieces] if name else pieces
    return result


def _with_speakers(letters: Sequence[Piece], speakers: Speakers) -> list[tuple[list[Piece], list[str | None]]]:
    found, first = [], 0
    for line in lines_of(letters):
        found.append((line, [name for index, name in speakers if first <= index < first + len(line)]))
        first += len(line)
    return found
