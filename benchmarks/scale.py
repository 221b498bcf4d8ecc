"""Archives at scale: true indexability, adding 1,000 hours, the review page on them, and searching a million segments.

    python benchmarks/scale.py FOLDER [truth add page change search fts5]

Large archives are copies of Earnings-21's `strong` transcripts. Each copy renames the rare words, so that the
vocabulary grows as in a real archive. `upgrade` is a further part, for the FOLDER where release 0.2.0 ran `add`.
"""

import gc
import json
import re
import shutil
import sqlite3
import sys
import time
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import replace
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import numba
import numpy as np
from common import DATA, EARMARK, request_to, row, serving, timed

from earmark import Archive, convert
from earmark.archive.documents import tokens_in
from earmark.archive.ingest.cutting import as_documents
from earmark.archive.ingest.packed import Packed
from earmark.archive.ingest.recordings import store_recordings
from earmark.archive.search.index import Index
from earmark.archive.search.sounds import sound_entries
from earmark.archive.storage.files import SourceFile
from earmark.archive.storage.packing import pack
from earmark.archive.storage.positions import positions_of
from earmark.archive.storage.store import Store
from earmark.evaluation.indexability import subsets
from earmark.evaluation.indexability.retrieval import Retrieval, known_item_queries
from earmark.evaluation.scoring.trials import read_references
from earmark.formats.nist.common import first_choice
from earmark.system.processes import GC_THRESHOLD
from earmark.text.terms import analyse

EARNINGS = DATA / "archive" / "earnings21"
CALLS = sorted(EARNINGS.glob("*/strong/*.ctm"))


def suffix(copy):
    return "".join("bdfgklmnpr"[int(digit)] + "o" for digit in str(copy)) if copy else ""


