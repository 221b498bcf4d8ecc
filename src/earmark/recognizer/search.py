"""A frame-synchronous beam search of the transducer that builds a word graph as it goes.

A hypothesis is one word in the making, tied to the node where it began. When it emits a token that opens another
word, it becomes an arc into the node (this frame, this word). Whatever their case, punctuation or token split, all
the hypotheses that end one word at one frame meet in that node, their probabilities add up, and only the likeliest
goes on. That keeps the beam for real alternatives.

Hypotheses that are writing a vocabulary's term have a few places of their own in the beam, so they push no other out.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import exp, log, log1p
from typing import NamedTuple, Protocol

import numpy as np

from earmark.lattice.graph import WordGraph, connect
from earmark.recognizer.biasing import TermProgress, TermTree, term_tree
from earmark.recognizer.tokens import TokenTable
from earmark.text.words import word_key
from earmark.units import Floats, Integers

FRAME_SECONDS = 0.08

_BLANK_PENALTY = 0.7  # without this, a confident run of blanks (no token) outscores every reading of a hard sentence
_MIN_TOKEN_PROBABILITY = 0.003
_MIN_DURATION_RATIO = 0.25  # a duration is dropped if it is less likely than this, relative to the likeliest
_MAX_TOKENS_A_FRAME = 10
_PROMISED_HYPOTHESES, _PROMISED_ODDS = 3, 20


class Beam(NamedTuple):
    """A search keeps no more than so many hypotheses, and none against which the best has higher odds than these."""

    odds: float
    hypotheses: int


WIDE_BEAM = Beam(odds=300, hypotheses=8)


class Transducer(Protocol):
    token_table: TokenTable
    initial_state: Floats

    def predict(self, tokens: Integers, states: Floats) -> Floats:
        """Return the predictor's states after each has read one more token."""

    def join(self, frames: Floats, states: Floats) -> tuple[Floats, Floats]:
        """Return the probabilities of each token and of each duration, for each row of `frames` and `states`."""


@dataclass(slots=True, eq=False)
class Prefix:
    """A sequence of tokens. Its state is computed when first needed, then shared by all its alignments."""

    token: int
    previous_state: Floats
    spelling: str
    progress: TermProgress
    state: Floats | None = None
    longer: dict[int, "Prefix"] = field(default_factory=dict)


class Emission(NamedTuple):
    token: int
    frame: int
    duration: int
    state: Floats


@dataclass(slots=True)
class Hypothesis:
    origin: int
    prefix: Prefix
    emissions: tuple[Emission, ...]
    """The word's tokens in their likeliest alignment."""
    score: float
    """The log-probability since `origin`, summed over alignments."""

    def plus(self, score: float) -> "Hypothesis":
        return Hypothesis(self.origin, self.prefix, self.emissions, self.score + score)


class _Output(NamedTuple):
    """What the joint network gives for a prefix at a frame: its likely tokens and durations, with log-probabilities."""

    state: Floats
    tokens: list[tuple[int, float]]
    durations: list[tuple[int, float]]
    opening: float
    """The log-probability that the next token opens a word, whichever it is."""


class _Step(NamedTuple):
    """A hypothesis, and those of its choices at one frame that are within the beam."""

    hypothesis: Hypothesis
    output: _Output


@dataclass(frozen=True, slots=True)
class Spelling:
    """How an arc's word is written in its likeliest variant, and the tokens that wrote it."""

    prefix: Prefix
    emissions: tuple[Emission, ...]

    @property
    def text(self) -> str:
        return self.prefix.spelling


class Start(NamedTuple):
    """The frame at which a search begins, and the tokens that it follows."""

    frame: int
    prefix: Prefix

    @classmethod
    def after_text(cls, transducer: Transducer, text: str = "") -> "Start":
        progress = term_tree(transducer.token_table, None).start
        prefix = Prefix(transducer.token_table.blank, transducer.initial_state, "", progress)
        for token in transducer.token_table.encode(text):
            state = transducer.predict(np.array([prefix.token]), prefix.previous_state[None])[0]
            prefix = Prefix(token, state, "", progress)
        return cls(0, prefix)

    @classmethod
    def after_word(cls, token_table: TokenTable, word: Spelling, offset: int = 0) -> "Start":
        """Go on from an earlier search, whose frames began at `offset`, and reuse the states that it computed."""
        longer = {token: prefix for token, prefix in word.prefix.longer.items() if token_table.opens_word[token]}
        last = word.emissions[-1]
        prefix = replace(word.prefix, spelling="", progress=word.prefix.progress.next_word, longer=longer)
        return cls(offset + last.frame + last.duration, prefix)

    def favouring(self, terms: TermTree) -> "Start":
        if self.prefix.progress.tree is terms:
            return self
        return self._replace(prefix=replace(self.prefix, progress=terms.start, longer={}))


def search(
    transducer: Transducer, frames: Floats, start: Start | None = None, beam: Beam = WIDE_BEAM
) -> tuple[WordGraph, list[Spelling]]:
    """Return the word graph of some encoded audio, and each arc's spelling."""
    run = _Search(transducer, frames, start or Start.after_text(transducer), beam)
    for time in range(len(frames)):
        for turn in range(_MAX_TOKENS_A_FRAME):
            if not run.expand(time, may_stay=turn < _MAX_TOKENS_A_FRAME - 1):
                break
    return run.finish()


