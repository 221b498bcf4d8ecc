"""A room shares one live recognition among any number of readers, who each follow the same log at their own pace."""

import asyncio
import json
import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from earmark.captions.marks import sound_runs
from earmark.confidence.thresholds import marked
from earmark.formats.json_lines import transcript_of
from earmark.formats.page.wording import SOUNDS_AS_IN
from earmark.formats.write import write_bytes
from earmark.options import Style
from earmark.streaming.terminal import PARAGRAPH_PAUSE
from earmark.text.words import closes_sentence, split_punctuation
from earmark.transcript import LIVE_ORIGIN, Event, Gap, Language, Partial, SpeakerChange, Status, Transcript, Word
from earmark.web.tokens import new_token

_HEARTBEAT_SECONDS = 3.0
_ENTRIES_PER_MESSAGE = 1000
_LONG_PARAGRAPH_WORDS = 60
_LONG_AGO_SECONDS, _FAREWELL_SECONDS = 3600.0, 2.0


@dataclass(frozen=True, slots=True)
class _Shown:
    said: Word | Gap
    voice: int
    language: str
    paragraph_words: int
    """How many words its paragraph has so far."""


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
        """What the pages are to do, in order: add a word, add a gap, or `retract` some of the last of those."""
        self._shown: list[_Shown] = []
        self._whole_text: str | None = None
        self._partial, self._state, self._language = "", "disconnected" if history else "waiting", "en"
        self._paused, self._voice = False, 1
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
                if state == "ended":
                    self._whole_text = write_bytes(self.transcript(), "text", Style(), "captions").decode()
                self._state = state
            case Language(code):
                self._language = code
            case SpeakerChange(number, words_late):
                self._voice = number
                self._log += self._relabelled(words_late)
            case Gap() if not (self._shown and isinstance(self._shown[-1].said, Gap)):
                self._log.append(self._show(event, self._language))
            case Word():
                self._partial = self._partial.partition(" ")[2]
                self._log.append(self._show(event, self._language))
        if isinstance(event, Partial | Status | Gap):  # a Partial follows every batch of words
            self._notify()

    def show_pause(self, paused: bool) -> None:
        """Say at once whether audio is discarded, though the recogniser may still be catching up."""
        self._paused = paused
        self._notify()

    def end(self) -> None:
        """Tell the pages that the event is over, and give them a moment to learn it before the server stops."""
        self.publish(Partial(""))
        self.publish(Status("ended"))
        deadline = time.monotonic() + _FAREWELL_SECONDS
        while self._unaware_of_end and time.monotonic() < deadline:
            time.sleep(0.02)

    def _relabelled(self, words: int) -> list[str]:
        """Return the entries that take back the last words, and show them again under the present voice."""
        again = list[_Shown]()
        while words and self._shown:
            again.insert(0, self._shown.pop())
            words -= isinstance(again[0].said, Word)
        retraction = [json.dumps({"retract": len(again)})] if again else []
        return retraction + [self._show(each.said, each.language) for each in again]

    def _show(self, said: Word | Gap, language: str) -> str:
        """Return the entry for a word or a gap that follows those already shown."""
        if isinstance(said, Gap):
            self._shown.append(_Shown(said, self._voice, language, 0))
            return json.dumps({"gap": True, "start": said.start})
        words = ((each.said, each.voice, each.paragraph_words) for each in reversed(self._shown))
        last, voice, length = next((each for each in words if isinstance(each[0], Word)), (None, 1, 0))
        opens = (
            not isinstance(last, Word)
            or voice != self._voice
            or said.start - last.end >= PARAGRAPH_PAUSE
            or (length > _LONG_PARAGRAPH_WORDS and closes_sentence(last.text, said.text, language))
        )
        self._shown.append(_Shown(said, self._voice, language, 1 if opens else length + 1))
        label = {"speaker": self._voice} if voice != self._voice else {}
        return json.dumps(self._entry(said, language) | {"opens": opens} | label)

    def _entry(self, word: Word, language: str) -> dict[str, object]:
        doubt = sum(marked(word, limit).doubtful for limit in self._limits)
        entry: dict[str, object] = {"text": word.text, "start": word.start, "doubt": doubt, "language": language}
        if doubt:
            opening, body, closing = split_punctuation(word.text)
            runs = sound_runs([replace(word, doubtful=True)], self._style, language)
            entry |= {"parts": [opening, body, closing], "sounds": next((run.body[1:-1] for _, _, run in runs), body)}
        return entry

    def _notify(self) -> None:
        if self._loop:
            with suppress(RuntimeError):  # the server has stopped
                self._loop.call_soon_threadsafe(self._wake)

    def _wake(self) -> None:
        changed, self._changed = self._changed, asyncio.Event()
        changed.set()

    def alphabets(self) -> dict[str, list[str]]:
        """Return the key to the sounds of each language that has a simple alphabet here."""
        return {code: key.split() for code, key in SOUNDS_AS_IN.items() if self._style.alphabet == "simple"}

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
                shown = "paused" if self._paused and state != "ended" else state
                status = {"partial": self._partial, "state": shown, "paused": self._paused, "readers": self.readers}
                if state == "ended" and not more and reader in self._unaware_of_end:
                    status["whole"] = self._whole_text  # so that a page can save it once the server has gone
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
