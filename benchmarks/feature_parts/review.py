"""The review page: four earnings calls, an upload of 50 MB, and a job of 30 s of speech."""

import time
from functools import partial

from common import request_to

import earmark
from feature_parts.archives import MISHEARD, NAME, QUERY
from feature_parts.inputs import CALLS, talk
from feature_parts.stopwatch import ask, browser_tab, fetch


def in_browser(watch, link):
    with browser_tab() as tab:

        def view(feature, name, selector):
            watch.shown(f"review: {feature}", tab, lambda: tab.goto(f"{link.partition('#')[0]}#/{name}"), selector)

        watch.shown("review: load the page", tab, lambda: tab.goto(link), "tbody tr")
        view("search", f"search?query={QUERY}", ".hits")
        view("open the queue", "queue", ".editor")
        view("search by sound", f"search?query={MISHEARD}", ".hits")
        view("open a recording at its end", f"recording?name={NAME}&time=3000", "li:focus .said")
        watch.shown("review: open its editor", tab, lambda: tab.keyboard.press("Enter"), ".editor")
        watch.shown("review: type a letter", tab, lambda: tab.keyboard.type("x"), ".editor")


def timed_request(watch, link, feature, request, body=None, **query):
    return watch.page(f"review: {feature}", lambda: ask(link, request, body, **query))


def edit(link):
    item = ask(link, "queue")["items"][0]
    return {"edits": [item | {"replacement": f"{item['text']} indeed"}]}


def editing(watch, link):
    timed, wanted = partial(timed_request, watch, link), {"find": "quarter", "replacement": "term"}
    timed("save", "correct", edit(link))
    count = timed("preview a replacement", "replacements", **wanted)["count"]
    made = timed("replace", "replace", wanted | {"count": count})["correction"]
    timed("undo that", "undo", {"correction": made["number"]})
    turn = {"speaker": "A", "passages": [{"start": 0, "end": 60}]}
    timed("reassign a turn", "speakers/reassign", turn | {"recording": NAME})
    timed("rename a speaker", "speakers/rename", {"recording": NAME, "names": {"A": "Anne"}})
    for kind in ("docx", "srt"):
        watch.page(f"review: download {kind}", partial(fetch, request_to(link, "download", name=NAME, format=kind)))
    timed("remove a recording", "remove", {"recording": NAME, "force": True})


def uploading(watch, link, audio):
    timed = partial(timed_request, watch, link)
    large = timed("upload", "upload", bytes(50_000_000 * watch.scale), name="video.mp4")
    ask(link, "upload/discard", {"upload": large["upload"]})

    def wait_until(reached):
        while not reached(job := ask(link, "jobs")["jobs"][-1]):
            assert job["state"] != "failed", job
            time.sleep(0.05)

    def transcribe():
        ask(link, "jobs", {"uploads": [ask(link, "upload", audio.read_bytes(), name=audio.name)["upload"]]})
        wait_until(lambda job: job["state"] == "running")
        timed("search, beside a job", "search", query=QUERY)
        timed("save, beside a job", "correct", edit(link))
        wait_until(lambda job: job["state"] == "done")

    watch.page("review: upload speech and transcribe it", transcribe)


def run(watch, folder):
    with earmark.Archive(folder / "archive", create=True) as archive:
        archive.add(CALLS[: 4 * watch.scale])
    with watch.serving("review", folder / "archive") as link:
        in_browser(watch, link)
        editing(watch, link)
        uploading(watch, link, talk(folder, 30 * watch.scale)[0])
