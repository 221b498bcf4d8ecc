"""A typed transcript that has time stamps, read without its audio."""

import logging
import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise

from earmark.formats.imported import ImportedToken, Run, build_transcript
from earmark.formats.typed.lines import TypedPassage, read_passages
from earmark.text.chains import longest_rising
from earmark.transcript import Seconds, Transcript, clock, shared_by_length

_log = logging.getLogger(__name__)

_FASTEST_WORD_SECONDS, _USUAL_WORD_SECONDS, _SLOWEST_WORD_SECONDS = 0.2, 0.4, 1.0
_ROUND_SECONDS, _MILLISECOND = 30, 0.001


def read_stamped(text: str, language: str | None) -> Transcript | None:
    """Return the transcript, whose words share the time between the stamps, or None if the text has no stamp."""
    passages = read_passages(text)
    if all(passage.start is None and passage.end is None for passage in passages):
        return None
    if rows := [passage for passage in passages if passage.is_exact and passage.kind == "speech"]:
        return build_transcript(_rows(rows), language, _MILLISECOND)
    passages = _speech(passages)
    starts = _rising_starts(passages)
    runs = []
    for first, stop in pairwise(sorted({0, *starts, len(passages)})):
        tokens = [ImportedToken(word, speaker=p.speaker) for p in passages[first:stop] for word in p.words]
        end = next((p.end for p in reversed(passages[first:stop]) if p.end is not None), None)
        start, end = _span(starts.get(first), end, starts.get(stop), len(tokens))
        for token, times in zip(tokens, shared_by_length((t.text for t in tokens), start, end - start), strict=True):
            token.start, token.end = times
        runs += [Run(list(turn)) for _, turn in groupby(tokens, lambda token: token.speaker)]
    return build_transcript(runs, language)


def _rows(rows: Sequence[TypedPassage]) -> Iterator[Run]:
    """A row that lacks a time takes it from the rows beside it."""
    starts = (math.inf if row.start is None else row.start for row in reversed(rows[1:]))
    end = 0.0
    for row, following in zip(rows, [*accumulate(starts, min, initial=math.inf)][::-1], strict=True):
        start = min(end, following) if row.start is None else row.start
        usual = min(start + _USUAL_WORD_SECONDS * len(row.words), following)
        end = usual if row.end is None or row.end < start else row.end
        yield Run([ImportedToken(word, speaker=row.speaker) for word in row.words], start, end)


def _speech(passages: Sequence[TypedPassage]) -> list[TypedPassage]:
    """Leave out the titles. A preface is speech if the first stamp leaves time for it, unless it follows a title in a
    text whose stamps mark turns, and not minutes."""
    spoken = [passage for passage in passages if passage.kind in ("speech", "fragment")]
    first = next((passage.start for passage in spoken if passage.start is not None), 0.0)
    needed = _FASTEST_WORD_SECONDS * sum(len(passage.words) for passage in passages if passage.kind == "preface")
    if needed > first or (passages[0].kind == "title" and ((spoken and spoken[0].speaker) or first % _ROUND_SECONDS)):
        return spoken
    return [passage for passage in passages if passage.kind != "title"]


def _rising_starts(passages: Sequence[TypedPassage]) -> dict[int, Seconds]:
    """Return the stamps by passage, without those that would put the text out of order or that repeat a time."""
    stamps = [(passage.start, place) for place, passage in enumerate(passages) if passage.start is not None]
    kept = [stamps[index] for index in longest_rising(stamps)]
    if len(kept) < len(stamps):
        message = "stamps that are out of order were passed over, from %s on; earmark align finds the true times"
        _log.warning(message, clock(min(set(stamps) - set(kept), key=lambda stamp: stamp[1])[0]))
    return {place: start for start, place in dict(reversed(kept)).items()}


def _span(start: Seconds | None, end: Seconds | None, following: Seconds | None, words: int) -> tuple[Seconds, Seconds]:
    """Return when the words start and end. Only the text's first words can lack a start."""
    longest = _SLOWEST_WORD_SECONDS * words
    if start is None:
        end = following if following is not None else end or 0.0
        return max(end - longest, 0.0), end
    if end is not None and end > start and end != following:
        return start, min(end, following or end)
    return start, start + _USUAL_WORD_SECONDS * words if following is None else min(following, start + longest)
