"""A live stream of captions that keeps up with the clock, whatever the machine."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from earmark.audio.pieces import SURELY_SPEECH, Piece
from earmark.audio.speech import detect_speech
from earmark.streaming.control import SpeechClock, Switch
from earmark.streaming.recognizer import HOP_SECONDS, LiveRecognizer
from earmark.streaming.sources import AudioSource, Connection
from earmark.transcript import Event, Gap, Seconds, Status
from earmark.units import SAMPLE_RATE, Floats

_MAX_HOP_SECONDS = 4.0
_BEHIND_LAG, _CAUGHT_UP_LAG, _SKIP_LAG = 1.5, 0.8, 6.0  # in seconds
_IDLE_SECONDS, _STALL_SECONDS = 1.25 * HOP_SECONDS, 1.5
_BUFFER_SECONDS = 30.0
_RESTART_SECONDS = 3.0  # a source may take this long to stop and start around a pause, with nothing lost


@dataclass(frozen=True, slots=True)
class _Chunk:
    audio: Piece
    due: float
    """When its end was spoken, by the monotonic clock. Audio that comes faster than speech is due in the future."""

    @property
    def seconds(self) -> Seconds:
        return len(self.audio.samples) / SAMPLE_RATE


class _AudioQueue:
    """Reads a source on its own thread, so that listening never waits for recognition."""

    def __init__(self, source: AudioSource, switch: Switch) -> None:
        self._switch = switch
        self._items: deque[_Chunk | Status | Gap | Exception] = deque()
        self._changed = threading.Condition()
        self._seconds = 0.0
        self.closed = False
        threading.Thread(target=self._read, args=(source,), daemon=True).start()

    def _read(self, source: AudioSource) -> None:
        position, due = 0, None
        try:
            for blocks in source:
                if due is not None and (lost := round((time.monotonic() - due) * SAMPLE_RATE)) > 0:
                    paused = self._switch.paused_between(due, time.monotonic())
                    if not paused or lost / SAMPLE_RATE - paused > _RESTART_SECONDS:
                        self._put(Gap(round(position / SAMPLE_RATE, 3), round((position + lost) / SAMPLE_RATE, 3)))
                    position += lost
                clock, withheld = SpeechClock(), False
                for samples, speech in detect_speech(self._audio_of(blocks, position / SAMPLE_RATE)):
                    if self.closed or self._switch.ended:
                        return
                    now, seconds = time.monotonic(), len(samples) / SAMPLE_RATE
                    due = max(now, (due or 0) + seconds - 0.001)
                    was_withheld, withheld = withheld, self._switch.withholds(clock.start_of(seconds, now))
                    if not withheld:
                        self._put(_Chunk(Piece(position, samples, speech), due))
                    elif not was_withheld:
                        self._put(Status("paused"))
                    position += len(samples)
                self._put(Status("paused" if self._switch.paused else "disconnected"))
                if self.closed or self._switch.ended:
                    return
            self._put(Status("ended"))
        except Exception as error:  # raised again where the captions are read
            if not self._switch.ended:  # the Ctrl-C that ends the captions may also have cut off the source
                self._put(error)

    def _audio_of(self, connection: Connection, start: Seconds) -> Iterator[Floats]:
        for block in connection:
            if not isinstance(block, Gap):
                yield block
            elif not self._switch.paused:
                self._put(Gap(round(start + block.start, 3), round(start + block.end, 3)))

    def _put(self, item: _Chunk | Status | Gap | Exception) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._seconds < _BUFFER_SECONDS or self.closed)
            self._items.append(item)
            self._seconds += item.seconds if isinstance(item, _Chunk) else 0
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self.closed = True
            self._changed.notify_all()

    def take(self) -> list[_Chunk] | Status | Gap | Exception:
        """Return a hop or more of audio, or whatever interrupts it. An idle source gives less audio, or none."""
        with self._changed:
            self._changed.wait_for(
                lambda: self._seconds >= HOP_SECONDS - 0.01 or not all(isinstance(i, _Chunk) for i in self._items),
                _IDLE_SECONDS,
            )
            if not self._items and (self._switch.ended or self._switch.paused):
                return Status("ended" if self._switch.ended else "paused")
            if self._items and not isinstance(first := self._items[0], _Chunk):
                self._items.popleft()
                return first
            chunks, late = list[_Chunk](), time.monotonic() - _SKIP_LAG
            room = _MAX_HOP_SECONDS
            while self._items and isinstance(chunk := self._items[0], _Chunk) and room > 0:
                chunks.append(chunk)
                self._items.popleft()
                self._seconds -= chunk.seconds
                room -= chunk.seconds * (chunk.due >= late)
            self._changed.notify_all()
            return chunks


def caption(source: AudioSource, recognizer: LiveRecognizer, switch: Switch | None = None) -> Iterator[Event]:
    """Yield the source's captions. Each pass takes all the audio that has come, so a slow machine makes fewer passes.

    A machine that still falls behind skips to the present and shows a gap.
    When the `switch` pauses or ends the captions, the audio that came before is still recognised.
    """
    switch = switch or Switch()
    queue, status, due = _AudioQueue(source, switch), Status("disconnected"), time.monotonic()
    limits = threadpool_limits(1, "blas")
    try:
        while status.state != "ended":
            taken, before = queue.take(), status
            if isinstance(taken, list) and taken:
                lag, due = time.monotonic() - taken[0].due, taken[-1].due
                behind = lag > (_CAUGHT_UP_LAG if status.state == "behind" else _BEHIND_LAG)
                if lag > _SKIP_LAG and (old := [chunk for chunk in taken if chunk.due < due - _MAX_HOP_SECONDS]):
                    yield from recognizer.finish()
                    yield from _skipped(old)
                    taken = taken[len(old) :]
                yield from recognizer.hear(_joined(taken))
                status = Status("behind" if behind else "listening" if recognizer.speaking else "silent")
            elif taken or time.monotonic() > due + _STALL_SECONDS:
                if taken == Status("paused") and status != taken:
                    yield from recognizer.pause()
                else:
                    yield from recognizer.finish() if taken else recognizer.stall()
                if isinstance(taken, Exception):
                    raise taken
                if isinstance(taken, Gap):
                    yield taken
                elif isinstance(taken, Status):
                    status = taken
                elif status.state not in ("disconnected", "paused"):
                    status = Status("silent")
                elif time.monotonic() > switch.resumed_at + _RESTART_SECONDS:
                    status = Status("disconnected")
            if status != before:
                yield status
    finally:
        queue.close()
        limits.restore_original_limits()


def _joined(chunks: list[_Chunk]) -> Piece:
    samples, speech = zip(*((chunk.audio.samples, chunk.audio.speech) for chunk in chunks), strict=True)
    return Piece(chunks[0].audio.start, np.concatenate(samples), np.concatenate(speech))


def _skipped(chunks: list[_Chunk]) -> Iterator[Gap]:
    if (lost := _joined(chunks)).speech.max() >= SURELY_SPEECH:
        yield Gap(*lost.span)
