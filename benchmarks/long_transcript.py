"""Subtitles and the web page for ten hours of speech: the test calls of Earnings-21, end to end. It needs Chromium."""

import logging
import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from common import DATA, row
from playwright.sync_api import sync_playwright

import earmark

HOURS = 10
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def joined_calls():
    segments, clock = [], 0.0
    for path in sorted(DATA.glob("archive/earnings21/test/strong/*")):
        call = earmark.convert(path, "en", threshold=0.8)
        later = call.map_words(lambda word, by=clock: replace(word, start=word.start + by, end=word.end + by))
        segments += (replace(s, start=s.start + clock, end=s.end + clock) for s in later.segments)
        clock = round(segments[-1].end + 1)
    return earmark.Transcript("en", tuple(segment for segment in segments if segment.end < HOURS * 3600))


def measured(name, work):
    began = time.process_time()
    result = work()
    row(name, f"{time.process_time() - began:.2f}")
    return result


def in_browser(path):
    """The processor time of the page's own thread, which is what makes a page feel slow."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(path.with_name("empty.html").as_uri())
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def spent():
            page.evaluate(PAINTED)
            return next(
                m["value"] for m in session.send("Performance.getMetrics")["metrics"] if m["name"] == "ThreadTime"
            )

        page.goto(path.as_uri())
        row("Open the page", f"{(before := spent()):.2f}")
        for name, key in (("First next mark", "n"), ("Next mark", "n"), ("Change the modality", "m"), ("Again", "m")):
            page.keyboard.press(key)
            row(name, f"{(now := spent()) - before:.2f}")
            before = now


def main(folder):
    logging.disable()
    transcript = joined_calls()
    row(f"{len(transcript.words):,} words, {sum(w.doubtful for w in transcript.words):,} doubtful", "Processor seconds")
    (folder / "x.srt").write_text(measured("Lay out subtitles", lambda: earmark.render(transcript, "srt")), "utf-8")
    read = measured("Read them", lambda: earmark.convert(folder / "x.srt"))
    edited = read.map_words(lambda word: replace(word, text="income") if word.text == "revenue" else word)
    measured("Write the same cues, corrected, as WebVTT", lambda: earmark.render(edited, "vtt"))
    (folder / "x.html").write_text(measured("Write the page", lambda: earmark.render(transcript, "html")), "utf-8")
    (folder / "empty.html").touch()
    in_browser(folder / "x.html")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