def sampled_queries(count):
    documents = [tokens_in(s.words, "en") for call in CALLS for s in as_documents(convert(call)).segments]
    queries = [" ".join(term[3:] for term in query.terms) for query in known_item_queries(documents, count, seed=1)]
    phrases = [" ".join(token.text for token in tokens[3:6]) for tokens in documents[:: 10 * len(documents) // count]]
    return np.random.default_rng(0).permutation(queries + [f'"{phrase}"' for phrase in phrases]).tolist()


def spread_of(seconds):
    return [f"{1000 * value:.0f} ms" for value in np.quantile(seconds, [0.5, 0.95, 1])]


def truth(_):
    """From the words of the 8,120 reference segments, analysis included, and of their hypotheses."""
    said, heard = [], []
    for call in CALLS:
        (reference,) = read_references(call.parents[1] / "reference" / f"{call.stem}.stm", "en").values()
        words = convert(call).words
        cuts = np.searchsorted([word.middle for word in words], [s.end for s in reference.segments])
        said += [first_choice(segment.text) for segment in reference.segments]
        heard += [part.tolist() for part in np.split(np.array([word.text for word in words]), cuts[:-1])]
    counts = Counter(word.lower() for words in said for word in words)
    for copies in (1, 1, 10, 30):  # the first run loads the compiled code
        texts = [
            [[w + suffix(c) * (counts[w.lower()] < 3) for w in words] for c in range(copies) for words in side]
            for side in (said, heard)
        ]
        began = time.perf_counter()
        references, hypotheses = ([analyse(words, "en") for words in side] for side in texts)
        analysed = time.perf_counter() - began
        queries = known_item_queries(references, 63_000 * copies)
        began = time.perf_counter()
        (retrieval := Retrieval(references, queries)).compare(hypotheses)
        ranked, table = time.perf_counter() - began, retrieval._scores(*retrieval._count(references))
        sizes, tree = np.diff(table.row_bounds), subsets._SubsetTree.of(retrieval._rankings, table.width)
        read, most = cells_read(table, tree) / len(sizes), np.mean(sizes * (sizes**2 + 5) / 6)
        row(
            f"{len(references):,} segments, {len(queries):,} queries",
            f"analysis {analysed:.2f} s",
            f"ranking {ranked:.2f} s",
            f"{read:,.0f} scores read for each segment, of at most {most:,.0f}",
        )


@numba.njit
def cells_read(table, tree):
    """Count the work of one walk down the tree. At most, it reads a cell for each subset of a segment's terms."""
    waiting, slots, count = [(0, np.full(1, -1), np.zeros(1))], np.full(table.width, -1), len(table.rows)
    while waiting:
        subset, cells, _ = visit = waiting.pop()
        if tree.children[subset] < tree.children[subset + 1]:
            count += (table.row_bounds[table.rows[cells] + 1] - cells - 1).sum() if subset else 0
            subsets._add_children(table, tree, visit, slots, waiting)
    return count


def write_calls(folder, hours):
    texts = [call.read_text(encoding="utf-8") for call in CALLS]
    counts = Counter(line.split()[4] for text in texts for line in text.splitlines())
    texts = [re.sub(r"(?<= )[a-z]+(?= \S+$)", lambda w: w[0] + "\0" * (counts[w[0]] < 3), t, flags=re.M) for t in texts]
    folder.mkdir(parents=True, exist_ok=True)
    number = 0
    while hours > 0:
        text = texts[number % len(texts)]
        (folder / f"{number}.ctm").write_text(text.replace("\0", suffix(number // len(texts))), encoding="utf-8")
        hours, number = hours - float(text.splitlines()[-1].split()[2]) / 3600, number + 1


def add(folder):
    write_calls(folder / "calls", 1000)
    (archive := folder / "1000h.earmark").unlink(missing_ok=True)
    shutil.rmtree(f"{archive}-index", ignore_errors=True)
    run = timed(*EARMARK, "archive", "add", archive, folder / "calls")
    row(
        "Adding 1,000 hours",
        f"{run.seconds:.0f} s",
        f"{run.megabytes:.0f} MB",
        f"{archive.stat().st_size >> 20} MB on disk",
    )
    row("Adding them again", f"{timed(*EARMARK, 'archive', 'add', archive, folder / 'calls').seconds:.1f} s")


def change(folder):
    """After `add`. Both erase text, so the index is built again and the file is rewritten."""
    archive, call = folder / "1000h.earmark", folder / "calls" / "3.ctm"
    with Archive(archive) as opened:
        for segment in {hit.segment for hit in opened.search("quarter", 10_000) if hit.recording == "3"}:
            opened.correct(entry := opened.segment(segment), entry.text.replace("quarter", "term"))
    call.write_text(call.read_text(encoding="utf-8").replace(" the ", " a ", 1), encoding="utf-8")
    row("Merging a changed file", f"{timed(*EARMARK, 'archive', 'add', archive, call).seconds:.1f} s")
    row("Removing a recording", f"{timed(*EARMARK, 'archive', 'remove', archive, '4', '--force').seconds:.1f} s")


def upgrade(folder):
    run = timed(*EARMARK, "archive", "list", folder / "1000h.earmark")
    row("Upgrading 1,000 hours", f"{run.seconds:.0f} s", f"{run.megabytes:.0f} MB")


WAIT = """async ([act, selector]) => {
  const [before, began] = [document.querySelector(selector), performance.now()];
  await new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`${act} did not change ${selector}`)), 20000);
    const changed = () => (document.querySelector(selector) ?? before) !== before;
    const watcher = new MutationObserver(() => changed() && resolve(watcher.disconnect()));
    watcher.observe(document.body, { childList: true, subtree: true, attributes: true });
    if (act.startsWith("#/")) location.hash = act;
    else document.querySelector(act).click();
  });
  document.body.getBoundingClientRect();
  return (performance.now() - began) / 1000;
}"""


def page(folder, name="1000h.earmark"):
    """In Chromium, from the click to the laid-out answer. The browser and the server share the machine."""
    from playwright.sync_api import sync_playwright

    times, queries = defaultdict(list), sampled_queries(25)
    with Archive(folder / name) as archive:
        longest = max(archive.recordings(), key=lambda recording: recording.seconds).name
    with serving("review", folder / name) as link, sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.goto(link)
        tab.goto(f"{link.partition('#')[0]}#/history")

        def act(label, action, selector):
            tab.wait_for_timeout(800 if action.startswith(".editor") else 150)  # a new editor ignores early clicks
            times[label].append(tab.evaluate(WAIT, [action, selector]))

        for query in queries:
            act("Overview", "#/overview", "tbody")
            act("Search", f"#/search?{urlencode({'query': query})}", "h1")
            act("Open the longest recording", f"#/recording?name={longest}&time=3000", ".lines")
            act("Open the queue", "#/queue", ".card")
            act("Confirm, and show the next", ".editor .primary", ".card")
            act("Undo", "#news button", ".card")
            words = tab.locator("textarea").input_value().split()
            tab.locator("textarea").fill(" ".join(words[:-1] + [f"{word.title()}er" for word in words[-1:] or ["yes"]]))
            act(
                "Save, and show offers or the next",
                ".editor .primary",
                "dialog[open] ul, body:not(:has(dialog[open])) .card",
            )
            tab.keyboard.press("Escape")
            act("History", "#/history", ".hits")
    for label, seconds in times.items():
        row(label, *spread_of(seconds))


def renamed(row, forecast, rare, copy):
    """A segment and its forecast, with an ending on its rare words."""
    if not copy or rare.isdisjoint(row.written.split()):
        return row, forecast

    def with_endings(text):
        return " ".join([item + ending * (item.rpartition(":")[2] in rare) for item in text.split()])

    ending, words = suffix(copy), json.loads(row.original)
    wrong = (positions := positions_of(forecast))["wrong"][positions["spoken"]].tolist()
    texts = with_endings(" ".join(word[0] for word in words)).split()
    columns = {column: with_endings(getattr(row, column)) for column in ("tokens", "terms", "written")}
    original = pack([[text, *word[1:]] for text, word in zip(texts, words, strict=True)])
    entries = " ".join(sound_entries(texts, wrong, "en"))
    return row._replace(original=original, **columns), forecast._replace(guess_entries=entries)


def write_million(folder):
    """The calls are predicted once, and their copies take the same predictions."""
    with Archive(folder / "calls.earmark", create=True) as archive:
        archive.add(CALLS, "en")
        store, calls = archive.store, []
        for call in CALLS:
            numbers = store.segments.originals(store.recordings.id_of(call.stem))
            calls.append((Packed.of(as_documents(convert(call))), list(map(store.forecasts.find, numbers))))
    counts = Counter(token for call, _ in calls for own in call.rows for token in own.written.split())
    rare = {token for token, count in counts.items() if count < 3}
    with closing(Store(folder / "million.earmark", create=True, durable=False)) as store:
        for copy in range(-(-1_000_000 // sum(len(call.rows) for call, _ in calls))):
            for number, (call, forecasts) in enumerate(calls):
                pairs = [renamed(*pair, rare, copy) for pair in zip(call.rows, forecasts, strict=True)]
                source = SourceFile(Path(f"{copy}-{number}"), 0, 0, "")
                (name,) = store_recordings(store, source, [replace(call, rows=[own for own, _ in pairs])]).recordings
                segments = store.segments.originals(recording := store.recordings.id_of(name))
                own = [forecast._replace(segment=n) for n, (_, forecast) in zip(segments, pairs, strict=True)]
                store.forecasts.replace(recording, own)
        store.change("UPDATE recordings SET forecast_among = 1")
        Index(store).searcher()


def missed_names(count):
    """Names that the references have and the transcripts lack, so that every hit is a guess. Some have two words."""
    written = {line.split()[4] for call in CALLS for line in call.read_text(encoding="utf-8").splitlines()}
    text = " ".join(path.read_text(encoding="utf-8") for path in sorted(EARNINGS.glob("*/reference/*.stm")))
    names = {n for n in re.findall(r"(?<=[a-z,] )(?:[A-Z]\w+ )?[A-Z]\w+", text) if n.split()[-1].lower() not in written}
    return [
        f'"{name}"' if " " in name else name for name in np.random.default_rng(0).permutation(sorted(names))[:count]
    ]


def search(folder):
    if not (path := folder / "million.earmark").exists():
        write_million(folder)
    for name in ("calls", "million"):
        size = sum(file.stat().st_size for file in (folder / f"{name}.earmark-index").rglob("*"))
        row(f"The index of {name}.earmark", f"{size / 1e6:.1f} MB")
    kinds, times = {"sampled queries": sampled_queries(1000), "missed names": missed_names(500)}, defaultdict(list)
    with serving("review", path) as link, closing(HTTPConnection(link.split("/")[2])) as server:
        for kind, query in ((kind, query) for kind, queries in kinds.items() for query in queries):
            began = time.perf_counter()
            server.request("GET", "/" + request_to(link, "search", query=query).split("/", 3)[3])
            assert server.getresponse().read().startswith(b'{"hits"')
            times[f"In the server, {kind}"].append(time.perf_counter() - began)
    for kind, queries in kinds.items():
        runs = (timed(*EARMARK, "archive", "search", path, query, "--json") for query in queries[:20])
        times[f"As a command, {kind}"] = [run.seconds for run in runs]
    for label, seconds in times.items():
        row(label, *spread_of(seconds))


def fts5(folder):
    """The peer, after `search`: SQLite's own index of the same terms, ranking alone."""
    path, queries, times = folder / "million.earmark", sampled_queries(1000), defaultdict(list)
    with closing(sqlite3.connect("")) as peer:
        peer.execute("ATTACH ? AS archive", (str(path),))
        peer.execute("CREATE VIRTUAL TABLE peer USING fts5(terms, content = '')")
        peer.execute("INSERT INTO peer (rowid, terms) SELECT id, replace(terms, 'en:', '') FROM archive.segments")
        for query in [query for query in queries if '"' not in query][:150]:
            began, words = time.perf_counter(), " OR ".join(f'"{word}"' for word in query.split())
            peer.execute("SELECT rowid FROM peer WHERE peer MATCH ? ORDER BY rank LIMIT 20", (words,)).fetchall()
            times["FTS5, ranking alone"].append(time.perf_counter() - began)
    for label, seconds in times.items():
        row(label, *spread_of(seconds))


if __name__ == "__main__":
    gc.set_threshold(GC_THRESHOLD)  # as the command does
    for part in sys.argv[2:] or ("truth", "add", "page", "change", "search", "fts5"):
        globals()[part](Path(sys.argv[1]))
