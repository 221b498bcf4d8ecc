"""Exporting an archive's recording as a transcript."""

from bisect import bisect_left, bisect_right
from dataclasses import replace

from earmark.archive.documents import with_checked
from earmark.archive.records import Entry
from earmark.archive.storage.store import Store
from earmark.formats.subtitles.stored import subtitles_from_json
from earmark.transcript import Segment, Transcript


def transcript(store: Store, name: str) -> Transcript:
    """Return the recording's utterances with their corrections, and without the gaps that someone has checked."""
    with store.reading():
        number = store.recordings.id_of(name)
        about, entries = store.recordings.description(number), store.segments.of_recording(number)
        cues = store.recordings.cues(number)
    segments = sorted((s for entry in entries for s in _segments(entry, about.language)), key=lambda s: s.start)
    starts, middles = [s.start for s in segments], sorted(word.middle for s in segments for word in s.words)
    # What was checked in an entry without words goes with the segment before, unless it would vouch for other words.
    for start, end in (stretch for entry in entries if not entry.words for stretch in entry.checked):
        if segments and bisect_left(middles, start) == bisect_right(middles, end):
            place = max(bisect_right(starts, start) - 1, 0)
            segments[place] = replace(segments[place], checked=(*segments[place].checked, (start, end)))
    checked = [stretch for entry in entries for stretch in entry.checked]
    unheard = (gap for gap in about.gaps if not any(a <= (gap.start + gap.end) / 2 <= b for a, b in checked))
    subtitles = None if cues is None else subtitles_from_json(cues)
    return Transcript(about.language, tuple(segments), tuple(unheard), about.origin, about.tracks, subtitles=subtitles)


def _segments(entry: Entry, main_language: str | None) -> list[Segment]:
    language = None if entry.language == (main_language or "en") else entry.language
    parts = [replace(part, language=language, indexability=entry.indexability) for part in entry.utterances]
    if len(parts) == 1:
        parts = [replace(parts[0], start=entry.start, end=entry.end)]
    return with_checked(parts, entry.checked) if parts else []
