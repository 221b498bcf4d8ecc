"""`earmark live`."""

from __future__ import annotations

import logging
import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

import earmark
from earmark.cli import flags
from earmark.cli.messages import complain, interrupting, tell
from earmark.cli.output import check_writable, emit, is_terminal
from earmark.cli.signals import stopping_gently
from earmark.errors import EarmarkError
from earmark.formats.write import format_from_ending
from earmark.options import Confidence, Format, Style
from earmark.transcript import Event, Status

if TYPE_CHECKING:
    from earmark.web.captions import CaptionsSite
    from earmark.web.event import LiveEvent

_WARNING_INTERVAL_SECONDS = 30.0
_FALLING_BEHIND = "this machine is falling behind: captions will be later and rougher, and […] shows any skip"
_NOT_SAVING = "Apart from what is printed, the text will not be saved. To keep it, start again with --output FILE."
_NOT_SAVED = "Apart from what was printed, the text was not saved."
_RECOVERY_COPY = " A private copy, in case of a crash, is deleted at the end."
_SOURCE_HELP = "A file, a stream's URL, or - for standard input. By default the microphone."
_MARKS_HELP = "How to show doubtful words: underlined, or spelled as they sound (phonetic)."
_OUTPUT_HELP = "Save the captions as they come, in the format of the file's extension. May be repeated."
_SERVE_HELP = "Show the captions on a web page. Without SOURCE, the audio comes from the speaker's browser."


def live(
    source: Annotated[str | None, Argument(metavar="[SOURCE]", help=_SOURCE_HELP)] = None,
    language: flags.Language = None,
    vocabulary: flags.Vocabulary = None,
    track: flags.Track = None,
    speakers: flags.Speakers = None,
    format: Annotated[Literal["text", "jsonl"], Option("--format", "-f", help="Print text, or JSON lines.")] = "text",
    marks: Annotated[Literal["none", "underline", "phonetic"] | None, Option("--marks", "-m", help=_MARKS_HELP)] = None,
    times: flags.Times = None,
    outputs: Annotated[list[Path] | None, flags.output("FILE", _OUTPUT_HELP)] = None,
    serve: Annotated[bool, Option("--serve", help=_SERVE_HELP)] = False,
    host: flags.Host = "127.0.0.1",
    port: flags.Port = 8765,
    threshold: flags.Threshold = None,
    alphabet: flags.Alphabet = "simple",
    beside: flags.Beside = False,
    estimator: flags.Estimator = None,
    lock: flags.Lock = None,
    speaker_model: flags.SpeakerModel = None,
    model: flags.Model = None,
    threads: flags.Threads = None,
) -> None:
    """Caption speech as it is spoken. Press Ctrl-C to end. After a crash, the same command continues the event."""
    from earmark.web.event import LiveEvent, Speech

    style, confidence = Style(marks, alphabet, beside, times=times), Confidence("live", estimator=estimator)
    transcriber = earmark.Transcriber(
        confidence, threshold or "sparse", model=model, lock=lock, speaker_model=speaker_model, threads=threads
    )
    logging.getLogger("earmark.captions.cues").setLevel(logging.ERROR)  # its warnings would repeat at every save
    files = _formats_of(outputs or [])
    speech = Speech(source, language, track, speakers, earmark.read_vocabulary(vocabulary, language))
    with (
        suppress(KeyboardInterrupt),
        LiveEvent(transcriber, speech, files, style, confidence.origin, (host, port) if serve else None) as event,
        stopping_gently(event.captions.end) as signals,
        event.running() as site,
    ):
        _announce(event, site)
        printer = _Printer(format, style, confidence.origin, on_failure=event.captions.end)
        with closing(printer), interrupting(printer.interruption), suppress(KeyboardInterrupt):
            for caption in event:
                printer.show(caption)
        event.finish()
        if printer.failure and not signals:
            raise printer.failure
        with suppress(OSError):  # the terminal may have closed
            tell(_farewell(event, still_served=bool(site and not signals)))
        while site and not signals:
            time.sleep(0.2)


def _formats_of(outputs: list[Path]) -> dict[Path, Format | None]:
    """Return each output's format, which is None for JSON lines, once sure that it can be written."""
    formats = {}
    for output in outputs:
        if output.is_dir():
            raise EarmarkError(f"{output}: is a folder; name a file")
        is_lines = output.suffix.lower() == ".jsonl"
        if is_lines and output.with_suffix("") in outputs:
            raise EarmarkError(f"{output}: is where the journal of {output.stem} goes; choose another name")
        check_writable(output.parent)
        formats[output] = None if is_lines else format_from_ending(output, [".jsonl"])
    return formats


def _announce(event: LiveEvent, site: CaptionsSite | None) -> None:
    if site:
        tell(f"Speaker: {site.speaker_link}\nReaders: {site.reader_link}\nOverlay: {site.overlay_link}")
    else:
        tell("Listening. Ctrl-C stops.")
    if event.saved_in:
        tell(f"Saving the text in {_files(event)}.")
    else:
        tell(_NOT_SAVING + _RECOVERY_COPY * bool(site))
    if event.record.broke_off:
        when = time.strftime("%H:%M", time.localtime(event.record.broke_off))
        tell(f"Continuing the event that broke off at {when}.{' It is still paused.' * event.captions.paused}")


def _farewell(event: LiveEvent, *, still_served: bool) -> str:
    news = f"The text is saved in {_files(event)}." if event.saved_in else _NOT_SAVED
    if still_served:
        news += " Readers can still open it and download it until Ctrl-C."
    elif event.is_served and not event.saved_in:
        news += " A page that is still open can download it."
    return f"The captions have ended. {news}"


def _files(event: LiveEvent) -> str:
    return " and ".join(event.saved_in)


class _Printer:
    """Prints the captions. If the terminal or the pipe closes, that `failure` waits until the last words are saved."""

    def __init__(self, kind: str, style: Style, origin: str, on_failure: Callable[[], None]) -> None:
        from earmark.formats.json_lines import EventLines
        from earmark.streaming.terminal import RollingText

        width = min(shutil.get_terminal_size().columns, 100) if is_terminal() else None
        self._rolling = RollingText(style, width, colour=not os.environ.get("NO_COLOR"))
        self._text: Callable[[Event], str] = self._rolling if kind == "text" else EventLines(origin)
        self._on_failure, self._warned = on_failure, -_WARNING_INTERVAL_SECONDS
        self.failure: Exception | None = None
        self._printing = threading.RLock()

    def show(self, event: Event) -> None:
        with self._printing:
            self._emit(self._text(event))
        if event == Status("behind") and time.monotonic() - self._warned >= _WARNING_INTERVAL_SECONDS:
            self._warned = time.monotonic()
            with suppress(OSError):
                complain(_FALLING_BEHIND, "warning")

    @contextmanager
    def interruption(self) -> Iterator[None]:
        """Give a warning, from any thread, a line of its own."""
        with self._printing:
            self.close()
            yield

    def close(self) -> None:
        if self._text is self._rolling:
            self._emit(self._rolling.close())

    def _emit(self, text: str) -> None:
        try:
            if not self.failure:
                emit(text)
        except (BrokenPipeError, EarmarkError) as error:
            self.failure = error
            self._on_failure()
