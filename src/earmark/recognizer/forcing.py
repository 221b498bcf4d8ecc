"""Asking the model again about a few recognised words: how likely another text is there, and what it hears unbiased."""

from collections.abc import Iterable, Sequence
from math import log

import numpy as np

from earmark.recognizer.biasing import term_tree
from earmark.recognizer.recognition import Recognition
from earmark.recognizer.search import Beam, Emission, Prefix, Start, Transducer, search
from earmark.recognizer.words import best_words
from earmark.text.words import word_key
from earmark.units import Floats

_SPARE_FRAMES = 3
_TINY = 1e-300
_NARROW_BEAM = Beam(odds=10, hypotheses=3)


def log_likelihood(transducer: Transducer, frames: Floats, state: Floats, tokens: Sequence[int]) -> float:
    """Return the log-probability, over all alignments, that these are the next tokens to be written in the frames."""
    states = [state]
    for token in tokens[:-1]:
        states.append(transducer.predict(np.array([token]), states[-1][None])[0])
    length, blank = len(frames), transducer.token_table.blank
    chances, durations = transducer.join(np.tile(frames, (len(tokens), 1)), np.repeat(states, length, axis=0))
    reached = np.zeros(length + durations.shape[1])  # the probability of being at each frame with the tokens so far
    reached[0] = 1
    for place, token in enumerate(tokens):
        following = np.zeros_like(reached)
        for time, row in enumerate(range(place * length, (place + 1) * length)):
            moves = reached[time] * durations[row].astype(float)
            following[time : time + len(moves)] += chances[row, token] * moves
            reached[time : time + len(moves)] += chances[row, blank] * moves
            reached[time + 1] += chances[row, blank] * moves[0]  # a blank always moves on
        reached = following
    return log(reached.sum() + _TINY)


def log_odds_of(recognition: Recognition, first: int, stop: int, texts: Iterable[str]) -> float:
    """Return the log-odds of the likeliest of the texts, against the words from `first` to before `stop`."""
    decoder, (written, following) = recognition.decoder, _emissions(recognition, first, stop)
    frames = recognition.frames[written[0].frame : [*written, *following][-1].frame + _SPARE_FRAMES]
    own, *others = (
        log_likelihood(decoder, frames, written[0].state, [*tokens, *(each.token for each in following)])
        for tokens in ([each.token for each in written], *map(decoder.token_table.encode, texts))
    )
    return max(others) - own


def heard_unbiased(recognition: Recognition, first: int, stop: int) -> str:
    """Return what a search with no vocabulary writes in the frames of those words."""
    decoder, (written, following) = recognition.decoder, _emissions(recognition, first, stop)
    end = max(written[-1].frame + 1, following[0].frame if following else written[-1].frame + _SPARE_FRAMES)
    table, state = decoder.token_table, written[0].state
    start = Start(0, Prefix(table.blank, state, "", term_tree(table, None).start, state))
    found = search(decoder, recognition.frames[written[0].frame : end], start, _NARROW_BEAM)
    texts = [word.text for word in best_words(*found, recognition.language)]
    if following and texts[1:] and word_key(recognition.words[stop].text).startswith(word_key(texts[-1])):
        texts.pop()  # This search may begin the next word a frame sooner.
    return " ".join(texts)


def _emissions(recognition: Recognition, first: int, stop: int) -> tuple[list[Emission], list[Emission]]:
    """Return the words' tokens, and the next word's first if there is one, which marks where their speech ends."""
    spellings, words = recognition.spellings, recognition.words
    own = [emission for word in words[first:stop] for arc in word.arcs for emission in spellings[arc].emissions]
    return own, [spellings[word.arcs[0]].emissions[0] for word in words[stop : stop + 1]]
