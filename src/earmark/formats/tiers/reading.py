"""Making a transcript of the speech in ELAN's or Praat's tiers."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from rapidfuzz.distance import Levenshtein

from earmark.formats.imported import ImportedToken, Run, build_transcript, tokens_of
from earmark.formats.tiers.choosing import Speech, containing, speech_in
from earmark.formats.tiers.tier import MILLISECOND, WORDS, Annotation, Tier, dependent_name
from earmark.text.words import word_key
from earmark.transcript import Transcript

_log = logging.getLogger(__name__)

_PAUSE = re.compile(r"[\s_#+*/.-]*|sil|sp|<(?:sil|p:?|eps|empty)>|\((?:[-.]+|\d+[.,]\d+)\)")
_MOST_WORD_PAIRS = 10**9


def read_tiers(tiers: Sequence[Tier], wanted: Sequence[str], language: str | None, file: object) -> Transcript:
    """Return the speech in the `wanted` tiers, or by default in those that seem to hold it."""
    found = speech_in(tiers, wanted, file)
    runs = sorted((run for speech in found for run in _runs(speech, file)), key=lambda run: run.start or 0)
    stated = next((speech.tier.language for speech in found if speech.tier.language), None)
    return build_transcript(runs, language or stated, MILLISECOND)


def _spoken(annotations: Iterable[Annotation]) -> list[Annotation]:
    return [annotation for annotation in annotations if not _PAUSE.fullmatch(annotation.text.strip())]


def _runs(speech: Speech, file: object) -> Iterator[Run]:
    is_ours = speech.words and speech.words.name == dependent_name(speech.tier.name, WORDS)
    annotations = speech.tier.annotations if is_ours else _spoken(speech.tier.annotations)
    turns = _spoken(speech.speakers.annotations if speech.speakers else [])
    speakers = [speech.speaker if index is None else turns[index].text for index in containing(turns, annotations)]
    if speech.words is speech.tier:
        yield from _runs_of_words(annotations, speakers)
        return
    inside: defaultdict[int | None, list[Annotation]] = defaultdict(list)
    words = speech.words.annotations if speech.words else []
    for index, word in zip(containing(annotations, words), words, strict=True):
        inside[index].append(word)
    lacking = len(_spoken(inside[None]))
    for index, (annotation, speaker) in enumerate(zip(annotations, speakers, strict=True)):
        tokens, unmatched = _tokens(annotation.text, inside[index], speaker)
        lacking += unmatched
        yield Run(tokens, annotation.start, annotation.end)
    if lacking and is_ours:
        message = "%s: the text is taken from the tier '%s', which lacks %d of the words in '%s'"
        _log.warning(message, file, speech.tier.name, lacking, dependent_name(speech.tier.name, WORDS))


def _runs_of_words(words: Sequence[Annotation], speakers: Sequence[str | None]) -> Iterator[Run]:
    """Join the annotations of a tier that has a word in each, so that they are cut into segments at the pauses."""
    for speaker, pairs in groupby(zip(words, speakers, strict=True), lambda pair: pair[1]):
        tokens = []
        for word, _ in pairs:
            tokens += (parts := tokens_of(word.text, speaker))
            step = (word.end - word.start) / len(parts)
            for number, part in enumerate(parts):
                part.start, part.end = word.start + number * step, word.start + (number + 1) * step
        yield Run(tokens, tokens[0].start, tokens[-1].end)


def _tokens(text: str, words: Sequence[Annotation], speaker: str | None) -> tuple[list[ImportedToken], int]:
    """Return the text's tokens, with the times of the `words` that they match, and how many words the text lacks.

    The text decides, because that is what people correct. A word that replaces another takes its times.
    """
    if text == " ".join(word.text for word in words):
        return [ImportedToken(word.text, word.start, word.end, speaker=speaker) for word in words], 0
    tokens, words = tokens_of(text, speaker), _spoken(words)
    if len(tokens) * len(words) > _MOST_WORD_PAIRS:
        return tokens, 0
    spoken, matched = [token for token in tokens if word_key(token.text)], 0
    for block in Levenshtein.opcodes([word_key(t.text) for t in spoken], [word_key(word.text) for word in words]):
        if block.tag in ("equal", "replace"):
            pairs = zip(spoken[block.src_start : block.src_end], words[block.dest_start : block.dest_end], strict=True)
            for token, word in pairs:
                token.start, token.end = word.start, word.end
                matched += block.tag == "equal"
    return tokens, len(words) - matched
