import json
import re
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import islice, pairwise

import numpy as np
import pytest
from helpers import error_rate, spoken
from synthetic import speak

import earmark
from earmark import EarmarkError, Gap, Language, Partial, Status, Style
from earmark.audio.decode import read_audio
from earmark.audio.encode import encode
from earmark.formats.json_lines import transcript_of
from earmark.recognizer.model import Model
from earmark.streaming import pace as live
from earmark.streaming import sources
from earmark.streaming.journal import LiveFile
from earmark.streaming.terminal import RollingText

RATE = 16_000


def blocks(samples, size=1024):
    return (samples[start : start + size] for start in range(0, len(samples), size))


class SlowWindow:
    """Stands for a recogniser that takes `slowness` seconds for each second of audio."""

    speaking = True

    def __init__(self, slowness):
        self.slowness, self.heard = slowness, []

    def hear(self, piece):
        time.sleep(self.slowness * len(piece.samples) / RATE)
        self.heard.append((piece.start / RATE, (piece.start + len(piece.samples)) / RATE, time.monotonic()))
        return []

    def finish(self):
        return []

    stall = finish


@pytest.fixture
def quick_clock(monkeypatch):
    hops = {"HOP_SECONDS": 0.05, "_MAX_HOP_SECONDS": 0.3}
    lags = {"_BEHIND_LAG": 0.15, "_CAUGHT_UP_LAG": 0.1, "_SKIP_LAG": 0.5}
    for name, value in (hops | lags).items():
        monkeypatch.setattr(live, name, value)
    monkeypatch.setattr(live, "detect_speech", lambda blocks: ((block, np.ones(len(block) // 512)) for block in blocks))


def test_a_slow_machine_says_so_and_shows_a_gap_for_all_that_it_skips(quick_clock):
    window = SlowWindow(3)
    events = list(live.caption(iter([sources._paced(blocks(np.zeros(RATE * 4)))]), window))
    gaps = [(event.start, event.end) for event in events if isinstance(event, Gap)]
    covered = sorted(gaps + [heard[:2] for heard in window.heard])
    assert Status("behind") in events and gaps
    assert all(one[1] == pytest.approx(following[0]) for one, following in pairwise(covered))
    assert (covered[0][0], covered[-1][1]) == (0, 4)
    assert sum(end - start for start, end, _ in window.heard) < 2.5


def test_audio_that_comes_faster_than_speech_is_never_skipped(quick_clock):
    window = SlowWindow(0.03)
    events = list(live.caption(iter([blocks(np.zeros(RATE * 64))]), window))
    assert events == [Status("listening"), Status("disconnected"), Status("ended")]
    assert window.heard[-1][1] == 64


def test_a_dropped_stream_is_reconnected_and_the_clock_runs_on(quick_clock, monkeypatch):
    monkeypatch.setattr(sources, "_RETRY_SECONDS", 0.6)
    content = encode([np.random.default_rng(0).normal(0, 0.1, RATE // 2)], "aac", "adts", 32_000)

    class Radio(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(content)

    with HTTPServer(("127.0.0.1", 0), Radio) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        events = live.caption(
            sources.open_source(f"http://127.0.0.1:{server.server_port}/radio"), window := SlowWindow(0)
        )
        seen = list(islice((event for event in events if isinstance(event, Status)), 4))
        events.close()
        server.shutdown()
    assert [status.state for status in seen] == ["listening", "disconnected"] * 2
    assert window.heard[-1][1] > 1.05


@pytest.mark.model
def test_words_come_at_a_pause_with_true_times_and_silence_costs_no_pass(transcriber, examples, monkeypatch):
    passes, run_layers = [], Model.run_layers
    monkeypatch.setattr(Model, "run_layers", lambda *given: passes.append(len(given[2])) or run_layers(*given))
    french = read_audio(examples / "cours.mp3")
    english = "The river is cold today, and the children will stay at home this morning."
    audio = np.concatenate([np.pad(french, (0, 600 * RATE - len(french))), speak(english, "en-us")])
    events = list(transcriber.live(iter([blocks(audio)])))
    transcript = transcript_of(events)
    assert error_rate((examples / "cours.txt").read_text(encoding="utf-8") + english, transcript) < 0.2
    assert [event.code for event in events if isinstance(event, Language)] == ["fr", "en"]
    assert [word.start for word in transcript.words if word.text == "cold"] == [pytest.approx(600.7, abs=0.3)]
    assert all(word.start < word.end <= following.start for word, following in pairwise(transcript.words))
    assert len(passes) < 2 * 25 and max(passes) < 80
    assert Status("silent") in events


def command(*arguments, **settings):
    return subprocess.Popen(
        [sys.executable, "-m", "earmark", "live", *map(str, arguments)], stdout=subprocess.PIPE, **settings
    )


@pytest.mark.model
def test_a_file_at_its_own_pace(examples):
    with command(examples / "talk.mp3", "--format", "jsonl") as process:
        lines = [(time.monotonic(), json.loads(line)) for line in process.stdout]
    words = [(when, line) for when, line in lines if line["type"] == "word"]
    assert (process.returncode, lines[0][1]["type"]) == (0, "partial")
    assert error_rate((examples / "talk.txt").read_text(), spoken(" ".join(line["text"] for _, line in words))) < 0.2
    assert words[-1][0] - words[0][0] > 8
    assert any(line["doubtful"] for _, line in words)


@pytest.mark.model
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_words_arrive_while_standard_input_is_open_and_survive_the_end(tmp_path, ending):
    with command("-", "-f", "jsonl", "-o", tmp_path / "saved.json", stdin=subprocess.PIPE) as process:
        process.stdin.write(
            encode([speak("The river is cold today.", "en-us"), np.zeros(RATE // 2)], "pcm_s16le", "nut", 0)
        )
        process.stdin.flush()
        words = list(islice((line["text"] for line in map(json.loads, process.stdout) if line["type"] == "word"), 5))
        process.send_signal(ending)
        assert process.wait() == (0 if ending == signal.SIGINT else -signal.SIGKILL)
    assert earmark.convert(tmp_path / "saved.json").text == " ".join(words) == "The river is cold today."
    assert (tmp_path / "saved.json.jsonl").exists() == (ending == signal.SIGKILL)


@pytest.mark.model
def test_audio_that_is_missing_from_a_stream_shows_in_the_saved_text(ffmpeg, tmp_path):
    path = ffmpeg("hole.ts", "-af", "aselect='not(between(t,2,5))'", "-t", "8")
    with command("-", "-o", tmp_path / "a.txt", "-o", tmp_path / "a.json", stdin=subprocess.PIPE) as process:
        process.communicate(path.read_bytes())
    assert "[…]" in (tmp_path / "a.txt").read_text(encoding="utf-8")
    assert (2, 5) in [(round(gap.start), round(gap.end)) for gap in earmark.convert(tmp_path / "a.json").gaps]


def test_the_journal_is_a_transcript_and_no_record_is_overwritten(tmp_path):
    said = spoken("Bonjour à *tous", "fr")
    saver = LiveFile(tmp_path / "cours.srt", lambda transcript: earmark.render_bytes(transcript, "srt"))
    for event in (Language("fr"), Partial("Bon"), *said.words, Gap(2, 3)):
        saver.add(event)
    assert earmark.convert(tmp_path / "cours.srt.jsonl") == replace(said, gaps=(Gap(2, 3),))
    with pytest.raises(EarmarkError, match="another earmark live"):
        LiveFile(tmp_path / "cours.srt", str)


def test_piped_text_has_final_words_only_and_joins_sounds():
    rolling = RollingText(Style("phonetic"))
    events = [Language("fr"), Partial("la"), *spoken("la *chambre *bleue est *là. Oui *bon", "fr").words]
    assert "".join(map(rolling, events)) + rolling.close() == "la /ch_an_b_r_b_l_eu/ est /l_a/.\nOui /b_on/\n"


def test_piped_text_has_a_line_for_each_sentence_whatever_its_abbreviations():
    lines = ["Ask Dr. J. Roy at 9 a.m. today.", 'She said "yes."', "Good."]
    assert "".join(map(RollingText(Style()), spoken(" ".join(lines)).words)).splitlines() == lines


def test_in_a_terminal_provisional_words_are_replaced_and_final_ones_stay(program, tmp_path):
    rolling, words = RollingText(Style(), 20), spoken("the river was very cold").words
    events = [
        Partial("a liver was buried under all that snow"),
        *words[:3],
        Partial("fairy called"),
        *words[3:],
        Partial("to"),
    ]
    (tmp_path / "screen").write_text("".join(map(rolling, events)))
    tmux = [program("tmux"), "-S", tmp_path / "socket"]
    show = "cat screen; tmux -S socket wait -S shown; sleep 5"
    subprocess.run([*tmux, "new", "-d", "-x20", "-y6", show, ";", "wait", "shown"], cwd=tmp_path, check=True)
    screen = subprocess.run(
        [*tmux, "capture-pane", "-pe", ";", "kill-server"], capture_output=True, text=True, check=True
    ).stdout
    assert re.sub(r"\x1b\[\d+m", "", screen).strip() == "the river was very\ncold to"
    assert "cold\x1b[2m to" in screen
