"""Exporting an archive's recordings, without what find and replace has taken out of them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from earmark.archive.documents import with_checked
from earmark.archive.records import Entry, Recording
from earmark.archive.storage.store import Store
from earmark.captions.voices import NUMBERED
from earmark.formats.subtitles.stored import subtitles_from_json
from earmark.text.words import fold
from earmark.transcript import Segment, Transcript, Word

_WORD = re.compile(r"[^\W\d_]{2,}")
_LONG_WORD = 4  # from this many letters, a word counts even where a path runs it into others


def transcript(store: Store, name: str) -> Transcript:
    """Return the recording's utterances with their corrections, and without the gaps that someone has checked."""
    with store.reading():
        number = store.recordings.id_of(name)
        about, entries = store.recordings.description(number), store.segments.of_recording(number)
        cues = store.recordings.cues(number)
        passages, names = store.corrections.replaced()
    segments = sorted((s for entry in entries for s in _segments(entry, about.language)), key=lambda s: s.start)
    if gone := _taken_out([*passages, *names]):
        segments = [replace(s, words=tuple(_without(gone, word) for word in s.words)) for s in segments]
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


def audio_for(store: Store, recording: Recording, format: str) -> Path | None:
    """Return the audio that an export may use. ELAN's link would show its path, which may hold a former name."""
    if format == "eaf":
        own = store.corrections.names_changed_in(store.recordings.id_of(recording.name))
        passages, names = store.corrections.replaced()
        said = [(before, after) for before, after in passages if not (before.islower() and after.islower())]
        gone, path = _taken_out([*own, *names, *said]), fold(str(recording.audio))
        if gone & _words(path) or any(word in path for word in gone if len(word) >= _LONG_WORD):
            return None
    return recording.audio if recording.audible else None


def _words(text: str) -> set[str]:
    return set(_WORD.findall(fold(text)))


def _taken_out(changes: Iterable[tuple[str, str]]) -> set[str]:
    """A label such as "Speaker 2" names nobody."""
    named = ((before, after) for before, after in changes if not re.fullmatch(NUMBERED, before))
    return {word for before, after in named for word in _words(before) - _words(after)}


def _without(gone: set[str], word: Word) -> Word:
    kept = tuple(other for other in word.alternatives if gone.isdisjoint(_words(other.text)))
    return word if kept == word.alternatives else replace(word, alternatives=kept)


def _segments(entry: Entry, main_language: str | None) -> list[Segment]:
    language = None if entry.language == (main_language or "en") else entry.language
    parts = [replace(part, language=language, indexability=entry.indexability) for part in entry.utterances]
    if len(parts) == 1:
        parts = [replace(parts[0], start=entry.start, end=entry.end)]
    return with_checked(parts, entry.checked) if parts else []
