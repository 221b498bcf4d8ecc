"""Turning a plan into a design."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from earmark.captions.marks import spans
from earmark.confidence.thresholds import Threshold, Tradeoff, marked
from earmark.errors import EarmarkError
from earmark.evaluation.scoring.compare import EXPECTED, compare
from earmark.evaluation.scoring.trials import read_references
from earmark.formats.read import read_transcripts, tradeoff_of
from earmark.options import Marks, Style
from earmark.study.design import Design, Material, Showing, ShownWord
from earmark.study.plan import MODALITIES, Plan, PlannedText
from earmark.study.scoring import word_errors
from earmark.text.normalize import normalize, split_words
from earmark.text.words import fold, word_key
from earmark.transcript import Transcript, Word

_log = logging.getLogger(__name__)

_MARKS: dict[str, Marks] = {"raw": "none", "oracle": "oracle", "confidence": "underline", "phonetic": "phonetic"}
_MAX_EXCERPT_WORDS = 2000

_Modality = tuple[Marks, Threshold, bool]  # the marks to show, which words get them, and whether the text scrolls


def prepare(
    plan: Plan, folder: Path, language: str, transcribe: Callable[[list[Path]], Iterator[Transcript]]
) -> Design:
    """Make the design. Paths are relative to `folder`. Every quotation is checked before any audio is transcribed."""
    modalities = [_parse_modality(modality, plan) for modality in plan.modalities]
    quoted = [_quoted_passages(text, folder, language) for text in plan.text]
    texts, recognised = [], transcribe([folder / text.audio for text in plan.text if text.audio])
    for text, (reference, *parts) in zip(plan.text, quoted, strict=True):
        transcript = _read_transcript(folder / text.transcript, language) if text.transcript else next(recognised)
        words, (excerpt, rewrite) = _locate(transcript.words, reference, parts, language)
        if not words[rewrite]:
            fault = "no word was recognised in the passage to rewrite; is it the right file?"
            raise EarmarkError(f"text '{text.name}': {fault}")
        tradeoff = tradeoff_of(transcript)
        showings = [_showing(words, excerpt, rewrite, modality, tradeoff, language) for modality in modalities]
        said, heard = " ".join(reference[parts[1]]), " ".join(word.text for word in words[rewrite])
        texts.append(Material(name=text.name, showings=showings, questions=text.question, said=said, heard=heard))
    unchanged = plan.model_dump(include={"title", "consent", "minutes", "modalities"})
    return Design(language=language, texts=texts, **unchanged)


def with_answers(design: Design, plan: Plan) -> Design:
    """Return the design with the plan's right answers, which must be to the very questions that it asks."""
    if [text.name for text in plan.text] != (names := [text.name for text in design.texts]):
        raise EarmarkError(f"the plan's texts are not the study's, which are {', '.join(names)}")
    revised = design.model_copy(deep=True)
    for text, planned in zip(revised.texts, plan.text, strict=True):
        if [(q.ask, q.choices) for q in text.questions] != [(q.ask, q.choices) for q in planned.question]:
            raise EarmarkError(f"text '{text.name}': the questions or their choices differ; change only `answer`")
        text.questions = planned.question
    return revised


def describe_answers(old: Design, new: Design) -> str:
    lines = [
        f"{text.name}: “{now.ask}” takes “{'” or “'.join(now.answers)}”, and took “{'” or “'.join(was.answers)}”.\n"
        for text, revised in zip(old.texts, new.texts, strict=True)
        for was, now in zip(text.questions, revised.questions, strict=True)
        if was.answers != now.answers
    ]
    return "".join(lines) or "No right answer has changed.\n"


def describe(design: Design) -> str:
    """Return each text's counts, its passage and that passage's errors. Warn of a passage that has none."""
    lines = []
    for text in design.texts:
        errors, words, mistakes = word_errors(text.said, text.heard, design.language)
        length = max(len(showing.pieces) for showing in text.showings)
        places = (f"{name} {s.marked_places}" for name, s in zip(design.modalities, text.showings, strict=True))
        lines += [
            f"{text.name}: {length} words; {words} to rewrite, with {errors} error{'s' * (errors != 1)}.",
            f"  Passage: {text.heard}",
            f"  Errors: {', '.join(map(str, mistakes)) or 'none'}",
            f"  Marked places in the text: {', '.join(places)}",
        ]
        if not errors:
            _log.warning("text '%s': the passage has no errors, so it tests nothing; change `rewrite`", text.name)
    return "\n".join(lines) + "\n"


