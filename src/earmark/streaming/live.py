"""Captioning a source of live audio, with the doubtful words marked."""

from itertools import chain
from pathlib import Path

from earmark.confidence.thresholds import marked
from earmark.pipeline.recordings import Pipeline
from earmark.speakers.tracking import VoiceTracker
from earmark.streaming.control import Captions, Switch
from earmark.streaming.pace import caption
from earmark.streaming.recognizer import LiveRecognizer
from earmark.streaming.sources import AudioSource, open_source
from earmark.text.vocabulary import Vocabulary
from earmark.transcript import Word


def caption_source(
    pipeline: Pipeline,
    source: str | Path | AudioSource | None,
    language: str | None,
    track: int | None,
    speakers: int | None,
    vocabulary: Vocabulary,
) -> Captions:
    """The source is opened at once, so that a wrong one is reported before any caption is asked for."""
    limit = pipeline.threshold.for_stream(pipeline.judge.tradeoff)
    if source is None:
        source = open_source(None)
    elif isinstance(source, str | Path):
        source = open_source(source, [*chain(*pipeline.groups_of(Path(source), track, language))], language)
    engine = pipeline.engine
    voices = None if speakers == 1 else VoiceTracker(engine.head, speakers)
    recognizer = LiveRecognizer(engine.model_for_one_stream(), engine.lock, pipeline.judge, language, voices)
    recognizer.vocabulary = vocabulary
    events = caption(source, recognizer, switch := Switch())
    judged = (marked(event, limit) if isinstance(event, Word) else event for event in events)
    return Captions(judged, switch, recognizer)
