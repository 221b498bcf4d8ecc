"""Listed names that sound exactly like a name that the recogniser wrote: `homophones.py [fit] [accuracy]`.

A simulation on Earnings-21's `unscored` transcripts, the only ones with capitals. Each call's list has a random half of
its names, and names from Wikipedia, the commoner ones more often. `fit` prints the weights for `confidence/listed.py`.
"""

import re
import sys
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
from common import DATA, row
from sklearn.linear_model import LogisticRegression

import earmark
from earmark.confidence.estimator import load_estimator
from earmark.confidence.listed import LEAST_TO_WRITE, WEIGHTS, homophone_terms
from earmark.confidence.thresholds import Threshold
from earmark.evaluation.scoring.trials import read_references
from earmark.formats.nist.common import first_choice
from earmark.system.files import read_text
from earmark.text.affixes import split_name
from earmark.text.lexicon import Lexicon

OTHER_NAMES, DRAWS = (0, 100, 1000, 9000), 3
REACH = 1.0  # seconds, by which the references' segments may be off


def names_in(text):
    """Count the words that have a capital inside a sentence, and have one more often than not."""
    capitals, small = (
        Counter(re.findall(rf"(?<=[a-z,] ){first}[a-z][A-Za-z]+\b", text)) for first in ("[A-Z]", "[a-z]")
    )
    return {name: count for name, count in capitals.items() if count > small[name.lower()]}


@cache
def wikipedia_names():
    names = names_in(read_text(DATA / "background" / "en-wikipedia.txt.xz"))
    return list(names), np.array(list(names.values())) / sum(names.values())


def examples(part, others):
    """Yield each match, and whether the reference there has the listed spelling, the written one, or neither."""
    rng, calls = np.random.default_rng(0), DATA / "archive" / "earnings21" / part
    pool, shares = wikipedia_names()
    for path in sorted((calls / "reference").glob("*.stm")):
        (reference,) = read_references(path, None).values()
        turns = [(turn.start, turn.end, " ".join(first_choice(turn.text))) for turn in reference.segments if turn.text]
        own = list(names_in(" ".join(text for _, _, text in turns)))
        words = earmark.convert(calls / "unscored" / f"{path.stem}.ctm", "en").words
        words = [replace(word, confidence=1.0) for word in words]
        for _ in range(DRAWS):
            terms = [*rng.choice(own, len(own) // 2, replace=False), *rng.choice(pool, others, replace=False, p=shares)]
            lexicon = Lexicon(earmark.Vocabulary(tuple(map(earmark.Term, dict.fromkeys(map(str, terms))))), "en")
            for match in homophone_terms(lexicon, words, len(words)):
                word = words[match.first]
                near = (text for start, end, text in turns if start - REACH < word.middle < end + REACH)
                said = set(re.findall(r"\w+", " ".join(near).lower()))
                written, listed = (split_name(text)[1].lower() in said for text in (word.text, match.text))
                yield match, "written" if written else "listed" if listed else "neither"


def fit():
    found = [each for others in OTHER_NAMES for each in examples("train", others)]
    names = [name for name in WEIGHTS["homophone"] if name != "constant"]
    table = [[match.features[name] for name in names] for match, _ in found]
    model = LogisticRegression(C=3, max_iter=2000).fit(table, [said == "listed" for _, said in found])
    weights = zip(["constant", *names], [*model.intercept_, *model.coef_[0]], strict=True)
    print(len(found), {name: round(float(weight), 2) for name, weight in weights})


def accuracy():
    limit = Threshold("sparse").resolve([], load_estimator().tradeoffs["boosted"])
    row("Other names", "Wrong spellings of listed names", "Mended", "Right spellings", "Spoilt", "Of those, marked")
    for others in OTHER_NAMES:
        found = list(examples("test", others))
        total = Counter(said for _, said in found)
        changed = Counter(said for match, said in found if match.probability >= LEAST_TO_WRITE)
        marked = sum(said == "written" and LEAST_TO_WRITE <= m.probability < limit for m, said in found)
        row(others, total["listed"], changed["listed"], total["written"], changed["written"], marked)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("accuracy",):
        {"fit": fit, "accuracy": accuracy}[part]()
