"""Choosing which of a recording's audio tracks to transcribe and which to mix, and joining their transcripts."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from earmark.audio.container import is_file, open_container, stated_seconds
from earmark.audio.decode import in_blocks
from earmark.audio.likeness import FRAME, shared_detail
from earmark.audio.pieces import SURELY_SPEECH
from earmark.audio.seekable import SeekingTrack
from earmark.audio.speech import STEP, detect_speech
from earmark.audio.tracks import Track, tracks_in, without_alternatives
from earmark.errors import EarmarkError
from earmark.text.words import word_key
from earmark.transcript import Transcript, in_main_language
from earmark.units import SAMPLE_RATE, Booleans, Floats

_log = logging.getLogger(__name__)

Group = tuple[int, ...]
"""The numbers of tracks that are mixed and transcribed as one. A recording's only track is the empty group."""

_EXCERPTS, _EXCERPT_SECONDS = 6, 16
_SAME_ROOM = 0.35  # tracks with more `shared_detail` than this picked up the same sound
_SIMULTANEOUS_SHARE = 0.5
_ECHO_WORDS = 4  # words in a row
_LEAST_SPEECH_FRAMES = SAMPLE_RATE // 4 // FRAME


@dataclass(frozen=True)
class _Excerpts:
    """Excerpts from all over one track."""

    track: Track
    sound: Floats
    speech: Booleans

    @property
    def speaks(self) -> bool:
        return bool(self.speech.sum() >= _LEAST_SPEECH_FRAMES)

    def speaking_with(self, other: "_Excerpts") -> Booleans | None:
        """Return the frames where both tracks hold speech, if they cover most of the less talkative track's speech."""
        both = self.speech & other.speech
        enough = both.sum() > _SIMULTANEOUS_SHARE * min(self.speech.sum(), other.speech.sum())
        return both if self.speaks and other.speaks and enough else None


def groups_to_hear(
    path: Path, track: int | None, language: str | None, language_of: Callable[[Floats], str | None]
) -> list[Group]:
    """Return the groups to transcribe: all tracks except commentaries and the same speech in another language.

    Copies, and microphones that pick up one another, are mixed into a group, or each sentence would come twice. No copy
    is dropped, since it may hold more than its excerpts show.
    """
    tracks = list[Track]()
    if is_file(path):
        with suppress(EarmarkError), open_container(path) as container:  # decoding it will say what is wrong
            tracks = tracks_in(container, str(path))
    if len(tracks) < 2 or track is not None:
        return [() if track is None or (track == 1 and len(tracks) == 1) else (track,)]
    samples = {t: _excerpts_of(path, t, stated_seconds(path) or 0) for t in tracks if not t.extra or t is tracks[0]}
    likeliest = sorted(samples, key=lambda track: not samples[track].speaks)
    rooms = _by_room([samples[t] for t in without_alternatives(likeliest, language)])
    groups = _in_one_language(rooms, language, language_of)
    found = sorted(tuple(sorted(sample.track.number for sample in group)) for group in groups)
    if len(heard := sorted(number for group in found for number in group)) < len(tracks):
        _log.warning(
            "%s: has %d audio tracks, some of them alternatives; hearing track %s, unless --track chooses another",
            *(path, len(tracks), " and ".join(map(str, heard))),
        )
    return found


def _excerpts_of(path: Path, track: Track, seconds: float) -> _Excerpts:
    reader, size = SeekingTrack(path, track.number), _EXCERPT_SECONDS * SAMPLE_RATE
    count = min(max(int(np.ceil(seconds / _EXCERPT_SECONDS)), 1), _EXCERPTS)
    spacing = max(round(seconds * SAMPLE_RATE / count), size)
    sound = np.concatenate([reader.samples(n * spacing + (spacing - size) // 2, size) for n in range(count)])
    speech = np.concatenate([probabilities for _, probabilities in detect_speech(in_blocks(sound))])
    return _Excerpts(track, sound, np.repeat(speech >= SURELY_SPEECH, STEP // FRAME))


def _by_room(samples: Sequence[_Excerpts]) -> list[list[_Excerpts]]:
    groups: list[list[_Excerpts]] = []
    for sample in samples:
        if room := next((group for group in groups if any(_same_room(other, sample) for other in group)), None):
            room.append(sample)
        else:
            groups.append([sample])
    return groups


def _same_room(first: _Excerpts, second: _Excerpts) -> bool:
    both = first.speaking_with(second)
    return both is not None and shared_detail(first.sound, second.sound, both) > _SAME_ROOM


def _in_one_language(
    groups: list[list[_Excerpts]], language: str | None, language_of: Callable[[Floats], str | None]
) -> list[list[_Excerpts]]:
    """Drop unlabelled dubs, which are tracks that speak at the same times as another but in another language."""
    firsts = [group[0] for group in groups]
    rivals = [n for n, a in enumerate(firsts) if any(a is not b and a.speaking_with(b) is not None for b in firsts)]
    spoken = {number: language_of(firsts[number].sound) for number in rivals}
    wanted = language if language and language in spoken.values() else next(filter(None, spoken.values()), None)
    return [group for number, group in enumerate(groups) if spoken.get(number) in (None, wanted)]


def echoing(heard: Mapping[Group, Transcript]) -> list[Group]:
    """Return the groups that have the same words at the same times, from faint sound that the excerpts missed."""

    def timed_runs(transcript: Transcript, shift: int) -> set[tuple[object, ...]]:
        keys = [word_key(word.text) for word in transcript.words]
        starts = [round(word.start) + shift for word in transcript.words[: 1 - _ECHO_WORDS]]
        return {(start, *keys[at : at + _ECHO_WORDS]) for at, start in enumerate(starts)}

    near = {group: set().union(*(timed_runs(t, shift) for shift in (-1, 0, 1))) for group, t in heard.items()}
    return [a for a in heard if any(b != a and timed_runs(heard[a], 0) & near[b] for b in heard)]


def joined(transcripts: Mapping[Group, Transcript], language: str | None) -> Transcript:
    """Merge the transcripts in order of time. Where several groups hold speech, each group becomes a speaker."""
    heard = [(group, t) for group, t in transcripts.items() if t.words or t.gaps]
    if len(heard) < 2:
        group, transcript = heard[0] if heard else next(iter(transcripts.items()))
        return replace(transcript, tracks=group)
    segments = [
        replace(segment, speaker=f"Track {'+'.join(map(str, group))}", language=segment.language or transcript.language)
        for group, transcript in heard
        for segment in transcript.segments
    ]
    gaps = sorted((gap for _, transcript in heard for gap in transcript.gaps), key=lambda gap: gap.start)
    whole = in_main_language(sorted(segments, key=lambda segment: segment.start), gaps, language)
    return replace(whole, tracks=tuple(sorted(number for group, _ in heard for number in group)))
