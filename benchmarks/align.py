"""Aligning typed transcripts.

python benchmarks/align.py accuracy     times and marks on real speech, with simulated edits of its references
python benchmarks/align.py text         the text side alone, on three and ten hours of Earnings-21
python benchmarks/align.py speed [H]    time and memory beside `transcribe`, on H hours of long-en (by default 0.25)
python benchmarks/align.py fit          the weights for alignment/doubts.py, from training speech alone
"""

import lzma
import random
import sys
import time
import tracemalloc
import wave
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import DATA, EARMARK, clips, row, timed, words_of
from rapidfuzz.distance import Levenshtein
from typists import edited

import earmark
from earmark.alignment.aligner import aligned, compare
from earmark.alignment.doubts import evidence
from earmark.alignment.listening import Answers, Listener
from earmark.alignment.recording import hear
from earmark.alignment.script import script_of
from earmark.audio.decode import AudioFile
from earmark.evaluation.scoring.trials import read_references
from earmark.formats.typed.lines import TypedPassage, typed_words
from earmark.options import RecognizerSettings
from earmark.pipeline.recordings import Pipeline
from earmark.text.words import word_key
from earmark.units import SAMPLE_RATE

SEEDS, TOLERANCE = range(5), 0.3
EDITS = ("wrong", "misheard", "extra", "passage")


@cache
def pipeline():
    return Pipeline(RecognizerSettings())


@cache
def other_text(language):
    with lzma.open(DATA / "background" / f"{language}-wikipedia.txt.xz", "rt", encoding="utf-8") as file:
        return " ".join(islice(file, 600))


def script(words):
    return script_of([TypedPassage(tuple(words))])


def heard_for(audio, text, language):
    """One recognition serves the reference and its edited copies, since the text never changes what is heard."""
    edits = [edited(text, other_text(language), f"{seed}{text}") for seed in SEEDS]
    scripts = [script(words) for words in (typed_words(text), *(edit.words for edit in edits))]
    heard = hear(pipeline(), audio, listeners := list(map(Listener, scripts)), language)
    return heard, edits, [(compare(own, heard), each.answers) for own, each in zip(scripts, listeners, strict=True)]


def agreeing(reference, heard):
    """The recogniser's word for each of the reference's that it has in a run of three, by a plain edit distance."""
    keys = [word_key(text) for text in reference], [word_key(word.text) for word in heard]
    blocks = Levenshtein.opcodes(*keys).as_matching_blocks()
    return {a + n: heard[b + n] for a, b, size in blocks if size >= 3 for n in range(size)}


def count_times(counts, words, sources, truth):
    for word, source in zip(words, sources, strict=True):
        if other := truth.get(source):
            counts["agreeing"] += 1
            counts["on time"] += max(abs(word.start - other.start), abs(word.end - other.end)) <= TOLERANCE


def count_edits(counts, result, edit, truth, unedited):
    """A gap is right if it overlaps words that were left out, at their times in the unedited text's alignment."""
    assert [word.text for word in result.words] == edit.words
    count_times(
        counts, result.words, [s if k == "said" else None for s, k in zip(edit.sources, edit.kinds, strict=True)], truth
    )
    for word, kind in zip(result.words, edit.kinds, strict=True):
        counts.update([kind, f"marked {kind}"][: 1 + word.doubtful])
    dropped = [(unedited[run.start].start, unedited[run.stop - 1].end, len(run) > 1) for run in edit.dropped]
    for start, end, is_passage in dropped:
        kind = "omission" if is_passage else "dropped"
        counts.update([kind, f"marked {kind}"][: 1 + any(g.start < end and start < g.end for g in result.gaps)])
    counts["gaps"] += len(result.gaps)
    counts["right gaps"] += sum(any(g.start < end and start < g.end for start, end, _ in dropped) for g in result.gaps)


def conversations():
    for reference in sorted((DATA / "conversation").glob("[ef][nr]/**/*.stm")):
        language = reference.relative_to(DATA / "conversation").parts[0]
        (found,) = read_references(reference, language).values()
        yield reference.with_suffix(".opus"), " ".join(found.words), language


def accuracy():
    sets = {name: [(c.audio, c.text, c.language) for c in clips(name)] for name in ("long-en", "long-fr")}
    row("Speech", "Words", "Within 0.3 s", "The same, edited", "Marked, unedited", "Misheard words marked",
        "Precision", "Recall", *EDITS, "Omissions found", "Dropped words found", "Right gaps")  # fmt: skip
    for name, recordings in (sets | {"conversation": conversations()}).items():
        clean, counts = Counter(), Counter()
        for audio, text, language in recordings:
            heard, edits, comparisons = heard_for(audio, text, language)
            unedited, *results = (aligned(comparison, heard, answers, name) for comparison, answers in comparisons)
            words, truth = unedited.words, agreeing(typed_words(text), heard.words)
            count_times(clean, words, range(len(words)), truth)
            clean.update(words=len(words), marked=sum(word.doubtful for word in words))
            clean.update(misheard=int(comparisons[0][0].in_question.sum()))
            for result, edit in zip(results, edits, strict=True):
                count_edits(counts, result, edit, truth, words)
        found, made = sum(counts[f"marked {kind}"] for kind in EDITS), sum(counts[kind] for kind in EDITS)
        shares = [
            *((own["on time"], own["agreeing"]) for own in (clean, counts)),
            *((clean["marked"], clean[total]) for total in ("words", "misheard")),
            *((found, total) for total in (found + counts["marked said"], made)),
            *((counts[f"marked {kind}"], counts[kind]) for kind in (*EDITS, "omission", "dropped")),
            (counts["right gaps"], counts["gaps"]),
        ]
        row(name, clean["words"], *(f"{part / total:.1%}" if total else "–" for part, total in shares))


