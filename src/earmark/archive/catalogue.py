"""An archive's recordings: listing them, giving them back as transcripts, and finding their audio again."""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from earmark.archive.records import Recording
from earmark.archive.store import Store, as_path
from earmark.errors import EarmarkError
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


def relink(store: Store, places: Sequence[Path]) -> dict[str, Path | None]:
    """Look under `places` for the audio of each recording that lacks it: by name and, among namesakes, by folders."""
    from earmark.archive.inputs import by_name, is_audio, stem_key, walk

    for place in places:
        if not os.path.exists(place):  # noqa: PTH110 - never raises
            raise EarmarkError(f"{place}: no such file or directory")
    files = by_name([path for path, named in walk(places, store.path) if named or is_audio(path)])
    found: dict[str, Path | None] = {}
    claims: defaultdict[str, list[tuple[int, str, Path, Path]]] = defaultdict(list)
    for name, source, audio, size, part in store.rows(
        "SELECT name, source, audio, size, part FROM recordings WHERE size >= 0"
    ):
        old = as_path(audio) if audio else as_path(source).with_name(f"{name}.wav") if part else as_path(source)
        if not (audio and os.path.isfile(audio)):  # noqa: PTH113
            found[name] = None
        for path in files.get(stem_key(old), []):
            if audio != source or path.suffix != old.suffix or path.stat().st_size == size:
                claims[stem_key(old)].append((_shared_folders(old, path), name, old, path))
    for namesakes in claims.values():
        for shared, name, old, path in namesakes:
            rivals = {(o.parent, p.parent) for s, _, o, p in namesakes if s >= shared and (o == old or p == path)}
            if len(rivals) == 1 and name in found and found[name] is None:
                found[name] = path
    with store.writing() as database:
        database.executemany(
            "UPDATE recordings SET source = iif(source = audio, ?1, source), audio = ?1 WHERE name = ?2",
            [(os.fsencode(path), name) for name, path in found.items() if path],
        )
    return found


def _shared_folders(old: Path, new: Path) -> int:
    pairs = zip(reversed(old.parent.parts), reversed(new.parent.parts), strict=False)
    return next((depth for depth, (a, b) in enumerate(pairs) if a != b), len(new.parts))
