"""Training examples: recognised words, clean and degraded, each with its evidence and whether it was right."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from threadpoolctl import threadpool_limits

from earmark.audio.decode import in_blocks, read_audio
from earmark.confidence.features import Evidence, gather
from earmark.errors import EarmarkError
from earmark.evaluation.scoring.compare import compare
from earmark.evaluation.scoring.manifest import Clip
from earmark.formats.json_lines import transcript_of
from earmark.pipeline.engine import Engine, Job
from earmark.recognizer.model import Model
from earmark.recognizer.recognition import Recognition
from earmark.streaming.recognizer import LiveRecognizer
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
_MAIN_LANGUAGES = 2
_LIVE_WORDS_A_KIND, _CLIPS_A_READING = 4500, 5
_VOICES, _CLIPS_A_CONVERSATION = 60, 6


@dataclass(frozen=True)
class Examples:
    """The training data, with a row for each recognised word."""

    columns: dict[str, Floats]
    vectors: Floats
    right: Booleans
    folds: Integers
    clean: Booleans
    """Whether the speech was as it was recorded, and not a degraded copy."""
    live: Booleans
    """Whether the word was heard as live captions hear it."""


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


_Heard = tuple[_Take, str, Transcript]
"""A take, with what is said in it and what was recognised."""
_Groups = dict[tuple[str | None, int, str], list[tuple[Clip, Transcript]]]
"""The clips of each language, fold and corpus, with their transcripts."""


class _Row(NamedTuple):
    evidence: Evidence
    place: int
    right: bool
    fold: int
    clean: bool
    live: bool


def _with_evidence(
    model: Model, recognition: Recognition, offset: Seconds, evidence: Evidence | None = None
) -> list[Word]:
    if recognition.words:
        evidence = evidence or gather(model, recognition)
    words = enumerate(recognition.timed_words(offset))
    return [_ExampleWord(word.text, word.start, word.end, evidence=evidence, row=row) for row, word in words]


def collect_examples(
    engine: Engine, clips: Sequence[Clip], copies: int | None = None, recordings: Sequence[LabelledRecording] = ()
) -> Examples:
    """Recognise the speech as it is, then degraded and as simulated conversation, and then a part of it live."""
    rng, folds = np.random.default_rng(0), _folds(clips)
    read = [_Take(partial(_as_read, [c]), c.language, fold, clean=True) for c, fold in zip(clips, folds, strict=True)]
    talks = [_Take(partial(_spoken, r.conversation), r.language, n % FOLDS, True) for n, r in enumerate(recordings)]
    heard = list(tracked(_as_files(engine, read + talks), "Recognising", len(read + talks)))
    groups: _Groups = defaultdict(list)
    for clip, fold, (_, _, transcript) in zip(clips, folds, heard, strict=False):
        groups[clip.language, fold, clip.corpus].append((clip, transcript))
    copied = list(_copies(groups, copies, rng))
    heard += tracked(_as_files(engine, copied), "Recognising copies", len(copied))
    captioned = _as_captions(engine, [list(_readings(groups)), talks, copied], rng)
    rows = [
        row for results, live in ((heard, False), (captioned, True)) for each in results for row in _rows(*each, live)
    ]
    if not rows:
        raise EarmarkError("no speech was recognised in these recordings")
    columns = {name: np.array([r.evidence.columns[name][r.place] for r in rows]) for name in rows[0].evidence.columns}
    labels = map(np.array, zip(*(row[2:] for row in rows), strict=True))
    return Examples(columns, np.array([row.evidence.vectors[row.place] for row in rows]), *labels)


def _as_files(engine: Engine, takes: Sequence[_Take]) -> Iterator[_Heard]:
    said: deque[str] = deque()

    def job(take: _Take) -> Job:
        samples, text = take.make()
        said.append(text)
        return Job(in_blocks(samples), take.language, _with_evidence)

    for transcript, take in zip(engine.run(map(job, takes)), takes, strict=True):
        assert isinstance(transcript, Transcript)
        yield take, said.popleft(), transcript


def _as_captions(engine: Engine, kinds: Sequence[Sequence[_Take]], rng: Generator) -> Iterator[_Heard]:
    """Caption only some takes of each kind, since that takes several times as long as transcribing them."""

    def caption(take: _Take) -> _Heard:
        samples, text = take.make()
        recognizer = LiveRecognizer(engine.model, engine.lock, _with_evidence, take.language)
        return take, text, transcript_of(recognizer.replay(samples))

    with threadpool_limits(1, "blas"), ThreadPoolExecutor(engine.workers) as pool:
        for takes in tracked(kinds, "Captioning"):
            words = 0
            for heard in pool.map(caption, [takes[place] for place in rng.permutation(len(takes))]):
                yield heard
                if (words := words + len(heard[2].words)) >= _LIVE_WORDS_A_KIND:
                    break


def _rows(take: _Take, text: str, transcript: Transcript, live: bool) -> Iterator[_Row]:
    reference = split_words(text, transcript.language)
    right = compare(reference, [word.text for word in transcript.words], transcript.language or "").right
    for word, verdict in zip(transcript.words, right, strict=True):
        assert isinstance(word, _ExampleWord) and word.evidence
        if verdict is not None:  # a hesitation is neither right nor wrong
            yield _Row(word.evidence, word.row, verdict, take.fold, take.clean, live)


def _readings(groups: _Groups) -> Iterator[_Take]:
    """Join the clips of the main languages into longer readings."""
    main = _main_languages(groups)
    for (language, fold, _), own in groups.items():
        for first in range(0, len(own) * (language in main), _CLIPS_A_READING):
            clips = [clip for clip, _ in own[first : first + _CLIPS_A_READING]]
            yield _Take(partial(_as_read, clips), language, fold, clean=True)


def _main_languages(groups: _Groups) -> dict[str | None, int]:
    """Return the languages with the most words, and how many each has. The others are heard just once, as files."""
    words: Counter[str | None] = Counter()
    for (language, _, _), own in groups.items():
        words[language] += sum(len(clip.text.split()) for clip, _ in own)
    return dict(words.most_common(_MAIN_LANGUAGES))


def _copies(groups: _Groups, copies: int | None, rng: Generator) -> Iterator[_Take]:
    """Every other copy of the clips is degraded, and the rest become conversations. A take stays within one fold."""
    clips, words = [clip for own in groups.values() for clip, _ in own], _main_languages(groups)
    chosen = rng.integers(max(len(clips), 1), size=_VOICES if clips and copies != 0 else 0)
    voices = [read_audio(clips[index].audio)[: 10 * SAMPLE_RATE].copy() for index in chosen]
    for (language, fold, _), own in groups.items():
        wanted = max(_WORDS_A_LANGUAGE // (words[language] + 1), _FEWEST_COPIES) if language in words else 0
        for copy in range(min(wanted, _MOST_COPIES) if copies is None else copies):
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


def _as_read(clips: Sequence[Clip]) -> tuple[Floats, str]:
    return np.concatenate([read_audio(clip.audio) for clip in clips]), " ".join(clip.text for clip in clips)


def _degraded(clips: Sequence[Clip], voices: Sequence[Floats], seed: int) -> tuple[Floats, str]:
    parts = [read_audio(clip.audio) for clip in clips]
    samples = parts[0] if len(parts) == 1 else np.concatenate([augment.trimmed(part) for part in parts])
    return augment.degraded(samples, np.random.default_rng(seed), voices), " ".join(clip.text for clip in clips)


def _spoken(source: Callable[[], Conversation]) -> tuple[Floats, str]:
    conversation = source()
    return conversation.samples, " ".join(word.text for word, _ in conversation.words)
