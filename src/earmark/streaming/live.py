"""Captioning a source of live audio, with the doubtful words marked."""

from itertools import chain
from pathlib import Path

from earmark.confidence.thresholds import marked
from earmark.pipeline.recordings import Pipeline
from earmark.streaming.control import Captions, Switch
from earmark.streaming.pace import caption
from earmark.streaming.sources import AudioSource, open_source
from earmark.streaming.window import SlidingWindow
from earmark.transcript import Word


def caption_source(
    pipeline: Pipeline,
    source: str | Path | AudioSource | None,
    language: str | None,
    track: int | None,
    speakers: int | None,
) -> Captions:
    """The source is opened at once, so that a wrong one is reported before any caption is asked for."""
    limit = pipeline.threshold.for_stream(pipeline.judge.tradeoff)
    if source is None:
        source = open_source(None)
    elif isinstance(source, str | Path):
        source = open_source(source, [*chain(*pipeline.groups_of(Path(source), track, language))], language)
    window = SlidingWindow(pipeline.engine.model_for_one_stream(), pipeline.engine.lock, pipeline.judge, language)
    events = caption(source, window, switch := Switch())
    return Captions((marked(event, limit) if isinstance(event, Word) else event for event in events), switch)
