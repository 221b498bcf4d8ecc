"""Transcribing, aligning, converting and scoring."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from earmark.api.paths import StrPath, as_path, optional_path
from earmark.audio.endings import is_audio
from earmark.errors import EarmarkError
from earmark.formats.vocabulary import GivenVocabulary, vocabulary_of
from earmark.options import (
    Confidence,
    Lattices,
    Normalization,
    RecognizerSettings,
    require_choice,
    require_speakers,
)
from earmark.streaming.control import Captions
from earmark.text.languages import language_code, recognised_language
from earmark.text.vocabulary import Vocabulary
from earmark.transcript import Transcript

if TYPE_CHECKING:
    from earmark.audio.given import GivenAudio
    from earmark.evaluation.scoring.score import Score
    from earmark.streaming.sources import AudioSource


class Transcriber:
    """The recogniser, which is loaded at its first use and then kept for any number of recordings.

    Words whose confidence is under `threshold` are doubtful. It is a number, or a rule that `earmark transcribe --help`
    explains: `sparse`, `eer`, `precision=P`, `recall=R` or `share=S`. `model` is a folder with the speech model's
    files, `lock` and `speaker_model` are files from `earmark train`, and `threads` is the number of cores to use.
    """

    def __init__(
        self,
        confidence: Confidence | None = None,
        threshold: str | float = "sparse",
        *,
        model: StrPath | None = None,
        lock: StrPath | None = None,
        speaker_model: StrPath | None = None,
        threads: int | None = None,
    ) -> None:
        from earmark.pipeline.recordings import Pipeline

        files = optional_path(model), optional_path(lock)
        self._pipeline = Pipeline(
            RecognizerSettings(confidence or Confidence(), threshold, *files, threads, optional_path(speaker_model))
        )

    def transcribe(
        self,
        audio: GivenAudio,
        language: str | None = None,
        *,
        sample_rate: int | None = None,
        track: int | None = None,
        speakers: int | None = None,
        vocabulary: GivenVocabulary = None,
    ) -> Transcript:
        """Return the transcript of a recording. Its language is detected unless it is given.

        `audio` is the path of an audio or video file, its bytes, the open file, or an array with its `sample_rate`.
        `track` picks one audio track, from 1. By default all are used, except extras and those in other languages.
        `speakers` says how many people speak. By default that is found, and 1 turns the labels off.
        `vocabulary` has the names and terms to expect, in any form that `read_vocabulary` takes.
        """
        (result,) = self.transcribe_all(
            [audio], language, sample_rate=sample_rate, track=track, speakers=speakers, vocabulary=vocabulary
        )
        if isinstance(result, EarmarkError):
            raise result
        return result

    def transcribe_all(
        self,
        recordings: Iterable[GivenAudio],
        language: str | None = None,
        progress: Callable[[float], None] | None = None,
        *,
        sample_rate: int | None = None,
        track: int | None = None,
        speakers: int | None = None,
        vocabulary: GivenVocabulary = None,
    ) -> Iterator[Transcript | EarmarkError]:
        """Yield each recording's transcript in turn, or the error for a recording that cannot be read.

        The recordings share the cores. `progress` is called with the share of the current recording that is done.
        Arrays that differ in their sample rate come as pairs, `(array, rate)`.
        """
        from earmark.audio.given import is_one_recording

        if is_one_recording(recordings):
            raise EarmarkError("transcribe_all takes a list of recordings; for a single one, call transcribe")
        code = recognised_language(language)
        require_speakers(speakers)
        terms = vocabulary_of(vocabulary, code)

        def run(paths: Iterable[Path]) -> Iterator[Transcript | EarmarkError]:
            return self._pipeline.transcribe(((path, code) for path in paths), track, progress, speakers, terms)

        return _through_files(recordings, sample_rate, run)

    def align(
        self,
        audio: GivenAudio,
        text: StrPath,
        language: str | None = None,
        progress: Callable[[float], None] | None = None,
        *,
        sample_rate: int | None = None,
        track: int | None = None,
        speakers: int | None = None,
        threshold: str | float | None = None,
    ) -> Transcript:
        """Return the words of the file `text`, as they were typed, with their times in the recording.

        The file is a text or Word file, or any transcript that `convert` reads. A word's confidence is the probability
        that it was said, and it is doubtful under `threshold`: a number, by default 0.5, or `share=S`. Speech that was
        not typed is a gap. `speakers` counts only if the text names nobody.
        """
        from earmark.alignment.aligner import THRESHOLD
        from earmark.alignment.recording import align_recording
        from earmark.audio.given import as_file
        from earmark.confidence.thresholds import Threshold

        require_speakers(speakers)
        if (limit := Threshold.parse(THRESHOLD if threshold is None else threshold)).is_fitted:
            raise EarmarkError(f"'{limit.kind}' is fitted to recognised words; for typed ones, use a number or share=S")
        if is_audio(typed := as_path(text)):
            raise EarmarkError(f"{text}: is a recording; give the audio first, and then its text")
        code = recognised_language(language)
        with as_file(audio, sample_rate) as path:
            return limit.mark(align_recording(self._pipeline, path, typed, code, track, progress, speakers), None)

    def live(
        self,
        source: StrPath | AudioSource | None = None,
        language: str | None = None,
        *,
        track: int | None = None,
        speakers: int | None = None,
        vocabulary: GivenVocabulary = None,
    ) -> Captions:
        """Caption the microphone (the default), a file, a stream's URL, or `-` for standard input.

        The result is an iterator of events, which can be paused and ended. The keywords are as for files.
        To send your own audio, give an iterator of connections, each an iterator of float32 mono blocks at 16 kHz.
        """
        from earmark.streaming.live import caption_source

        require_speakers(speakers)
        source = Path(source) if isinstance(source, PathLike) else source
        code = recognised_language(language)
        return caption_source(self._pipeline, source, code, track, speakers, vocabulary_of(vocabulary, code))

    def mark_levels(self) -> list[float]:
        """Return the confidences under which to mark words for readers who want few marks, the usual ones, or many."""
        from earmark.confidence.thresholds import Threshold

        thresholds = Threshold("precision", 0.85), self._pipeline.threshold, Threshold("eer")
        few, usual, many = (threshold.for_stream(self._pipeline.judge.tradeoff) for threshold in thresholds)
        return [min(few, usual), usual, max(many, usual)]

    def score(
        self,
        manifest: StrPath,
        language: str | None = None,
        normalization: Normalization = "auto",
        *,
        collar: float = 0.0,
    ) -> Score:
        """Transcribe the audio in a manifest, a table with the columns `audio` and `text`, and return its score.

        An STM or RTTM file, or a folder of references, can stand for the manifest if the audio is beside it.
        """
        from earmark.evaluation.scoring.manifest import read_manifest
        from earmark.evaluation.scoring.recordings import audio_beside, require_collar, score_recordings
        from earmark.evaluation.scoring.score import score_trials
        from earmark.evaluation.scoring.trials import Hypothesis, Trial, read_references
        from earmark.system.files import ending_of
        from earmark.text.normalize import split_words

        require_choice("the normalisation", normalization, Normalization)
        require_collar(collar)
        path, fixed = as_path(manifest), recognised_language(language)
        if path.is_dir() or ending_of(path) in ("stm", "rttm"):
            references = read_references(path, fixed, need_words=False)
            heard = self._transcripts([(audio, fixed) for audio in audio_beside(path, references).values()])
            hypotheses = dict(zip(references, map(Hypothesis.of, heard), strict=True))
            return score_recordings(references, hypotheses, fixed, normalization, collar)
        clips, trials = read_manifest(path), []
        results = self._transcripts([(clip.audio, fixed or clip.language) for clip in clips])
        for result, clip in zip(results, clips, strict=True):
            rules = None if normalization == "literal" else result.language or ""
            trials.append(Trial(split_words(clip.text, result.language), result.words, rules))
        return score_trials(trials)

    def _transcripts(self, recordings: list[tuple[Path, str | None]]) -> Iterator[Transcript]:
        from earmark.system.console import tracked

        for result in tracked(self._pipeline.transcribe(iter(recordings)), "Transcribing", len(recordings)):
            if isinstance(result, EarmarkError):
                raise result
            yield result


def _through_files(
    recordings: Iterable[GivenAudio],
    sample_rate: int | None,
    run: Callable[[Iterable[Path]], Iterator[Transcript | EarmarkError]],
) -> Iterator[Transcript | EarmarkError]:
    """Yield a result for each recording. `run` reads ahead, so each temporary file is kept until its result comes."""
    from earmark.audio.given import as_file

    waiting: deque[tuple[ExitStack, list[EarmarkError]]] = deque()
    refused: list[EarmarkError] = []  # since the last recording that was taken

    def paths() -> Iterator[Path]:
        for audio in recordings:
            try:
                path = (file := ExitStack()).enter_context(as_file(audio, sample_rate))
            except EarmarkError as error:
                refused.append(error)
            else:
                waiting.append((file, refused.copy()))
                refused.clear()
                yield path

    try:
        for result in run(paths()):
            file, refused_before = waiting.popleft()
            file.close()
            yield from refused_before
            yield result
        yield from refused
    finally:
        for file, _ in waiting:
            file.close()


@cache
def _default_transcriber() -> Transcriber:
    return Transcriber()


def transcribe(
    audio: GivenAudio,
    language: str | None = None,
    *,
    sample_rate: int | None = None,
    track: int | None = None,
    speakers: int | None = None,
    vocabulary: GivenVocabulary = None,
) -> Transcript:
    """Return the transcript of a recording, made with the default settings. `Transcriber` takes others.

    `audio` is the path of an audio or video file, its bytes, the open file, or an array with its `sample_rate`.
    """
    return _default_transcriber().transcribe(
        audio, language, sample_rate=sample_rate, track=track, speakers=speakers, vocabulary=vocabulary
    )


def align(
    audio: GivenAudio,
    text: StrPath,
    language: str | None = None,
    *,
    sample_rate: int | None = None,
    track: int | None = None,
    speakers: int | None = None,
    threshold: str | float | None = None,
) -> Transcript:
    """Return a typed transcript with its times in the recording. `Transcriber.align` explains the arguments."""
    return _default_transcriber().align(
        audio, text, language, sample_rate=sample_rate, track=track, speakers=speakers, threshold=threshold
    )


def live(
    source: StrPath | None = None,
    language: str | None = None,
    *,
    track: int | None = None,
    speakers: int | None = None,
    vocabulary: GivenVocabulary = None,
) -> Captions:
    """Caption speech as it is spoken, with the default settings. `Transcriber.live` lists the sources."""
    return Transcriber(Confidence("live")).live(source, language, track=track, speakers=speakers, vocabulary=vocabulary)


def read_vocabulary(given: GivenVocabulary, language: str | None = None) -> Vocabulary:
    """Return the terms in a file (a list, a table or a document), or in an iterable of strings, `Term`s and `Path`s.

    A string in an iterable is one term, as `Written` or `Written = as it sounds`.
    """
    return vocabulary_of(given, recognised_language(language))


def convert_all(
    file: StrPath,
    language: str | None = None,
    *,
    threshold: str | float | None = None,
    confidence: Confidence | None = None,
    lattices: Lattices | None = None,
    tiers: Sequence[str] = (),
) -> dict[str, Transcript]:
    """Read a transcript, subtitles or a lattice (a graph of competing words), and return its transcripts by recording.

    Words under 0.5 are doubtful unless `threshold` says otherwise; earmark's own JSON keeps the marks that it has.
    `confidence` and `lattices` say how a lattice's words get their confidences.
    `tiers` names the tiers to read in an ELAN file or a TextGrid; by default, those that seem to hold speech.
    """
    from earmark.formats.read import LOCAL, read_transcripts

    if confidence and confidence.measure in ("boosted", "live"):
        raise EarmarkError(f"the {confidence.measure} measure needs the audio; a lattice has local, sentence and frame")
    code = language and language_code(language)
    return read_transcripts(as_path(file), code, threshold, confidence or LOCAL, lattices, tiers).transcripts


def convert(file: StrPath, language: str | None = None, *, threshold: str | float | None = None) -> Transcript:
    """Return the transcript in a file of one recording. `convert_all` reads several, and has settings for lattices."""
    found = list(convert_all(file, language, threshold=threshold).values())
    if len(found) != 1:
        raise EarmarkError(f"{file}: holds {len(found)} recordings; read it with convert_all")
    return found[0]


def mark_errors(transcript: Transcript, reference: StrPath, name: str = "") -> Transcript:
    """Return the transcript with each word's `wrong` set from a file of what was really said. If that file holds
    several recordings, `name` picks one."""
    from earmark.evaluation.scoring import trials

    return trials.mark_errors(transcript, trials.read_references(as_path(reference), transcript.language), name)


def score(
    reference: StrPath,
    hypothesis: StrPath | None = None,
    language: str | None = None,
    normalization: Normalization = "auto",
    *,
    collar: float = 0.0,
) -> Score:
    """Return the score of a hypothesis (what was recognised) against a reference (what was said), files or folders.

    Without a hypothesis, earmark transcribes the audio: see `Transcriber.score`. `spoken` compares words as they are
    said, so "20" equals "twenty", and `literal` as written. `auto` is `literal` only for references in sclite's markup.
    Speakers are scored against STM and RTTM, apart from `collar` seconds on either side of each turn's start and end.
    """
    if hypothesis is None:
        return _default_transcriber().score(reference, language, normalization, collar=collar)
    from earmark.evaluation.scoring.recordings import require_collar, score_recordings
    from earmark.evaluation.scoring.trials import read_hypotheses, read_references

    require_choice("the normalisation", normalization, Normalization)
    require_collar(collar)
    code = language and language_code(language)
    references = read_references(as_path(reference), code, need_words=False)
    return score_recordings(references, read_hypotheses(as_path(hypothesis), code), code, normalization, collar)
