"""Word error rates and the quality of every confidence measure: `accuracy.py [PART...]`, each a function here."""

import sys
from dataclasses import astuple, dataclass, replace

import numpy as np
from common import (
    DATA,
    PEER,
    RELEASES,
    TRANSCRIBE,
    cell,
    clips,
    peer_words,
    processors,
    row,
    scored,
    timed,
    whisper_model,
    words_of,
)

import earmark
from earmark.audio.decode import in_blocks, read_audio
from earmark.confidence.judge import ConfidenceJudge
from earmark.evaluation.scoring.manifest import Clip
from earmark.evaluation.scoring.trials import read_references
from earmark.pipeline.engine import Engine, Job
from earmark.text.words import fold
from earmark.training.augment import mix

MEASURES = ("boosted", "live", "sentence", "local", "frame")
BASELINES = ("lowest token probability", "NeMo's Tsallis entropy")


@dataclass(frozen=True)
class Measured(earmark.Word):
    values: tuple[float, ...] = ()


class AllMeasures:
    """Judges by every measure at once."""

    def __init__(self):
        self.judges = [ConfidenceJudge(earmark.Confidence(measure)) for measure in MEASURES]

    def __call__(self, model, recognition, origin):
        judged = [judge(model, recognition, origin) for judge in self.judges]
        return [
            Measured(
                *astuple(same[0])[:4], values=(*(w.confidence for w in same), *baselines(model, recognition, best))
            )
            for best, *same in zip(recognition.words, *judged, strict=True)
        ]


def baselines(model, recognition, word):
    """NeMo's default is Tsallis entropy with α = 1/3, normalised exponentially, at its lowest over the word."""
    emissions = [emission for arc in word.arcs for emission in recognition.spellings[arc].emissions]
    tokens, frames, _, states = map(np.array, zip(*emissions, strict=True))
    distribution = model.join(recognition.frames[frames], states)[0].astype(float)
    alpha = 1 / 3
    floor = np.exp((1 - distribution.shape[1] ** (1 - alpha)) / (1 - alpha))
    tsallis = (np.exp((1 - (distribution**alpha).sum(axis=1)) / (1 - alpha)) - floor) / (1 - floor)
    return float(distribution[np.arange(len(tokens)), tokens].min()), float(min(tsallis.min(), 1))


def recognise(engine, said, judge, degrade=None):
    def audio(seed, clip):
        samples = read_audio(clip.audio)
        yield from in_blocks(degrade(samples, np.random.default_rng(seed)) if degrade else samples)

    return [t.words for t in engine.run(Job(audio(n, clip), clip.language, judge) for n, clip in enumerate(said))]


def quality(score, *, interval=False):
    names = ("eer", "nce", "calibration_error", "average_precision")
    return [cell(score, name, interval=interval and name in ("eer", "nce")) for name in names]


def wer():
    transcriber = earmark.Transcriber()
    row("Set", "WER", "Marked words that are wrong", "Wrong words that are marked", "NCE")
    for name in ("test-en", "test-fr", "long-en", "long-fr"):
        score = transcriber.score(DATA / "speech" / f"{name}.tsv")
        row(
            name,
            cell(score, "wer", interval=True),
            *(cell(score, n) for n in ("marked_precision", "marked_recall", "nce")),
        )
    said = clips("long-fr")
    detected = [transcript.words for transcript in transcriber.transcribe_all(clip.audio for clip in said)]
    row("long-fr, language detected", cell(scored(said, detected), "wer", interval=True))
    engine, judge = Engine(), ConfidenceJudge(earmark.Confidence())
    engine.lock = replace(engine.lock, directions=0 * engine.lock.directions)
    row("long-fr, unlocked", cell(scored(said, recognise(engine, said, judge)), "wer", interval=True))


