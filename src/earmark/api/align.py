"""Aligning typed transcripts."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from earmark.api.transcripts import StrPath, Transcriber, _default_transcriber
from earmark.errors import EarmarkError
from earmark.options import require_speakers
from earmark.text.languages import recognised_language
from earmark.transcript import Transcript

if TYPE_CHECKING:
    from earmark.audio.given import GivenAudio


def align(
    audio: GivenAudio,
    text: StrPath,
    language: str | None = None,
    *,
    sample_rate: int | None = None,
    track: int | None = None,
    speakers: int | None = None,
    threshold: str | float | None = None,
    transcriber: Transcriber | None = None,
    progress: Callable[[float], None] | None = None,
) -> Transcript:
    """Return the words of the file `text`, as they were typed, with their times in the recording.

    The file is a text or Word file, or any transcript that `convert` reads. A word's confidence is the probability that
    it was said, and it is doubtful under `threshold`: a number, by default 0.5, or `share=S`. Speech that was not typed
    is a gap. `speakers` counts only if the text names nobody. `transcriber` is the recogniser to use, and its methods
    explain the other arguments.
    """
    from earmark.alignment.aligner import THRESHOLD, aligned, compare
    from earmark.alignment.listening import Listener
    from earmark.alignment.recording import hear
    from earmark.alignment.script import read_script
    from earmark.archive.ingest.inputs import is_audio
    from earmark.audio.container import display_name
    from earmark.audio.given import as_file
    from earmark.confidence.thresholds import Threshold

    require_speakers(speakers)
    if (limit := Threshold.parse(THRESHOLD if threshold is None else threshold)).is_fitted:
        raise EarmarkError(f"'{limit.kind}' is fitted to recognised words; for typed ones, give a number or share=S")
    if is_audio(Path(text)):
        raise EarmarkError(f"{text}: is a recording; give the audio first, and then its text")
    code = recognised_language(language)
    listener = Listener(script := read_script(Path(text), code))
    voices = 1 if any(word.speaker for word in script) else speakers
    with as_file(audio, sample_rate) as path:
        heard = hear((transcriber or _default_transcriber())._pipeline, path, [listener], code, track, progress, voices)
        name = display_name(path)
    if not heard.words:
        raise EarmarkError(f"{name}: no speech was recognised, so there is nothing to align {text} with")
    if not (comparison := compare(script, heard)).is_same_speech:
        opening = " ".join(word.text for word in heard.words[:12])
        raise EarmarkError(
            f"{text}: is not what is said in {name}, which begins “{opening}…”; check both files, and the language"
        )
    return limit.mark(aligned(comparison, heard, listener.answers, text), None)
