"""Recognising a recording for a typed text, and aligning the two."""

from collections.abc import Callable, Sequence
from copy import copy
from pathlib import Path

from earmark.alignment.aligner import aligned, compare
from earmark.alignment.listening import Listener
from earmark.alignment.script import read_script
from earmark.audio.container import display_name
from earmark.confidence.features import Evidence
from earmark.confidence.judge import ConfidenceJudge
from earmark.errors import EarmarkError
from earmark.options import Confidence
from earmark.pipeline.recordings import Pipeline
from earmark.recognizer.model import Model
from earmark.recognizer.recognition import Recognition
from earmark.text.vocabulary import NO_VOCABULARY, Vocabulary
from earmark.transcript import Seconds, Transcript, Word


class _ListeningJudge(ConfidenceJudge):
    def __init__(self, chosen: Confidence, listeners: Sequence[Listener]) -> None:
        super().__init__(chosen)
        self._listeners = listeners

    def __call__(
        self, model: Model, recognition: Recognition, offset: Seconds, evidence: Evidence | None = None
    ) -> list[Word]:
        words = super().__call__(model, recognition, offset, evidence)
        for listener in self._listeners if words else ():
            listener(recognition, words)
        return words


def hear(
    pipeline: Pipeline,
    audio: Path,
    listeners: Sequence[Listener],
    language: str | None = None,
    track: int | None = None,
    progress: Callable[[float], None] | None = None,
    speakers: int | None = None,
    vocabulary: Vocabulary = NO_VOCABULARY,
) -> Transcript:
    """Return the recording's usual transcript. Meanwhile each listener asks the model about its own text."""
    listening = copy(pipeline)  # it shares the loaded model
    listening.judge = _ListeningJudge(pipeline.settings.confidence, listeners)
    (result,) = listening.transcribe([(audio, language)], track, progress, speakers, vocabulary)
    if isinstance(result, EarmarkError):
        raise result
    return result


def align_recording(
    pipeline: Pipeline,
    audio: Path,
    text: Path,
    language: str | None,
    track: int | None,
    progress: Callable[[float], None] | None,
    speakers: int | None,
) -> Transcript:
    """Return the text's words with their times, or refuse a text that is not what the recording says."""
    listener, name = Listener(script := read_script(text, language)), display_name(audio)
    voices = 1 if any(word.speaker for word in script) else speakers
    heard = hear(pipeline, audio, [listener], language, track, progress, voices)
    if not heard.words:
        raise EarmarkError(f"{name}: no speech was recognised, so there is nothing to align {text} with")
    if not (comparison := compare(script, heard)).is_same_speech:
        opening = " ".join(word.text for word in heard.words[:12])
        raise EarmarkError(
            f"{text}: is not what is said in {name}, which begins “{opening}…”; check both files, and the language"
        )
    return aligned(comparison, heard, listener.answers, text)
