"""Choosing which of a recording's audio tracks to transcribe and which to mix."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from earmark.audio.container import display_name, stated_seconds
from earmark.audio.decode import in_blocks
from earmark.audio.likeness import FRAME, loudness, same_sound
from earmark.audio.pieces import SURELY_SPEECH
from earmark.audio.seekable import SeekingTrack
from earmark.audio.speech import STEP, detect_speech
from earmark.audio.tracks import Track, without_alternatives
from earmark.units import SAMPLE_RATE, Booleans, Floats

_log = logging.getLogger(__name__)

Group = tuple[int, ...]
"""The numbers of tracks that are mixed and transcribed as one. A recording's only track is the empty group."""

LEAST_SPEECH_FRAMES = SAMPLE_RATE // 4 // FRAME

_EXCERPTS, _EXCERPT_SAMPLES = 6, 16 * SAMPLE_RATE
_SIMULTANEOUS_SHARE = 0.5


@dataclass(frozen=True)
class _Excerpts:
    """Excerpts from all over one track."""

    track: Track
    sound: Floats
    speech: Booleans

    @property
    def speaks(self) -> bool:
        return bool(self.speech.sum() >= LEAST_SPEECH_FRAMES)

    def speaking_with(self, other: "_Excerpts") -> Booleans | None:
        """Return the frames where both tracks hold speech, if they cover most of the less talkative track's speech."""
        both = self.speech & other.speech
        enough = both.sum() > _SIMULTANEOUS_SHARE * min(self.speech.sum(), other.speech.sum())
        return both if self.speaks and other.speaks and enough else None


def groups_to_hear(
    path: Path,
    tracks: Sequence[Track],
    track: int | None,
    language: str | None,
    language_of: Callable[[Floats], str | None],
) -> list[Group]:
    """Return the groups to transcribe: all tracks except commentaries and the same speech in another language.

    Copies, and microphones that pick up one another, are mixed into a group, or each sentence would come twice. No copy
    is dropped, since it may hold more than its excerpts show.
    """
    if len(tracks) < 2 or track is not None:
        return [() if track is None or (track == 1 and len(tracks) == 1) else (track,)]
    seconds = stated_seconds(path) or 0
    samples = {t: _excerpts_of(path, t, seconds) for t in tracks if not t.extra or t is tracks[0]}
    likeliest = sorted(samples, key=lambda track: not samples[track].speaks)
    rooms = _by_room([samples[t] for t in without_alternatives(likeliest, language)])
    groups = _in_one_language(rooms, language, language_of)
    found = sorted(tuple(sorted(sample.track.number for sample in group)) for group in groups)
    if len(heard := sorted(number for group in found for number in group)) < len(tracks):
        _log.warning(
            "%s: has %d audio tracks, some of them alternatives; hearing track %s, unless --track chooses another",
            *(display_name(path), len(tracks), " and ".join(map(str, heard))),
        )
    return found


def _excerpts_of(path: Path, track: Track, seconds: float) -> _Excerpts:
    reader, starts = SeekingTrack(path, track.number), excerpt_starts(seconds, _EXCERPTS, _EXCERPT_SAMPLES)
    sound = np.concatenate([reader.samples(start, _EXCERPT_SAMPLES) for start in starts])
    return _Excerpts(track, sound, speech_frames(sound))


def excerpt_starts(seconds: float, most: int, size: int) -> list[int]:
    """Return the first samples of excerpts of `size` samples, spread evenly over a recording with no overlap."""
    count = min(max(int(np.ceil(seconds * SAMPLE_RATE / size)), 1), most)
    spacing = max(round(seconds * SAMPLE_RATE / count), size)
    return [n * spacing + (spacing - size) // 2 for n in range(count)]


def speech_frames(sound: Floats) -> Booleans:
    """Return whether each frame of the sound's loudness curve holds speech."""
    speech = np.concatenate([probabilities for _, probabilities in detect_speech(in_blocks(sound))])
    return np.repeat(speech >= SURELY_SPEECH, STEP // FRAME)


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
    return both is not None and same_sound(loudness(first.sound), loudness(second.sound), both)


def _in_one_language(
    groups: list[list[_Excerpts]], language: str | None, language_of: Callable[[Floats], str | None]
) -> list[list[_Excerpts]]:
    """Drop unlabelled dubs, which are tracks that speak at the same times as another but in another language."""
    firsts = [group[0] for group in groups]
    rivals = [n for n, a in enumerate(firsts) if any(a is not b and a.speaking_with(b) is not None for b in firsts)]
    spoken = {number: language_of(firsts[number].sound) for number in rivals}
    wanted = language if language and language in spoken.values() else next(filter(None, spoken.values()), None)
    return [group for number, group in enumerate(groups) if spoken.get(number) in (None, wanted)]
