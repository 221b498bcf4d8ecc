"""Pairing references (what was said) with hypotheses (what was recognised), by recording, channel and time."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

from earmark.audio.endings import is_audio
from earmark.captions.voices import NUMBERED
from earmark.errors import EarmarkError
from earmark.evaluation.scoring.compare import Comparison, compare, every_word
from earmark.evaluation.scoring.manifest import parse_manifest
from earmark.evaluation.scoring.overlap import owners
from earmark.formats.imported import ImportedToken, drop_improbable_scores
from earmark.formats.nist.common import UNSET, Choice, ChoiceText, as_field, first_choice
from earmark.formats.nist.ctm import parse_ctm
from earmark.formats.nist.rttm import Diarization, Turn, is_rttm, parse_rttm, spoken_words, turns_of
from earmark.formats.nist.stm import StmSegment, diarization_of, parse_stm
from earmark.formats.nist.trn import parse_trn
from earmark.formats.read import format_of, load, naming, parse_transcripts
from earmark.formats.typed.timed import read_stamped
from earmark.system.files import ending_of, name_key, stem_of
from earmark.system.writing import is_backup
from earmark.text.languages import guess_language
from earmark.text.normalize import split_words
from earmark.transcript import Transcript, Word

_LABEL = re.compile(rf"^{NUMBERED}\s?\??\s?:", re.MULTILINE)
_TIME_STAMP = re.compile(r"^\[\d+:\d\d:\d\d\]", re.MULTILINE)

T = TypeVar("T")
U = TypeVar("U")
HypothesisWords = Sequence[Word | Choice[Word]]
_Parser = Callable[[str, Path, str | None], dict[str, T]]


@dataclass(frozen=True, slots=True)
class Trial:
    """One stretch of a reference, and the words that were recognised in it."""

    reference: ChoiceText
    hypothesis: HypothesisWords
    language: str | None
    """The language whose rules say how the texts are spoken, or None to compare them word for word."""

    def compare(self) -> Comparison:
        return compare(self.reference, _mapped(self.hypothesis, lambda word: word.text), self.language)


@dataclass(frozen=True, slots=True)
class Reference:
    """What was said in one recording. An untimed reference has a single segment that lasts for ever."""

    channels: Mapping[str, Sequence[StmSegment]]
    """The words, which an RTTM file alone does not give."""
    language: str | None = None
    diarization: Diarization | None = None
    names_speakers: bool = False
    """Whether the segments say who is speaking."""
    has_confidences: bool = False

    @classmethod
    def untimed(cls, text: ChoiceText, language: str | None = None) -> "Reference":
        return cls({"": [StmSegment("", 0, math.inf, text, ignored=False)]}, language)

    @property
    def segments(self) -> list[StmSegment]:
        return sorted((segment for channel in self.channels.values() for segment in channel), key=lambda s: s.start)

    @property
    def words(self) -> list[str]:
        """Return the running text, with the first of any alternatives and without the segments to ignore."""
        return [word for segment in self.segments if not segment.ignored for word in first_choice(segment.text)]

    @property
    def written_for_sclite(self) -> bool:
        return any(s.ignored or any(isinstance(item, Choice) for item in s.text) for s in self.segments)


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """What was recognised in one recording."""

    channels: Mapping[str, HypothesisWords] = field(default_factory=dict)
    """The words, which an RTTM file alone does not give."""
    spoken: Sequence[tuple[str, Word]] = ()
    """The words that have times, each with its speaker."""
    turns: Sequence[Turn] | None = None
    """Who spoke when, or None for a text without times."""

    @classmethod
    def of(cls, transcript: Transcript) -> "Hypothesis":
        spoken = list(spoken_words(transcript))
        return cls({"": transcript.words}, spoken, turns_of(spoken))


def read_references(path: Path, language: str | None, *, need_words: bool = True) -> dict[str, Reference]:
    """Read each recording's reference from a file or a folder of STM, RTTM, TRN, manifests, transcripts or text."""
    found, diarizations = _read_by_recording(path, language, _parse_references)
    if need_words and diarizations and not found:
        raise EarmarkError(f"{path}: RTTM says who spoke when, but has no words; give a reference that has them")
    for name, diarization in diarizations.items():
        if name in found or not need_words:
            found[name] = replace(found.get(name, Reference({})), diarization=diarization)
    return found


