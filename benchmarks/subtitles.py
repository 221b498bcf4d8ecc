"""How well earmark's subtitles keep in step, how fast they must be read, and where they break.

    python benchmarks/subtitles.py [FOLDER]

FOLDER keeps the conversations' transcripts between runs. The breaks are judged by spaCy's parser, which earmark does
not use: install spacy, en_core_web_sm and fr_core_news_sm. $EARMARK_BASELINE adds an earlier release.
"""

import json
import re
import sys
import tempfile
from bisect import bisect_right
from dataclasses import replace
from functools import cache
from itertools import accumulate
from pathlib import Path

import spacy
from common import DATA, EARMARK, RELEASES, clips, row, timed

import earmark

LAY_OUT = """
import earmark, json, logging, sys, time
from earmark.captions.cues import lay_out
logging.disable()
transcripts, began = [earmark.convert(path) for path in sys.argv[1:]], time.process_time()
found = [lay_out(transcript, earmark.Style("underline")) for transcript in transcripts]
seconds = time.process_time() - began
def spans(line):
    return [(span.text, span.start, span.kind) for span in line.spans]
print(json.dumps([seconds, [[(c.start, c.end, [*map(spans, c.lines)]) for c in cues] for cues in found]]))
"""
MODELS = {"en": "en_core_web_sm", "fr": "fr_core_news_sm"}
BOUND = re.compile(r"det|poss|amod|nummod|compound|flat.*|fixed|case|aux.*|cop|neg|prt|expl.*|mark|cc")
"""The relations that a break should not cut. `is_bound` adds a preposition's object and a verb's pronoun."""


def conversations(folder, language, audio):
    if missing := [path for path in audio if not (folder / f"{path.stem}.json").exists()]:
        timed(*EARMARK, "transcribe", "--format", "json", "--language", language, "--output", f"{folder}/", *missing)
    return [folder / f"{path.stem}.json" for path in audio]


def calls(folder):
    """The first ten minutes of each test call, with the strong recogniser's words and times."""
    for path in sorted(DATA.glob("archive/earnings21/test/strong/*")):
        if not (kept := folder / f"{path.name.split('.')[0]}.json").exists():
            call = earmark.convert(path, "en")
            opening = replace(call, segments=tuple(segment for segment in call.segments if segment.end < 600))
            kept.write_text(earmark.render(opening, "json"), encoding="utf-8")
        yield kept


@cache
def parser(language):
    return spacy.load(MODELS[language], exclude=["ner", "lemmatizer"])


def is_bound(token):
    """Whether the word must stay with its head. A conjunction, or a clause's opening word, only needs the next word."""
    is_pronoun = token.pos_ == "PRON" and token.dep_.startswith("nsubj")
    return bool(BOUND.fullmatch(token.dep_)) or token.dep_ == "pobj" or is_pronoun


def bad_breaks(cues, language):
    """Yield whether each break inside a speaker's turn parts words that belong together, with no punctuation there."""
    lines = [line for _, _, own in cues for line in own]
    texts = [" ".join(text for text, _, kind in line if kind != "label") for line in lines]
    parsed = parser(language)(" ".join(texts))
    cut = set()
    for token in filter(is_bound, parsed):
        low, high = sorted((token.i, token.head.i))
        if token.dep_ in ("mark", "cc"):
            low, high = token.i, token.i + 1
        cut.update(range(low + 1, high + 1) if high - low <= 3 else [low + 1])
    starts = [token.idx for token in parsed]
    for text, end, following in zip(texts, accumulate(len(text) + 1 for text in texts), lines[1:], strict=False):
        if following[0][2] != "label":
            yield text[-1:].isalnum() and bisect_right(starts, end) - 1 in cut


def report(name, language, paths):
    for release, python in RELEASES.items():
        seconds, found = json.loads(timed(python, "-c", LAY_OUT, *paths).output)
        cues = [cue for own in found for cue in own]
        spans = [[span for line in lines for span in line] for _, _, lines in cues]
        offsets = [cue[0] - min(start for _, start, _ in own) for cue, own in zip(cues, spans, strict=True)]
        lengths = [max(end - start, 0.001) for start, end, _ in cues]
        speeds = [len(" ".join(text for text, *_ in own)) / length for own, length in zip(spans, lengths, strict=True)]
        breaks = [bad for own in found for bad in bad_breaks(own, language)]
        shares = (
            [offset > 0.5 for offset in offsets],
            [speed > 20.01 for speed in speeds],
            [speed > 25 for speed in speeds],
            [length < 0.999 for length in lengths],
            breaks,
        )
        late, *others = (f"{sum(flags) / len(flags):.1%}" for flags in shares)
        pace = f"{sum(map(len, spans)) / seconds:,.0f}"
        row(name, release, len(cues), late, f"{max(offsets):.2f}", f"{-min(offsets):.2f}", *others, pace)


def main(folder):
    row(
        "Set",
        "Release",
        "Cues",
        "Over 0.5 s late",
        "Latest, s",
        "Earliest, s",
        "Over 20 a second",
        "Over 25",
        "Under 1 s",
        "Bad breaks",
        "Words a second",
    )
    french = [*sorted(DATA.glob("conversation/fr/*.opus")), *(clip.audio for clip in clips("long-fr"))]
    english = sorted(DATA.glob("conversation/en/*/*.opus"))
    report("English conversation", "en", conversations(folder, "en", english))
    report("French conversation and reading", "fr", conversations(folder, "fr", french))
    report("Earnings calls", "en", list(calls(folder)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
