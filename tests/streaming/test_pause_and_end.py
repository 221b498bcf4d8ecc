import logging
import queue
import signal
import sys
import time
from itertools import takewhile

import numpy as np
import pytest
from tones import Levels, captions_of, printed, running, sound, speak

import earmark
from earmark import Gap, Partial, Status, Style, Word
from earmark.cli.live import _Printer
from earmark.cli.messages import Warnings, interrupting
from earmark.streaming import pace
from earmark.streaming.control import SpeechClock


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(pace, "_STALL_SECONDS", 3600)
    monkeypatch.setattr(pace, "_SKIP_LAG", 3600)
    monkeypatch.setattr(pace, "detect_speech", lambda blocks: ((block, np.ones(len(block) // 512)) for block in blocks))


class Feed(queue.Queue):
    """A connection. Sending a word returns once the captions have taken it."""

    def __iter__(self):
        while (block := self.get()) is not None:
            yield block
            self.task_done()

    def send(self, word, steps=16):
        self.put(sound(word, steps))
        self.join()


def until(captions, last):
    return list(takewhile(lambda event: event != last, captions))


def texts(events):
    return [event.text for event in events if isinstance(event, Word)]


def started(*others):
    feed, window = Feed(), Levels()
    captions = captions_of(map(iter, [feed, *others]), window)
    feed.put(sound("one"))
    until(captions, Partial("one"))
    return feed, window, captions


def test_ending_makes_the_provisional_words_final_though_the_source_is_stalled():
    _, _, captions = started()
    captions.end()
    events = list(captions)
    assert (texts(events), events[-1]) == (["one"], Status("ended"))


def test_audio_from_a_pause_never_reaches_the_recogniser_and_the_clock_runs_on():
    feed, window, captions = started()
    captions.pause()
    feed.send("private", 160)
    assert texts(until(captions, Status("paused"))) == ["one"]
    captions.resume()
    time.sleep(0.8)
    feed.send("", 1000)
    feed.send("two")
    captions.end()
    (word,) = (event for event in captions if isinstance(event, Word | Gap))
    assert (word.text, word.start) == ("two", 1176 * 0.032)
    assert "private" not in window.heard


def test_audio_that_was_held_up_during_a_pause_is_discarded_when_it_comes():
    feed, window, captions = started()
    captions.pause()
    time.sleep(1.1)
    captions.resume()
    time.sleep(0.8)
    feed.send("private")
    feed.send("private")
    captions.end()
    assert texts(captions) == ["one"] and "private" not in window.heard


def test_a_burst_was_spoken_before_it_came_but_steady_audio_after_a_stall_is_soon_fresh():
    segmented, interrupted = SpeechClock(), SpeechClock()
    starts = [segmented.start_of(0.1, 6 * (block // 60)) for block in range(240)]
    assert starts[60:] == pytest.approx([block / 10 for block in range(180)])
    arrivals = [block / 10 + 20 * (block >= 30) for block in range(60)]
    ages = [now - interrupted.start_of(0.1, now) for now in arrivals]
    assert ages[30] > 20 and max(ages[42:]) < 0.11


@pytest.mark.parametrize("paused", [True, False])
def test_a_pause_between_two_connections_is_neither_a_gap_nor_a_fault(monkeypatch, paused):
    monkeypatch.setattr(pace, "_RESTART_SECONDS", 3600)
    connections, feed = queue.Queue(), Feed()
    captions = captions_of(map(iter, iter(connections.get, None)))
    connections.put(feed)
    feed.put(sound("one"))
    until(captions, Partial("one"))
    if paused:
        captions.pause()
    feed.put(None)
    events = until(captions, Status("paused" if paused else "disconnected"))
    captions.resume()
    time.sleep(0.8)
    connections.put([sound("two")])
    events += until(captions, Partial("two"))
    assert any(isinstance(event, Gap) for event in events) != paused
    assert Status("disconnected") not in events
    captions.close()


def test_a_start_that_brings_no_sound_stops_looking_like_a_pause(monkeypatch):
    monkeypatch.setattr(pace, "_STALL_SECONDS", 0.1)
    monkeypatch.setattr(pace, "_RESTART_SECONDS", 0.1)
    captions = captions_of(iter([iter(Feed())]))
    captions.pause()
    assert next(captions) == Status("paused")
    captions.resume()
    assert next(captions) == Status("disconnected")
    captions.close()


@pytest.mark.parametrize("numbers", [[signal.SIGINT], [signal.SIGTERM], [signal.SIGHUP, signal.SIGHUP]])
def test_a_signal_saves_the_provisional_words(tmp_path, numbers):
    with running(tmp_path, "-", "-o", "class.txt") as process:
        speak(process, "one two")
        if signal.SIGHUP in numbers:
            process.stdout.close()  # the terminal has gone
        for number in numbers:
            process.send_signal(number)
        assert process.wait() == 0
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"class.txt": "one two\n"}


@pytest.mark.parametrize("serve", [[], ["--serve", "--port", "0"]])
@pytest.mark.parametrize("saved", [False, True])
def test_the_terminal_says_at_both_ends_whether_and_where_the_text_is_saved(tmp_path, serve, saved):
    with running(tmp_path, "-", *serve, *["-o", "class.txt"] * saved) as process:
        process.send_signal(signal.SIGINT)
        first, last = process.saving, process.stderr.read().decode()
    if saved:
        assert all(f" in {tmp_path / 'class.txt'}." in line for line in (first, last))
    else:
        assert "will not be saved" in first and ("private copy" in first) == bool(serve) and "was not saved" in last


def test_a_warning_has_a_line_of_its_own(capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr", sys.stdout)
    printer = _Printer("text", Style(), "earmark/live", on_failure=print)
    with interrupting(printer.interruption):
        for event in (Word("il", 0, 1), Status("behind"), Word("dit", 1, 2)):
            printer.show(event)
        Warnings().handle(logging.makeLogRecord({"msg": "reconnecting", "levelno": logging.WARNING}))
    assert [line[:16] for line in capsys.readouterr().out.splitlines()] == [
        "il",
        "earmark: warning",
        "dit",
        "earmark: warning",
    ]


def test_late_audio_that_need_not_be_skipped_is_not_cut(monkeypatch):
    monkeypatch.setattr(pace, "_SKIP_LAG", -1)
    feed, _, captions = started()
    feed.send("one")
    captions.end()
    assert texts(captions) == ["one"]


def test_a_second_ctrl_c_stops_at_once_and_keeps_the_final_words(tmp_path):
    with running(tmp_path, "-", "-o", "class.txt", STUCK="1") as process:
        speak(process, "one five")
        process.send_signal(signal.SIGINT)
        printed(process, "stuck")
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == 0
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"class.txt": "one\n"}


def test_the_number_of_speakers_is_checked_before_anything_listens():
    with pytest.raises(earmark.EarmarkError, match="number of speakers"):
        earmark.live("-", speakers=0)
