"""The predictor's features, for each position (a word or a pause) and each segment. NaN stands for an unknown value."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from earmark.archive.prediction.compacity import Background, compacity, neighbours
from earmark.archive.prediction.positions import Positions
from earmark.archive.search.ranking import TOP, idf
from earmark.text.ngrams import shipped_ngrams, tokenize
from earmark.text.terms import analyse, terms_of
from earmark.transcript import Gap
from earmark.units import Booleans, Columns, Floats, Integers

_FARTHEST_REPEAT = 256  # terms


@dataclass(frozen=True)
class Collection:
    """The statistics of the whole archive that a recording's features depend on."""

    segments: int
    mean_length: float
    document_frequency: Mapping[str, int]
    background: Callable[[str], Background | None]


def describe(positions: Positions, gaps: Sequence[Gap], collection: Collection) -> tuple[Columns, Columns]:
    """Return the feature columns of the positions, and those of the segments."""
    segment, count = positions.segment, len(positions.tokens)
    spoken = np.array([bool(word.text) for word in positions.words])
    content = np.array([bool(term) for term in positions.terms])
    confidence = np.array([word.confidence for word in positions.words], float)
    semantic, ics = _semantics(positions, content, collection)
    columns = (
        _confidence(confidence, positions.terms) | _timing(positions, spoken, gaps) | _ngram_features(positions, spoken)
    )
    columns |= semantic | _rarity(positions, content, collection)
    columns |= _fluency(positions, spoken) | _alternatives(positions, spoken)
    exposure, doubt = _query_exposure(columns), np.nan_to_num(1 - confidence, nan=1)
    lengths = np.array([len(terms_of(tokens)) for tokens in positions.tokens])
    seconds = np.bincount(segment, (positions.end - positions.start) * spoken, count)
    segments = {
        "mc": _mean_by(segment, np.where(content, confidence, np.nan), count),
        "ics": ics,
        "stated_loss": _ratio(np.bincount(segment, doubt * exposure, count), np.bincount(segment, exposure, count)),
        "length": lengths / collection.mean_length,
        "mean_trigram": _mean_by(segment, columns["trigram"], count),
        "mean_repeats": _mean_by(segment, np.minimum(columns["pair_repeats"], 2), count),
        "content_share": lengths / np.maximum(np.bincount(segment, spoken, count), 1),
        "pace": np.bincount(segment, spoken, count) / (seconds + 0.1),
    }
    known = np.isfinite(confidence)
    overall = {
        "archive_size": np.log2(collection.segments),
        "recording_confidence": _mean(confidence),
        "recording_certain": _mean((confidence[known] >= 0.9999).astype(float)),
        "recording_unsure": _mean((confidence[known] < 0.5).astype(float)),
        "recording_trigram": _mean(columns["trigram"] - columns["unigram"]),
    }
    columns |= {name: np.full(len(segment), value) for name, value in overall.items()}
    return columns | {name: values[segment] for name, values in segments.items()}, segments


def summarise(positions: Positions, columns: Columns, wrong: Floats, damage: Floats, share: Floats) -> Columns:
    """Return the segments' features that sum up what is predicted of their positions."""
    segment, count = positions.segment, len(positions.tokens)
    exposure = _query_exposure(columns)
    sums = {"reach": exposure, "wrong": wrong, "damage": damage, "share": share, "loss": wrong * exposure}
    sums["pause_share"] = share * (columns["letters"] == 0)
    total = {name: np.bincount(segment, values, count).astype(float) for name, values in sums.items()}
    return total | {
        "loss_share": total["loss"] / (total["reach"] + 1),
        "damage_share": total["damage"] / (total["reach"] + 1),
        "worst": np.maximum.reduceat(wrong, positions.bounds[:-1]),
        "neighbours_share": np.fmin(_shifted(total["share"], 1), _shifted(total["share"], -1)),
        "word_share": total["share"] - total["pause_share"],
        "top_share": np.maximum.reduceat(share, positions.bounds[:-1]),
        "wrong_rate": total["wrong"] / np.maximum(np.bincount(segment, np.isfinite(columns["idf"]), count), 1),
        "mostly_certain": np.full(count, float(columns["recording_certain"][0] > 0.3)),
        "has_alternatives": np.full(count, float(np.isfinite(columns["same_term_chance"]).any())),
    }


