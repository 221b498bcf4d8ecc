"""A room shares one live recognition among any number of readers, who each follow the same log at their own pace."""

import asyncio
import json
import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress
from dataclasses import replace

from earmark.captions.marks import sound_runs
from earmark.confidence.thresholds import marked
from earmark.formats.json_lines import transcript_of
from earmark.options import Style
from earmark.streaming.terminal import PARAGRAPH_PAUSE
from earmark.text.words import split_punctuation
from earmark.transcript import LIVE_ORIGIN, Event, Gap, Language, Partial, SpeakerChange, Status, Transcript, Word
from earmark.web.tokens import new_token

_HEARTBEAT_SECONDS = 3.0
_ENTRIES_PER_MESSAGE = 1000
_LONG_PARAGRAPH_WORDS = 60
_LONG_AGO_SECONDS, _FAREWELL_SECONDS = 3600.0, 2.0


class Room:
    """The captions of one event. `limits` are the confidences under which a word is marked for a reader who wants
    few, some or many marks. `origin` names the source of the confidences in a downloaded transcript.

    An event that goes on after a crash has its earlier `name`, by which the pages know it, and its `history`.
    """

    def __init__(
        self,
        style: Style,
        limits: Sequence[float],
        origin: str = LIVE_ORIGIN,
        name: str | None = None,
        history: Sequence[Event] = (),
    ) -> None:
        self.name = name or new_token()
        self.readers = 0
        self._run = new_token()
        """A name for this log. After a crash it may lack a word that a reader has, so counts do not carry over."""
        self._style, self._limits, self._origin = style, limits, origin
        self._events: list[Event] = []
        self._log: list[str] = []
        self._partial, self._state, self._language = "", "disconnected" if history else "waiting", "en"
        self._paused = False
        self._last: Word | None = None
        self._new_voice: int | None = None
        self._paragraph_words = 0
        self._loop: asyncio.AbstractEventLoop | None = None
        self._changed = asyncio.Event()
        self._unaware_of_end: set[object] = set()
        for event in history:
            self.publish(event)
        self._last_text_at = time.monotonic() - _LONG_AGO_SECONDS

    def publish(self, event: Event) -> None:
        """Add an event. The recogniser's thread calls this, so it never waits for a reader."""
        if isinstance(event, Word | Gap) or (isinstance(event, Partial) and event.text):
            self._last_text_at = time.monotonic()
        if not isinstance(event, Partial | Status):
            self._events.append(event)
        match event:
            case Partial(text):
                self._partial = text
            case Status(state):
                self._state = state
            case Language(code):
                self._language = code
            case SpeakerChange(number):
                self._new_voice = number
            case Gap(start):
                self._log.append(json.dumps({"gap": True, "start": start}))
            case Word():
                self._partial = self._partial.partition(" ")[2]
                self._log.append(json.dumps(self._entry(event)))
        if isinstance(event, Partial | Status | Gap):  # a Partial follows every batch of words
            self._notify()

    def show_pause(self, paused: bool) -> None:
        """Say at once whether audio is discarded. The recogniser's status follows when it has caught up."""
        self._paused = paused
        self._notify()

    def end(self) -> None:
        """Tell the pages that the event is over, and give them a moment to learn it before the server stops."""
        self.publish(Partial(""))
        self.publish(Status("ended"))
        deadline = time.monotonic() + _FAREWELL_SECONDS
        while self._unaware_of_end and time.monotonic() < deadline:
            time.sleep(0.02)

    def _entry(self, word: Word) -> dict[str, object]:
        last, self._last = self._last, word
        voice, self._new_voice = self._new_voice, None
        opens = (
            last is None
            or voice is not None
            or word.start - last.end >= PARAGRAPH_PAUSE
            or (self._paragraph_words > _LONG_PARAGRAPH_WORDS and last.text[-1] in ".?!")
        )
        self._paragraph_words = 1 if opens else self._paragraph_words + 1
        doubt = sum(marked(word, limit).doubtful for limit in self._limits)
        entry: dict[str, object] = {"text": word.text, "start": word.start, "doubt": doubt, "opens": opens}
        entry |= {"language": self._language} | ({"speaker": voice} if voice else {})
        if doubt:
            opening, body, closing = split_punctuation(word.text)
            runs = sound_runs([replace(word, doubtful=True)], self._style, self._language)
            entry |= {"parts": [opening, body, closing], "sounds": next((run.body[1:-1] for _, _, run in runs), body)}
        return entry

    def _notify(self) -> None:
        if self._loop:
            with suppress(RuntimeError):  # the server has stopped
                self._loop.call_soon_threadsafe(self._wake)

    def _wake(self) -> None:
        changed, self._changed = self._changed, asyncio.Event()
        changed.set()

    def transcript(self) -> Transcript:
        return transcript_of(list(self._events), self._origin)

    async def follow(self, run: str, seen: int) -> AsyncGenerator[str, None]:
        """Yield JSON messages for a reader who has `seen` entries of the log `run`. Slow readers get fewer."""
        self._loop = asyncio.get_running_loop()
        seen = min(max(seen, 0), len(self._log)) if run == self._run else 0
        self._unaware_of_end.add(reader := object())
        try:
            while True:
                changed, state = self._changed, self._state  # read first, so that the end never precedes a word
                entries = self._log[seen : seen + _ENTRIES_PER_MESSAGE]
                seen, more = seen + len(entries), len(entries) == _ENTRIES_PER_MESSAGE
                place = {"room": self.name, "run": self._run, "seen": seen, "more": more}
                status = {"partial": self._partial, "state": state, "paused": self._paused, "readers": self.readers}
                rest = json.dumps(place | status | {"quiet": round(time.monotonic() - self._last_text_at, 1)})
                yield f'{{"entries": [{",".join(entries)}], {rest[1:]}'  # the entries are already JSON
                if not more:
                    if state == "ended":
                        self._unaware_of_end.discard(reader)
                    with suppress(TimeoutError):
                        async with asyncio.timeout(_HEARTBEAT_SECONDS):
                            await changed.wait()
        finally:
            self._unaware_of_end.discard(reader)
