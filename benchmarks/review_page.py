"""How quickly the review page answers in Chromium, on a three-hour recording among a thousand others.

    python benchmarks/review_page.py

The text is that of the Earnings-21 calls: three hours of them end to end, and a thousand recordings of a minute each.
Each time runs from the action to the frame that shows its result, and is the median of five.
"""

import shutil
import statistics
import subprocess
import tempfile
import time
from itertools import chain, islice, takewhile
from pathlib import Path

from common import DATA, EARMARK, row
from playwright.sync_api import sync_playwright

import earmark

SECONDS, RECORDINGS, WORDS_A_MINUTE, REPEATS = 3 * 3600, 1000, 150, 5
NEXT_FRAME = "() => new Promise((shown) => requestAnimationFrame(() => setTimeout(shown)))"


def timed_words():
    """Each word of the calls, with its start on one long clock and the rest of its CTM line."""
    offset = 0.0
    for path in sorted((DATA / "archive/earnings21").glob("*/strong/*")):
        words = earmark.convert(path, "en").words
        yield from ((offset + w.start, f"{w.end - w.start:.2f} {w.text} {w.confidence}") for w in words)
        offset += words[-1].end + 1


def build(folder):
    words = timed_words()
    long = [f"long A {start:.2f} {rest}\n" for start, rest in takewhile(lambda word: word[0] < SECONDS, words)]
    minutes = (list(islice(words, WORDS_A_MINUTE)) for _ in range(RECORDINGS))
    short = (f"tape{n} A {start - own[0][0]:.2f} {rest}\n" for n, own in enumerate(minutes) for start, rest in own)
    (folder / "all.ctm").write_text("".join(chain(long, short)))
    with earmark.Archive(folder / "a.earmark", create=True) as archive:
        archive.add(folder / "all.ctm", "en")
    return folder / "a.earmark"


def measure(page, link):
    def go(view):
        page.goto(f"{link.partition('#')[0]}#/{view}")

    def report(name, act, sign, prepare=lambda: (go("drafts"), page.get_by_text("This browser keeps").wait_for())):
        times = []
        for _ in range(REPEATS):
            prepare()
            began = time.perf_counter()
            act()
            page.wait_for_function(f"() => document.querySelector('{sign}')")
            page.evaluate(NEXT_FRAME)
            times.append(time.perf_counter() - began)
        row(name, f"{1000 * statistics.median(times):.0f} ms")

    page.goto(link)
    report("List the recordings", lambda: go("overview"), "tbody tr")
    report("Open the queue", lambda: go("queue"), ".editor")
    report("Search", lambda: go("search?query=revenue"), ".hits")
    report("Open three hours at their end", lambda: go("recording?name=long&time=10700"), "li:focus .said")
    page.keyboard.press("Enter")
    page.locator(".editor").wait_for()
    report("Type a letter there", lambda: page.keyboard.type("x"), ".editor", lambda: None)
    go("replace")
    page.locator("#replacement").fill("income")
    page.locator("#find").fill("revenue")
    report("Preview a replacement in all recordings", lambda: go("replace"), ".places li")


with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    command = [*EARMARK, "review", build(Path(scratch)), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            measure(browser.new_page(), next(line for line in server.stderr if "http://" in line).split()[-1])
        finally:
            server.terminate()
