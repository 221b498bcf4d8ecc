"""A live event as a whole: its captions, the files that record them and, if it is served, its pages."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Self

from earmark.api.outputs import render_bytes
from earmark.api.transcripts import Transcriber
from earmark.errors import EarmarkError
from earmark.options import Format, Style
from earmark.streaming.journal import LiveFile
from earmark.streaming.pushed import PushedAudio
from earmark.streaming.record import Record, private_files
from earmark.text.vocabulary import Vocabulary
from earmark.text.words import printable
from earmark.transcript import Event

if TYPE_CHECKING:  # an event without pages does not load the web framework
    from earmark.web.captions import CaptionsSite
    from earmark.web.room import Room
    from earmark.web.server import Address

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Speech:
    """What to caption, as for `Transcriber.live`. A served event without a `source` hears the speaker's page."""

    source: str | None
    language: str | None
    track: int | None
    speakers: int | None
    vocabulary: Vocabulary


class LiveEvent:
    """An event that has claimed its files, port and source, and that writes nothing until it is `running`.

    `outputs` gives each file's format, or None for JSON lines. `server` is the host and port of the pages, if any.
    Files that hold an event that broke off are continued. An exception leaves them ready to be continued in turn.
    """

    def __init__(
        self,
        transcriber: Transcriber,
        speech: Speech,
        outputs: Mapping[Path, Format | None],
        style: Style,
        origin: str,
        server: tuple[str, int] | None,
    ) -> None:
        self._transcriber, self._style, self._origin = transcriber, style, origin
        self._room: Room | None = None
        self.is_served = server is not None
        self.saved_in = [printable(str(path.absolute())) for path in outputs]
        with ExitStack() as stack:
            files = [stack.enter_context(self._file(path, kind)) for path, kind in outputs.items()]
            if server and not files:
                host, port = server
                files = [*map(stack.enter_context, private_files(f"{host} {port} {speech.source}", origin))]
            self.record = Record(files)
            self._address = _address(*server, self.record.port) if server else None
            self._audio = PushedAudio() if server and not speech.source else None
            source = self._audio.source() if self._audio else speech.source
            self.captions = transcriber.live(
                source, speech.language, track=speech.track, speakers=speech.speakers, vocabulary=speech.vocabulary
            )
            self._restore_terms()
            if server and self.record.paused:  # only the speaker's page can end a pause
                self.captions.pause()
            self._files = stack.pop_all()

    def _restore_terms(self) -> None:
        try:
            for term in reversed(self.record.terms):
                self.captions.add_term(term)
        except EarmarkError as error:  # the vocabulary's file has grown since, but captions matter more
            _log.warning("some terms that were added before the break are left out: %s", error)

    def _file(self, path: Path, kind: Format | None) -> LiveFile:
        renderer = partial(render_bytes, format=kind, style=self._style, name=path.stem) if kind else None
        return LiveFile(path, renderer, self._origin)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._files.__exit__(kind, error, trace)

    @contextmanager
    def running(self) -> Iterator[CaptionsSite | None]:
        """Start to record, and yield the pages if there are any. They are served for as long as the block lasts."""
        with ExitStack() as stack, self._files:
            self.record.begin(self._address.port if self._address else 0, paused=self.captions.paused)
            site = stack.enter_context(self._serving(self._address)) if self._address else None
            stack.callback(self.captions.close)
            yield site

    @contextmanager
    def _serving(self, address: Address) -> Iterator[CaptionsSite]:
        from earmark.web.captions import CaptionsSite
        from earmark.web.room import Room
        from earmark.web.server import serving

        record = self.record
        self._room = Room(self._style, self._transcriber.mark_levels(), self._origin, record.name, record.history)
        site = CaptionsSite(address, self._room, self.captions, self._audio, record.note, self.saved_in)
        with serving(site.app, address):
            yield site

    def __iter__(self) -> Iterator[Event]:
        """Yield the events of the captions, each once it is saved and published."""
        for event in self.record.saving(self.captions):
            if self._room:
                self._room.publish(event)
            yield event

    def finish(self) -> None:
        """Complete the files, and then tell the pages that the event is over."""
        self._files.close()
        if self._room:
            self._room.end()


def _address(host: str, port: int, earlier_port: int) -> Address:
    """Where any port will do, take the one that is in the links from before a crash."""
    from earmark.web.server import Address

    if earlier_port and not port:
        with suppress(EarmarkError):
            return Address(host, earlier_port)
    return Address(host, port)