def _parse_modality(modality: str, plan: Plan) -> _Modality:
    name, *rest = modality.lower().split()
    if name not in MODALITIES:
        raise EarmarkError(f"the modality '{modality}' should start with one of {', '.join(MODALITIES)}")
    threshold = " ".join(word for word in rest if word != "scrolling")
    return _MARKS[name], Threshold.parse(threshold or plan.threshold), plan.scrolling or "scrolling" in rest


def _read_transcript(path: Path, language: str) -> Transcript:
    parsed = read_transcripts(path, language)
    if len(parsed.transcripts) != 1:
        raise EarmarkError(f"{path}: should hold one recording, not {len(parsed.transcripts)}")
    return next(iter(parsed.transcripts.values()))


def _quoted_passages(text: PlannedText, folder: Path, language: str) -> tuple[list[str], slice, slice]:
    """Return the reference's words, and the slices of them that are the excerpt and the passage to rewrite."""
    found = list(read_references(folder / text.reference, language).values())
    if len(found) != 1:
        raise EarmarkError(f"{text.reference}: should hold one recording's text, not {len(found)}")
    words = found[0].words
    places = [place for place, word in enumerate(words) if word_key(word)]

    def between(ends: tuple[str, str], within: slice, key: str) -> slice:
        keys = [fold(word_key(words[place])) if within.start <= place < within.stop else "" for place in places]
        first, last = ([fold(k) for word in split_words(end, language) if (k := word_key(word))] for end in ends)
        starts = [at for at in range(len(keys)) if first and keys[at : at + len(first)] == first]
        later = range(min(starts, default=0), len(keys))
        stops = [at + len(last) for at in later if last and keys[at : at + len(last)] == last]
        for quotation, matches in zip(ends, (starts, stops), strict=True):
            if len(matches) != 1:
                where = "the excerpt" if key == "rewrite" and text.excerpt else text.reference
                order = f" after '{ends[0]}'" * (matches is stops)
                fault = f"more than once in {where}{order}; quote more" if matches else f"not in {where}{order}"
                raise EarmarkError(f"text '{text.name}': `{key}` quotes '{quotation}', which is {fault}")
        return slice(places[starts[0]], places[stops[0] - 1] + 1)

    excerpt = between(text.excerpt, slice(0, len(words)), "excerpt") if text.excerpt else slice(0, len(words))
    if excerpt.stop - excerpt.start > _MAX_EXCERPT_WORDS:
        raise EarmarkError(f"text '{text.name}': is over {_MAX_EXCERPT_WORDS:,} words; give an excerpt of about 240")
    return words, excerpt, between(text.rewrite, excerpt, "rewrite")


def _locate(
    words: Sequence[Word], reference: list[str], parts: Sequence[slice], language: str
) -> tuple[list[Word], list[slice]]:
    """Return the words with `wrong` set, and the slice of them that was recognised for each part of the reference."""
    texts = [word.text for word in words]
    comparison = compare(reference, texts, language)
    passed = comparison.counts[:-1, EXPECTED].cumsum()  # how many of the reference's tokens precede each word
    tokens = np.cumsum([0, *map(len, normalize(reference, language, texts))])
    judged = [replace(word, wrong=right is False) for word, right in zip(words, comparison.right, strict=True)]
    edges = [*np.searchsorted(passed, tokens[:-1]).tolist(), len(words)]
    return judged, [slice(edges[part.start], edges[part.stop]) for part in parts]


def _showing(
    words: list[Word], excerpt: slice, rewrite: slice, modality: _Modality, tradeoff: Tradeoff | None, language: str
) -> Showing:
    marks, threshold, scrolling = modality
    if marks in ("underline", "phonetic"):
        if not (known := [word.confidence for word in words[excerpt] if word.confidence is not None]):
            raise EarmarkError("a transcript has no confidences, so nothing in it can be marked; give its audio")
        limit = threshold.resolve(known, tradeoff)
        words = [marked(word, limit) for word in words]
    sections = words[excerpt.start : rewrite.start], words[rewrite], words[rewrite.stop : excerpt.stop]
    pieces = [
        ShownWord(
            parts=(span.opening, span.body.strip("/") if span.kind == "sounds" else span.body, span.closing),
            kind=span.kind,
            time=round(span.end - words[excerpt.start].start, 2),
            rewrite=place == 1,
        )
        for place, section in enumerate(sections)
        for span in spans(section, Style(marks), language)
    ]
    return Showing(pieces=pieces, marks="underline" if marks == "oracle" else marks, scrolling=scrolling)
