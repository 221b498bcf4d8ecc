"""`earmark align`."""

from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import Annotated

from typer import Option

import earmark
from earmark.cli import flags
from earmark.cli.messages import tell
from earmark.cli.output import Destination
from earmark.errors import EarmarkError
from earmark.options import Style

_STYLE = Style()
_THRESHOLD_HELP = "Mark the words that were said with less than this probability, by default 0.5; or share=S of them."


def align(
    audio: Annotated[Path, flags.inputs("AUDIO", "An audio or video file.")],
    text: Annotated[Path, flags.inputs("TEXT", "Its transcript: a text or Word file, or subtitles.")],
    language: flags.Language = None,
    speakers: flags.Speakers = None,
    track: flags.Track = None,
    formats: flags.Formats = None,
    marks: flags.Marks = None,
    times: flags.Times = True,
    outputs: flags.Outputs = None,
    overwrite: flags.Overwrite = False,
    threshold: Annotated[str | None, Option(metavar="T", help=_THRESHOLD_HELP)] = None,
    alphabet: flags.Alphabet = _STYLE.alphabet,
    beside: flags.Beside = False,
    line_length: flags.LineLength = _STYLE.line_length,
    reading_speed: flags.ReadingSpeed = _STYLE.reading_speed,
    shortest_cue: flags.ShortestCue = _STYLE.shortest_cue,
    model: flags.Model = None,
    threads: flags.Threads = None,
) -> None:
    """Give times to a typed transcript, marking where the audio disagrees."""
    from earmark.system.console import progress_bar

    if marks == "oracle":
        raise EarmarkError("oracle marks need a reference, which align does not take; use underline")
    style = Style(marks, alphabet, beside, line_length, reading_speed, shortest_cue, times)
    destination = Destination(outputs, formats, style, [audio], overwrite=overwrite, also_read=[text])
    with progress_bar() as bar:
        task = bar.add_task("Aligning", total=1)
        result = earmark.Transcriber(model=model, threads=threads).align(
            audio,
            text,
            language,
            lambda share: bar.update(task, completed=share),
            track=track,
            speakers=speakers,
            threshold=threshold,
        )
    destination.write(result, audio.stem, audio=audio)
    doubtful = sum(word.doubtful for word in result.words)
    tell(f"Aligned {len(result.words):,} words. Doubtful: {doubtful:,}. Gaps, or untyped speech: {len(result.gaps):,}.")
    if turns := Counter(name for name, _ in groupby(segment.speaker for segment in result.segments) if name):
        counts = (f"{name} ({count:,} turn{'s' * (count > 1)})" for name, count in turns.most_common())
        tell(f"Speakers: {', '.join(counts)}.")
