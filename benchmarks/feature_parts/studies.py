"""The reading study: 20 scripted participants. The example is prepared once by the command, and once by the API."""

from contextlib import closing
from functools import partial
from pathlib import Path

import earmark
from earmark.study.sessions import Sessions
from feature_parts.stopwatch import ask

PLAN = Path(__file__).parents[2] / "examples" / "study" / "plan.toml"


def take_part(path, participants):
    with closing(Sessions(path)) as sessions:
        for participant in range(participants):
            key = sessions.join("")
            for number, text in enumerate(sessions.design.texts):
                sessions.start(key, number)
                sessions.save(key, number, 1, text.heard[participant % 40 :], [])
                sessions.finish(key, number)
                sessions.rate(key, number, 3, 3)


def run(watch, folder):
    path, report = folder / "study", folder / "report.html"
    if watch.scale == 1:
        watch.command("study prepare", "study", "prepare", PLAN, "-o", path)
    else:
        watch.api("study prepare", lambda: earmark.prepare_study(PLAN, path))
    take_part(path, 20 * watch.scale)
    watch.command("study report", "study", "report", path, "-o", report)
    watch.api("study report", lambda: earmark.report_study(path, report, overwrite=True))
    with watch.serving("study", "serve", path) as link:
        step = watch.page("study: join", lambda: ask(link, "join", {"consent": True})) | {"text": 0}
        for feature, request, body in (
            ("open a text", "start", step),
            ("save", "save", step | {"revision": 1, "rewritten": "a word", "answers": []}),
            ("withdraw", "withdraw", step),
        ):
            watch.page(f"study: {feature}", partial(ask, link, request, body))
