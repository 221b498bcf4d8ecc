"""Fit the weights of spelled and sounded terms on training speech, clean and degraded, and print them."""

import numpy as np
from common import clips
from live import recordings
from rapidfuzz.distance import Levenshtein
from sklearn.linear_model import LogisticRegression
from vocabulary import rare_words, terms_for

import earmark
from earmark.audio.decode import in_blocks, read_audio
from earmark.audio.pieces import cut_pieces
from earmark.audio.speech import detect_speech
from earmark.confidence.judge import ConfidenceJudge
from earmark.confidence.listed import WEIGHTS, sounded_terms, spelled_terms
from earmark.evaluation.scoring.compare import compare
from earmark.pipeline.engine import Engine
from earmark.recognizer.language import LanguageChoice
from earmark.recognizer.recognition import Reader, encode_lower
from earmark.text.lexicon import lexicon_of
from earmark.text.ngrams import tokenize
from earmark.training.augment import degraded

SETTINGS = (500, True), (9000, True), (500, False)
"""How many listed words are never said, and whether the search favours the list. Without that, more are misheard."""


def takes(engine):
    """Yield each recording's language, words and encoded pieces. The model knows LibriSpeech, so that is degraded."""
    rng, english = np.random.default_rng(0), clips("train-en")
    voices = [read_audio(clip.audio) for clip in english[::200]]
    chosen = [(clip, False) for clip in recordings("calls/dev", "fr")]
    for number, clip in enumerate(english):
        rare, odd = bool(rare_words(clip.text, "en")), number % 2
        if clip.corpus.startswith("librispeech"):
            chosen += [(clip, True)] * odd
        elif clip.corpus.startswith("speechocean"):
            chosen += [(clip, False)] * rare
        else:
            chosen += [(clip, False)] + [(clip, True)] * rare * odd
    for clip in clips("train-fr"):
        chosen += [(clip, False)] + [(clip, True)] * 2 * bool(rare_words(clip.text, "fr"))
    for clip, worse in chosen:
        samples = degraded(read_audio(clip.audio), rng, voices) if worse else read_audio(clip.audio)
        pieces = cut_pieces(detect_speech(in_blocks(samples.astype(np.float32))))
        lowers = [encode_lower(engine.model, piece.samples, piece.speech) for piece in pieces]
        yield (
            clip.language,
            clip.text.split(),
            [(each, reader(engine, each, clip.language).encode()) for each in lowers],
        )


def reader(engine, lower, language, *vocabulary):
    return Reader(engine.model, engine.lock, lower, LanguageChoice(engine.lock.languages, language), *vocabulary)


def examples(engine, take, vocabulary, favoured):
    """Yield each match and whether it is right. A sound-alike is right if it was said, and if writing it helps."""
    (language, reference, pieces), judge = take, ConfidenceJudge(earmark.Confidence())
    lexicon, texts, matches = lexicon_of(vocabulary, language), [], []
    for lower, frames in pieces:
        reading = reader(engine, lower, language, *[vocabulary] * favoured)
        words = judge(engine.model, found := reading.finished(reading.read(frames)), 0)
        own = [*spelled_terms(lexicon, words), *sounded_terms(lexicon, found, words, len(words))]
        matches += [match._replace(first=match.first + len(texts), stop=match.stop + len(texts)) for match in own]
        texts += [word.text for word in words]
    said, right = tokens(reference), compare(reference, texts, language).right
    for match in matches:
        before, after = tokens(texts), tokens([*texts[: match.first], match.text, *texts[match.stop :]])
        if match.kind == "sounded":
            helps = Levenshtein.distance(said, after) < Levenshtein.distance(said, before)
            yield match, helps and set(tokens([match.text])) <= set(said)
        elif favoured:
            yield match, all(right[match.first : match.stop])


def tokens(texts):
    return [token for token in tokenize(" ".join(texts)) if token != "."]


def collect(engine, heard):
    found = []
    for language in ("en", "fr"):
        own = [take for take in heard if take[0] == language]
        text = " ".join(word for _, reference, _ in own for word in reference)
        for unsaid, favoured in SETTINGS:
            vocabulary = earmark.Vocabulary(tuple(map(earmark.Term, terms_for(text, language, unsaid))))
            for take in own:
                if favoured or rare_words(" ".join(take[1]), language):
                    found += [(*each, favoured) for each in examples(engine, take, vocabulary, favoured)]
    return found


def fit(found):
    for kind in ("spelled", "sounded"):
        own, names = [each for each in found if each[0].kind == kind], [n for n in WEIGHTS[kind] if n != "constant"]
        table = [[*(match.features[name] for name in names), not favoured] for match, _, favoured in own]
        model = LogisticRegression(C=3, max_iter=2000).fit(table, [right for _, right, _ in own])
        weights = [*model.intercept_, *model.coef_[0, :-1]]
        print(len(own), {name: round(float(w), 2) for name, w in zip(["constant", *names], weights, strict=True)})


if __name__ == "__main__":
    fit(collect(engine := Engine(), list(takes(engine))))
