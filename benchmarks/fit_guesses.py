"""Fitting `guesses.npz`, by which a search judges sound-alikes, on the training parts of `names.py`.

python benchmarks/fit_guesses.py FOLDER
"""

import sys
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import lightgbm
import numpy as np
from names import never_said, numbers_of, opened, words_said

from earmark.archive.search import likeness as model
from earmark.archive.search.candidates import candidates
from earmark.archive.search.evidence import COMPANY, describe
from earmark.archive.search.guesses import misspelt
from earmark.archive.search.index import Index
from earmark.archive.search.likeness import likeness, numbered
from earmark.archive.search.lookup import Scope
from earmark.archive.search.names import Name
from earmark.archive.search.ranking import TOP, names_in
from earmark.archive.search.sounds import runs_of, sound_key, spoken
from earmark.boosting.export import REPRODUCIBLE, export_trees
from earmark.boosting.trees import DEPTH, Trees
from earmark.evaluation.indexability.experiment import joined
from earmark.system.model_files import flattened, save_arrays
from earmark.text.phones import PHONES
from earmark.text.terms import analyse

SETS = "train-strong", "train-unscored", "train-en", "train-fr"
SIZE = len(PHONES) + 1
NEAR_SECONDS = 0.4
LEAST_LIKENESS = 2  # Where no run is as alike as this, the word was dropped rather than misheard.
TREES = REPRODUCIBLE | {"objective": "binary", "learning_rate": 0.05, "num_leaves": 20, "max_depth": DEPTH}
TREES |= {"min_data_in_leaf": 40, "lambda_l2": 10, "feature_fraction": 0.4, "max_bin": 63, "num_threads": 1}
MORE_LIKELY = (
    "likeness",
    "likeness_share",
    "spelling",
    "jaro_winkler",
    "most_wrong",
    "least_wrong",
    "company_exact_here",
)
LESS_LIKELY = "shortfall", "confidence", "spelling_edits", "phone_edits", "key_edits", "company_behind_best"


def is_near(entry, run, times):
    start, end = entry.words[run.first].start - NEAR_SECONDS, entry.words[run.stop - 1].end + NEAR_SECONDS
    return any(start < time < end for time in times)


def mishearings(archive, said, language):
    """For each place where a rare word was missed, the word's readings and the phones of the runs written there."""
    for term, word in said.items():
        for number, times in word.places.items() if word.is_rare else ():
            entry = archive.segment(number)
            if all(token.term != term for token in analyse(entry.text.split(), language)):
                runs = runs_of([spoken(heard.text, language) for heard in entry.words])
                written = [run.phones for run in runs if is_near(entry, run, times)]
                if written and (readings := Name((word.text,), language).readings):
                    yield readings, written


def aligned(said, written, table):
    """The pairs of phones in the best alignment. No phone is 0."""
    best = {(0, 0): (0, ())}
    for i, a in enumerate([0, *numbered(said)]):
        for j, b in enumerate([0, *numbered(written)]):
            steps = [(best.get((i - bool(x), j - bool(y))), (x, y)) for x, y in ((a, b), (a, 0), (0, b)) if x or y]
            best[i, j] = max(((s[0] + table[pair], (*s[1], pair)) for s, pair in steps if s), default=(0, ()))
    return best[len(said), len(written)][1]


def confusions(counts, chance):
    """The counts are smoothed towards phones that stay themselves, or else stay in their class."""
    classes = np.array(["-", *map(sound_key, PHONES)])
    prior = np.where(classes[:, None] == classes, 0.04, 0.004) * np.where(classes == "", 0.5, 1)[:, None]
    prior[np.diag_indices(SIZE)], prior[:, 0] = 0.6, 0.1
    table = counts + 15 * prior / prior.sum(axis=1, keepdims=True)
    table /= table.sum(axis=1, keepdims=True)
    table[0] = (counts[0] + 2) / (counts[1:].sum() + 600)
    return np.log(table / np.append(1, chance[1:] / chance[1:].sum())).astype(np.float32)


def fit_confusions(cases, chance, known):
    """Align each word with its likeliest run, count the pairs on top of those `known`, and do it again."""
    counts = known
    for _ in range(3):
        table, counts = confusions(counts, chance), known.copy()
        for readings, written in cases:
            scores = np.array([likeness(reading, written, table) for reading in readings])
            reading, run = np.unravel_index(scores.argmax(), scores.shape)
            for pair in aligned(readings[reading], written[run], table) if scores.max() > LEAST_LIKENESS else ():
                counts[pair] += 1
    return confusions(counts, chance), counts


