"""Merging the transcripts of a recording's tracks or channels, which were heard apart, and naming their speakers."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from earmark.pipeline.channels import Channel
from earmark.pipeline.tracks import Group
from earmark.text.words import word_key
from earmark.transcript import Segment, Transcript, in_main_language, speaker_name

_ECHO_WORDS = 4  # words in a row


@dataclass(frozen=True, slots=True)
class Source:
    """What is heard as one job: the mix of a group of tracks, or one channel of a track."""

    tracks: Group
    channel: Channel | None = None


_Voice = tuple[Source, str | None]
"""A source, and the label that the voice has in that source's own transcript."""


def echoing(heard: Mapping[Source, Transcript]) -> list[Source]:
    """Return the sources that have the same words at the same times, from faint sound that was missed beforehand."""

    def timed_runs(transcript: Transcript, shift: int) -> set[tuple[object, ...]]:
        keys = [word_key(word.text) for word in transcript.words]
        starts = [round(word.start) + shift for word in transcript.words[: 1 - _ECHO_WORDS]]
        return {(start, *keys[at : at + _ECHO_WORDS]) for at, start in enumerate(starts)}

    near = {source: set().union(*(timed_runs(t, shift) for shift in (-1, 0, 1))) for source, t in heard.items()}
    return [a for a in heard if any(b != a and timed_runs(heard[a], 0) & near[b] for b in heard)]


def merged(transcripts: Mapping[Source, Transcript], language: str | None, speakers: int | None) -> Transcript:
    """Merge the transcripts in order of time. Where several have words, each voice in each of them is a speaker."""
    heard = {source: t for source, t in transcripts.items() if t.words or t.gaps} or dict([*transcripts.items()][:1])
    tracks = tuple(sorted({number for source in heard for number in source.tracks}))
    if len(heard) == 1:
        return replace(*heard.values(), tracks=tracks)
    spoken = [
        (source, replace(segment, language=segment.language or transcript.language))
        for source, transcript in heard.items()
        for segment in transcript.segments
    ]
    spoken.sort(key=lambda pair: pair[1].start)
    if speakers:
        spoken = _with_at_most(speakers, spoken)
    gaps = sorted((gap for transcript in heard.values() for gap in transcript.gaps), key=lambda gap: gap.start)
    whole = in_main_language([segment for _, segment in spoken], gaps, language)
    voices = [(source, segment.speaker) for source, segment in spoken]
    names = {} if speakers == 1 else _names([*dict.fromkeys(voices)], whole.language)
    segments = (replace(s, speaker=names.get(voice)) for s, voice in zip(whole.segments, voices, strict=True))
    return replace(whole, segments=tuple(segments), tracks=tracks)


def _with_at_most(speakers: int, spoken: list[tuple[Source, Segment]]) -> list[tuple[Source, Segment]]:
    """Fold the voices that say least into their source's main voice, as doubtful, until few enough are left."""
    said = Counter[_Voice]()
    for source, segment in spoken:
        said[source, segment.speaker] += len(segment.words)
    least_first = [voice for voice, _ in reversed(said.most_common())]
    main = dict(least_first)
    minor = [(source, label) for source, label in least_first if label != main[source]]
    extra = minor[: max(len(said) - speakers, 0)]
    return [
        (source, replace(s, speaker=main[source], speaker_confidence=0.0) if (source, s.speaker) in extra else s)
        for source, s in spoken
    ]


def _names(voices: list[_Voice], language: str | None) -> dict[_Voice, str]:
    """Name the voices, which are in order of first appearance. A voice that is alone in the recording gets no name."""
    names = {}
    for number, voice in enumerate(voices if len(voices) > 1 else [], 1):
        source = voice[0]
        track, in_track = f"Track {'+'.join(map(str, source.tracks))}", [v for v in voices if v[0] == source]
        if source.channel:
            names[voice] = speaker_name(number, language)
        else:
            names[voice] = f"{track}, speaker {in_track.index(voice) + 1}" if len(in_track) > 1 else track
    return names
