"""The archive's commands and methods: four earnings calls. One call is evaluated against its reference."""

import sqlite3
from contextlib import closing
from functools import partial

import earmark
from feature_parts.inputs import CALLS, EARNINGS, written

NAME, QUERY, MISHEARD = CALLS[0].stem, "free cash flow", "Ponton"


def both(watch, archive, name, arguments, work, **options):
    """The command and the method each have an archive of their own, so a change is made once in each."""
    feature = f"archive {name}"
    watch.command(feature, "archive", name.split(",")[0], archive.store.path.with_name("command"), *arguments)
    return watch.api(feature, work, **options)


def reading(watch, archive, folder):
    timed, names = partial(both, watch, archive), [recording.name for recording in archive.recordings()]
    timed("search", [QUERY, "--exact"], lambda: archive.search(QUERY, exact=True))
    with closing(sqlite3.connect(":memory:")) as peer:
        peer.execute("CREATE VIRTUAL TABLE peer USING fts5(text, tokenize = porter)")
        texts = ((segment.text,) for name in names for segment in archive.transcript(name).segments)
        peer.executemany("INSERT INTO peer VALUES (?)", texts)
        select = "SELECT snippet(peer, 0, '[', ']', '…', 20) FROM peer WHERE peer MATCH ? ORDER BY rank LIMIT 20"
        watch.peer("archive search", "FTS5", lambda: peer.execute(select, [QUERY.replace(" ", " OR ")]).fetchall())
    hits = timed("search, by sound", [MISHEARD], lambda: archive.search(MISHEARD))
    assert any(hit.match == "sound" for hit in hits)
    timed("queue", ["--minutes", 30], lambda: archive.queue(30))
    timed("list", [], archive.recordings)
    timed("export", ["-o", folder / "out"], lambda: list(map(archive.export, names)))


def changing(watch, archive, folder):
    timed = partial(both, watch, archive, repeatable=False)
    places = partial(archive.replacements, "quarter", "term")
    timed("replace, previewing", ["quarter", "term"], places)
    made = timed("replace", ["quarter", "term", "--apply"], lambda: archive.replace(places()))
    timed("history", [], archive.history)
    timed("names", [], archive.names)
    timed("undo", [made.number], lambda: archive.undo(made))
    timed("reassign", [NAME, 0, 60, "A"], lambda: archive.reassign(NAME, earmark.Stretch(0, 60), "A"))
    timed("rename-speaker", [NAME, "A", "Anne"], lambda: archive.rename_speaker(NAME, "A", "Anne"))
    timed("speakers", [NAME], lambda: archive.speakers(NAME))
    for path in (folder / "command", folder / "method"):
        with earmark.Archive(path) as each:
            each.reassign(NAME, earmark.Stretch(60, 120), "B")
    timed("merge-speakers", [NAME, "B", "Anne"], lambda: archive.merge_speakers(NAME, "B", "Anne"))
    watch.api("archive: correct, and get offers", lambda: archive.offers(archive.correct(archive.queue(1)[0], "Monro")))
    timed("predict", [], archive.predict)
    audio = [written(folder / f"{own.name}.wav", "") for own in archive.recordings()]  # named files are not opened
    timed("relink", audio, lambda: archive.relink(audio))
    timed("remove", [NAME, "--force"], lambda: archive.remove(NAME, force=True))


def run(watch, folder):
    with earmark.Archive(folder / "evaluated", create=True) as archive:  # first, so that Numba has compiled
        archive.add(CALLS[: watch.scale])
        references = EARNINGS / "test" / "reference"
        options = references, "--no-simulate", "-o", folder / "report.html"
        watch.api("archive evaluate", lambda: archive.evaluate(references, simulate=False))
        watch.command("archive evaluate", "archive", "evaluate", archive.store.path, *options)
    calls = CALLS[: 4 * watch.scale]
    with earmark.Archive(folder / "method", create=True) as archive:
        both(watch, archive, "add", calls, lambda: archive.add(calls), repeatable=False)
        both(watch, archive, "add, again", calls, lambda: archive.add(calls))
        reading(watch, archive, folder)
        changing(watch, archive, folder)
