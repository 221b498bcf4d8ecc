"""Simulated transcripts of written text, at every rate of errors, from which the predictor learns to judge text alone.

    python benchmarks/mishearing.py FOLDER [wikipedia-en wikipedia-fr calls]

Real transcripts come in few genres and few qualities, so a model trained on them alone takes one for the other. Each
set gets `heard` and `said` in FOLDER, and Wikipedia's also get `rest.txt`, the other articles, for a background.
"""

import lzma
import re
import sys
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from common import DATA
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from earmark.archive.search.sounds import sound_key
from earmark.text.ngrams import shipped_ngrams, tokenize
from earmark.text.numbers import readings
from earmark.text.phones import pronunciation

CALLS = DATA / "archive" / "earnings21" / "train" / "reference"
ARTICLES = {"en": 160, "fr": 60}
LENGTHS = 300, 600, 1200, 3000  # words
SECONDS_A_WORD = 0.38
KINDS = (12_000, 0.7), (30_000, 0.15)
"""How many words a recogniser knows, and how much it prefers the common ones."""
RIVALS = 12
LONGEST = 10  # phones


class Lexicon:
    """The words that a simulated recogniser knows, which are the commonest of some text."""

    def __init__(self, lines, language, size, preference):
        counts = Counter(word for line in lines for word in tokenize(line) if word[0].isalpha())
        self.words, counts = zip(*counts.most_common(size), strict=True)
        self.language, self.priors = language, preference * np.log(counts)
        phones, self.by_length, self.found = [sounds(word, language) for word in self.words], {}, {}
        lengths = np.array(list(map(len, phones)))
        for length in range(LONGEST + 1):
            near = np.flatnonzero(abs(lengths - length) <= 1 + length // 6)
            self.by_length[length] = near, [phones[at] + 2 * sound_key(phones[at]) for at in near]

    def rivals(self, phones):
        """The likeliest words for some phones, with their scores: common words that sound close to them."""
        if phones not in self.found:
            near, own = self.by_length[min(len(phones), LONGEST)]
            edits = cdist([phones + 2 * sound_key(phones)], own, scorer=Levenshtein.distance)[0]
            scores = self.priors[near] - edits
            best = np.argpartition(-scores, min(RIVALS, len(near) - 1))[:RIVALS]
            self.found[phones] = [self.words[at] for at in near[best]], scores[best]
        return self.found[phones]


@cache
def sounds(word, language):
    return pronunciation(word, language)


@dataclass
class Recogniser:
    lexicon: Lexicon
    rate: float
    """About the share of the words at which a run of errors starts."""
    fluency: float
    """The weight of its language model, which makes its errors read well."""
    spells_numbers: bool
    rng: np.random.Generator

    def hear(self, paragraph):
        language, rng = self.lexicon.language, self.rng
        words = re.findall(r"\w+(?:['’.,]\w+)*", paragraph.lower())
        words = " ".join(readings(word, language)[0] if self.spells_numbers else word for word in words).split()
        rarity = -shipped_ngrams(language).score([[".", ".", *tokenize(word)[-1:], "."][:3] for word in words])[1]
        odds = self.rate / (1 - self.rate) * rng.lognormal(0, 0.4) * np.exp(0.22 * (rarity - 9))
        heard, at = [".", "."], 0
        while at < len(words):
            if rng.random() > odds[at] / (1 + odds[at]):
                heard.append(words[at])
                at += 1
            else:
                run, at = words[at : (stop := at + rng.choice([1, 1, 1, 2, 2, 3]))], stop
                heard += self.mishear(run, heard[-2:], words[at : at + 1] or ["."]) if rng.random() > 0.1 else []
        return " ".join(heard[2:])

    def mishear(self, run, before, after):
        """Cut a run's phones in another way, and write for each piece a rival word that suits its neighbours."""
        language, rng = self.lexicon.language, self.rng
        phones, heard = "".join(sounds(word, language) for word in run), list(before)
        count = np.clip(rng.choice([0, 0, 0, -1, 1]) + max(len(run), len(phones) // 6), 1, max(len(phones) // 2, 1))
        cuts = np.rint((np.arange(1, count) + rng.uniform(-0.3, 0.3, count - 1)) * len(phones) / count).astype(int)
        for first, stop in pairwise([0, *cuts, len(phones)]):
            rivals, scores = self.lexicon.rivals(phones[first:stop])
            trigrams = [[*heard[-2:], word] for word in rivals] + [[heard[-1], word, *after] for word in rivals]
            in_context, alone, _ = shipped_ngrams(language).score(trigrams)
            fit = [1, stop == len(phones)] @ (in_context - alone).reshape(2, -1)
            scores = scores + self.fluency * fit + rng.gumbel(size=len(rivals)) - 100 * np.isin(rivals, run)
            heard.append(rivals[scores.argmax()])
        return heard[2:]


def opening(paragraphs, words):
    return paragraphs[: np.cumsum([len(paragraph.split()) for paragraph in paragraphs]).searchsorted(words) + 1]


def simulate(folder, documents, lexicons, rng):
    """Write each document, as said and as heard by a recogniser of its own, in STM files at an even pace."""
    for name, paragraphs in documents.items():
        lexicon, rate = lexicons[rng.integers(len(lexicons))], 0.5 * rng.random() ** 1.5
        recogniser = Recogniser(lexicon, rate, rng.uniform(0.2, 1.5), rng.random() < 0.5, rng)
        said = [" ".join(line.replace("{", "").split()) for line in opening(paragraphs, rng.choice(LENGTHS))]
        heard = list(map(recogniser.hear, said))
        times = list(pairwise(np.cumsum([0, *(SECONDS_A_WORD * max(len(line.split()), 1) for line in heard)])))
        for part, texts in (("heard", heard), ("said", said)):
            lines = (f"{name} A - {a:.2f} {b:.2f} <o> {text}\n" for (a, b), text in zip(times, texts, strict=True))
            (folder / part).mkdir(parents=True, exist_ok=True)
            (folder / part / f"{name}.stm").write_text("".join(lines), encoding="utf-8")


def documents_of(name):
    with lzma.open(DATA / "background" / f"{name}.txt.xz", "rt", encoding="utf-8") as file:
        return [text.split("\n") for text in file.read().split("\n\n")]


def main(folder, names):
    calls = {
        path.stem: [line.split(maxsplit=5)[-1] for line in path.read_text("utf-8").splitlines()]
        for path in sorted(CALLS.iterdir())
    }
    for name in names or ("wikipedia-en", "wikipedia-fr", "calls"):
        language, rng = "fr" if name.endswith("fr") else "en", np.random.default_rng(0)
        articles = {f"{language}-{n}": lines for n, lines in enumerate(documents_of(f"{language}-wikipedia"))}
        long = [title for title, lines in articles.items() if sum(map(len, lines)) > 3000]
        chosen = {title: articles.pop(title) for title in rng.choice(long, ARTICLES[language], replace=False)}
        genres = articles.values(), calls.values() if language == "en" else documents_of("fr-public")
        samples = ([line for lines in documents for line in lines] for documents in genres)
        lexicons = [Lexicon(lines[:: len(lines) // 10_000 + 1], language, *kind) for lines in samples for kind in KINDS]
        simulate(folder / name, calls if name == "calls" else chosen, lexicons, rng)
        if name != "calls":
            (folder / name / "rest.txt").write_text("\n\n".join(map("\n".join, articles.values())), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
