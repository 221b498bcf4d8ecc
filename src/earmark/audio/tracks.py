"""Listing a recording's audio tracks, and choosing among them by their labels."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition

from earmark.audio.container import is_file, open_container
from earmark.errors import EarmarkError
from earmark.text.languages import language_code

_MOST_CHANNELS = 64  # FFmpeg's resampler takes no more
_EXTRA = Disposition.comment | Disposition.visual_impaired | Disposition.hearing_impaired | Disposition.descriptions
_EXTRA_TITLE = re.compile(r"commentary|commentaire|descripti(?:on|ve)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Track:
    number: int
    """The track's position among the audio tracks, counted from 1."""
    language: str | None
    default: bool
    extra: bool
    """Whether the track is a commentary or an audio description."""
    channels: int
    surround: bool
    """Whether the channels feed the loudspeakers of a layout such as 5.1."""


def tracks_in(container: InputContainer, name: str) -> list[Track]:
    """Return the audio tracks that FFmpeg can decode, with the default track first."""
    tracks = []
    for number, stream in enumerate(container.streams.audio, 1):
        if stream.codec_context is not None and stream.codec_context.layout.nb_channels <= _MOST_CHANNELS:
            code = language_code(stream.metadata.get("language", ""))
            extra = bool(stream.disposition & _EXTRA or _EXTRA_TITLE.search(" ".join(stream.metadata.values())))
            language = None if code in ("", "und", "unk", "mul") else code
            default, channels = bool(stream.disposition & Disposition.default), stream.codec_context.layout.channels
            surround = {"FC", "LFE"} <= {channel.name for channel in channels}
            tracks.append(Track(number, language, default, extra, len(channels), surround))
    if not tracks:
        raise EarmarkError(f"{name}: has no audio track that FFmpeg can decode")
    return sorted(tracks, key=lambda track: not track.default)


def tracks_of(path: Path) -> list[Track]:
    """Return a file's audio tracks, or none if it cannot be read or can be read only once."""
    if is_file(path):
        with suppress(EarmarkError), open_container(path) as container:  # decoding it will say what is wrong
            return tracks_in(container, str(path))
    return []


def without_alternatives(tracks: Sequence[Track], language: str | None) -> list[Track]:
    """Drop the extra tracks and the dubs. If no track is labelled with `language`, the first label's is kept."""
    tracks = [track for track in tracks if not track.extra] or tracks[:1]
    labels = [track.language for track in tracks if track.language]
    wanted = language if language in labels else next(iter(labels), None)
    return [track for track in tracks if track.language in (None, wanted)]


def tracks_present(path: Path, numbers: Sequence[int]) -> list[int]:
    """Return the track numbers that the file has. It may be a copy of a recording, with fewer tracks."""
    if not numbers:
        return []
    with open_container(path) as container:
        return [track.number for track in tracks_in(container, str(path)) if track.number in numbers]


def choose_streams(
    container: InputContainer, name: str, numbers: Sequence[int], language: str | None = None
) -> list[av.AudioStream]:
    """Return the streams of the numbered tracks or, if no number is given, of the tracks chosen by their labels."""
    tracks = tracks_in(container, name)
    known = sorted(track.number for track in tracks)
    if missing := [number for number in numbers if number not in known]:
        have = f"its tracks are {', '.join(map(str, known))}" if known[1:] else f"it has only track {known[0]}"
        raise EarmarkError(f"{name}: has no audio track {missing[0]}; {have}")
    chosen = numbers or [track.number for track in without_alternatives(tracks, language)]
    return [container.streams.audio[number - 1] for number in chosen]