def _log_add(a: float, b: float) -> float:
    return max(a, b) + log1p(exp(-abs(a - b)))


def _merge(into: Hypothesis, other: Hypothesis) -> None:
    if other.score > into.score:
        into.prefix, into.emissions = other.prefix, other.emissions
    into.score = _log_add(into.score, other.score)


class _Search:
    def __init__(self, transducer: Transducer, frames: Floats, start: Start, beam: Beam) -> None:
        self._transducer, self._beam = transducer, beam
        self._token_table = transducer.token_table
        self._frames, self._length = frames, len(frames)
        self._outputs: dict[tuple[int, Prefix], _Output] = {}
        self._times = [start.frame]
        self._forward = [0.0]
        self._continued_nodes: set[int] = set()
        self._nodes: dict[tuple[int, str, int, TermProgress], int] = {}
        self._arcs: dict[tuple[int, int, str], Hypothesis] = {}
        self._waiting: defaultdict[int, dict[tuple[int, Prefix], Hypothesis]] = defaultdict(dict)
        self._openings = start.prefix.progress.tree.openings
        self._schedule(start.frame, Hypothesis(0, start.prefix, (), 0.0))

    def _total(self, hypothesis: Hypothesis) -> float:
        return self._forward[hypothesis.origin] + hypothesis.score

    def _hope(self, hypothesis: Hypothesis) -> float:
        return self._total(hypothesis) + hypothesis.prefix.progress.promise

    def _schedule(self, time: int, hypothesis: Hypothesis) -> None:
        waiting = self._waiting[min(time, self._length)]
        if (twin := waiting.setdefault((hypothesis.origin, hypothesis.prefix), hypothesis)) is not hypothesis:
            _merge(twin, hypothesis)

    def expand(self, time: int, *, may_stay: bool) -> bool:
        """Advance each hypothesis at this frame by one token. Return False if none was left within the beam."""
        if time not in self._waiting:
            return False
        best = max(self._total(h) for waiting in self._waiting.values() for h in waiting.values())
        floor, promised_floor = best - log(self._beam.odds), best - log(_PROMISED_ODDS)
        ranked = sorted(self._waiting.pop(time).values(), key=self._total, reverse=True)
        active = [h for h in ranked[: self._beam.hypotheses] if self._total(h) >= floor]
        promised = [h for h in ranked[len(active) :] if h.prefix.progress.promise and self._hope(h) >= promised_floor]
        active += sorted(promised, key=self._hope, reverse=True)[:_PROMISED_HYPOTHESES]
        if not active:
            return False
        leaders: dict[int, tuple[float, _Step]] = {}
        for step in self._steps(active, time, floor, promised_floor, may_stay=may_stay):
            if self._continue_word(time, step):
                node = self._close(time, step.hypothesis, step.output.opening)
                total = self._total(step.hypothesis) + step.output.opening
                if node not in self._continued_nodes and total >= leaders.get(node, (total,))[0]:
                    leaders[node] = total, step
        for node, (_, step) in leaders.items():
            self._continued_nodes.add(node)
            next_word = Hypothesis(node, step.hypothesis.prefix, (), 0.0)
            for token, score in step.output.tokens:
                if self._token_table.opens_word[token]:
                    self._emit(time, step, next_word, token, score - step.output.opening)
        return True

    def _steps(
        self, active: list[Hypothesis], time: int, floor: float, promised_floor: float, *, may_stay: bool
    ) -> Iterator[_Step]:
        """Yield each hypothesis's choices within the beam. The first hypothesis is the best, and always keeps one."""
        if any((time, hypothesis.prefix) not in self._outputs for hypothesis in active):
            later = ((t, h) for t, waiting in self._waiting.items() if t < self._length for h in waiting.values())
            self._join(
                [*((time, h.prefix) for h in active), *((t, h.prefix) for t, h in later if self._total(h) >= floor)]
            )
        for hypothesis in active:
            state, tokens, durations, opening = self._outputs[time, hypothesis.prefix]
            cutoff = floor - self._total(hypothesis)
            if hypothesis is active[0]:
                cutoff = min(cutoff, max(score for _, score in tokens))
            needed, after = promised_floor - self._total(hypothesis), hypothesis.prefix.progress.after
            kept = [
                (token, score) for token, score in tokens if score >= cutoff or score + after(token).promise >= needed
            ]
            moves = durations if may_stay else [(max(duration, 1), score) for duration, score in durations]
            yield _Step(hypothesis, _Output(state, kept, moves, opening))

    def _join(self, wanted: list[tuple[int, Prefix]]) -> None:
        """Run the networks on prefixes at frames. A call's time goes on reading weights, so more rows cost little."""
        wanted = [key for key in dict.fromkeys(wanted) if key not in self._outputs]
        states = self._states([prefix for _, prefix in wanted])
        tokens, durations = self._transducer.join(self._frames[[time for time, _ in wanted]], np.array(states))
        outputs = [
            _Output(state, [], _likely_durations(lengths), log(opening or 1e-30))
            for state, lengths, opening in zip(
                states, durations.tolist(), (tokens @ self._token_table.opens_word).tolist(), strict=True
            )
        ]
        least = np.minimum(tokens.max(axis=1, keepdims=True), _MIN_TOKEN_PROBABILITY)
        likely = tokens * self._openings >= least
        for row, (_, prefix) in enumerate(wanted):
            promised, odds = prefix.progress.wanted
            if len(promised):
                likely[row, promised] |= tokens[row, promised] * odds >= _MIN_TOKEN_PROBABILITY
        for place in np.flatnonzero(likely).tolist():
            row, token = divmod(place, tokens.shape[1])
            penalty = _BLANK_PENALTY * (token == self._token_table.blank)
            outputs[row].tokens.append((token, log(tokens[row, token]) - penalty))
        self._outputs.update(zip(wanted, outputs, strict=True))

    def _continue_word(self, time: int, step: _Step) -> bool:
        """Follow the blank and the tokens that lengthen the word. Return whether another token opens a new word."""
        hypothesis, closes = step.hypothesis, False
        for token, score in step.output.tokens:
            if token == self._token_table.blank:
                for duration, cost in step.output.durations:
                    self._schedule(time + max(1, duration), hypothesis.plus(score + cost))
            elif self._token_table.opens_word[token]:
                closes = True
            else:
                self._emit(time, step, hypothesis, token, score)
        return closes

    def _emit(self, time: int, step: _Step, base: Hypothesis, token: int, score: float) -> None:
        prefix = self._extend(base.prefix, token, step.output.state)
        for duration, cost in step.output.durations:
            emissions = (*base.emissions, Emission(token, time, duration, step.output.state))
            self._schedule(time + duration, Hypothesis(base.origin, prefix, emissions, base.score + score + cost))

    def _states(self, prefixes: list[Prefix]) -> list[Floats]:
        if new := list(dict.fromkeys(p for p in prefixes if p.state is None)):
            tokens, before = np.array([p.token for p in new]), np.array([p.previous_state for p in new])
            for prefix, state in zip(new, self._transducer.predict(tokens, before), strict=True):
                prefix.state = state
        return [prefix.state for prefix in prefixes if prefix.state is not None]

    def _extend(self, prefix: Prefix, token: int, state: Floats) -> Prefix:
        if token not in prefix.longer:
            stem = "" if self._token_table.opens_word[token] else prefix.spelling
            prefix.longer[token] = Prefix(
                token, state, stem + self._token_table.texts[token], prefix.progress.after(token)
            )
        return prefix.longer[token]

    def _close(self, time: int, hypothesis: Hypothesis, closing: float) -> int:
        """End the hypothesis's word here and return the node after it."""
        word = word_key(hypothesis.prefix.spelling)
        # A word without length, or without letters, says too little of what came before to share a node.
        apart = hypothesis.origin if self._times[hypothesis.origin] == time or not word else -1
        node = self._nodes.setdefault((time, word, apart, hypothesis.prefix.progress.next_word), len(self._times))
        closing += hypothesis.prefix.progress.bonus
        total = self._total(hypothesis) + closing
        if node == len(self._times):
            self._times.append(time)
            self._forward.append(total)
        else:
            self._forward[node] = _log_add(self._forward[node], total)
        self._add_arc(node, word, hypothesis.plus(closing))
        return node

    def _add_arc(self, node: int, word: str, arc: Hypothesis) -> None:
        if (twin := self._arcs.setdefault((arc.origin, node, word), arc)) is not arc:
            _merge(twin, arc)

    def finish(self) -> tuple[WordGraph, list[Spelling]]:
        last = len(self._times)
        for hypothesis in self._waiting[self._length].values():
            self._add_arc(last, word_key(hypothesis.prefix.spelling), hypothesis.plus(hypothesis.prefix.progress.bonus))
        times = np.array([*self._times, self._length])
        sources, targets, words = zip(*self._arcs, strict=True)
        arcs = list(self._arcs.values())
        ends = np.minimum([self._spoken_until(arc) for arc in arcs], times[list(targets)])
        scores = np.array([arc.score for arc in arcs])
        times, ends = times * FRAME_SECONDS, ends * FRAME_SECONDS
        graph, kept = connect(WordGraph(times, np.array(sources), np.array(targets), scores, words, ends), 0, last)
        return graph, [Spelling(arcs[arc].prefix, arcs[arc].emissions) for arc in kept]

    def _spoken_until(self, arc: Hypothesis) -> int:
        ends = (e.frame + max(1, e.duration) for e in arc.emissions if self._token_table.spoken[e.token])
        return max(ends, default=self._times[arc.origin])


def _likely_durations(probabilities: list[float]) -> list[tuple[int, float]]:
    least = max(probabilities) * _MIN_DURATION_RATIO
    kept = [(duration, p) for duration, p in enumerate(probabilities) if p >= least]
    total = sum(p for _, p in kept)
    return [(duration, log(p / total)) for duration, p in kept]
