"""What a vocabulary does to errors and confidence: `vocabulary.py [accuracy] [live]`.

A set's vocabulary is its own rare words and 500 rare words from Wikipedia that it never says. A rare word has four
letters or more, and occurs less than once in a million words of the shipped n-grams.
"""

import os
import sys
from collections import Counter
from functools import cache

import numpy as np
from common import DATA, cell, clips, row, scored
from live import recordings
from rapidfuzz.distance import Levenshtein

import earmark
from earmark.audio.decode import read_audio
from earmark.confidence.judge import ConfidenceJudge
from earmark.evaluation.scoring.compare import compare
from earmark.formats.json_lines import transcript_of
from earmark.pipeline.engine import Engine
from earmark.streaming.recognizer import LiveRecognizer
from earmark.system.files import read_text
from earmark.text.lexicon import rarities
from earmark.text.ngrams import tokenize
from earmark.text.normalize import normalize, split_words
from earmark.text.words import fold

SETS = os.environ.get("EARMARK_SETS", "test-en long-en test-fr" + " calls/test" * (DATA / "calls").exists()).split()
RARITY, UNSAID = 13.8, 500
HEADINGS = (
    "Set",
    "Terms",
    "Errors on listed words",
    "On the rest",
    "NCE",
    "Calibration error",
    "Listed but wrong, marked",
)


def rare_words(text, language):
    words = sorted({token for token in tokenize(text) if token.isalpha() and len(token) > 3})
    return [word for word, rarity in zip(words, rarities(words, language), strict=True) if rarity > RARITY]


@cache
def distractors(language):
    text = read_text(DATA / "background" / f"{language}-wikipedia.txt.xz")[:8_000_000]
    words = [word for word in rare_words(text, language) if fold(word).isascii()]
    return np.random.default_rng(0).permutation(words).tolist()


def terms_for(text, language, unsaid=UNSAID):
    said = set(tokenize(text))
    return rare_words(text, language) + [word for word in distractors(language) if word not in said][:unsaid]


def set_with_terms(name, unsaid=UNSAID):
    said = recordings(name, "fr") if name.startswith("calls") else clips(name)
    return said, terms_for(" ".join(clip.text for clip in said), said[0].language, unsaid)


def report(name, said, heard, terms, given):
    """An insertion counts against the listed words if it is one of them, and any other error if its reference is."""
    listed, given, words, errors, marks = set(terms), set(given), Counter(), Counter(), []
    for clip, own in zip(said, heard, strict=True):
        texts = split_words(clip.text, clip.language), [word.text for word in own]
        reference, written = ([t for w in normalize(a, clip.language, b) for t in w] for a, b in (texts, texts[::-1]))
        words.update(word in listed for word in reference)
        for tag, source, target in Levenshtein.editops(reference, written):
            errors[(written[target] if tag == "insert" else reference[source]) in listed] += 1
        verdicts = zip(own, compare(*texts, clip.language).right, strict=True)
        marks += [word.doubtful for word, right in verdicts if right is False and given & set(tokenize(word.text))]
    score, shares = (
        scored(said, heard),
        (f"{errors[k]} of {words[k]}, {errors[k] / words[k]:.2%}" for k in (True, False)),
    )
    row(
        name, len(given), *shares, cell(score, "nce"), cell(score, "calibration_error"), f"{sum(marks)} of {len(marks)}"
    )


def accuracy():
    """The last row of each set has 9,000 words that are never said."""
    transcriber = earmark.Transcriber()
    row(*HEADINGS)
    for name in SETS:
        said, terms = set_with_terms(name)
        for given in ([], terms, set_with_terms(name, 9000)[1]):
            found = transcriber.transcribe_all([c.audio for c in said], said[0].language, speakers=1, vocabulary=given)
            report(name, said, [transcript.words for transcript in found], terms, given)


def live():
    """A simulation of a machine that always keeps up. Its words are not marked."""
    engine, judge = Engine(), ConfidenceJudge(earmark.Confidence("live"))
    said, terms = set_with_terms("test-fr")
    row(*HEADINGS)
    for given in ([], terms):
        heard = []
        for clip in said:
            recognizer = LiveRecognizer(engine.model, engine.lock, judge, clip.language)
            recognizer.vocabulary = earmark.Vocabulary(tuple(map(earmark.Term, given)))
            heard.append(transcript_of(recognizer.replay(read_audio(clip.audio))).words)
        report("test-fr, live", said, heard, terms, given)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("accuracy", "live"):
        {"accuracy": accuracy, "live": live}[part]()
