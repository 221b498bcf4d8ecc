"""Mangled files of every format that we parse, in a process with capped memory and time.

EARMARK_FUZZ sets the number of cases for a longer run.
"""

import os
import pickle
import subprocess
import sys
from pathlib import Path

from test_lattice_files import LATTICES, SPHINX
from test_nist_speakers import RTTM
from test_readers import DOCUMENTS, TEXTS
from test_tiers import TIERED

TYPED = [
    "Interview\nDate: 3 May 1998\n\n[00:01:02] Ann Lee: Were you born here? [laughs]\n[00:01:05] Marie: Yes, in 1921.\n",
    "start,end,speaker,text\n0.5,2,Ann,Were you born here?\n2,3.5,Marie,Yes.\n",
    "Term,Sounds like\nSiobhán,shivawn\nZAGG,\n",
    "<html><p>In that year we met <b>Siobhan</b> Achterberg&#46;</p>",
]
CHILD = r"""
import json, logging, os, pickle, random, re, resource, signal, sys
from pathlib import Path
import earmark
from earmark.alignment.script import read_script
from earmark.evaluation.indexability.experiment import read_queries
from earmark.evaluation.scoring.manifest import read_manifest
from earmark.study.plan import read_plan
from earmark.evaluation.scoring.trials import read_hypotheses, read_references

logging.disable()
samples, count = pickle.load(sys.stdin.buffer)
samples, rng, path = [s if isinstance(s, str) else json.dumps(s) for s in samples], random.Random(0), Path("case")
odd = ["nan", "inf", "-1", "1e308", "9" * 400, "0", "", "{", "[" * 3000, "null", "true", "\0", "\n", "<", '"', "\\ud800", "3599999", "0.00001"]
archive = earmark.Archive("archive", create=True)
path.write_text("a A 0 1 river 0.5")
archive.add(path)
held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() if sys.platform == "linux" else 1 << 40
resource.setrlimit(resource.RLIMIT_AS, (held + (2 << 30),) * 2)
for case in range(count):
    parts = re.split(r'([\s:=,"]+)', rng.choice(samples))
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(parts))
        parts[at : at + 1] = rng.choice([[rng.choice(odd)], [rng.choice(odd)], [], [rng.choice(parts)], parts[at : at + 9] * 40])
        parts = parts or [""]
    path.write_text("".join(parts), encoding="utf-8")
    signal.alarm(20)
    for read in (
        lambda: [earmark.render_bytes(t, kind) for t in earmark.convert_all(path).values() for kind in ("srt", "json", "text", "rttm", "docx", "csv", "eaf", "textgrid")],
        lambda: read_references(path, None), lambda: read_hypotheses(path, None), lambda: read_manifest(path),
        lambda: case % 5 == 1 and earmark.score(path, path), lambda: read_plan(path), lambda: read_queries(path),
        lambda: case % 5 == 2 and earmark.read_vocabulary(path, "en"), lambda: case % 5 == 3 and read_script(path, "en"),
        lambda: case % 5 or [archive.confirm(item) for _ in archive.add(path) for item in archive.queue(1, 1)],
    ):
        try:
            read()
        except earmark.EarmarkError:
            pass
print("survived", count)
"""


def test_no_mangled_file_crashes_hangs_or_fills_the_memory(tmp_path, examples):
    tables = ["audio\ttext\na.wav\tone two\n", "one { two / @ } (name)\n", '{"query": "one"}\n']
    plan = Path(examples, "study", "plan.toml").read_text(encoding="utf-8")
    samples = [*DOCUMENTS.values(), *TEXTS.values(), *LATTICES.values(), SPHINX, RTTM, *TIERED, *TYPED, *tables, plan]
    job = pickle.dumps((samples, int(os.environ.get("EARMARK_FUZZ", 600))))
    done = subprocess.run([sys.executable, "-c", CHILD], input=job, cwd=tmp_path, capture_output=True, check=False)
    assert b"survived" in done.stdout, (done.stderr.decode()[-1500:], (tmp_path / "case").read_text("utf-8")[:1500])
