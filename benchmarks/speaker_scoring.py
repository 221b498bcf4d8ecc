"""`earmark score` beside pyannote.metrics, on random turns and on real references. Needs pyannote.metrics."""

import random
import tempfile
import time
import warnings
from collections import Counter
from pathlib import Path

from common import DATA, row
from pyannote.core import Annotation, Segment
from pyannote.database.util import load_rttm, load_stm
from pyannote.metrics.diarization import DiarizationErrorRate
from scipy.optimize import linear_sum_assignment

import earmark

PARTS = {"missed_speech": "missed detection", "false_alarm": "false alarm", "speaker_confusion": "confusion"}


def annotation_of(turns):
    found = Annotation("talk")
    for track, (speaker, start, end) in enumerate(turns):
        found[Segment(round(start, 3), round(end, 3)), track] = speaker
    return found.support()  # pyannote.metrics would count twice a speaker whose own turns overlap


def random_turns(rng, speakers, count):
    """Turns of 3 s on average, with pauses and overlaps between them."""
    turns, clock = [], 1.0
    for _ in range(count):
        start = max(0, clock + rng.uniform(-1.2, 1.2))
        clock = start + 0.1 + rng.expovariate(1 / 2.9)
        turns.append((f"s{rng.randrange(speakers)}", start, clock))
    return annotation_of(turns)


def damaged(rng, reference):
    """A simulated hypothesis: turns are moved, dropped and given to other speakers."""
    labels = [*reference.labels(), "extra"]
    return annotation_of(
        (
            f"h-{rng.choice(labels) if rng.random() < 0.3 else label}",
            start,
            start + turn.duration * rng.uniform(0.6, 1.3),
        )
        for turn, _, label in reference.itertracks(yield_label=True)
        if rng.random() > 0.1 and (start := max(0.001, turn.start + rng.gauss(0, 0.3)))
    )


def saved(annotation, path):
    path.write_text(annotation.to_rttm())
    return path


def wrong_words(reference, words):
    """The share of words with the wrong speaker, from pyannote's own view of who speaks during each."""
    during = [(label, reference.crop(span).labels()) for span, label in words]
    counts = Counter((label, speaker) for label, speakers in during for speaker in speakers)
    table = [[counts[label, speaker] for speaker in reference.labels()] for label in dict(during)]
    right = sum(table[label][speaker] for label, speaker in zip(*linear_sum_assignment(table, True), strict=True))
    return 1 - right / sum(bool(speakers) for _, speakers in during)


def compare(name, cases, folder, *, with_words=True):
    """Print the largest differences over the cases, each a reference's file and its turns as pyannote reads them."""
    rng, worst, worst_words, seconds = random.Random(0), 0.0, None, [0.0, 0.0]
    for path, reference in cases:
        hypothesis = saved(damaged(rng, reference), folder / "hypothesis.rttm")
        heard = next(iter(load_rttm(hypothesis).values()), Annotation())
        for collar in (0, 0.25):
            began = time.process_time()
            theirs = DiarizationErrorRate(collar=2 * collar)(reference, heard, detailed=True)
            between = time.process_time()
            if theirs["total"]:
                ours = earmark.score(path, hypothesis, collar=collar).as_json()
                differences = [ours[key] - theirs[part] / theirs["total"] for key, part in PARTS.items()]
                worst = max(worst, *map(abs, differences), abs(ours["der"] - theirs["diarization error rate"]))
            seconds = [seconds[0] + between - began, seconds[1] + time.process_time() - between]
        turns = heard.itertracks(yield_label=True)
        words = [(Segment(t.start + 0.0005, t.start + 0.3005), label) for t, _, label in turns if with_words]
        if any(reference.crop(span) for span, _ in words):
            lines = (f"talk A {span.start:.4f} 0.3 word NA lex {label}\n" for span, label in words)
            (folder / "words.ctm").write_text("".join(lines))
            ours = earmark.score(path, folder / "words.ctm").figures["wrong_speaker"].value
            worst_words = max(worst_words or 0, abs(ours - wrong_words(reference, words)))
    words = "" if worst_words is None else f"{worst_words:.0e}"
    row(name, len(cases), f"{worst:.0e}", words, *(f"{total / 2:.2f}" for total in seconds))


def made_up(folder, name, references):
    paths = [saved(reference, folder / f"{name}{number}.rttm") for number, reference in enumerate(references)]
    return [(path, load_rttm(path)["talk"]) for path in paths]


def main(folder):
    warnings.filterwarnings("ignore", "'uem' was approximated")
    rng = random.Random(0)
    row("References", "Files", "Largest difference in DER or a part", "In words", "pyannote's seconds", "Ours")
    short = [random_turns(rng, rng.randint(1, 6), rng.randint(1, 60)) for _ in range(100)]
    compare("Random", made_up(folder, "short", short), folder)
    for ending, load in (("rttm", load_rttm), ("stm", load_stm)):
        paths = sorted((DATA / "conversation").rglob(f"*.{ending}"))
        compare(f"Real {ending.upper()}", [(path, *load(path).values()) for path in paths], folder)
    hours = made_up(folder, "long", [random_turns(rng, 8, 3600)])
    compare("Three hours, 3,600 random turns", hours, folder, with_words=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
