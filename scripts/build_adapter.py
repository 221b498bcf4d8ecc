"""Train the shipped adapters of one language, one for files and one for live captions.

Both learn from real conversations, from simulated ones, and from the clips as they were read. The live one also hears
conversations as a stream encodes them. The model stays frozen.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, chain
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from threadpoolctl import threadpool_limits
from transducer_loss import DURATIONS, band, forward_backward
from verbatim import verbatim

from earmark.audio.decode import AudioFile, in_blocks, read_audio
from earmark.audio.pieces import cut_pieces
from earmark.audio.speech import detect_speech
from earmark.confidence.judge import ConfidenceJudge
from earmark.evaluation.scoring.manifest import Clip
from earmark.options import Confidence
from earmark.pipeline.engine import Engine, Job
from earmark.recognizer.adapter import Adapter, adapter_path
from earmark.recognizer.language import LanguageChoice
from earmark.recognizer.model import Model
from earmark.recognizer.network import DECODER_WIDTH
from earmark.recognizer.recognition import FIRST_STEERING, encode_lower
from earmark.recognizer.search import FRAME_SECONDS, search
from earmark.recognizer.words import best_words
from earmark.streaming.passes import StreamDecoder
from earmark.streaming.recognizer import in_hops
from earmark.system.console import tracked
from earmark.training.conversation import Conversation, spread
from earmark.training.corpus import conversation_of, read_corpus
from earmark.transcript import Seconds, Transcript, Word
from earmark.units import SAMPLE_RATE, Floats, Integers

_TOKENS, _HIDDEN_UNITS = 60, 128
_SIMULATED_ROUNDS, _CLIPS_A_CONVERSATION = 2, 10
_REACH_SECONDS = 2.0
_AGE_FRAMES = 6
_BAND_FRAMES, _PUNCTUATION_FRAMES = 4, 10
_EPOCHS, _LEARNING_RATE, _WARM_UP_STEPS, _WEIGHT_DECAY, _DROPOUT = 6, 3e-3, 30, 0.05, 0.25


@dataclass(frozen=True)
class Source:
    make: Callable[[], Conversation]
    live: bool


@dataclass(frozen=True)
class Target:
    """A piece of audio, its tokens, and the frames between which each of those may lie."""

    start: Seconds
    frames: Floats
    tokens: list[int]
    earliest: Integers
    latest: Integers


@dataclass(frozen=True)
class Example:
    """The frozen model's outputs at each point of a target's band."""

    frames: Floats
    states: Floats
    written: Integers
    times: Integers
    moves: Integers
    adapted: Floats
    """The probabilities of the adapter's tokens, and then of the durations."""
    following: Floats
    """The probability of the next token."""
    column: Integers
    """Where the next token is among the adapter's, or -1."""


def targets(engine: Engine, language: str, conversation: Conversation) -> Iterator[Target]:
    model, lock, table = engine.model, engine.lock, engine.model.token_table
    for piece in cut_pieces(detect_speech(in_blocks(conversation.samples))):
        hidden, speech, _ = encode_lower(model, piece.samples, piece.speech)
        frames = model.encode_upper(hidden + FIRST_STEERING * lock.first_push(lock.votes(hidden, speech), language))
        (graph, spellings), (start, end) = search(model, frames), piece.span
        best = best_words(graph, spellings, language)
        heard = [Word(word.text, graph.starts[word.arcs[0]], graph.ends[word.arcs[-1]]) for word in best]
        near = (word for word, _ in conversation.words if start - _REACH_SECONDS < word.start < end + _REACH_SECONDS)
        said = [replace(word, start=word.start - start, end=word.end - start) for word in near]
        if rows := [
            (t, w.start, w.end) for w in verbatim(said, heard, end - start, language) for t in table.encode(w.text)
        ]:
            tokens, starts, ends = map(np.array, zip(*rows, strict=True))
            late = np.where(np.array(table.spoken)[tokens], _BAND_FRAMES, _PUNCTUATION_FRAMES)
            earliest, latest = (
                (np.minimum(starts, ends) / FRAME_SECONDS).astype(int),
                (ends / FRAME_SECONDS).astype(int),
            )
            yield Target(start, frames, tokens.tolist(), earliest - _BAND_FRAMES, latest + late)


