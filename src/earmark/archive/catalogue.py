"""An archive's recordings: listing them, and giving them back as transcripts."""

import json
from dataclasses import replace
from typing import Any

from earmark.archive.records import Recording
from earmark.archive.store import Store, as_path
from earmark.transcript import Gap, Segment, Transcript

_ALL = """SELECT name, source, audio, profile, tracks, language, seconds, segments, indexability, corrected
    FROM recordings"""


def recordings(store: Store, condition: str = "ORDER BY name", *values: object) -> list[Recording]:
    return [
        Recording(name, as_path(source), audio and as_path(audio), *rest, *map(_tuple, (profile, tracks)))
        for name, source, audio, profile, tracks, *rest in store.rows(f"{_ALL} {condition}", *values)
    ]


def _tuple(packed: str) -> tuple[Any, ...]:
    return tuple(json.loads(packed))


def transcript(store: Store, name: str) -> Transcript:
    """With its corrections. A gap that someone has listened to is no longer one."""
    with store.reading():
        number = store.recording_id(name)
        query = "SELECT language, gaps, origin, tracks FROM recordings WHERE id = ?"
        (language, gaps, origin, tracks), entries = store.rows(query, number)[0], store.entries(number)
    segments: list[Segment] = []
    for e in entries:
        if e.words:
            own = None if e.language == (language or "en") else e.language
            segments.append(Segment(e.start, e.end, e.words, e.speaker, own, e.indexability, e.checked))
        elif segments:  # a segment without words is a part of the pause after the one before
            segments[-1] = replace(segments[-1], checked=segments[-1].checked + e.checked)
    checked = [stretch for entry in entries for stretch in entry.checked]
    unheard = (Gap(*gap) for gap in json.loads(gaps) if not any(a <= sum(gap) / 2 <= b for a, b in checked))
    return Transcript(language, tuple(segments), tuple(unheard), origin, _tuple(tracks))