def phrases(archive, recordings, said, language):
    """Each pair of words in a row with a term, by whether it has a rare name, with the places where it was said."""
    found = {True: {}, False: {}}
    for recording in recordings:
        for number, words in zip(numbers_of(archive, recording), recording.said, strict=True):
            for first, second in pairwise(words):
                terms = [token.term for token in analyse([first.text, second.text], language)]
                if first.text.isalpha() and len(terms) == 2 and all(term in said for term in terms):
                    named = any(said[term].is_name and said[term].is_rare for term in terms)
                    own = found[named].setdefault(tuple(terms), (f'"{first.text} {second.text}"', {}))
                    own[1].setdefault(number, []).append((first.start + second.start) / 2)
    return list(found[True].values()), list(found[False].values())


def queries(archive, recordings, language):
    """What people may ask, each with its kind and its places: names, other words, phrases, and what nobody said."""
    said, rng = words_said(archive, recordings, language), np.random.default_rng(0)
    names = [(word.text, word.places) for word in said.values() if word.is_name and word.is_rare]
    others = [(word.text, word.places) for word in said.values() if not word.is_name and len(word.places) <= TOP]
    full_names, pairs = phrases(archive, recordings, said, language)
    unsaid = [(word, {}) for word in never_said(said, language, 400, seed=1)]
    kinds = {"name": names, "word": others, "full name": full_names, "pair": pairs, "unsaid": unsaid}
    for kind, own in kinds.items():
        most = {"name": len(own), "word": 500, "pair": 150}.get(kind, 300)
        yield from ((kind, *own[at]) for at in rng.permutation(len(own))[:most])


def examples(archive, recordings, language):
    """Each query's candidates, as their features and whether the query was said there."""
    index = Index(archive.store)
    for _, text, places in queries(archive, recordings, language):
        exact = Counter(hit.recording for hit in archive.search(text, TOP, exact=True))
        for words in names_in(text, language)[:1]:
            name = Name(words, language)
            if found := misspelt(name, candidates(archive.store, index, name, Scope(), 50, exact)):
                said = [is_near(c.heard.entry, c.run, places.get(c.heard.entry.segment, ())) for c in found]
                yield describe(name, found, exact), said


def fit_trees(columns, labels):
    """One score from all the features, and one from those of the run alone."""
    scores = []
    for names in (list(columns), [name for name in columns if not name.startswith(COMPANY)]):
        signs = {"monotone_constraints": [(name in MORE_LIKELY) - (name in LESS_LIKELY) for name in names]}
        data = lightgbm.Dataset(np.column_stack([columns[name] for name in names]), labels)
        trees = export_trees([lightgbm.train(TREES | signs, data, 250)], names)
        scores.append(replace(trees, outputs=trees.outputs + len(scores)))
    return scores[0] + scores[1]


def save(english, others, trees):
    save_arrays(model.SHIPPED_MODEL, model.FORMAT, {"english": english, "others": others} | flattened({"trees": trees}))
    model.shipped_model.cache_clear()


def fit_tables(folder):
    cases, chances = {"en": [], "fr": []}, {"en": np.full(SIZE, 100.0), "fr": np.full(SIZE, 100.0)}
    for name in SETS:
        with opened(folder, name) as (archive, recordings, language):
            cases[language] += mishearings(archive, words_said(archive, recordings, language), language)
            words = (spoken(word.text, language) for recording in recordings for word in recording.transcript.words)
            chances[language] += np.bincount(numbered("".join(word.phones for word in words)), minlength=SIZE)
    english, counts = fit_confusions(cases["en"], chances["en"], np.zeros((SIZE, SIZE)))
    mixed = chances["fr"] + 0.2 * chances["en"] * chances["fr"].sum() / chances["en"].sum()
    return english, fit_confusions(cases["fr"], mixed, 0.1 * counts)[0]  # French has too few errors to stand alone.


def main(folder):
    tables, found = fit_tables(folder), []
    save(*tables, Trees(*[np.zeros(0)] * 4))  # The candidates depend on the confusions.
    for name in SETS:
        with opened(folder, name) as parts:
            found += examples(*parts)
    columns, labels = zip(*found, strict=True)
    save(*tables, fit_trees(joined(columns), np.concatenate(labels)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
