"""Converting and scoring: an hour of earnings calls as one recording, with a tenth of the words marked."""

from dataclasses import replace
from functools import partial
from typing import get_args

import earmark
from earmark.options import Format
from feature_parts.inputs import CALLS, reference_of, written
from feature_parts.stopwatch import browser_tab

SHARE, STYLE = "share=0.1", earmark.Style(marks="phonetic")


def joined_calls(folder, hours):
    lines, origin = [], 0
    for call in CALLS:
        words = earmark.convert(call).words
        kept = (word for word in words if origin + word.end < hours * 3600)
        lines += (f"r A {origin + w.start:.2f} {w.end - w.start:.2f} {w.text} {w.confidence}\n" for w in kept)
        if (origin := origin + words[-1].end + 1) > hours * 3600:
            break
    return written(folder / "hours.ctm", "".join(lines))


def writing(watch, folder, source):
    """The command also reads the CTM file, and the API only writes."""
    transcript = earmark.convert(source, threshold=SHARE)
    for kind in get_args(Format):
        options = "--marks", "phonetic", "--threshold", SHARE, "--format", kind, "--output", folder / f"out.{kind}"
        watch.command(f"convert to {kind}", "convert", source, *options)
        watch.api(f"convert to {kind}", partial(earmark.render_bytes, transcript, kind, STYLE))


def reading(watch, folder):
    """The command also writes JSON, and the API only reads."""
    for kind in ("json", "vtt", "srt", "ctm", "docx", "csv", "eaf", "textgrid"):
        watch.command(f"convert from {kind}", "convert", folder / f"out.{kind}", "--format", "json")
        watch.api(f"convert from {kind}", partial(earmark.convert, folder / f"out.{kind}"))
    subtitles, feature = folder / "out.srt", "convert srt to vtt"
    watch.command(feature, "convert", subtitles, "--format", "vtt")
    watch.api(feature, lambda: earmark.render(earmark.convert(subtitles), "vtt"))
    watch.peer_script(feature, "pysubs2", "peers.py", "subtitles", subtitles)
    edited = earmark.convert(subtitles).map_words(lambda w: replace(w, text="TERM") if w.text == "QUARTER" else w)
    watch.api("write the same cues, corrected", lambda: earmark.render(edited, "srt"))


def transcript_page(watch, page):
    with browser_tab() as tab:
        watch.shown("transcript page: open", tab, lambda: tab.goto(page.as_uri()), "main")
        for feature, key in (("next mark", "n"), ("change the marks", "m")):
            watch.shown(f"transcript page: {feature}", tab, partial(tab.keyboard.press, key), "main")


def scoring(watch, folder, calls):
    """With times and confidences, and then as plain text with a line for each call, which jiwer can score too."""
    said = written(folder / "said.stm", "".join(reference_of(call).read_text("utf-8") for call in calls))
    heard = written(folder / "heard.ctm", "".join(call.read_text("utf-8") for call in calls))
    watch.api("score STM and CTM", lambda: earmark.score(said, heard))
    watch.command("score STM and CTM", "score", said, heard)
    texts = [
        written(path.with_suffix(".txt"), "".join(f"{own.text}\n" for own in earmark.convert_all(path).values()))
        for path in (said, heard)
    ]
    watch.command("score plain text", "score", *texts)
    watch.api("score plain text", lambda: earmark.score(*texts))
    watch.peer_script("score plain text", "jiwer", "peers.py", "score", *texts)


def run(watch, folder):
    watch.command("`--help`", "--help")
    writing(watch, folder, joined_calls(folder, watch.scale))
    reading(watch, folder)
    transcript_page(watch, folder / "out.html")
    scoring(watch, folder, CALLS[: watch.scale])
    watch.command("vocabulary, from prose", "vocabulary", folder / "said.txt")
    watch.api("vocabulary, from prose", lambda: earmark.read_vocabulary(folder / "said.txt"))