def releases():
    """Word errors of each release, and of today's without VNNI. Other languages' texts often lack their accents."""
    commands = {release: [python] for release, python in RELEASES.items()}
    commands |= {name: [*prefix, sys.executable] for name, prefix in processors().items() if prefix}
    sets = {name: clips(name) for name in ("test-en", "test-fr", "long-en", "long-fr")}
    for language in ("en", "fr", "es"):
        sets[f"conversation/{language}"] = [
            Clip(path.with_suffix(".opus"), " ".join(said.words), language, "", "")
            for path in sorted(DATA.glob(f"conversation/{language}/**/*.stm"))
            for said in read_references(path, language).values()
        ]
    sets |= {f"test-{language}": clips(f"test-{language}") for language in ("es", "it", "ru", "pl", "el", "cs", "nl")}
    row("Set", "Words", *commands)
    for name, said in sets.items():
        plain, errors = (str if (language := said[0].language) in ("en", "fr") else fold), []
        for command in commands.values():
            lines = timed(*command, *TRANSCRIBE, "--language", language, *(c.audio for c in said)).output.splitlines()
            heard = ([replace(word, text=plain(word.text)) for word in words_of(line)] for line in lines)
            score = scored([replace(clip, text=plain(clip.text)) for clip in said], heard)
            errors.append(
                f"{score.substitutions + score.deletions + score.insertions} ({score.figures['wer'].value:.2%})"
            )
        row(name, score.words, *errors)


def measures():
    engine, judge = Engine(), AllMeasures()
    row("Set", "Measure", "EER", "NCE", "Calibration error", "Average precision")
    for name in ("test-en", "test-fr"):
        heard = recognise(engine, said := clips(name), judge)
        for place, measure in enumerate((*MEASURES, *BASELINES)):
            words = [[replace(word, confidence=word.values[place]) for word in clip] for clip in heard]
            row(name, measure, *quality(scored(said, words), interval=place == 0))


def overdriven(samples, rng):
    return np.clip(samples / samples.std() * rng.uniform(4, 20), -1, 1)


def lost_packets(samples, rng):
    return samples * np.repeat(rng.random(len(samples) // 640 + 1) > 0.15, 640)[: len(samples)]


def under_music(samples, rng):
    clock = np.arange(4000) / 16_000
    notes = 110 * 2 ** (rng.choice([0, 2, 4, 7, 9, 12, 16, 19, 24], (len(samples) // 4000 + 1, 3)) / 12)
    chords = [sum(np.sin(2 * np.pi * f * n * clock) / n for f in chord for n in range(1, 9)) for chord in notes]
    return mix(samples, (np.array(chords) * np.exp(-5 * clock)).ravel()[: len(samples)], rng.uniform(-3, 5))


def unseen():
    """Kinds of degradation that training never simulates, each on a third of test-en and all of test-fr."""
    engine, judge = Engine(), ConfidenceJudge(earmark.Confidence())
    row("Degradation", "Set", "WER", "EER", "NCE", "Calibration error", "Average precision")
    for place, degrade in enumerate((overdriven, lost_packets, under_music)):
        for name, said in (("test-en", clips("test-en")[place::3]), ("test-fr", clips("test-fr"))):
            score = scored(said, recognise(engine, said, judge, degrade))
            row(degrade.__name__.replace("_", " "), name, cell(score, "wer"), *quality(score))


def whisper():
    """faster-whisper's own word probability. It pads each clip to 30 s, so it hears a sixth of test-en."""
    engine, judge = Engine(), ConfidenceJudge(earmark.Confidence())
    row("Set", "Recogniser", "WER", "EER", "NCE", "Calibration error", "Average precision")
    for name, said in (("a sixth of test-en", clips("test-en")[::6]), ("test-fr", clips("test-fr"))):
        lines = timed(*PEER, whisper_model(), said[0].language, *(clip.audio for clip in said)).output.splitlines()
        for label, heard in (
            ("faster-whisper small", map(peer_words, lines)),
            ("earmark", recognise(engine, said, judge)),
        ):
            score = scored(said, heard)
            row(name, label, cell(score, "wer"), *quality(score))


if __name__ == "__main__":
    for part in (wer, releases, measures, unseen, whisper):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
