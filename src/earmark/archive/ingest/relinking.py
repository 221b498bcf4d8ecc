"""Finding audio files that have moved, and audio for transcripts that never had any."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from earmark.archive.ingest.inputs import by_name, stem_key, walk
from earmark.archive.ingest.pairing import Transcribe, audio_matches, in_parallel_folders
from earmark.archive.storage.files import FileRow
from earmark.archive.storage.originals import Original
from earmark.archive.storage.store import Store
from earmark.audio.endings import is_audio
from earmark.system.os_errors import require_existing

_FEWEST_WORDS = 20  # A shorter transcript cannot show that some audio is a different recording.


def relink(store: Store, places: Sequence[Path], transcribe: Transcribe) -> dict[str, Path | None]:
    """Find missing audio under `places` by its name. Among files of the same name, the folders' names decide."""
    for place in places:
        require_existing(place)
    named = {path: outright for path, outright in walk(places, store.path) if outright or is_audio(path)}
    files, recordings = by_name(list(named)), store.files.all()
    found: dict[str, Path | None] = {r.name: None for r in recordings if not (r.audio and os.path.isfile(r.audio))}  # noqa: PTH113
    claims: defaultdict[str, list[tuple[int, FileRow, Path, Path]]] = defaultdict(list)
    for recording in recordings:
        beside_source = recording.source.with_name(f"{recording.name}.wav") if recording.part else recording.source
        old, was_transcribed = recording.audio or beside_source, recording.audio == recording.source
        for path in files.get(stem_key(old), []):
            if not was_transcribed or path.suffix != old.suffix or path.stat().st_size == recording.size:
                claims[stem_key(old)].append((_shared_folders(old, path), recording, old, path))
    for namesakes in claims.values():
        for shared, recording, old, path in namesakes:
            rivals = {(o.parent, p.parent) for s, _, o, p in namesakes if s >= shared and (o == old or p == path)}
            if len(rivals) == 1 and found.get(recording.name, path) is None:
                trusted = named[path] or shared or in_parallel_folders(old, path)
                if trusted or path.stat().st_size == recording.size or _may_match(store, recording, path, transcribe):
                    found[recording.name] = path
    store.files.move_audio({name: path for name, path in found.items() if path})
    return found


def _may_match(store: Store, recording: FileRow, audio: Path, transcribe: Transcribe) -> bool:
    words = Original.read(store, recording.id).transcript().words
    return len(words) < _FEWEST_WORDS or audio_matches(audio, words, transcribe)


def _shared_folders(old: Path, new: Path) -> int:
    pairs = zip(reversed(old.parent.parts), reversed(new.parent.parts), strict=False)
    return next((depth for depth, (a, b) in enumerate(pairs) if a != b), len(new.parts))
