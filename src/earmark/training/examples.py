"""Training examples: recognised words, clean and degraded, each with its evidence and whether it was right."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count

import numpy as np
from numpy.random import Generator

from earmark.audio.decode import in_blocks, read_audio
from earmark.confidence.features import Evidence, gather
from earmark.console import tracked
from earmark.errors import EarmarkError
from earmark.evaluation.compare import compare
from earmark.evaluation.manifest import Clip
from earmark.pipeline.engine import Engine, Job
from earmark.recognizer.model import Model
from earmark.recognizer.recognition import Recognition
from earmark.text.normalize import split_words
from earmark.training import augment
from earmark.transcript import Seconds, Word
from earmark.units import SAMPLE_RATE, Booleans, Floats, Integers

FOLDS = 5

_WORDS_A_LANGUAGE = 24_000  # a language with fewer words gets more degraded copies of them
_FEWEST_COPIES, _MOST_COPIES = 2, 11
_VOICES = 60
_SERIAL = count()


@dataclass(frozen=True)
class Examples:
    """A row for each recognised word."""

    columns: dict[str, Floats]
    vectors: Floats
    right: Booleans
    folds: Integers
    clean: Booleans


@dataclass
class _Take:
    """A version of some clips. As their judge it notes the evidence, and gives each word a number as confidence."""

    clips: Sequence[Clip]
    fold: int
    clean: bool
    noted: list[tuple[list[Word], Evidence]] = field(default_factory=list)

    def __call__(self, model: Model, recognition: Recognition, origin: Seconds) -> list[Word]:
        words = [replace(word, confidence=next(_SERIAL)) for word in recognition.timed_words(origin)]
        if words:
            self.noted.append((words, gather(model, recognition)))
        return words


def collect_examples(engine: Engine, clips: Sequence[Clip], copies: int | None = None) -> Examples:
    """Recognise each clip as it is and in degraded copies, through the same pipeline as `transcribe`."""
    if missing := [clip.audio for clip in clips if not clip.audio.is_file()]:
        raise EarmarkError(f"{missing[0]}: no such file")
    rng = np.random.default_rng(0)
    takes = list(_plan(clips, copies, rng))
    chosen = rng.integers(len(clips), size=_VOICES if len(takes) > len(clips) else 0)
    voices = [read_audio(clips[index].audio)[: 10 * SAMPLE_RATE].copy() for index in chosen]
    jobs = (
        Job(_audio(take, voices, np.random.default_rng(seed)), take.clips[0].language, take)
        for seed, take in enumerate(takes)
    )
    evidence: list[Evidence] = []
    rows: list[tuple[bool | None, int, bool]] = []
    for transcript, take in zip(tracked(engine.run(jobs), "Recognising", len(takes)), takes, strict=True):
        if isinstance(transcript, EarmarkError):
            raise transcript
        reference = split_words(" ".join(clip.text for clip in take.clips), transcript.language)
        right = compare(reference, [word.text for word in transcript.words], transcript.language or "").right
        verdicts = dict(zip((word.confidence for word in transcript.words), right, strict=True))
        for words, noted in sorted(take.noted, key=lambda note: note[0][0].start):
            evidence.append(noted)
            rows += [(verdicts.get(word.confidence), take.fold, take.clean) for word in words]
    if not evidence:
        raise EarmarkError("no speech was recognised in these recordings")
    table = np.array(rows, float)
    scored = ~np.isnan(table[:, 0])
    columns = {name: np.concatenate([e.columns[name] for e in evidence])[scored] for name in evidence[0].columns}
    vectors = np.concatenate([e.vectors for e in evidence])[scored]
    return Examples(columns, vectors, table[scored, 0] == 1, table[scored, 1].astype(int), table[scored, 2] == 1)


def _plan(clips: Sequence[Clip], copies: int | None, rng: Generator) -> Iterator[_Take]:
    folds = _folds(clips)
    yield from (_Take([clip], fold, clean=True) for clip, fold in zip(clips, folds, strict=True))
    for language in dict.fromkeys(clip.language for clip in clips):
        words = sum(len(clip.text.split()) for clip in clips if clip.language == language)
        wanted = (
            int(np.clip(_WORDS_A_LANGUAGE // (words + 1), _FEWEST_COPIES, _MOST_COPIES)) if copies is None else copies
        )
        groups: defaultdict[tuple[int, str], list[Clip]] = defaultdict(list)
        for clip, fold in zip(clips, folds, strict=True):
            groups[fold, clip.corpus] += [clip] * (clip.language == language)
        for (fold, _), own in list(groups.items()) * wanted:
            waiting = deque(own[index] for index in rng.permutation(len(own)))
            while waiting:
                joined = min(len(waiting), rng.choice([1, 1, 2, 4]))
                yield _Take([waiting.popleft() for _ in range(joined)], fold, clean=False)


def _folds(clips: Sequence[Clip]) -> list[int]:
    """Whole speakers go to a fold where there are enough of them, so that validation is on voices not heard."""
    groups = [clip.speaker for clip in clips]
    if len(set(groups)) < FOLDS:
        groups = [str(clip.audio) for clip in clips]
    sizes, placed = [0] * FOLDS, {}
    for group, size in Counter(groups).most_common():
        placed[group] = sizes.index(min(sizes))
        sizes[placed[group]] += size
    return [placed[group] for group in groups]


def _audio(take: _Take, voices: Sequence[Floats], rng: Generator) -> Iterator[Floats]:
    parts = [read_audio(clip.audio) for clip in take.clips]
    samples = parts[0] if len(parts) == 1 else np.concatenate([augment.trimmed(part) for part in parts])
    kinds = (
        augment.speed,
        augment.room,
        augment.noise,
        partial(augment.babble, voices=voices),
        augment.telephone,
        augment.codec,
    )
    for kind in [] if take.clean else sorted(rng.choice(len(kinds), rng.integers(1, 3), replace=False)):
        samples = kinds[kind](samples, rng)
    yield from in_blocks(samples)