def calls(hours, recogniser):
    """Earnings-21's test calls end to end: the reference's words, the recogniser's, and those that agree."""
    said, segments, truth, offset = [], [], {}, 0.0
    for path in sorted((DATA / "archive/earnings21/test/reference").iterdir()):
        if offset < hours * 3600:
            (reference,) = read_references(path, "en").values()
            words = typed_words(" ".join(reference.words))
            heard = earmark.convert(path.parents[1] / recogniser / f"{path.stem}.ctm", "en")
            heard = heard.map_words(lambda w, by=offset: replace(w, start=w.start + by, end=w.end + by))
            truth |= {len(said) + place: word for place, word in agreeing(words, heard.words).items()}
            said, segments, offset = said + words, [*segments, *heard.segments], heard.words[-1].end + 1
    return said, earmark.Transcript("en", tuple(segments)), truth


def text():
    def run(words, heard):
        return aligned(compare(script(words), heard), heard, Answers(), "")

    row("Recogniser", "Hours", "Words", "Within 0.3 s, edited", "Processor seconds", "Peak MB")
    for recogniser, hours in (("strong", 1), ("strong", 3), ("strong", 10), ("weak", 3)):
        said, heard, truth = calls(hours, recogniser)
        edit, counts = edited(" ".join(said), other_text("en"), 0), Counter()
        run(edit.words[:500], replace(heard, segments=heard.segments[:20]))  # loads the libraries
        began, result = time.process_time(), run(edit.words, heard)
        seconds = time.process_time() - began
        count_times(
            counts,
            result.words,
            [s if k == "said" else None for s, k in zip(edit.sources, edit.kinds, strict=True)],
            truth,
        )
        tracemalloc.start()
        run(edit.words, heard)
        peak, length = tracemalloc.get_traced_memory()[1] / 1e6, heard.words[-1].end / 3600
        tracemalloc.stop()
        share = counts["on time"] / counts["agreeing"]
        row(recogniser, f"{length:.1f}", len(edit.words), f"{share:.1%}", f"{seconds:.1f}", f"{peak:.0f}")


def samples_of(clip):
    samples = np.concatenate(list(AudioFile(clip.audio).blocks()))
    return samples * (0.05 / (samples.std() + 1e-9))


def write_wav(path, parts):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        for samples in parts:
            file.writeframes((np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes())


def speed(hours="0.25"):
    """The six passages repeat as often as needed, which makes the text harder to place than a real one."""
    chosen, passages = [], cycle(clips("long-en"))
    while len(chosen) * 291 < float(hours) * 3600:  # they last 291 s on average
        chosen.append(next(passages))
    with TemporaryDirectory() as folder:
        write_wav(audio := Path(folder, "long.wav"), map(samples_of, chosen))
        (typed := Path(folder, "long.txt")).write_text(" ".join(clip.text for clip in chosen))
        timed(*EARMARK, "align", chosen[0].audio, typed, "-f", "json")  # fills the caches
        runs = {c[0]: timed(*EARMARK, *c, "-f", "json") for c in (["transcribe", audio], ["align", audio, typed])}
    row("Command", "Seconds", "Processor seconds", "Peak MB")
    for name, run in runs.items():
        row(name, f"{run.seconds:.1f}", f"{run.cpu_seconds:.1f}", f"{run.megabytes:.0f}")
    heard, words = (words_of(run.output) for run in runs.values())
    count_times(counts := Counter(), words, range(len(words)), agreeing([word.text for word in words], heard))
    print(f"{heard[-1].end / 3600:.2f} hours; {counts['on time'] / counts['agreeing']:.1%} of agreeing words on time")


def training_recordings(folder):
    """Training clips joined as they are, degraded, and with each one starting before the last has ended."""
    from earmark.training.augment import degraded, trimmed

    def overlapping(sounds):
        mixed = np.zeros(0, np.float32)
        for sound in map(trimmed, sounds):
            shared = min(len(mixed), len(sound), int(rng.uniform(0, 1.2) * SAMPLE_RATE))
            mixed = np.concatenate([mixed, np.zeros(len(sound) - shared, np.float32)])
            mixed[-len(sound) :] += sound * rng.uniform(0.4, 1)
        return [mixed]

    rng = np.random.default_rng(0)
    for language in ("en", "fr"):
        for condition in ("clean", "degraded", "overlapping"):
            chosen = random.Random(condition).sample(clips(f"train-{language}"), 110)
            sounds = list(map(samples_of, chosen))
            if condition == "degraded":
                sounds = [degraded(sound, rng, sounds) for sound in sounds]
            write_wav(
                audio := Path(folder, "joined.wav"), overlapping(sounds) if condition == "overlapping" else sounds
            )
            yield audio, " ".join(clip.text for clip in chosen), language


def fit():
    from sklearn.linear_model import LogisticRegression

    rows, said = [], []
    with TemporaryDirectory() as folder:
        for recording in training_recordings(folder):
            _, edits, comparisons = heard_for(*recording)
            for edit, (comparison, answers) in zip(edits, comparisons[1:], strict=True):
                for place, features in (x for d in comparison.differences for x in evidence(comparison, d, answers)):
                    rows.append(features)
                    said.append(edit.kinds[place] == "said")
    model = LogisticRegression(fit_intercept=False, max_iter=2000).fit([list(each.values()) for each in rows], said)
    print(f"{len(said)} words in question, of which {sum(said)} were said")
    print("WEIGHTS =", dict(zip(rows[0], model.coef_[0].round(2).tolist(), strict=True)))


if __name__ == "__main__":
    {"accuracy": accuracy, "text": text, "speed": speed, "fit": fit}[sys.argv[1]](*sys.argv[2:])
