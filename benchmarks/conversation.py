"""Words, sentences and speakers in conversation: `conversation.py [releases] [peer] [monologues] [locks]`.

`peer` needs Resemblyzer, which tells speakers apart. `more_speech.py` lays out `calls` and `voices-test`.
"""

import os
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import DATA, RELEASES, TRANSCRIBE, cell, clips, row, scored, timed
from rapidfuzz.distance import Levenshtein
from sklearn.cluster import AgglomerativeClustering

import earmark
from earmark.audio.decode import in_blocks, read_audio
from earmark.confidence.judge import ConfidenceJudge
from earmark.evaluation.scoring.manifest import Clip
from earmark.evaluation.scoring.trials import read_references
from earmark.formats.nist.common import first_choice
from earmark.pipeline.engine import Engine, Job
from earmark.text.words import ends_sentence, fold, word_key
from earmark.training.augment import trimmed

SETS = {
    "French calls": ("fr", "calls/test/*"),
    "French interviews": ("fr", "conversation/fr/*"),
    "English with words": ("en", "conversation/en/*/*.stm"),
    "Spanish": ("es", "conversation/es/*"),
    "Meetings": ("en", "conversation/en/ami*/*"),
    "sales_call": ("en", "conversation/en/phone/sales_call.*"),
}
if not (DATA / "calls").exists():
    print("The French calls are left out: more_speech.py lays them out.")
    del SETS["French calls"]


def with_resemblyzer(transcript, audio, count):
    """Label the same words by Ward clustering of Resemblyzer's 1.6 s windows. It is told the true number of voices."""
    from resemblyzer import VoiceEncoder, normalize_volume

    os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"  # the weights in its package predate PyTorch's safe format
    if len(transcript.words) < 2:
        return transcript
    encoder, samples = VoiceEncoder("cpu", verbose=False), normalize_volume(read_audio(audio), -30, increase_only=True)
    _, windows, spans = encoder.embed_utterance(samples, return_partials=True, rate=4)
    middles = np.array([(span.start + span.stop) / 32_000 for span in spans])
    used, nearest = np.unique(
        [np.abs(middles - word.middle).argmin() for word in transcript.words], return_inverse=True
    )
    labels = AgglomerativeClustering(min(count, len(used))).fit_predict(windows[used])[nearest]
    words = zip(transcript.words, labels, strict=True)
    return replace(transcript, segments=tuple(earmark.Segment(w.start, w.end, (w,), f"S{n}") for w, n in words))


def figures(references, folder, language):
    score = earmark.score(references, folder, language)
    errors = f"{score.substitutions + score.deletions + score.insertions} of {score.words}"
    shown = [
        cell(score, name) if name in score.figures else "" for name in ("wer", "eer", "nce", "wrong_speaker", "der")
    ]
    counts = [found.reference == found.hypothesis for found in score.speakers.recordings.values()]
    return errors, *shown, f"{sum(counts)} of {len(counts)}"


def as_running_text(files, folder, language):
    """WER and NCE with no regard to time, and how many segments end where the reference has no stop and no new turn."""
    said, heard, early = [], [], []
    for file in (file for file in files if file.suffix == ".stm"):
        (reference,) = read_references(file, language).values()
        turns = [first_choice(segment.text) for segment in reference.segments if not segment.ignored]
        words = [(word, n == len(turn) or ends_sentence(word)) for turn in turns for n, word in enumerate(turn, 1)]
        transcript = earmark.convert(folder / f"{file.stem}.json")
        lasts = {segment.words[-1] for segment in transcript.segments}
        keys = [word_key(word.text) for word in transcript.words], [word_key(word) for word, _ in words]
        for block in Levenshtein.opcodes(*keys).as_matching_blocks():
            pairs = zip(transcript.words[block.a :], words[block.b : block.b + block.size], strict=False)
            early += [not stop for word, (_, stop) in pairs if word in lasts]
        said.append(Clip(file, " ".join(word for word, _ in words), language, "", ""))
        heard.append(transcript.words)
    return (*(cell(scored(said, heard), name) for name in ("wer", "nce")), f"{np.mean(early):.1%}") if said else ()


@contextmanager
def transcribed(pattern, language, releases):
    """Yield a set's references and audio, and a folder with the references and each release's transcripts."""
    files = sorted(path for path in DATA.glob(pattern) if path.suffix in (".stm", ".rttm"))
    audio = [next(p for p in file.parent.glob(f"{file.stem}.*") if p.suffix != file.suffix) for file in files]
    with tempfile.TemporaryDirectory() as top:
        for folder in ("said", "Resemblyzer", *releases):
            Path(top, folder).mkdir()
        for file in files:
            shutil.copy(file, Path(top, "said"))
        for release in releases:
            timed(RELEASES[release], *TRANSCRIBE, "--language", language, "--output", Path(top, release), *audio)
        yield files, audio, Path(top)


HEADINGS = "Set", "System", "Errors", "WER", "EER", "NCE", "Wrong speaker", "DER", "Right number"


def releases():
    row(*HEADINGS, "WER as running text", "Its NCE", "Mid-sentence")
    for name, (language, pattern) in SETS.items():
        with transcribed(pattern, language, RELEASES) as (files, _, top):
            for release in RELEASES:
                by_turn = figures(top / "said", top / release, language)
                row(name, release, *by_turn, *as_running_text(files, top / release, language))


def peer():
    row(*HEADINGS)
    for name, (language, pattern) in SETS.items():
        with transcribed(pattern, language, ["today"]) as (files, audio, top):
            for path, file in zip(audio, files, strict=True):
                (reference,) = read_references(file, language, need_words=False).values()
                count = len({turn.speaker for turn in reference.diarization.turns})
                labelled = with_resemblyzer(earmark.convert(top / "today" / f"{path.stem}.json"), path, count)
                text = earmark.render(labelled, "json", name=path.stem)
                (top / "Resemblyzer" / f"{path.stem}.json").write_text(text, encoding="utf-8")
            row(name, "Resemblyzer", *figures(top / "said", top / "Resemblyzer", language))


def monologues():
    found = earmark.Transcriber().transcribe_all(clip.audio for clip in clips("long-en"))
    row("Speakers found in each passage of long-en", [len({s.speaker for s in t.segments}) for t in found])


def locks():
    """Each language's held-out clips: how many are detected, and word errors when they run on without a pause."""
    engine, judge, spoken = Engine(), ConfidenceJudge(earmark.Confidence("local")), defaultdict(list)
    for clip in clips("voices-test"):
        spoken[clip.language].append(clip)
    lock, total = engine.lock, Counter()
    row("Language", "Words", "Errors without the lock", "With it", "Language detected")
    for language, said in spoken.items():
        said = said[:24]
        groups = [said[first : first + 4] for first in range(0, len(said), 4)]
        sounds = [np.concatenate([trimmed(read_audio(clip.audio)) for clip in group]) for group in groups]
        texts = [replace(group[0], text=fold(" ".join(clip.text for clip in group))) for group in groups]
        counts = {}
        for name, engine.lock, given in (
            ("without", replace(lock, directions=0 * lock.directions), language),
            ("with", lock, None),
        ):
            heard = list(engine.run(Job(in_blocks(sound), given, judge) for sound in sounds))
            score = scored(texts, ([replace(word, text=fold(word.text)) for word in t.words] for t in heard))
            counts |= {"words": score.words, name: score.substitutions + score.deletions + score.insertions}
        row(language, *counts.values(), f"{sum(t.language == language for t in heard)} of {len(heard)}")
        total.update(counts)
    row("All", *total.values())


if __name__ == "__main__":
    for part in (releases, peer, monologues, locks):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
