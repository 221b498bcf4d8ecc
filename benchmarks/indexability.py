"""The indexability paper's experiment and the queue's simulation, through `earmark archive evaluate`'s own code.

    python benchmarks/indexability.py FOLDER [strong strong-14 weak unscored squad-clean squad-noisy piaf]

The pages are written in FOLDER. `piaf` needs what `benchmarks/recordings.py FOLDER` made.
"""

import gzip
import json
import shutil
import sys
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import DATA, row
from names import numbers_of

from earmark import Archive
from earmark.evaluation.indexability.experiment import read_queries, with_references
from earmark.evaluation.indexability.perceptron import distortion, rms
from earmark.evaluation.indexability.report import write_page, write_summary
from earmark.evaluation.indexability.truth import Truth

TEST = DATA / "archive" / "earnings21" / "test"
WORST = "4346923"  # `strong` gives no words for much of this call, and `strong-14` leaves it out
SQUAD = DATA / "archive" / "spoken-squad"
CHECKS = 0, 10, 30, 100  # passages


def squad(folder, condition):
    """Spoken-SQuAD has no times or confidences: each paragraph becomes an STM segment at a nominal pace."""
    with gzip.open(SQUAD / f"{condition}.jsonl.gz", "rt", encoding="utf-8") as file:
        paragraphs = list(map(json.loads, file))
    for part, field in (("heard", "hypothesis"), ("said", "reference")):
        (folder / part).mkdir(parents=True, exist_ok=True)
        for number, (_, article) in enumerate(groupby(paragraphs, lambda paragraph: paragraph["doc"])):
            clock, lines = 0.0, []
            for paragraph in article:
                start, clock = clock, clock + 0.38 * len(paragraph["hypothesis"].split())
                text = " ".join(paragraph[field].replace("{", "").split())
                lines.append(f"{number} A - {start:.2f} {clock:.2f} <o> {text}\n")
            (folder / part / f"{number}.stm").write_text("".join(lines), encoding="utf-8")
    return folder / "heard", folder / "said", SQUAD / "queries.jsonl.gz", "en"


def after_checks(path, said, queries):
    """The stored predictions' error as a simulated archivist follows the queue, on the segments that stay unchecked."""
    with TemporaryDirectory() as folder, Archive(shutil.copy(path, folder)) as archive:
        recordings = with_references(archive.store, said)
        true = Truth(recordings, queries and read_queries(queries)).outcome.indexability
        numbers = [number for recording in recordings for number in numbers_of(archive, recording)]
        words = dict(zip(numbers, (words for recording in recordings for words in recording.said), strict=True))
        stored, seconds = {}, 0
        for count in range(CHECKS[-1] + 1):
            if count in CHECKS:
                lines = (
                    line for r in archive.store.recordings.with_text() for line in archive.store.segments.lines(r.id)
                )
                values = {line.segment: line.indexability for line in lines}
                stored[count, seconds] = np.array([values[number] for number in numbers])
            (item,) = archive.queue(np.inf, 1)
            archive.correct(item, " ".join(w.text for w in words[item.segment] if item.start <= w.start <= item.end))
            true[numbers.index(item.segment)], seconds = np.nan, seconds + item.effort
    known = np.isfinite(true)
    row("Passages checked", "Minutes", "RMS", "D", "Mean predicted", "Mean true")
    for (count, seconds), values in stored.items():
        pair = values[known], true[known]
        figures = rms(*pair), distortion(*pair), *map(np.mean, pair)
        row(count, f"{seconds / 60:.1f}", *(f"{100 * figure:.1f}" for figure in figures))


def main(folder, names):
    for name in names or ("strong", "strong-14", "weak", "unscored", "squad-clean", "squad-noisy", "piaf"):
        if name == "piaf":
            questions = DATA / "archive" / "french" / "piaf-queries.jsonl.gz"
            heard, said, queries, language = folder / name / "audio", folder / name / "reference", questions, "fr"
        elif name.startswith("squad"):
            heard, said, queries, language = squad(folder / name, name.partition("-")[2])
        else:
            heard = [
                path
                for path in sorted((TEST / name.partition("-")[0]).iterdir())
                if name != "strong-14" or path.stem != WORST
            ]
            said, queries, language = TEST / "reference", None, "en"
        with Archive(folder / f"{name}.earmark", create=True) as archive:
            archive.add(heard, language)
            result = archive.evaluate(said, queries, simulate=not name.startswith("squad"))
        (folder / f"{name}.html").write_text(write_page(result, name), encoding="utf-8")
        print(f"## {name}\n{write_summary(result)}", flush=True)
        after_checks(folder / f"{name}.earmark", said, queries)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
