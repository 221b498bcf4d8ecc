"""Transcribing files. Each group of a recording's audio tracks, or each separate channel, is one job for the engine."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from earmark.audio.container import stated_seconds
from earmark.audio.decode import AudioFile, Watch, in_blocks
from earmark.audio.tracks import Track, tracks_of
from earmark.confidence.judge import ConfidenceJudge
from earmark.confidence.thresholds import Threshold
from earmark.errors import EarmarkError
from earmark.options import RecognizerSettings
from earmark.pipeline.channels import ChannelMeter
from earmark.pipeline.engine import Engine, Job, Result
from earmark.pipeline.merge import Source, echoing, merged
from earmark.pipeline.tracks import Group, groups_to_hear
from earmark.text.vocabulary import NO_VOCABULARY, Vocabulary
from earmark.transcript import Transcript
from earmark.units import Floats

Run = Callable[[Iterable[Job]], Iterator[Result]]


@dataclass(frozen=True, slots=True)
class GivenFile:
    """A file, and how to transcribe it."""

    path: Path
    language: str | None = None
    track: int | None = None
    speakers: int | None = None
    vocabulary: Vocabulary = NO_VOCABULARY
    progress: Callable[[float], None] | None = None
    """Called with the share of the recording that is done."""
    watch: Watch | None = None


class Pipeline:
    """The engine, the confidence judge and the threshold, built from the recogniser's settings."""

    def __init__(self, settings: RecognizerSettings) -> None:
        self.settings, self.threshold = settings, Threshold.parse(settings.threshold)
        self.judge, self.engine = ConfidenceJudge(settings.confidence), Engine(settings)

    def transcribe(
        self,
        recordings: Iterable[tuple[Path, str | None]],
        track: int | None = None,
        progress: Callable[[float], None] | None = None,
        speakers: int | None = None,
        vocabulary: Vocabulary = NO_VOCABULARY,
    ) -> Iterator[Result]:
        """Yield a result for each path and its language, if known. It is an error only if no track can be read."""
        opening = list(islice(rest := iter(recordings), self.engine.workers + 1))
        few = len(opening) <= self.engine.workers
        seconds = sum(stated_seconds(path) or math.inf for path, _ in opening) if few else math.inf
        given = (GivenFile(*each, track, speakers, vocabulary, progress) for each in chain(opening, rest))
        yield from self.results(given, partial(self.engine.run, seconds=seconds))

    def results(self, files: Iterable[GivenFile], run: Run) -> Iterator[Result]:
        """Yield a result for each file, with `run` to recognise the jobs."""
        waiting: deque[_Recording] = deque()

        def jobs() -> Iterator[Job]:
            for file in files:
                tracks = tracks_of(file.path)
                waiting.append(recording := _Recording(file, self.judge))
                yield from recording.first_jobs(tracks, self._groups(file, tracks, run))

        for first in (results := run(jobs())):
            result = waiting.popleft().result(chain([first], results), run)
            yield self._marked(result) if isinstance(result, Transcript) else result

    def _marked(self, transcript: Transcript) -> Transcript:
        return replace(self.threshold.mark(transcript, self.judge.tradeoff), origin=self.settings.confidence.origin)

    def groups_of(self, path: Path, track: int | None, language: str | None) -> list[Group]:
        return self._groups(GivenFile(path, language, track), tracks_of(path), self.engine.run)

    def _groups(self, file: GivenFile, tracks: Sequence[Track], run: Run) -> list[Group]:
        def language_of(sound: Floats) -> str | None:
            (result,) = run([Job(in_blocks(sound), None, self.judge)])
            return None if isinstance(result, EarmarkError) else result.language

        return groups_to_hear(file.path, tracks, file.track, file.language, language_of)


@dataclass
class _Recording:
    """A recording's jobs. The first are queued with other recordings' jobs, and their results may call for more."""

    file: GivenFile
    judge: ConfidenceJudge
    _sources: list[Source] = field(default_factory=list)
    _meter: ChannelMeter | None = None
    """Set while a track's channels are being mixed, and may yet turn out to carry different people."""

    def first_jobs(self, tracks: Sequence[Track], groups: Sequence[Group]) -> list[Job]:
        self._sources = [Source(group) for group in groups]
        heard = [track for track in tracks if groups in ([()], [(track.number,)])]
        if heard and heard[0].channels > 1 and not heard[0].surround:
            with suppress(EarmarkError):  # the job will say what is wrong
                if (meter := ChannelMeter(self.file.path, heard[0])).excerpts_show_people():
                    meter.read_all(self.file.watch)
                    self._sources = self._channels(meter) or self._sources
                else:
                    self._meter = meter
        return self._jobs(self._sources)

    def result(self, results: Iterator[Result], run: Run) -> Result:
        """Take the first jobs' `results`, `run` any further jobs, and return the recording's transcript."""
        found = list(islice(results, len(self._sources)))
        if not (heard := _transcripts(self._sources, found)):
            return found[0]

        def hear(sources: Sequence[Source]) -> dict[Source, Transcript]:
            return _transcripts(sources, run(self._jobs(sources))) if sources else {}

        if meter := self._meter:
            self._meter = None
            with suppress(EarmarkError):  # if the file has gone since, its mix stands
                heard = hear(self._channels(meter)) or heard
        if len(heard) > 1 and (echoes := echoing(heard)) and (mixed := hear([mix := _mix_of(echoes)])):
            heard = mixed | {s: t for s, t in heard.items() if s not in echoes and s.tracks != mix.tracks}
        speaking = [source for source, transcript in heard.items() if transcript.words]
        if (
            len(heard) > 1
            and (wanted := self.file.speakers or 1) > 1
            and (len(speaking) == 1 or len(speaking) > wanted)
        ):
            heard = hear([_mix_of(speaking)]) or heard  # only the voices themselves can tell that many people apart
        return merged(heard, self.file.language, self.file.speakers)

    def _channels(self, meter: ChannelMeter) -> list[Source]:
        return [Source(self._sources[0].tracks, channel) for channel in meter.separate_channels()]

    def _jobs(self, sources: Sequence[Source]) -> list[Job]:
        voices = self.file.speakers
        if voices and len(sources) > 1:
            voices = 1 if voices <= len(sources) else None

        def job(number: int, source: Source) -> Job:
            audio = AudioFile(self.file.path, source.tracks, self.file.language, self.file.watch)

            def report(seconds: float) -> None:
                if self.file.progress and audio.seconds:
                    self.file.progress((number + min(seconds / audio.seconds, 1)) / len(sources))

            mix = self._meter.mix if self._meter else None
            blocks = source.channel.blocks(audio) if source.channel else audio.blocks(mix=mix)
            return Job(blocks, self.file.language, self.judge, report, voices, self.file.vocabulary)

        return [job(number, source) for number, source in enumerate(sources)]


def _transcripts(sources: Sequence[Source], results: Iterable[Result]) -> dict[Source, Transcript]:
    return {source: result for source, result in zip(sources, results, strict=True) if isinstance(result, Transcript)}


def _mix_of(sources: Sequence[Source]) -> Source:
    return Source(tuple(sorted({number for source in sources for number in source.tracks})))
