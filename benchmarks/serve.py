"""`earmark serve` beside the command, on an idle Linux machine: `serve.py [alone|short|long|mixed...]`.

The clients run on the same machine, and their work counts against the server. $EARMARK_CLIPS shortens the sets.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import openai
from common import EARMARK, TRANSCRIBE, clips, row, timed, words_of

from earmark.audio.decode import read_audio
from earmark.audio.encode import encode

CLIENTS = 20
COUNT = int(os.environ.get("EARMARK_CLIPS", 100))


class Server:
    def __init__(self, process):
        self.status = Path(f"/proc/{process.pid}")
        url, direct = process.stderr.readline().split()[-1], openai.DefaultHttpxClient(trust_env=False)
        assert url.startswith("http://127.0.0.1:"), url
        self.client = openai.OpenAI(base_url=url, api_key="none", max_retries=0, http_client=direct)

    def ask(self, path):
        """The text, and the seconds that it took."""
        began = time.perf_counter()
        return self.client.audio.transcriptions.create(model="earmark", file=path).text, time.perf_counter() - began

    def cpu_seconds(self):
        return sum(map(int, (self.status / "stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")

    def megabytes(self):
        return int(re.search(r"VmHWM:\s*(\d+)", (self.status / "status").read_text())[1]) / 1024


def saved(folder, name, samples):
    (path := Path(folder, f"{name}.flac")).write_bytes(encode([samples], "flac", "flac", 0))
    return path


def speech():
    return np.concatenate([read_audio(clip.audio) for clip in clips("long-en")])


def five_seconds(folder):
    return saved(folder, "five", read_audio(clips("long-en")[0].audio)[:80_000])


def compare(server, name, paths, folder):
    """The command's start-up is taken as its time on a 5 s clip, less the server's time on that clip."""
    length, five = sum(len(read_audio(path)) for path in paths) / 16_000, five_seconds(folder)
    start_up = min(timed(sys.executable, *TRANSCRIBE, five).seconds - server.ask(five)[1] for _ in range(2))
    command = timed(sys.executable, *TRANSCRIBE, *paths)
    began, cpu = time.perf_counter(), server.cpu_seconds()
    with ThreadPoolExecutor(CLIENTS) as clients:
        answers = list(clients.map(server.ask, paths))
    seconds, cpu = time.perf_counter() - began, server.cpu_seconds() - cpu
    expected = [" ".join(word.text for word in words_of(line)) for line in command.output.splitlines()]
    same = sum(text == other for (text, _), other in zip(answers, expected, strict=True))
    for who, wall, used, memory in (
        ("the command", command.seconds, command.cpu_seconds, command.megabytes),
        (f"{CLIENTS} clients", seconds, cpu, server.megabytes()),
    ):
        cost = f"{used:.1f} s of processor", f"{used / wall:.2f} cores", f"{memory:.0f} MB"
        row(f"{len(paths)} {name}, {length:.0f} s", who, f"{wall:.1f} s", f"{length / wall:.1f} × real time", *cost)
    share = f"{command.seconds / seconds:.0%} of the command's throughput"
    row(name, share, f"{(command.seconds - start_up) / seconds:.0%} without its start-up", f"{same} texts the same")


def alone(server, folder):
    for seconds in (5, 25, 60):
        path = saved(folder, "alone", read_audio(clips("long-en")[0].audio)[: 16_000 * seconds])
        times = [server.ask(path)[1] for _ in range(5)]
        command = f"the command {timed(sys.executable, *TRANSCRIBE, path).seconds:.2f} s"
        row(f"{seconds} s alone", f"first {times[0]:.2f} s", f"median {statistics.median(times):.2f} s", command)


def short(server, folder):
    compare(server, "short clips", [clip.audio for clip in clips("test-en")[:COUNT]], folder)


def long(server, folder):
    parts = np.array_split(speech(), CLIENTS)[: COUNT // 5]
    compare(server, "long files", [saved(folder, n, part) for n, part in enumerate(parts)], folder)


def mixed(server, folder):
    """A 5 s clip, sent again and again while a long file is being transcribed."""
    five, times = five_seconds(folder), []
    with ThreadPoolExecutor(1) as other:
        running = other.submit(server.ask, saved(folder, "long", speech()[: 16_000 * 4 * COUNT]))
        while not running.done():
            time.sleep(0.5)
            times.append(server.ask(five)[1])
    waits = f"median {statistics.median(times):.2f} s", f"at most {max(times):.2f} s"
    row(f"5 s beside {4 * COUNT} s", *waits, f"the long file {running.result()[1]:.1f} s")


if __name__ == "__main__":
    command = [*EARMARK, "serve", "--port", "0"]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process,
    ):
        try:
            server = Server(process)
            for part in (alone, short, long, mixed):
                if part.__name__ in sys.argv or len(sys.argv) == 1:
                    part(server, folder)
        finally:
            process.terminate()
