"""Saving a live transcript as it goes, so that a crash loses no final word."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from earmark.errors import ConflictError, EarmarkError
from earmark.formats.json_lines import EventLines, events_in, is_events, mended, transcript_of
from earmark.formats.json_tree import parse_json
from earmark.formats.read import naming
from earmark.streaming.notes import Note, digest
from earmark.system.os_errors import os_errors_reported
from earmark.system.writing import write_whole
from earmark.transcript import LIVE_ORIGIN, Event, Gap, Partial, Status, Transcript, Word

_QUICK_WRITE_SECONDS, _FEW_EVENTS = 0.02, 500
_REST_FACTOR = 50  # after a slow write, the next one waits this many times as long as that write took


class LiveFile:
    """A live transcript's file, with a journal in JSON lines that gets each word at once and that `convert` can read.

    The file is rewritten after each word or, once that is slow, every few seconds. Someone's edits to it are kept as a
    backup. Leaving the `with` block ends the event and deletes the journal. After an exception or a crash the journal
    stays, and the next `LiveFile` starts with its `events`. Without `render`, the file is the journal.
    """

    def __init__(
        self,
        path: Path,
        render: Callable[[Transcript], bytes] | None,
        origin: str = LIVE_ORIGIN,
        *,
        temporary: bool = False,
    ) -> None:
        self.path, self._render, self._origin = path, render, origin
        self.journal = path.with_name(f"{path.name}.jsonl") if render else path
        self._keeps_journal = not (render or temporary)
        self._lines = EventLines(origin)
        self._next_write, self._outdated = 0.0, False
        with ExitStack() as stack, os_errors_reported(path):
            stack.enter_context(claimed(self.journal, path))
            self.note = Note(self.journal)
            self.broke_off = last_active(self.journal) if self._is_unfinished() else None
            """When the event that the journal holds was last active, or None if there is no such event."""
            self.events = self._recovered() if self.broke_off else []
            self._claim = stack.pop_all()
        self._written: list[str] = self.note.fields.get("written", []) if self.broke_off else []
        """The digests of the last versions of the file. Any other content is someone's edit."""
        for event in self.events:
            self._lines(event)

    def __enter__(self) -> "LiveFile":
        return self

    def _is_unfinished(self) -> bool:
        """Without a note, as after an older release's crash, only a journal beside its file is a sign of a crash."""
        ours = self.note.fields or (self._render and self.path.is_file())
        if ours and self.journal.is_file() and (_has_content(self.journal) or not _has_content(self.path)):
            return True
        for taken in filter(_has_content, (self.path, self.journal)):
            remedy = "move it or choose another --output"
            raise EarmarkError(f"{taken}: exists, and may be the only record of a live event; {remedy}")
        return False

    def _recovered(self) -> list[Event]:
        """Read the journal, and cut off a last line that was half written."""
        status, content = self.journal.stat(), self.journal.read_bytes()
        with naming(self.journal):
            document = parse_json((whole := mended(content)).decode(errors="replace"))
            if whole.strip() and not is_events(document):
                raise EarmarkError(f"{self.journal}: is not a live event's journal; move it or choose another --output")
            events = list(events_in(document))
        if whole != content:
            write_whole(self.journal, whole, overwrite=True)
            os.utime(self.journal, ns=(status.st_atime_ns, status.st_mtime_ns))
        return events

    def catch_up(self, history: Sequence[Event]) -> None:
        """Take the whole event so far, of which this journal may lack the end. The journal then exists."""
        if self._render and self.events:
            self._written = [*self._written, digest(self._rendered(self._render))]
        self._append(history[len(self.events) :])
        self._outdated = bool(self.events)

    def add(self, event: Event) -> None:
        if not isinstance(event, Partial | Status):
            self._outdated |= isinstance(event, Word | Gap)
            self._append([event])
        began = time.monotonic()
        if self._outdated and (began >= self._next_write or event in (Status("paused"), Status("ended"))):
            self._write()
            spent = time.monotonic() - began
            slow = spent > _QUICK_WRITE_SECONDS and len(self.events) > _FEW_EVENTS
            self._next_write = began + _REST_FACTOR * spent if slow else began

    def _append(self, events: Sequence[Event]) -> None:
        self.events += events
        lines = "".join(map(self._lines, events))
        with os_errors_reported(f"cannot write {self.journal}"), self.journal.open("ab") as file:
            file.write(lines.encode())
            file.flush()
            if self.journal.is_file():  # a pipe cannot be synchronised
                os.fsync(file.fileno())

    def _rendered(self, render: Callable[[Transcript], bytes]) -> bytes:
        return render(transcript_of(self.events, self._origin))

    def _write(self) -> None:
        if self._render:
            with os_errors_reported(self.path):
                found = digest(self.path.read_bytes()) if self.path.is_file() else None
            untouched, content = found in self._written, self._rendered(self._render)
            self._written = [known for known in self._written if known == found] + [digest(content)]
            self.note.update(written=self._written)
            write_whole(self.path, content, overwrite=untouched)
        self._outdated = False

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with self._claim:
            if kind is None or self._outdated:
                self._write()
            if kind is None or not (self.events or self.broke_off):
                if not self._keeps_journal:
                    self.journal.unlink(missing_ok=True)
                self.note.delete()


@contextmanager
def claimed(journal: Path, name: Path) -> Iterator[None]:
    """Keep other processes from a journal, whose file is `name`. The system frees the lock if this process dies."""
    target = journal.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(place := target.with_name(f".{target.name}.lock"), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise ConflictError(
            f"{name}: another earmark live is writing it; end that or choose another --output"
        ) from None
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):
            place.unlink()


def last_active(journal: Path) -> float:
    """Return the time of day of the last word, pause or start that was recorded for a journal."""
    return max(path.stat().st_mtime for path in (journal, Note(journal).path) if os.path.isfile(path))  # noqa: PTH113


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0
