"""The features from which the trees judge whether a run of words is a name, misheard. NaN is an unknown value."""

import math
from collections.abc import Mapping, Sequence
from itertools import takewhile

import numpy as np
from rapidfuzz.distance import Indel, JaroWinkler, Levenshtein, Prefix

from earmark.archive.search.candidates import Candidate
from earmark.archive.search.likeness import likeness, shipped_model
from earmark.archive.search.names import Name, surprisals
from earmark.archive.search.sounds import sound_key, spoken
from earmark.text.terms import written_text
from earmark.text.words import split_punctuation
from earmark.units import Columns

COMPANY = "company_"
"""This starts the names of the features that depend on the rest of the archive."""


def describe(name: Name, found: Sequence[Candidate], exact: Mapping[str, int]) -> Columns:
    """`exact` counts the segments of each recording in which the name is written as it is."""
    rows = [_of_words(candidate) | _of_difference(name, candidate) for candidate in found]
    columns = {feature: np.array([row[feature] for row in rows], float) for feature in rows[0]}
    columns |= _of_sounds(name, found) | _of_rarity(name, found)
    return columns | {COMPANY + feature: own for feature, own in _of_company(found, columns, exact).items()}


def _texts(candidate: Candidate) -> list[str]:
    return [word.text for word in candidate.heard.entry.words[candidate.run.first : candidate.run.stop]]


def _differing(name: Name, candidate: Candidate) -> tuple[Sequence[str], slice]:
    """Leave out the words at either end that agree. Return the rest of the name, and the rest of the run."""
    wanted, written = ([written_text([word]) for word in words] for words in (name.words, _texts(candidate)))
    most = min(len(wanted), len(written)) - 1
    before = len(list(takewhile(lambda at: wanted[at] == written[at], range(most))))
    after = len(list(takewhile(lambda at: wanted[~at] == written[~at], range(most - before))))
    return name.words[before : len(wanted) - after], slice(candidate.run.first + before, candidate.run.stop - after)


def _of_words(candidate: Candidate) -> dict[str, float]:
    (entry, wrong), run = candidate.heard, candidate.run
    opens_sentence = not run.first or entry.words[run.first - 1].text[-1] in ".?!…"
    return {
        "wrong_before": wrong[run.first - 1] if run.first else math.nan,
        "wrong_after": wrong[run.stop] if run.stop < len(wrong) else math.nan,
        "capital": not opens_sentence and not split_punctuation(entry.words[run.first].text)[1].islower(),
    }


def _of_difference(name: Name, candidate: Candidate) -> dict[str, float]:
    (entry, wrong), (rest, part) = candidate.heard, _differing(name, candidate)
    words = entry.words[part]
    wanted, written = (written_text(texts).replace(" ", "") for texts in (rest, [word.text for word in words]))
    return {
        "words": len(words),
        "wanted_words": len(rest),
        "most_wrong": max(wrong[part]),
        "least_wrong": min(wrong[part]),
        "confidence": min((word.confidence for word in words if word.confidence is not None), default=math.nan),
        "letters": len(wanted),
        "more_letters": len(written) - len(wanted),
        "spelling": Indel.normalized_similarity(wanted, written),
        "spelling_edits": Levenshtein.distance(wanted, written),
        "jaro_winkler": JaroWinkler.similarity(wanted, written),
        "same_start": Prefix.similarity(wanted, written) / max(min(len(wanted), len(written)), 1),
    }


def _of_sounds(name: Name, found: Sequence[Candidate]) -> Columns:
    confusions, written = shipped_model().confusions(name.language), [candidate.run.phones for candidate in found]
    reading = np.argmax([likeness(phones, written, confusions) for phones in name.readings], axis=0)
    perfect = np.array([likeness(phones, [phones], confusions)[0] for phones in name.readings])[reading]
    said, keys = [name.readings[at] for at in reading], [sound_key(phones) for phones in name.readings]
    agreeing = np.array([_agreeing_share(name, candidate) for candidate in found]) * perfect
    scores = np.array([candidate.likeness for candidate in found])
    return {
        "likeness": scores - agreeing,
        "shortfall": perfect - scores,
        "likeness_share": (scores - agreeing) / np.maximum(perfect - agreeing, 1),
        "other_reading": (reading > 0).astype(float),
        "more_phones": np.array([len(b) - len(a) for a, b in zip(said, written, strict=True)], float),
        "phone_edits": np.array(list(map(Levenshtein.distance, said, written)), float),
        "key_edits": np.array(
            [Levenshtein.distance(keys[at], c.run.key) for at, c in zip(reading, found, strict=True)], float
        ),
    }


def _agreeing_share(name: Name, candidate: Candidate) -> float:
    rest = sum(len(spoken(word, name.language).phones) for word in _differing(name, candidate)[0])
    return 1 - rest / max(sum(len(spoken(word, name.language).phones) for word in name.words), 1)


def _of_rarity(name: Name, found: Sequence[Candidate]) -> Columns:
    parts = [(*_differing(name, candidate), candidate.heard.entry.words) for candidate in found]
    texts = list({*name.words, *(word.text for _, part, words in parts for word in words[part])})
    surprisal = dict(zip(texts, surprisals(texts, name.language).tolist(), strict=True))
    wanted = np.array([sum(surprisal[word] for word in rest) for rest, _, _ in parts])
    written = [[surprisal[word.text] for word in words[part]] for _, part, words in parts]
    return {
        "wanted_rarity": np.array([max(surprisal[word] for word in rest) for rest, _, _ in parts]),
        "agreeing_rarity": sum(surprisal[word] for word in name.words) - wanted,
        "rarity": np.array(list(map(max, written))),
        "least_rarity": np.array(list(map(min, written))),
    }


def _of_company(found: Sequence[Candidate], columns: Columns, exact: Mapping[str, int]) -> Columns:
    """A name recurs in its own recording, whether it is written rightly or wrongly, and seldom in the others."""
    recordings = [candidate.heard.entry.recording for candidate in found]
    forms = np.unique([candidate.run.phones for candidate in found], return_inverse=True)[1]
    numbers = np.unique(recordings, return_inverse=True)[1]
    together, alike, others = numbers == numbers[:, None], forms == forms[:, None], ~np.eye(len(found), dtype=bool)
    strength = 10 * columns["likeness_share"] + 0.3 * columns["likeness"] + 5 * columns["most_wrong"]
    here = np.array([exact.get(recording, 0) for recording in recordings], float)
    return {
        "frequency": np.log([candidate.frequency for candidate in found]),
        "exact_here": here,
        "exact_elsewhere": sum(exact.values()) - here,
        "alike_here": (together & alike).sum(axis=1).astype(float),
        "alike_elsewhere": (~together & alike).sum(axis=1).astype(float),
        "wrong_when_alike": alike @ columns["most_wrong"] / alike.sum(axis=1),
        "strength": strength,
        "best_here": (together * ~alike * strength).max(axis=1),
        "lead_here": strength - (together * others * strength).max(axis=1),
        "recording_lead": (together * strength).max(axis=1) - (~together * strength).max(axis=1),
        "behind_best": strength.max() - strength,
        "recording_share": together @ np.exp(strength / 2) / np.exp(strength / 2).sum(),
    }
