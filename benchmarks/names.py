"""How many of the places where a rare name was said a search finds, and how much it finds that is wrong.

    python benchmarks/names.py FOLDER [strong unscored weak en fr]

The first three are recognisers' transcripts of Earnings-21's test calls. `en` and `fr` are earmark's own transcripts of
the test speech, which are made once and kept in FOLDER. Each also has a training part, such as `train-strong`.
"""

import re
import sys
from collections import Counter, defaultdict
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from common import DATA, clips, row

from earmark import Archive, Transcriber, render
from earmark.archive.prediction.compacity import shipped_background
from earmark.archive.search.ranking import TOP
from earmark.evaluation.indexability.experiment import with_references
from earmark.text.words import ends_sentence, fold

EARNINGS = DATA / "archive" / "earnings21"
OWN = {
    "en": ("test-en", "long-en"),
    "fr": ("test-fr", "long-fr", "calls/test"),
    "train-en": ("train-en",),
    "train-fr": ("train-fr", "calls/dev", "calls/train"),
}
LEFT_OUT = re.compile("phrases-in-a-room|many-voices")  # These repeat `train-fr` and `test-fr`.
LEARNERS = "train-en", "speechocean762"  # They read few rare words.
RARE_IDF = np.log(1000)  # in under one in 1,000 contexts of the background text


def recordings_of(part):
    """Each audio file, with the ending and the text of its reference."""
    if "/" in part:
        if not (calls := sorted((DATA / part).glob("*.stm"))):
            print(f"{DATA / part} is missing, and is left out; more_speech.py makes it", file=sys.stderr)
        return [
            (next(a for a in path.parent.glob(f"{path.stem}.*") if a != path), "stm", path.read_text("utf-8"))
            for path in calls
        ]
    kept = (c for c in clips(part) if not LEFT_OUT.search(c.audio.stem) and (part, c.audio.parent.name) != LEARNERS)
    return [(clip.audio, "txt", clip.text) for clip in kept]


def transcribed(folder, name):
    heard, said = folder / name / "heard", folder / name / "said"
    heard.mkdir(parents=True, exist_ok=True), said.mkdir(exist_ok=True)
    every = (recording for part in OWN[name] for recording in recordings_of(part))
    if found := [
        (audio, ending, text) for audio, ending, text in every if not (said / f"{audio.stem}.{ending}").exists()
    ]:
        transcripts = Transcriber().transcribe_all([audio for audio, _, _ in found], name[-2:], speakers=1)
        for (audio, ending, text), transcript in zip(found, transcripts, strict=True):
            (heard / f"{audio.stem}.json").write_text(render(transcript, "json"), "utf-8")
            (said / f"{audio.stem}.{ending}").write_text(text, "utf-8")
    return heard, said


@contextmanager
def opened(folder, name):
    """The set's archive, its recordings with what was said in them, and its language."""
    language, part = "fr" if name.endswith("fr") else "en", EARNINGS / ("train" if "train" in name else "test")
    heard, said = transcribed(folder, name) if name in OWN else (part / name.rpartition("-")[2], part / "reference")
    with Archive(folder / f"{name}.earmark", create=True) as archive:
        archive.add(heard, language)
        yield archive, with_references(archive.store, said), language


@dataclass
class Said:
    """A word of the references. `places` gives the times at which it was said in each segment."""

    text: str
    places: dict
    is_name: bool
    is_rare: bool


def words_said(archive, recordings, language):
    """By term, the words of three letters or more. A name has a capital within a sentence, and is never without one."""
    places, texts, capitals, small = defaultdict(lambda: defaultdict(list)), {}, set(), set()
    for recording in recordings:
        has_case = not all(word.text.isupper() for words in recording.said for word in words)
        for number, words, tokens in zip(
            numbers_of(archive, recording), recording.said, recording.references, strict=True
        ):
            for token in (token for token in tokens if token.term and len(token.text) > 2):
                parts = re.findall(r"[^\W\d_]+", words[token.first].text)
                if text := next((part for part in parts if fold(part) == token.text), None):
                    places[token.term][number].append(words[token.first].start)
                    texts.setdefault(token.term, text if has_case else text.lower())
                    if text.islower():
                        small.add(token.term)
                    elif has_case and token.first and not ends_sentence(words[token.first - 1].text):
                        capitals.add(token.term)
    background, names = shipped_background(language), capitals - small
    rare = background.idf[background.numbers(list(places))] > RARE_IDF
    return {
        term: Said(texts[term], dict(own), term in names, is_rare and len(own) <= TOP)
        for (term, own), is_rare in zip(places.items(), rare, strict=True)
    }


def numbers_of(archive, recording):
    return list(archive.store.segments.originals(archive.store.recordings.id_of(recording.name)))


def never_said(said, language, count, seed=0):
    """Rare words of the background text that the references lack. Most of them are names."""
    background = shipped_background(language)
    terms = [t for t, idf in zip(background.terms, background.idf, strict=True) if idf > RARE_IDF and t not in said]
    words = [term[3:] for term in terms if term[3:].isalpha() and len(term) > 5]
    return np.random.default_rng(seed).choice(words, count, replace=False).tolist()


def report(label, archive, wanted):
    shown, right, lost = Counter(), Counter(), Counter()
    for word in wanted:
        exact, hits = archive.search(word.text, TOP, exact=True), archive.search(word.text, TOP)
        assert [hit.segment for hit in hits[: len(exact)]] == [hit.segment for hit in exact], "an exact hit has moved"
        shown.update(hit.match for hit in hits)
        right.update(hit.match for hit in hits if hit.segment in word.places)
        for kind, own in (("exact", exact), ("all", hits)):
            lost[kind] += not any(hit.segment in word.places for hit in own[:5])
    places = sum(len(word.places) for word in wanted)
    row(
        *(label, len(wanted), places, f"{right['exact'] / places:.1%}", f"{right.total() / places:.1%}"),
        *(f"{right[match]} of {shown[match]}" for match in ("exact", "alternative", "sound")),
        f"{right.total() / shown.total():.0%}",
        f"{lost['exact'] / len(wanted):.0%}, {lost['all'] / len(wanted):.0%}",
    )


def main(folder, names):
    row("Set", "Queries", "Places", "Exact", "All", "Exact right", "Alternatives", "Sounds", "Precision", "None in 5")
    for name in names or ("strong", "unscored", "weak", "en", "fr"):
        with opened(folder, name) as (archive, recordings, language):
            said = words_said(archive, recordings, language)
            report(f"{name}, rare names", archive, [word for word in said.values() if word.is_rare and word.is_name])
            if name in OWN:
                report(f"{name}, all rare words", archive, [word for word in said.values() if word.is_rare])
            unsaid = (archive.search(word, TOP) for word in never_said(said, language, 500))
            guesses = np.array([sum(hit.match != "exact" for hit in hits) for hits in unsaid])
            row(
                f"{name}, never said",
                500,
                f"{guesses.mean():.2f} guesses each",
                f"none for {(guesses == 0).mean():.0%}",
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