def _query_exposure(columns: Columns) -> Floats:
    """Estimate how many queries find a segment by each word: its IDF times its document frequency, up to `TOP`."""
    return np.nan_to_num(columns["idf"] * np.minimum(np.exp2(columns["holding"]), TOP))


def _alternatives(positions: Positions, spoken: Booleans) -> Columns:
    """Sum the probabilities of each word's alternatives: those with the same terms, with other terms, and with none."""
    chances, segment = np.zeros((3, len(spoken))), positions.segment
    for place, word in enumerate(positions.words):
        for other in word.alternatives:
            own, rival = (_terms(text, positions.languages[segment[place]]) for text in (word.text, other.text))
            chances[0 if own == rival else 1 if rival else 2, place] += other.probability
    chances[:, ~spoken | ~chances.any()] = np.nan
    return dict(zip(("same_term_chance", "other_term_chance", "no_term_chance"), chances, strict=True))


@lru_cache(maxsize=1 << 16)
def _terms(word: str, language: str) -> tuple[str, ...]:
    return tuple(terms_of(analyse([word], language)))


def _confidence(confidence: Floats, terms: Sequence[str]) -> Columns:
    known = np.isfinite(confidence)
    words, term = confidence[known], _numbered(terms)[known]
    others = np.bincount(term)[term] - 1
    elsewhere = np.where(others, (np.bincount(term, words)[term] - words) / np.maximum(others, 1), np.nan)
    return {
        "confidence": confidence,
        **{f"confidence_{by:+}": _beside(confidence, known, by) for by in (-2, -1, 1, 2)},
        **{f"confidence_within_{radius}": _mean_around(confidence, radius) for radius in (3, 10, 60, 400)},
        "confidence_elsewhere": _scattered(np.where(np.array(list(map(bool, terms)))[known], elsewhere, np.nan), known),
    }


def _timing(positions: Positions, spoken: Booleans, gaps: Sequence[Gap]) -> Columns:
    """Return the features of timing. Words' durations are left out if they only follow the letters, as in subtitles."""
    seconds, letters = positions.end - positions.start, np.array([len(word.text) for word in positions.words], float)
    rate = np.where(spoken, seconds / (letters + 1), np.nan)
    timed = _mean((np.abs(np.diff(rate[spoken])) < 0.001).astype(float)) < 0.5
    stretch = np.log((rate + 0.001) / (np.median(rate[spoken]) + 0.001)) if timed else np.full(len(rate), np.nan)
    edges = np.sort([edge for gap in gaps for edge in (gap.start, gap.end)])
    voiced = np.append(0, np.diff(edges) * (np.arange(1, len(edges)) % 2)).cumsum()
    wordless = np.diff(np.interp([positions.start, positions.end], edges, voiced), axis=0)[0] if gaps else 0 * seconds
    pause = np.where(spoken, np.nan, seconds)
    before = np.where(timed, positions.start - _shifted(positions.end, -1), np.nan)
    after = np.where(timed, _shifted(positions.start, 1) - positions.end, np.nan)
    return {
        "letters": letters,
        "seconds": seconds if timed else pause,
        "stretch": stretch,
        **{f"stretch_{by:+}": _beside(stretch, spoken, by) for by in (-1, 1)},
        "stretch_within_5": _mean_around(np.abs(stretch), 5),
        "pause_before": before + np.nan_to_num(_shifted(pause, -1)),
        "pause_after": after + np.nan_to_num(_shifted(pause, 1)),
        "wordless_speech": wordless,
    }