def read_hypotheses(path: Path, language: str | None) -> dict[str, Hypothesis]:
    """Read each recording's hypothesis from a file or a folder of CTM, RTTM, TRN, transcripts or plain text."""
    found, diarizations = _read_by_recording(path, language, _parse_hypotheses)
    for name, diarization in diarizations.items():
        found[name] = replace(found.get(name, Hypothesis()), turns=diarization.turns)
    return found


def _read_by_recording(
    path: Path, language: str | None, parse: _Parser[T]
) -> tuple[dict[str, T], dict[str, Diarization]]:
    """Return what the files of words hold and what the RTTM files hold, under the same names. Audio is passed over."""
    files = [path]
    if path.is_dir():
        files = sorted(f for f in path.iterdir() if f.is_file() and f.name[0] != "." and not is_backup(f))
        files = [file for file in files if not is_audio(file)]
    if not files:
        raise EarmarkError(f"{path}: has no files of text")
    recordings: dict[str, T] = {}
    diarizations: dict[str, Diarization] = {}
    for file in files:
        text = load(file, language)
        with naming(file):
            if is_rttm(text, ending_of(file)):
                for name, diarization in parse_rttm(text).items():
                    _add(diarizations, name, diarization, file)
            else:
                for name, value in parse(text, file, language).items():
                    _add(recordings, name, value, file)
    return recordings, named_as(recordings, diarizations)


def named_as(model: Mapping[str, U], recordings: Mapping[str, T]) -> dict[str, T]:
    """Return the recordings under the names that `model` has for them. NIST's formats write `my talk` as `my_talk`."""
    spelled = {as_field(name): name for name in model if name not in recordings}
    return {name if name in model else spelled.pop(as_field(name), name): value for name, value in recordings.items()}


def _parse_references(text: str, file: Path, language: str | None) -> dict[str, Reference]:
    found: dict[str, Reference] = {}
    if (clips := parse_manifest(text, file)) is not None:
        for clip in clips:
            _add(found, clip.audio.stem, Reference.untimed(split_words(clip.text, clip.language), clip.language), file)
    elif (kind := format_of(text, file)) == "stm":
        for (name, channel), segments in parse_stm(text).items():
            found[name] = Reference({**found.get(name, Reference({})).channels, channel: segments})
        found = {name: _with_speakers(reference, name) for name, reference in found.items()}
    elif kind == "trn":
        found = {name: Reference.untimed(words) for name, words in parse_trn(text).items()}
    elif kind is None:
        found = {"": Reference.untimed(_plain_words(text, language))}
    else:
        for name, transcript in parse_transcripts(text, file, language).transcripts.items():
            untimed = Reference.untimed([word.text for word in transcript.words], transcript.language)
            found[name] = replace(untimed, has_confidences=any(w.confidence is not None for w in transcript.words))
    return found


def _plain_words(text: str, language: str | None) -> list[str]:
    """Nobody said the labels that earmark gives to speakers, nor the title, times and names of a text with times."""
    if _TIME_STAMP.search(text) and (stamped := read_stamped(text, language)):
        text = stamped.text
    return split_words(_LABEL.sub("", text), language or guess_language(text.split()))


def _with_speakers(reference: Reference, name: str) -> Reference:
    """STM has a field for the speaker even where nobody noted one, and it then holds a word such as `unknown`."""
    diarization, placeholders = diarization_of(reference.segments), {name, "unknown", *UNSET}
    if all(turn.speaker in placeholders for turn in diarization.turns):
        return reference
    return replace(reference, diarization=diarization, names_speakers=True)


def _parse_hypotheses(text: str, file: Path, language: str | None) -> dict[str, Hypothesis]:
    if (kind := format_of(text, file)) == "ctm":
        return _ctm_hypotheses(text)
    if kind == "trn":
        return {name: Hypothesis({"": _mapped(words, _untimed)}) for name, words in parse_trn(text).items()}
    if kind is None:
        return {"": Hypothesis({"": _mapped(_plain_words(text, language), _untimed)})}
    found = {name: Hypothesis.of(own) for name, own in parse_transcripts(text, file, language).transcripts.items()}
    if kind == "subtitles":  # a cue is on screen before and after its speech, so its times cannot place its words
        for name, hypothesis in found.items():
            untimed = [replace(word, start=math.nan, end=math.nan) for _, word in hypothesis.spoken]
            found[name] = replace(hypothesis, channels={"": untimed})
    if kind == "stm":  # its segments are turns already, and its words have no times of their own
        turns: dict[str, list[Turn]] = {name: [] for name in found}
        for (name, _), segments in parse_stm(text).items():
            turns[name] += diarization_of(segments).turns
        return {name: replace(hypothesis, turns=turns[name]) for name, hypothesis in found.items()}
    return found


