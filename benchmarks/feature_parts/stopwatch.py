"""Timing a feature through each interface, and printing the rows of the table."""

import json
import os
import resource
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from common import EARMARK, PEERS, request_to, row

_NEXT_FRAME = "() => new Promise((shown) => requestAnimationFrame(() => setTimeout(shown)))"


class Stopwatch:
    """Commands and peers are whole processes. The API is timed after a first call, and a page up to its next frame."""

    def __init__(self, processor):
        self.scale, self._processor, self.server = 1, processor, None
        self._seconds = defaultdict(lambda: defaultdict(list))

    def _now(self):
        if not self._processor:
            return time.perf_counter()
        ticks = Path(f"/proc/{self.server.pid}/stat").read_text().split()[13:17] if self.server else ()
        children = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        return time.process_time() + children + sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

    def _time(self, feature, column, work):
        began, result = self._now(), work()
        self._seconds[feature][column].append(self._now() - began)
        return result

    def command(self, feature, *arguments, given=b""):
        return self._time(feature, "command", lambda: output_of(*EARMARK, *arguments, given=given))

    def api(self, feature, work, *, repeatable=True):
        if repeatable and self.scale == 1:
            work()
        return self._time(feature, "API", work)

    def page(self, feature, work):
        return self._time(feature, "page", work)

    def shown(self, feature, tab, act, selector):
        """Time an action in the browser, until the page shows what the selector matches."""
        self.page(feature, lambda: (act(), tab.wait_for_function(_has(selector)), tab.evaluate(_NEXT_FRAME)))

    def peer(self, feature, name, work):
        self._time(feature, f"{name}: ", work)

    def peer_script(self, feature, name, script, *arguments):
        if PEERS:
            self.peer(feature, name, lambda: output_of(PEERS, Path(__file__).parents[1] / script, *arguments))

    @contextmanager
    def serving(self, *arguments, **options):
        """Yield the first link that an earmark server prints."""
        command = [*EARMARK, *map(str, arguments), "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **options) as self.server:
            try:
                yield next(line for line in self.server.stderr if b"http://" in line).split()[-1].decode()
            finally:
                self.server.terminate()
        self.server = None

    def print_rows(self):
        for feature, columns in self._seconds.items():
            cells = {column: ", ".join(map(_rounded, seconds)) for column, seconds in columns.items()}
            own = [cells.pop(column, "") for column in ("command", "API", "page")]
            row(feature, *own, "; ".join(name + seconds for name, seconds in cells.items()))


def _rounded(seconds):
    return f"{seconds:.{1 if seconds >= 1 else 2 if seconds >= 0.1 else 3 if seconds >= 0.001 else 4}f}"


def _has(selector):
    return f"() => document.querySelector({json.dumps(selector)})"


def output_of(*command, given=b""):
    done = subprocess.run(list(map(str, command)), input=given, capture_output=True)
    if done.returncode:
        sys.exit(f"{' '.join(done.args)}\n{done.stderr.decode()}")
    return done.stdout


def fetch(url, body=None):
    """Return a server's answer. A dictionary is posted as JSON, and bytes as they are."""
    headers = {"Content-Type": "application/json"} if isinstance(body, dict) else {}
    request = Request(url, json.dumps(body).encode() if headers else body, headers)
    with build_opener(ProxyHandler({})).open(request) as answer:
        return answer.read()


def ask(link, request, body=None, **query):
    return json.loads(fetch(request_to(link, request, **query), body))


@contextmanager
def browser_tab():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