@lru_cache(maxsize=1 << 18)
def _as_ngram_token(word: str) -> str:
    return next((token for token in reversed(tokenize(word)) if token != "."), "")


def _ngram_features(positions: Positions, spoken: Booleans) -> Columns:
    """Measure how usual each word is after those before it, both in the language and in this recording."""
    words = [".", ".", *(_as_ngram_token(word.text) for word in positions.words if word.text)]
    language = np.array(positions.languages)[positions.segment[spoken]]
    scores = np.full((3, len(language)), np.nan)
    for code in set(positions.languages):
        if ngrams := shipped_ngrams(code):
            places = np.flatnonzero(language == code)
            scores[:, places] = ngrams.score([words[place : place + 3] for place in places.tolist()])
    trigram, unigram, order = (_scattered(row, spoken) for row in scores)
    pairs = _numbered(list(pairwise(words[1:])))
    repeats = _scattered(np.bincount(pairs)[pairs] - 1.0, spoken)
    return {
        "trigram": trigram,
        "unigram": unigram,
        "order": order,
        "surprise": trigram - unigram,
        **{f"surprise_{by:+}": _beside(trigram - unigram, spoken, by) for by in (-1, 1, 2)},
        **{f"unigram_{by:+}": _beside(unigram, spoken, by) for by in (-1, 1)},
        **{f"surprise_within_{radius}": _mean_around(trigram - unigram, radius) for radius in (4, 60)},
        "pair_repeats": repeats,
        "next_pair_repeats": _beside(repeats, spoken, 1),
        "repeats_within_4": _mean_around(np.minimum(repeats, 1), 4),
    }


@lru_cache(maxsize=1 << 18)
def _is_filler(word: str, language: str) -> bool:
    return not analyse([word], language)


def _fluency(positions: Positions, spoken: Booleans) -> Columns:
    """Measure hesitations, restarts and the distance to the segment's ends, since errors gather around them."""
    texts, segment = [word.text for word in positions.words], positions.segment
    unsaid = np.array(list(map(_is_filler, texts, np.array(positions.languages)[segment].tolist())), float) * spoken
    return {
        "unsaid": unsaid + np.array([text.startswith("<") for text in texts]),
        **{f"fillers_within_{radius}": _mean_around(unsaid, radius) for radius in (4, 60)},
        "stutters_within_4": _mean_around(np.array([a == b for a, b in pairwise(["", *texts])], float), 4),
        "pauses_within_30": _mean_around(1.0 - spoken, 30),
        "from_start": np.arange(len(spoken), dtype=float) - positions.bounds[segment],
        "from_end": positions.bounds[segment + 1] - np.arange(len(spoken), dtype=float),
    }


def _rarity(positions: Positions, content: Booleans, collection: Collection) -> Columns:
    terms = [term for term in positions.terms if term]
    here = Counter(term for tokens in positions.tokens for term in set(terms_of(tokens)))
    document_frequency = np.array([max(collection.document_frequency.get(t, 0), here[t]) for t in terms], float)
    own = np.array([here[term] for term in terms])
    cells = _numbered(terms) * len(positions.tokens) + positions.segment[content]
    _, cell, counts = np.unique(cells, return_inverse=True, return_counts=True)
    weight = _scattered(idf(document_frequency, collection.segments), content)
    return {
        "idf": weight,
        **{f"idf_{by:+}": _beside(np.nan_to_num(weight), np.ones_like(content), by) for by in (-1, 1)},
        "idf_within_4": _mean_around(weight, 4),
        "holding": _scattered(np.log2(document_frequency), content),
        "holding_here": _scattered(np.log2(own), content),
        "holding_elsewhere": _scattered(np.log2(document_frequency - own + 1), content),
        "count_in_segment": _scattered(counts[cell].astype(float), content),
        "nearest_repeat": _scattered(np.log2(_distances_to_same(_numbered(terms))), content),
        "number": _scattered(np.array([term[-1].isdigit() for term in terms], float), content),
    }


