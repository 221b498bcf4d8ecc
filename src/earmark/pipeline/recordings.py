"""Transcribing files. Each group of a recording's audio tracks is one job for the engine."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from earmark.audio.container import stated_seconds
from earmark.audio.decode import AudioFile, in_blocks
from earmark.confidence.judge import ConfidenceJudge
from earmark.confidence.thresholds import Threshold
from earmark.errors import EarmarkError
from earmark.options import RecognizerSettings
from earmark.pipeline.engine import Engine, Job, Result
from earmark.pipeline.tracks import Group, echoing, groups_to_hear, joined
from earmark.transcript import Transcript
from earmark.units import Floats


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
    ) -> Iterator[Result]:
        """Yield a result for each path and its language, if known. It is an error only if no track can be read."""
        waiting: deque[tuple[Path, Sequence[Group], str | None]] = deque()

        def job(path: Path, language: str | None, groups: Sequence[Group], number: int) -> Job:
            audio = AudioFile(path, groups[number], language)

            def report(seconds: float) -> None:
                if progress and audio.seconds:
                    progress((number + min(seconds / audio.seconds, 1)) / len(groups))

            return Job(audio.blocks(), language, self.judge, report, speakers)

        def jobs() -> Iterator[Job]:
            for path, language in chain(opening, rest):
                waiting.append((path, groups := self.groups_of(path, track, language, seconds), language))
                yield from (job(path, language, groups, number) for number in range(len(groups)))

        opening = list(islice(rest := iter(recordings), self.engine.workers + 1))
        few = len(opening) <= self.engine.workers
        seconds = sum(stated_seconds(path) or math.inf for path, _ in opening) if few else math.inf
        for first in (results := self.engine.run(jobs(), seconds)):
            path, groups, language = waiting.popleft()
            found = zip(groups, [first, *islice(results, len(groups) - 1)], strict=True)
            transcripts = {group: result for group, result in found if isinstance(result, Transcript)}
            if len(transcripts) > 1 and (echoes := echoing(transcripts)):
                mix = tuple(sorted(number for group in echoes for number in group))
                (mixed,) = self.engine.run([job(path, language, [mix], 0)], seconds)
                if isinstance(mixed, Transcript):
                    transcripts = {mix: mixed} | {group: t for group, t in transcripts.items() if group not in echoes}
            yield self._marked(joined(transcripts, language)) if transcripts else first

    def _marked(self, transcript: Transcript) -> Transcript:
        return replace(self.threshold.mark(transcript, self.judge.tradeoff), origin=self.settings.confidence.origin)

    def groups_of(self, path: Path, track: int | None, language: str | None, seconds: float = math.inf) -> list[Group]:
        """Choose the tracks to transcribe. `seconds` is that of the run under way, so that both use one model."""

        def language_of(sound: Floats) -> str | None:
            (result,) = self.engine.run([Job(in_blocks(sound), None, self.judge)], seconds)
            return None if isinstance(result, EarmarkError) else result.language

        return groups_to_hear(path, track, language, language_of)
