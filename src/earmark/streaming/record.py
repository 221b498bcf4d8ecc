"""The record of a live event, in all its files, and how it goes on after a crash."""

import logging
import math
import secrets
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import astuple, replace
from itertools import count

from earmark.errors import ConflictError, EarmarkError
from earmark.streaming.journal import LiveFile, claimed, last_active
from earmark.streaming.notes import Note, digest, private_folder
from earmark.text.vocabulary import Term
from earmark.transcript import Event, Gap, Seconds, SpeakerChange, Word, to_millisecond

_log = logging.getLogger(__name__)

_LONGEST_BREAK_HOURS = 2  # after that, the same command is more likely to mean the next class
_SHORTEST_BREAK_SECONDS = 1.0


class Record:
    """The event that the files hold if it broke off a short while ago, or else a new one."""

    def __init__(self, files: Sequence[LiveFile]) -> None:
        self._files = files
        self.history = max((file.events.copy() for file in files), key=len, default=[])
        for file in files:
            _require_continuable(file, self.history)
        unfinished = [file for file in files if file.broke_off and not _is_old(file.broke_off)]
        self.broke_off = max((file.broke_off or 0.0 for file in unfinished), default=None)
        """The time of day at which the event was last active, or None for a new event."""
        noted = next((file.note.fields for file in unfinished if "name" in file.note.fields), {})
        self.name: str = noted.get("name") or secrets.token_hex(12)
        """A random name for the event, from which the links derive."""
        self.port: int = noted.get("port", 0)
        self.paused: bool = noted.get("paused", False)
        """Whether the event was paused when it broke off."""
        self.terms = tuple(Term(written, sound) for written, sound in noted.get("terms", []))
        """The terms that had been added during the event when it broke off, the latest first."""

    def begin(self, port: int, *, paused: bool) -> None:
        """Start to write. Until now, a failure has left an unfinished event as it was."""
        for file in self._files:
            file.note.update(name=self.name, port=port, paused=paused, terms=[*map(astuple, self.terms)])
            file.catch_up(self.history)

    def note(self, paused: bool, terms: Sequence[Term]) -> None:
        """Keep what the speaker has set. It goes in the private notes, since a journal may be given to readers."""
        for file in self._files:
            file.note.update(paused=paused, terms=[*map(astuple, terms)])

    def saving(self, events: Iterable[Event]) -> Iterator[Event]:
        """Yield a stream's events as the sequel of the history, each once it is saved."""
        for event in continued(self.history, time.time() - (self.broke_off or 0), events):
            for file in self._files:
                file.add(event)
            yield event


def continued(history: Sequence[Event], lost: Seconds, events: Iterable[Event]) -> Iterator[Event]:
    """Yield a gap for the `lost` time, and then a new stream's events, with times and voices that follow the history.

    No voice is remembered. A lone speaker is taken to go on. Where there were several, all get new numbers.
    """
    timed = [event for event in history if isinstance(event, Word | Gap)]
    if not timed:
        yield from events
        return
    end = max(event.end for event in timed)
    offset = to_millisecond(end + max(lost, _SHORTEST_BREAK_SECONDS))
    if not isinstance(timed[-1], Gap):
        yield Gap(end, offset)
    taken = max((event.number for event in history if isinstance(event, SpeakerChange)), default=0)
    change = SpeakerChange(taken + 1) if taken else None
    for event in events:
        if isinstance(event, SpeakerChange):
            change = replace(event, number=taken + event.number)
            continue
        if change and isinstance(event, Word):
            yield change
            change = None
        if isinstance(event, Word | Gap):
            event = replace(event, start=to_millisecond(event.start + offset), end=to_millisecond(event.end + offset))
        yield event


def _require_continuable(file: LiveFile, history: Sequence[Event]) -> None:
    remedy = "choose another --output"
    if file.events and _is_old(file.broke_off or -math.inf):
        if file.journal != file.path:
            remedy += f" (`earmark convert {file.journal} -o {file.path}` recovers its last words)"
        raise EarmarkError(
            f"{file.path}: holds an event that broke off over {_LONGEST_BREAK_HOURS} hours ago; {remedy}"
        )
    if file.events != history[: len(file.events)]:
        raise EarmarkError(f"{file.path}: holds a different event from the other files; {remedy}")


def _is_old(moment: float) -> bool:
    return time.time() - moment > 3600 * _LONGEST_BREAK_HOURS


def private_files(command: str, origin: str) -> list[LiveFile]:
    """Return a journal for an event that has readers but no file, or none if it cannot be kept.

    The same `command` finds it after a crash. It is deleted when the event ends, or once it is too old to continue.
    """
    try:
        folder = private_folder()
        for journal in folder.glob("*.jsonl"):
            with suppress(ConflictError, OSError, ValueError):  # its event is running, or has just ended
                if _is_old(last_active(journal)):
                    with claimed(journal, journal):
                        journal.unlink()
                        Note(journal).delete()
        for number in count():  # with any free port, the same command can run twice at once
            with suppress(ConflictError):
                name = digest(f"{command} {number}".encode(errors="replace"))
                return [LiveFile(folder / f"{name}.jsonl", None, origin, temporary=True)]
    except EarmarkError as error:
        _log.warning("%s; without --output, a crash would lose the captions", error)
    return []