def _ctm_hypotheses(text: str) -> dict[str, Hypothesis]:
    """A word without a speaker is its channel's. Speakers who share the only channel are in none of the reference's."""
    recordings: dict[str, dict[str, list[ImportedToken | Choice[ImportedToken]]]] = {}
    parsed = parse_ctm(text)
    drop_improbable_scores([token for items in parsed.values() for token in every_word(items)])
    for (name, channel), items in parsed.items():
        recordings.setdefault(name, {})[channel] = items
    found = {}
    for name, channels in recordings.items():
        spoken = [(t.speaker or key, _word_of(t)) for key, items in channels.items() for t in first_choice(items)]
        mixed = len(channels) == 1 and len({speaker for speaker, _ in spoken}) > 1
        words = {"" if mixed else key: sorted(_mapped(items, _word_of), key=_start) for key, items in channels.items()}
        found[name] = Hypothesis(words, spoken, turns_of(spoken))
    return found


def trials_of(reference: Reference, heard: Mapping[str, HypothesisWords], language: str | None) -> Iterator[Trial]:
    """Yield a trial for each of the reference's segments. Channels are scored apart if both sides have the same."""
    channels = reference.channels
    if not heard.keys() <= channels.keys():
        merged = [item for channel in heard.values() for item in channel]
        channels, heard = {"": reference.segments}, {"": sorted(merged, key=_start) if len(heard) > 1 else merged}
    for channel, segments in channels.items():
        yield from (Trial(text, words, language) for text, words in _by_time(segments, heard.get(channel, [])))


def language_of(references: Iterable[Reference]) -> str | None:
    return guess_language(word for r in references for segment in r.segments for word in every_word(segment.text))


def mark_errors(transcript: Transcript, references: Mapping[str, Reference], name: str) -> Transcript:
    """Return the transcript with each word's `wrong` set from the reference, which is what oracle marks show."""
    reference = next(iter(references.values())) if len(references) == 1 else references.get(name_key(name))
    if reference is None:
        raise EarmarkError(f"the reference has no recording '{name}'")
    verdicts: dict[int, bool | None] = {}
    language = transcript.language or reference.language or language_of([reference]) or ""
    for trial in trials_of(reference, {"": transcript.words}, language):
        verdicts |= zip(map(id, trial.hypothesis), trial.compare().right, strict=True)
    return transcript.map_words(lambda word: replace(word, wrong=verdicts.get(id(word)) is False))


def _by_time(segments: Sequence[StmSegment], words: HypothesisWords) -> Iterator[tuple[ChoiceText, HypothesisWords]]:
    """Yield each segment's text with the words that were recognised in it.

    They stay in the hypothesis's order, unless segments overlap: they are then shared out and scored in time order.
    """
    if any(math.isnan(word.start) for word in every_word(words[:1])):
        yield [item for segment in segments if not segment.ignored for item in segment.text], words
        return
    middles = list(map(_middle, words))
    order = sorted(range(len(words)), key=middles.__getitem__)
    texts = [" ".join(word.text for word in first_choice([words[index]])) for index in order]
    heard: list[list[Word | Choice[Word]]] = [[] for _ in segments]
    shared = list(zip(order, owners(segments, sorted(middles), texts), strict=True))
    for index, owner in shared if any(after.start < s.end for s, after in pairwise(segments)) else sorted(shared):
        heard[owner].append(words[index])
    yield from ((segment.text, own) for segment, own in zip(segments, heard, strict=True) if not segment.ignored)


def _middle(item: Word | Choice[Word]) -> float:
    return max((word.middle for word in every_word([item])), default=0)


def _start(item: Word | Choice[Word]) -> float:
    return min((word.start for word in every_word([item])), default=0)


def _word_of(token: ImportedToken) -> Word:
    return Word(token.text, token.start or 0, round(token.end or 0, 9), token.confidence)


def _untimed(text: str) -> Word:
    return Word(text, math.nan, math.nan)


def _mapped(items: Sequence[T | Choice[T]], change: Callable[[T], U]) -> list[U | Choice[U]]:
    def changed(choice: Choice[T]) -> Choice[U]:
        return Choice(tuple(tuple(map(change, option)) for option in choice.options))

    return [changed(item) if isinstance(item, Choice) else change(item) for item in items]


def _add(known: dict[str, T], name: str, value: T, file: Path) -> None:
    if (key := name_key(name or stem_of(file))) in known:
        raise EarmarkError(f"{file}: a recording named '{key}' comes twice")
    known[key] = value
