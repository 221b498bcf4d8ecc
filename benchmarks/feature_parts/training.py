"""The `train` commands: 100,000 words of Wikipedia, an earnings call, and 4 clips in each of two languages."""

from common import DATA, clips

import earmark
from earmark.system.files import read_text
from feature_parts.inputs import CALLS, EARNINGS, written


def manifest(folder, count):
    chosen = [clip for name in ("train-en", "train-fr") for clip in clips(name)[:count]]
    lines = (f"{clip.audio.resolve()}\t{clip.language}\t{clip.text}\n" for clip in chosen)
    return written(folder / "clips.tsv", "audio\tlanguage\ttext\n" + "".join(lines))


def run(watch, folder):
    prose = read_text(DATA / "background" / "en-wikipedia.txt.xz")[: 600_000 * watch.scale]
    with earmark.Archive(folder / "archive", create=True) as archive:
        archive.add(CALLS[: watch.scale])
    for model, *inputs in (
        ("background", written(folder / "prose.txt", prose)),
        ("indexability", folder / "archive", EARNINGS / "test" / "reference"),
        ("lock", manifest(folder, 4 * watch.scale)),
    ):
        watch.command(f"train {model}", "train", model, *inputs, "-o", folder / f"{model}.npz")