def streamed(engine: Engine, language: str, samples: Floats) -> Floats:
    """Return each frame as a live stream has it when its word is about to become final."""
    decoder = StreamDecoder(engine.model, engine.lock, LanguageChoice(engine.lock.languages, language))
    taken, count = [], 0
    for hop in in_hops(samples):
        decoder.add(hop)
        fresh = decoder.encode()[1][count - decoder.first :]
        taken.append(fresh[:-_AGE_FRAMES])
        count += len(taken[-1])
    return np.concatenate([*taken, fresh[-_AGE_FRAMES:]])


def both_targets(engine: Engine, language: str, source: Source) -> tuple[list[Target], list[Target]]:
    """Return the targets with a file's frames and, if the source is also heard live, with a stream's."""
    filed = list(targets(engine, language, conversation := source.make()))
    if not source.live:
        return filed, []
    frames = streamed(engine, language, conversation.samples)
    return filed, [replace(t, frames=frames[round(t.start / FRAME_SECONDS) :][: len(t.frames)]) for t in filed]


def example(model: Model, tokens: Integers, target: Target) -> Example:
    def after(state: Floats, token: int) -> Floats:
        return np.asarray(model.predict(np.array([token]), state[None])[0])

    blank = model.token_table.blank
    states = np.array([*accumulate([blank, *target.tokens], after, initial=model.initial_state)])[1:, :DECODER_WIDTH]
    written, times, moves = band(target.earliest, target.latest, len(target.frames))
    probabilities, durations = model.join(target.frames[times], states[written])
    following, columns = np.append(target.tokens, blank)[written], np.full(blank + 1, -1)
    columns[tokens] = np.arange(len(tokens))
    outputs = np.hstack([probabilities[:, tokens], durations]), probabilities[np.arange(len(times)), following]
    return Example(target.frames, states.copy(), written, times, moves, *outputs, columns[following])


def loss_and_gradient(example: Example, corrections: Floats) -> tuple[float, Floats]:
    """Return the loss with the adapter's outputs added to the log-odds, and its gradient in those outputs."""
    factors, points = np.exp(corrections), np.arange(len(corrections))
    tokens, durations = np.split(example.adapted * factors, [-DURATIONS], axis=1)
    total = tokens.sum(axis=1) + np.maximum(1 - example.adapted[:, :-DURATIONS].sum(axis=1), 1e-7)
    tokens, durations = tokens / total[:, None], durations / durations.sum(axis=1, keepdims=True)
    following = example.following * np.where(example.column < 0, 1, factors[points, example.column]) / total
    scores = np.hstack([np.log((choice[:, None] + 1e-9) * (durations + 1e-9)) for choice in (tokens[:, 0], following)])
    likelihood, taken = forward_backward(example.moves, scores)
    (blanks, writes), visits = np.split(taken, 2, axis=1), taken.sum(axis=1, keepdims=True)
    gradient = np.hstack([tokens * visits, durations * visits - blanks - writes])
    gradient[:, 0] -= blanks.sum(axis=1)
    gradient[points, example.column] -= writes.sum(axis=1) * (example.column >= 0)
    return -likelihood, gradient


