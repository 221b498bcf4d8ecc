"""Fitting the speaker head, by linear discriminant analysis of simulated and real conversations."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from scipy import linalg
from threadpoolctl import threadpool_limits

from earmark.audio.decode import in_blocks, read_audio
from earmark.audio.pieces import MAYBE_SPEECH, cut_pieces
from earmark.audio.speech import detect_speech
from earmark.errors import EarmarkError
from earmark.evaluation.scoring.manifest import Clip
from earmark.pipeline.engine import Engine
from earmark.recognizer.model import Model
from earmark.recognizer.recognition import encode_lower
from earmark.recognizer.search import FRAME_SECONDS
from earmark.speakers.head import SpeakerHead
from earmark.system.console import tracked
from earmark.training.conversation import Conversation, Phrase, simulate
from earmark.training.corpus import LabelledRecording
from earmark.units import SAMPLE_RATE, Floats

Voices = Sequence[Floats]
"""For each voice of a conversation, a row of mean features for each of its stretches of speech."""

_DIMENSIONS = 40
_STRETCH_FRAMES = 15
_SHRINKAGE = 2.0
_ROUNDS, _SECONDS_A_VOICE = 2, 20
_VOICES_AT_ONCE, _PITCHES = (2, 3, 3, 4), (0.9, 1, 1, 1.1)
_FEWEST_VOICES = 60


def train_speaker_head(engine: Engine, clips: Sequence[Clip], recordings: Sequence[LabelledRecording]) -> SpeakerHead:
    sources = [*simulations(clips), *(recording.conversation for recording in recordings)]
    named = len({clip.speaker for clip in clips}) + 2 * len(recordings)
    if named < _FEWEST_VOICES:
        raise EarmarkError(f"training needs {_FEWEST_VOICES} voices, and these have about {named}; add recordings")
    model = engine.model
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(engine.workers) as pool:
        heard = list(tracked(pool.map(lambda source: voices_in(model, source()), sources), "Encoding", len(sources)))
    return fit_head(heard)


def simulations(clips: Sequence[Clip]) -> Iterator[Callable[[], Conversation]]:
    """Each voice meets a few others of its language: first from its own corpus, then from any."""
    rng, voices = np.random.default_rng(0), defaultdict[tuple[str, str, str], list[Clip]](list)
    for clip in clips:
        voices[clip.language or "", clip.corpus, clip.speaker].append(clip)
    for turn in range(_ROUNDS):
        waiting = sorted(voices, key=lambda key: (key[: 1 if turn % 2 else 2], rng.random()))
        while len(waiting) > 1:
            size = rng.choice(_VOICES_AT_ONCE)
            yield partial(_simulated, [voices[key] for key in waiting[:size]], int(rng.integers(2**32)))
            del waiting[:size]


def _simulated(voices: Sequence[Sequence[Clip]], seed: int) -> Conversation:
    rng = np.random.default_rng(seed)

    def phrases(clips: Sequence[Clip]) -> list[Phrase]:
        found: list[Phrase] = []
        for place in rng.permutation(len(clips)):
            if sum(len(phrase.samples) for phrase in found) < _SECONDS_A_VOICE * SAMPLE_RATE:
                found.append(Phrase.of(read_audio(clips[place].audio)))
        return found

    return simulate([phrases(clips) for clips in voices], rng, rng.choice(_PITCHES, len(voices)).tolist())


def voices_in(model: Model, conversation: Conversation) -> Voices:
    """Encode the audio in the pieces that `transcribe` would cut, and keep the frames where one person speaks."""
    count = 1 + max((voice for _, voice in conversation.words), default=0)
    stretches: defaultdict[int, list[Floats]] = defaultdict(list)
    for piece in cut_pieces(detect_speech(in_blocks(conversation.samples))):
        _, speech, features = encode_lower(model, piece.samples, piece.speech)
        times = piece.span[0] + (np.arange(len(speech)) + 0.5) * FRAME_SECONDS
        speaking = np.zeros((count, len(times)), bool)
        for word, voice in conversation.words:
            speaking[voice, slice(*np.searchsorted(times, [word.start, word.end]))] = True
        for voice, alone in enumerate(speaking & (speaking.sum(axis=0) == 1) & (speech >= MAYBE_SPEECH)):
            if parts := round(alone.sum() / _STRETCH_FRAMES - 0.2):
                stretches[voice] += [part.mean(axis=0) for part in np.array_split(features[alone], parts)]
    return [np.array(rows) for rows in stretches.values() if len(rows) > 1]


def fit_head(conversations: Iterable[Voices]) -> SpeakerHead:
    """Find the directions in which a conversation's voices differ most, relative to how much each one varies.

    Voices are compared only within a conversation, so that rooms and telephone lines do not count as differences.
    """
    usable = [voices for voices in conversations if len(voices) > 1]
    centres = [np.array([rows.mean(axis=0) for rows in voices]) for voices in usable]
    if sum(len(means) - 1 for means in centres) < _DIMENSIONS:
        raise EarmarkError("too few of these voices have a few seconds of speech; check their audio and speakers")
    within = np.concatenate([rows - rows.mean(axis=0) for voices in usable for rows in voices])
    between = np.concatenate([means - means.mean(axis=0) for means in centres])
    covariance = within.T @ within / len(within)
    root = linalg.cholesky(covariance + _SHRINKAGE * np.diag(np.diag(covariance) + 1e-6), lower=True)
    axes = linalg.svd(linalg.solve_triangular(root, between.T, lower=True), full_matrices=False)[0][:, :_DIMENSIONS]
    return SpeakerHead(np.concatenate(centres).mean(axis=0), linalg.solve_triangular(root.T, axes))
