"""Putting a recording's pieces together into its transcript."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import mode

import numpy as np

from earmark.audio.pieces import Piece
from earmark.pipeline.pieces import RecognizedPiece
from earmark.pipeline.sentences import Spoken, segment_of, sentences
from earmark.speakers.clustering import speaker_posteriors
from earmark.text.words import word_key
from earmark.transcript import Gap, Seconds, Transcript, Word, in_main_language, ordered, speaker_name
from earmark.units import Floats

_TOLERANCE_SECONDS = 0.4


@dataclass(slots=True)
class _Part:
    language: str
    words: list[Word]
    voices: Floats
    start: Seconds
    end: Seconds
    follows_a_cut: bool = True
    """Whether the piece was heard without any of the audio before it."""


class Assembly:
    """Collects a recording's pieces in order, keeping their words and none of their audio."""

    def __init__(self) -> None:
        self._parts: list[_Part] = []
        self._gaps: list[Gap] = []

    def add(self, piece: Piece, recognized: RecognizedPiece) -> None:
        part, gaps = _Part(recognized.language, recognized.words, recognized.voices, *piece.span), recognized.gaps
        if self._parts and (before := self._parts[-1]).end > part.start:
            kept, skipped = seam(before.words, part.words, (part.start + before.end) / 2)
            before.words, part.words = before.words[:kept], part.words[skipped:]
            before.voices, part.voices, part.follows_a_cut = before.voices[:kept], part.voices[skipped:], False
            if self._gaps and _filled(self._gaps[-1], part.words):
                self._gaps.pop()
            gaps = [gap for gap in gaps if not _filled(gap, before.words)]
        self._parts.append(part)
        for gap in gaps:
            if self._gaps and self._gaps[-1].end >= gap.start:
                self._gaps[-1] = replace(self._gaps[-1], end=max(gap.end, self._gaps[-1].end))
            else:
                self._gaps.append(gap)

    def transcript(self, language: str | None, seconds: Seconds, speakers: int | None = 1) -> Transcript:
        """Return the transcript of `seconds` of audio. Its language is by default that of most of its words."""
        spoken: list[Spoken] = []
        for part in self._parts:
            earliest = max(part.start, spoken[-1].word.end if spoken else 0)
            words = enumerate(ordered(part.words, earliest, min(part.end, seconds)))
            spoken += [Spoken(word, part.language, opens_piece=part.follows_a_cut and not n) for n, word in words]
        if spoken and speakers != 1:
            voices = np.concatenate([part.voices for part in self._parts])
            chances = speaker_posteriors([each.word for each in spoken], voices, speakers)
            likeliest = zip(spoken, chances.argmax(axis=1).tolist(), chances.max(axis=1).tolist(), strict=True)
            spoken = [replace(each, speaker=speaker, speaker_confidence=chance) for each, speaker, chance in likeliest]
        main = language or (mode(each.language for each in spoken) if spoken else None)
        found = dict.fromkeys(each.speaker for each in spoken)
        names = {speaker: speaker_name(number, main) for number, speaker in enumerate(found, 1) if len(found) > 1}
        segments = [segment_of(sentence, names.get(sentence[0].speaker)) for sentence in sentences(spoken)]
        return in_main_language(segments, self._gaps, main)


def _filled(gap: Gap, words: Sequence[Word]) -> bool:
    """Whether one of the words, which come from an overlapping piece, lies at the middle of the gap."""
    return any(abs(word.start + word.end - gap.start - gap.end) / 2 < _TOLERANCE_SECONDS for word in words)


def seam(before: Sequence[Word], after: Sequence[Word], middle: Seconds) -> tuple[int, int]:
    """Return how many words to keep from a piece, and how many to skip in the next piece, which overlaps it.

    The two pieces time a word differently, so a cut by time alone would double or drop words. The seam comes after the
    word nearest the `middle` of the overlap that both pieces have at about the same time.
    """
    shared = [
        (abs(word.end - middle) + 4 * abs(word.start - twin.start), kept, skipped)
        for kept, word in enumerate(before, 1)
        for skipped, twin in enumerate(after, 1)
        if abs(word.start - twin.start) <= _TOLERANCE_SECONDS and word_key(word.text) == word_key(twin.text)
    ]
    if shared:
        return min(shared)[1:]
    kept = sum(word.start + word.end < 2 * middle for word in before)
    cut = before[kept - 1].end if kept else 0.0
    return kept, sum(word.start + word.end < 2 * cut for word in after)
