"""The quick `train` commands: 100,000 words of Wikipedia, and the first ten minutes of four earnings calls."""

from common import DATA

import earmark
from earmark.system.files import read_text
from feature_parts.inputs import CALLS, reference_of, written


def beginning(path, start_column, folder):
    lines = path.read_text(encoding="utf-8").splitlines(keepends=True)
    folder.mkdir(exist_ok=True)
    written(folder / path.name, "".join(line for line in lines if float(line.split()[start_column]) < 600))


def run(watch, folder):
    prose = read_text(DATA / "background" / "en-wikipedia.txt.xz")[: 600_000 * watch.scale]
    for call in CALLS[: 4 * watch.scale]:
        beginning(call, 2, folder / "heard")
        beginning(reference_of(call), 3, folder / "said")
    with earmark.Archive(folder / "archive", create=True) as archive:
        archive.add(folder / "heard")
    for model, *inputs in (
        ("background", written(folder / "prose.txt", prose)),
        ("indexability", folder / "archive", folder / "said"),
    ):
        watch.command(f"train {model}", "train", model, *inputs, "-o", folder / f"{model}.npz")