def fit(examples: Sequence[Example]) -> list[Floats]:
    """Return the adapter's weights in the order of its fields. The optimiser is AdamW, on one example at a time."""
    rng, outputs, steps = np.random.default_rng(0), examples[0].adapted.shape[1], _EPOCHS * len(examples)
    inputs = np.concatenate([e.frames for e in examples]), np.concatenate([e.states for e in examples])
    means, spreads = [rows.mean(axis=0) for rows in inputs], [rows.std() for rows in inputs]
    weights = [rng.normal(0, 0.02, (rows.shape[1], _HIDDEN_UNITS)).astype(np.float32) for rows in inputs]
    weights += [np.zeros(shape, np.float32) for shape in (_HIDDEN_UNITS, (_HIDDEN_UNITS, outputs), outputs)]
    (from_frame, from_state, bias, output, output_bias), moments = (
        weights,
        [np.zeros((2, *w.shape), "f") for w in weights],
    )
    order = chain.from_iterable(rng.permutation(len(examples)) for _ in range(_EPOCHS))
    for step, e in enumerate(tracked((examples[place] for place in order), "Training", steps), 1):
        frames, states = (
            (rows - mean) * (rng.random(rows.shape, np.float32) > _DROPOUT) / (spread * (1 - _DROPOUT))
            for rows, mean, spread in zip((e.frames, e.states), means, spreads, strict=True)
        )
        hidden = np.maximum((frames @ from_frame)[e.times] + (states @ from_state)[e.written] + bias, 0)
        loss, outer = loss_and_gradient(e, hidden @ output + output_bias)
        if not np.isfinite(loss):  # no alignment fits in the band
            continue
        visited = np.abs(outer).sum(axis=1) > 1e-4
        outer, hidden = outer[visited], hidden[visited]
        inner = outer @ output.T * (hidden > 0)
        first = frames[e.times[visited]].T @ inner, states[e.written[visited]].T @ inner, inner.sum(axis=0)
        rate = _LEARNING_RATE * min(1, step / _WARM_UP_STEPS) * (1 - step / steps)
        for weight, gradient, moment in zip(
            weights, (*first, hidden.T @ outer, outer.sum(axis=0)), moments, strict=True
        ):
            moment[0] += 0.1 * (gradient - moment[0])
            moment[1] += 0.01 * (gradient**2 - moment[1])
            weight -= rate * (moment[0] / (np.sqrt(moment[1] / (1 - 0.99**step)) + 0.1) + _WEIGHT_DECAY * weight)
    scaled = from_frame / spreads[0], from_state / spreads[1]
    return [*scaled, bias - means[0] @ scaled[0] - means[1] @ scaled[1], output, output_bias]


def sources(engine: Engine, language: str, paths: Sequence[Path]) -> list[Source]:
    def as_read(clip: Clip) -> Conversation:
        samples = read_audio(clip.audio)
        return Conversation(
            samples, [(word, 0) for word in spread(clip.text.split(), 0.01, len(samples) / SAMPLE_RATE - 1)]
        )

    (clips, recordings), rng = read_corpus(paths), np.random.default_rng(0)
    judge = ConfidenceJudge(Confidence("local"))
    results = engine.run(Job(AudioFile(clip.audio).blocks(), language, judge) for clip in clips)
    heard = [(clip, result) for clip, result in zip(clips, results, strict=True) if isinstance(result, Transcript)]
    order = [heard[place] for _ in range(_SIMULATED_ROUNDS) for place in rng.permutation(len(heard))]
    firsts = range(0, len(order), _CLIPS_A_CONVERSATION)
    parts = ((first, order[first : first + _CLIPS_A_CONVERSATION]) for first in firsts)
    return [
        *(Source(recording.conversation, live=True) for recording in recordings),
        *(Source(partial(conversation_of, part, first), live=first < len(heard)) for first, part in parts),
        *(Source(partial(as_read, clip), live=False) for clip in clips),
    ]


def main(
    language: str, speech: Annotated[list[Path], typer.Argument(help="Manifests, and folders with STM files.")]
) -> None:
    """Rebuild a language's shipped adapters. Then train the confidence estimator again."""
    adapter_path(language).unlink(missing_ok=True)  # so that the clips are cut as the model alone hears them
    found = sources(engine := Engine(), language, speech)
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(engine.workers) as pool:
        cut = list(tracked(pool.map(partial(both_targets, engine, language), found), "Encoding", len(found)))
        filed, live = (list(chain(*kind)) for kind in zip(*cut, strict=True))
        commonest = Counter(token for piece in filed for token in piece.tokens).most_common(_TOKENS - 1)
        tokens = np.array([engine.model.token_table.blank, *dict(commonest)])
        examples = list(pool.map(partial(example, engine.model, tokens), filed + live))
    Adapter(engine.model.checkpoint, tokens, *fit(examples[: len(filed)])).save(adapter_path(language))
    Adapter(engine.model.checkpoint, tokens, *fit(examples)).save(adapter_path(language, live=True))


if __name__ == "__main__":
    typer.run(main)
