"""Finding a recording's voices, and who said each word, from the words' places in the speaker head's space.

Short stretches of speech are clustered first. A hidden Markov model then moves each change of speaker to the likeliest
word, and clusters that turn out to be one voice are merged. Distances are in the units of the head.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from earmark.text.words import ends_sentence
from earmark.transcript import Word
from earmark.units import Floats, Integers

_STRETCH_SECONDS, _PAUSE_SECONDS = 1.5, 0.3
_MOST_CLUSTERS, _SECONDS_A_CLUSTER, _KMEANS_ROUNDS = 60, 2.0, 6
_SAME_VOICE = 8.0  # the centres of one voice's clusters lie nearer than this, and those of two voices further apart
_SCATTER = 140.0  # a centre that was measured on one second of speech strays this far, squared
_RARE_SHARE, _RARE_MARGIN = 0.02, 2.0  # laughs and shouts form small clusters, so these must lie further off
_EVIDENCE_A_SECOND, _LONGEST_WORD_SECONDS = 0.025, 0.5
_CHANGE_AT_SENTENCE, _CHANGE_AT_PAUSE, _CHANGE_ELSEWHERE = 0.4, 0.03, 0.003
_ALIKENESS_DECAY = 3.0
_ROUNDS = 3


def speaker_posteriors(words: Sequence[Word], voices: Floats, count: int | None) -> Floats:
    """Return the probability of each speaker, with a row for each word. Their `count` is found unless it is given."""
    seconds = durations(words)
    labels = _first_clusters(voices, seconds, chances_of_change(words))
    for _ in range(_ROUNDS):
        centres, sizes = merged_centres(voices, (labels[:, None] == np.unique(labels)) * seconds[:, None], count)
        shares = follow_voices(words, voices, centres)
        labels = shares.argmax(axis=1)
    alike = np.exp(-_ALIKENESS_DECAY * distinctness(centres, sizes) ** 2)  # voices that are too close share the doubt
    return np.asarray(shares @ (alike / alike.sum(axis=1, keepdims=True)))


def follow_voices(words: Sequence[Word], voices: Floats, centres: Floats) -> Floats:
    """Return the probability that each word is by each of the voices with these centres."""
    if len(centres) == 1:
        return np.ones((len(words), 1))
    return forward_backward(log_likelihoods(words, voices, centres), chances_of_change(words))


def log_likelihoods(words: Sequence[Word], voices: Floats, centres: Floats) -> Floats:
    """Return how well each word fits each of the voices with these centres."""
    return np.asarray(-_EVIDENCE_A_SECOND * durations(words)[:, None] * _distances(voices, centres))


def durations(words: Sequence[Word]) -> Floats:
    """Return how many seconds of its voice each word counts as."""
    return np.asarray(np.clip([word.end - word.start for word in words], 0.08, _LONGEST_WORD_SECONDS))


def chances_of_change(words: Sequence[Word]) -> Floats:
    return np.array([_chance_of_change(*pair) for pair in pairwise(words)])


def _chance_of_change(before: Word, after: Word) -> float:
    pause = after.start - before.end > _PAUSE_SECONDS
    if ends_sentence(before.text):
        return _CHANGE_AT_SENTENCE
    return _CHANGE_AT_PAUSE if pause or before.text.endswith(",") else _CHANGE_ELSEWHERE


def _distances(rows: Floats, centres: Floats) -> Floats:
    """Return the squared distance from each row to each centre."""
    return np.asarray((rows**2).sum(axis=1, keepdims=True) - 2 * rows @ centres.T + (centres**2).sum(axis=1))


def _first_clusters(voices: Floats, seconds: Floats, changes: Floats) -> Integers:
    """Split the speech into more clusters than it has voices, by k-means, and return each word's cluster."""
    firsts, length = [0], seconds[0]
    for place, (chance, lasting) in enumerate(zip(changes.tolist(), seconds[1:].tolist(), strict=True), 1):
        if chance == _CHANGE_AT_SENTENCE or length > _STRETCH_SECONDS / (1 + (chance == _CHANGE_AT_PAUSE)):
            firsts.append(place)
            length = 0
        length += lasting
    weights = np.add.reduceat(seconds, firsts)
    stretches = np.add.reduceat(voices * seconds[:, None], firsts) / weights[:, None]
    centres = stretches[[weights.argmax()]]
    for _ in range(min(_MOST_CLUSTERS, len(stretches), 2 + int(seconds.sum() / _SECONDS_A_CLUSTER)) - 1):
        furthest = (np.minimum(weights, 1) * _distances(stretches, centres).min(axis=1)).argmax()
        centres = np.vstack([centres, stretches[furthest]])
    for _ in range(_KMEANS_ROUNDS):
        nearest: Integers = _distances(stretches, centres).argmin(axis=1)
        members = nearest[:, None] == np.unique(nearest)
        centres = (members.T * weights) @ stretches / (weights @ members)[:, None]
    return np.repeat(nearest, np.diff(firsts, append=len(voices)))


def merged_centres(voices: Floats, seconds: Floats, count: int | None) -> tuple[Floats, Floats]:
    """Merge clusters until all are distinct voices, or `count` are left, and return their centres and sizes.

    `seconds` has a row for each word and a column for each cluster.
    """
    sizes = seconds.sum(axis=0) + 1e-6
    centres = seconds.T @ voices / sizes[:, None]
    while len(sizes) > (count or 1):
        itself = np.diag(np.full(len(sizes), np.inf))
        costs = distinctness(centres, sizes) + itself
        if costs.min() > 1:
            if count is None:
                break
            costs = _distances(centres, centres) / (1 / sizes + 1 / sizes[:, None]) + itself  # Ward's criterion
        pair = list(np.unravel_index(costs.argmin(), costs.shape))
        centres[pair[0]], sizes[pair[0]] = sizes[pair] @ centres[pair] / sizes[pair].sum(), sizes[pair].sum()
        centres, sizes = np.delete(centres, pair[1], axis=0), np.delete(sizes, pair[1])
    return centres, sizes


def distinctness(centres: Floats, sizes: Floats) -> Floats:
    """Return how far apart each two clusters are, where 1 is the least for two voices."""
    rarity = 1 + _RARE_MARGIN * np.exp(-np.minimum(sizes, sizes[:, None]) / (_RARE_SHARE * sizes.sum()))
    allowed = _SAME_VOICE**2 * rarity + _SCATTER * (1 / sizes + 1 / sizes[:, None])
    return np.asarray(_distances(centres, centres) / allowed)


def forward_backward(scores: Floats, changes: Floats) -> Floats:
    """Return each word's posteriors, from its log-likelihoods and the chance of a new speaker before the next word."""
    likelihoods, others = np.exp(scores - scores.max(axis=1, keepdims=True)) + 1e-12, scores.shape[1] - 1

    def sweep(rows: Floats, chances: Floats) -> Floats:
        """Return the probability of each speaker at each word, given the words before it."""
        expected = np.full(rows.shape, 1 / (others + 1))
        for place, chance in enumerate(chances.tolist()):
            belief = expected[place] * rows[place]
            expected[place + 1] = belief * ((1 - chance - chance / others) / belief.sum()) + chance / others
        return expected

    joint = sweep(likelihoods, changes) * likelihoods * sweep(likelihoods[::-1], changes[::-1])[::-1]
    return np.asarray(joint / joint.sum(axis=1, keepdims=True))
