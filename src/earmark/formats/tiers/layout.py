"""Laying a transcript out in tiers."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count

from earmark.captions.marks import check_oracle
from earmark.formats.tiers import tier as names
from earmark.formats.tiers.tier import MILLISECOND, Annotation, Tier, dependent_name
from earmark.formats.xml import xml_safe
from earmark.options import Style
from earmark.text.words import printable, split_punctuation
from earmark.transcript import GAP, Gap, Seconds, Segment, Transcript, Word, ordered, to_millisecond

_SLIGHT_OVERLAP_SECONDS = 0.1


def tiers_of(transcript: Transcript, style: Style) -> list[Tier]:
    """Return each speaker's tier of segments, followed by those of the words and marks, and then a tier of gaps."""
    check_oracle(transcript, style)
    spoken: defaultdict[str, list[Segment]] = defaultdict(list)
    for segment in transcript.map_words(lambda word: replace(word, text=_clean(word.text))).segments:
        if words := tuple(word for word in segment.words if word.text):
            spoken[_clean(segment.speaker or "")].append(replace(segment, words=words))
    tiers: list[Tier] = []
    for speaker, segments in (spoken or {"": []}).items():
        for number, row in enumerate(_rows(segments), 1):
            name = (speaker or names.NAMELESS) + f" ({number})" * (number > 1)
            tiers += _speaker_tiers(Tier(name, participant=speaker or None, kind="speech"), row, style)
    if transcript.gaps and (style.marks != "none" or transcript.is_live):
        tiers.append(Tier(names.GAPS, _gap_annotations(transcript.gaps), kind=names.GAPS))
    _name_apart(tiers)
    return tiers


def _clean(text: str) -> str:
    return text if text.isalnum() else printable(xml_safe(text))


def _rows(segments: Iterable[Segment]) -> list[list[Segment]]:
    """Share one speaker's segments among as few rows as keep them from overlapping, and give each word a duration."""
    rows: list[list[Segment]] = [[]]
    free, busy = [0], list[tuple[Seconds, int]]()
    for segment in sorted(segments, key=lambda segment: segment.words[0].start):
        while busy and busy[0][0] <= segment.words[0].start + _SLIGHT_OVERLAP_SECONDS:
            heapq.heappush(free, heapq.heappop(busy)[1])
        if not free:
            free.append(len(rows))
            rows.append([])
        row = rows[number := heapq.heappop(free)]
        words = tuple(ordered(segment.words, row[-1].end if row else 0, math.inf, MILLISECOND))
        row.append(replace(segment, start=words[0].start, end=words[-1].end, words=words))
        heapq.heappush(busy, (words[-1].end, number))
    return rows


def _speaker_tiers(main: Tier, segments: Sequence[Segment], style: Style) -> Iterator[Tier]:
    main.annotations = [Annotation(segment.start, segment.end, segment.text) for segment in segments]
    words = [word for segment in segments for word in segment.words]
    dependent = {names.WORDS: [Annotation(word.start, word.end, word.text) for word in words]}
    if style.marks == "oracle":
        dependent[names.WRONG_WORDS] = [_mark(word) for word in words if word.wrong]
    elif style.marks != "none":
        dependent[names.DOUBTFUL_WORDS] = [_mark(word) for word in words if word.doubtful]
    if style.marks != "none":
        unsure = (segment for segment in segments if segment.speaker_doubtful)
        dependent[names.DOUBTFUL_SPEAKER] = [Annotation(s.start, s.end, f"{s.speaker_confidence:.0%}") for s in unsure]
    yield main
    for kind, annotations in dependent.items():
        if annotations:
            yield Tier(dependent_name(main.name, kind), annotations, main.participant, main, kind)


def _mark(word: Word) -> Annotation:
    confidence = "" if word.confidence is None else f" {word.confidence:.0%}"
    return Annotation(word.start, word.end, split_punctuation(word.text)[1] + confidence)


def _gap_annotations(gaps: Iterable[Gap]) -> list[Annotation]:
    """Join the gaps that overlap. One without a duration gets a millisecond."""
    found: list[Annotation] = []
    for gap in sorted(gaps, key=lambda gap: gap.start):
        start, end = to_millisecond(gap.start), to_millisecond(max(gap.end, to_millisecond(gap.start) + MILLISECOND))
        if found and start < found[-1].end:
            found[-1] = replace(found[-1], end=max(end, found[-1].end))
        else:
            found.append(Annotation(start, end, GAP))
    return found


def _name_apart(tiers: Iterable[Tier]) -> None:
    """ELAN tells tiers apart by name, and a speaker may be called what another tier is."""
    taken: set[str] = set()
    for tier in tiers:
        wanted = dependent_name(tier.parent.name, tier.kind) if tier.parent else tier.name
        tier.name = next(name for n in count(1) if (name := wanted + f" ({n})" * (n > 1)) not in taken)
        taken.add(tier.name)