def _distances_to_same(keys: Integers) -> Floats:
    """Return how many places away each key's nearest repeat is, up to `_FARTHEST_REPEAT`."""
    order, distances = keys.argsort(kind="stable"), np.empty(len(keys))
    steps = np.where(np.diff(keys[order]) == 0, np.minimum(np.diff(order), _FARTHEST_REPEAT), _FARTHEST_REPEAT)
    distances[order] = np.minimum(np.append(_FARTHEST_REPEAT, steps), np.append(steps, _FARTHEST_REPEAT))[: len(keys)]
    return distances


def _semantics(positions: Positions, content: Booleans, collection: Collection) -> tuple[Columns, Floats]:
    count, languages = len(positions.tokens), np.array(positions.languages)[positions.segment]
    ics, columns = np.full(count, np.nan), np.full((3, len(content)), np.nan)
    for code in set(positions.languages):
        if (background := collection.background(code)) is None:
            continue
        places = np.flatnonzero(content & (languages == code))
        lemmas = background.numbers([positions.terms[place] for place in places.tolist()])
        segment = positions.segment[places]
        ahead, weights = neighbours(background, lemmas, segment), background.idf[lemmas]
        ics = np.where(np.array(positions.languages) == code, compacity(ahead, weights, segment, count), ics)
        both = np.vstack([ahead, [_shifted(row, -distance) for distance, row in enumerate(ahead, 1)]])
        partners = np.vstack([[_shifted(weights, sign * d) for d in range(1, len(ahead) + 1)] for sign in (1, -1)])
        affinity = np.where(both > 0, np.log(both + 1e-9) + weights + partners, 0)  # mutual information + a constant
        met = (both > 0).sum(axis=0) / np.maximum(np.isfinite(both).sum(axis=0), 1)
        columns[:, places] = weights, met, affinity.max(axis=0, initial=0)
    return dict(zip(("background_idf", "company", "closest_company"), columns, strict=True)), ics


def _numbered(keys: Sequence[Hashable]) -> Integers:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


def _scattered(values: Floats, where: Booleans) -> Floats:
    column = np.full(len(where), np.nan)
    column[where] = values
    return column


def _shifted(values: Floats, by: int) -> Floats:
    """Return for each place the value that is `by` places later, or NaN past either end."""
    padded = np.pad(values, abs(by), constant_values=np.nan)
    return padded[abs(by) + by :][: len(values)]


def _beside(values: Floats, among: Booleans, by: int) -> Floats:
    """Return for each position the value of the `by`-th later one of `among`, or an earlier one if `by` is negative."""
    places = among.cumsum() + (by - 1 if by > 0 else by - among)
    return np.append(values[among], np.nan)[np.where((places >= 0) & (places < among.sum()), places, -1)]


def _mean_around(values: Floats, radius: int) -> Floats:
    """Return for each place the mean of the known values within `radius` places."""
    places = np.arange(len(values))
    low, high = np.maximum(places - radius, 0), np.minimum(places + radius + 1, len(values))
    sums, counts = (np.append(0, part.cumsum()) for part in (np.nan_to_num(values), np.isfinite(values)))
    return _ratio(sums[high] - sums[low], counts[high] - counts[low])


def _mean_by(groups: Integers, values: Floats, count: int) -> Floats:
    return _ratio(np.bincount(groups, np.nan_to_num(values), count), np.bincount(groups, np.isfinite(values), count))


def _mean(values: Floats) -> float:
    return float(_mean_by(np.zeros(len(values), np.int64), values, 1)[0])


def _ratio(sums: Floats | Integers, counts: Floats | Integers) -> Floats:
    return np.asarray(np.divide(sums, counts, out=np.full(len(sums), np.nan), where=counts > 0))
