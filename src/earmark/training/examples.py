"""Training examples: recognised words, clean and degraded, each with its evidence and whether it was right."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from earmark.audio.decode import in_blocks, read_audio
from earmark.confidence.features import Evidence, gather
from earmark.errors import EarmarkError
from earmark.evaluation.scoring.compare import compare
from earmark.evaluation.scoring.manifest import Clip
from earmark.pipeline.engine import Engine, Job
from earmark.recognizer.model import Model
from earmark.recognizer.recognition import Recognition
from earmark.system.console import tracked
from earmark.text.normalize import split_words
from earmark.training import augment
from earmark.training.conversation import Conversation
from earmark.training.corpus import LabelledRecording, conversation_of
from earmark.transcript import Seconds, Transcript, Word
from earmark.units import SAMPLE_RATE, Booleans, Floats, Integers

FOLDS = 5

_WORDS_A_LANGUAGE = 24_000  # a language with fewer words gets more degraded copies of them
_FEWEST_COPIES, _MOST_COPIES = 2, 8
_VOICES, _CLIPS_A_CONVERSATION = 60, 6


@dataclass(frozen=True)
class Examples:
    """The training data, with a row for each recognised word. `clean` is false for words from degraded copies."""

    columns: dict[str, Floats]
    vectors: Floats
    right: Booleans
    folds: Integers
    clean: Booleans


@dataclass(frozen=True, slots=True)
class _ExampleWord(Word):
    """A word that carries its evidence through the pipeline, which may move it or drop it."""

    evidence: Evidence | None = None
    row: int = 0


@dataclass(frozen=True)
class _Take:
    """Audio to recognise. `make` returns it with its text, and `clean` says that it is as it was recorded."""

    make: Callable[[], tuple[Floats, str]]
    language: str | None
    fold: int
    clean: bool


def _with_evidence(model: Model, recognition: Recognition, offset: Seconds) -> list[Word]:
    evidence = gather(model, recognition) if recognition.words else None
    words = enumerate(recognition.timed_words(offset))
    return [_ExampleWord(word.text, word.start, word.end, evidence=evidence, row=row) for row, word in words]


def collect_examples(
    engine: Engine, clips: Sequence[Clip], copies: int | None = None, recordings: Sequence[LabelledRecording] = ()
) -> Examples:
    """Recognise the speech as it is, then degraded and as simulated conversation, just as `transcribe` would."""
    rng, rows, labels = np.random.default_rng(0), list[tuple[Evidence, int]](), list[tuple[bool, int, bool]]()

    def recognize(takes: Sequence[_Take], title: str) -> Iterator[Transcript]:
        said: deque[str] = deque()

        def jobs() -> Iterator[Job]:
            for take in takes:
                samples, text = take.make()
                said.append(text)
                yield Job(in_blocks(samples), take.language, _with_evidence)

        for transcript, take in zip(tracked(engine.run(jobs()), title, len(takes)), takes, strict=True):
            assert isinstance(transcript, Transcript)
            reference = split_words(said.popleft(), transcript.language)
            right = compare(reference, [word.text for word in transcript.words], transcript.language or "").right
            for word, verdict in zip(transcript.words, right, strict=True):
                assert isinstance(word, _ExampleWord) and word.evidence
                if verdict is not None:  # a hesitation is neither right nor wrong
                    rows.append((word.evidence, word.row))
                    labels.append((verdict, take.fold, take.clean))
            yield transcript

    folds = _folds(clips)
    takes = [_Take(partial(_as_read, c), c.language, fold, clean=True) for c, fold in zip(clips, folds, strict=True)]
    takes += [_Take(partial(_spoken, r.conversation), r.language, n % FOLDS, True) for n, r in enumerate(recordings)]
    heard = list(recognize(takes, "Recognising"))
    list(recognize(list(_copies(list(zip(clips, heard, strict=False)), folds, copies, rng)), "Recognising copies"))
    if not rows:
        raise EarmarkError("no speech was recognised in these recordings")
    columns = {name: np.array([evidence.columns[name][row] for evidence, row in rows]) for name in rows[0][0].columns}
    vectors = np.array([evidence.vectors[row] for evidence, row in rows])
    return Examples(columns, vectors, *map(np.array, zip(*labels, strict=True)))


def _copies(
    heard: Sequence[tuple[Clip, Transcript]], folds: Sequence[int], copies: int | None, rng: Generator
) -> Iterator[_Take]:
    """Every other copy of the clips is degraded, and the rest become conversations. A take stays within one fold."""
    clips = [clip for clip, _ in heard]
    chosen = rng.integers(max(len(clips), 1), size=_VOICES if clips and copies != 0 else 0)
    voices = [read_audio(clips[index].audio)[: 10 * SAMPLE_RATE].copy() for index in chosen]
    groups: defaultdict[tuple[str | None, int, str], list[tuple[Clip, Transcript]]] = defaultdict(list)
    words: Counter[str | None] = Counter()
    for (clip, transcript), fold in zip(heard, folds, strict=True):
        groups[clip.language, fold, clip.corpus].append((clip, transcript))
        words[clip.language] += len(clip.text.split())
    for (language, fold, _), own in groups.items():
        usual = int(np.clip(_WORDS_A_LANGUAGE // (words[language] + 1), _FEWEST_COPIES, _MOST_COPIES))
        for copy in range(usual if copies is None else copies):
            waiting = [own[index] for index in rng.permutation(len(own))]
            while waiting:
                size, seed = _CLIPS_A_CONVERSATION if copy % 2 else rng.choice([1, 1, 2, 4]), int(rng.integers(2**32))
                part, waiting = waiting[:size], waiting[size:]
                talk = partial(_spoken, partial(conversation_of, part, seed))
                degraded = partial(_degraded, [clip for clip, _ in part], voices, seed)
                yield _Take(talk if copy % 2 else degraded, language, fold, clean=False)


def _folds(clips: Sequence[Clip]) -> list[int]:
    """Return each clip's fold. Given enough speakers, each stays in one fold, so that validation is on new voices."""
    groups = [clip.speaker for clip in clips]
    if len(set(groups)) < FOLDS:
        groups = [str(clip.audio) for clip in clips]
    sizes, placed = [0] * FOLDS, {}
    for group, size in Counter(groups).most_common():
        placed[group] = sizes.index(min(sizes))
        sizes[placed[group]] += size
    return [placed[group] for group in groups]


def _as_read(clip: Clip) -> tuple[Floats, str]:
    return read_audio(clip.audio), clip.text


def _degraded(clips: Sequence[Clip], voices: Sequence[Floats], seed: int) -> tuple[Floats, str]:
    parts = [read_audio(clip.audio) for clip in clips]
    samples = parts[0] if len(parts) == 1 else np.concatenate([augment.trimmed(part) for part in parts])
    return augment.degraded(samples, np.random.default_rng(seed), voices), " ".join(clip.text for clip in clips)


def _spoken(source: Callable[[], Conversation]) -> tuple[Floats, str]:
    conversation = source()
    return conversation.samples, " ".join(word.text for word, _ in conversation.words)
