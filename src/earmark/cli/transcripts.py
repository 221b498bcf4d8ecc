"""`earmark transcribe`, `earmark convert` and `earmark vocabulary`."""

import re
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

import earmark
from earmark.cli import flags
from earmark.cli.messages import complain
from earmark.cli.output import Destination, emit
from earmark.errors import EarmarkError
from earmark.formats.write import FORMAT_OF_ENDING
from earmark.options import ETA, NEIGHBOURHOOD, ORACLE_NEEDS, Confidence, Lattices, Style
from earmark.system.files import stem_of
from earmark.system.os_errors import require_existing

_STYLE, _LATTICES = Style(), Lattices()
_TIER_HELP = "A tier to read in an ELAN file or a TextGrid. By default those that seem to hold speech. May be repeated."
_UNSAFE_IN_FILE_NAME = re.compile(r"[^\w-]")


def transcribe(
    recordings: Annotated[list[Path], flags.inputs("AUDIO...", "Audio or video files.")],
    language: flags.Language = None,
    vocabulary: flags.Vocabulary = None,
    speakers: flags.Speakers = None,
    track: flags.Track = None,
    formats: flags.Formats = None,
    marks: flags.Marks = None,
    times: flags.Times = None,
    outputs: flags.Outputs = None,
    overwrite: flags.Overwrite = False,
    threshold: flags.Threshold = None,
    reference: flags.Reference = None,
    alphabet: flags.Alphabet = _STYLE.alphabet,
    beside: flags.Beside = False,
    line_length: flags.LineLength = _STYLE.line_length,
    reading_speed: flags.ReadingSpeed = _STYLE.reading_speed,
    shortest_cue: flags.ShortestCue = _STYLE.shortest_cue,
    measure: flags.Measure = "boosted",
    past: flags.Past = NEIGHBOURHOOD,
    future: flags.Future = NEIGHBOURHOOD,
    eta: flags.Eta = ETA,
    estimator: flags.Estimator = None,
    lock: flags.Lock = None,
    speaker_model: flags.SpeakerModel = None,
    model: flags.Model = None,
    threads: flags.Threads = None,
) -> None:
    """Transcribe recordings, marking the doubtful words."""
    from earmark.system.console import progress_bar

    if marks == "oracle" and reference is None:  # fail before the transcription, not after it
        raise EarmarkError(ORACLE_NEEDS)
    style = Style(marks, alphabet, beside, line_length, reading_speed, shortest_cue, times)
    _catch_forgotten_output(recordings, outputs)
    destination = Destination(outputs, formats, style, recordings, reference, overwrite=overwrite, also_read=vocabulary)
    confidence = Confidence(measure, past, future, eta, estimator)
    transcriber = earmark.Transcriber(
        confidence, threshold or "sparse", model=model, lock=lock, speaker_model=speaker_model, threads=threads
    )
    bar, failures = progress_bar(), 0
    task = bar.add_task("", total=1)

    def show(share: float) -> None:
        bar.update(task, completed=share)
        bar.start()

    results = transcriber.transcribe_all(
        recordings, language, show, track=track, speakers=speakers, vocabulary=vocabulary
    )
    for number, path in enumerate(recordings, 1):
        count = f" {number} of {len(recordings)}" if len(recordings) > 1 else ""
        bar.reset(task, description=f"Transcribing{count}")
        try:
            result = next(results)
        finally:
            if bar.live.is_started:
                bar.stop()
        try:
            if isinstance(result, EarmarkError):
                raise result
            if not result.words:
                complain(f"{path}: no speech was recognised", "warning")
            destination.write(result, path.stem, audio=path)
        except EarmarkError as error:
            failures += 1
            complain(error)
    sys.exit(bool(failures))


def convert(
    files: Annotated[list[Path], flags.inputs("FILE...", "Transcripts, subtitles, annotations or lattices.")],
    language: flags.Language = None,
    formats: flags.Formats = None,
    marks: flags.Marks = None,
    times: flags.Times = None,
    outputs: flags.Outputs = None,
    overwrite: flags.Overwrite = False,
    threshold: flags.Threshold = None,
    reference: flags.Reference = None,
    tiers: Annotated[list[str] | None, Option("--tier", metavar="NAME", help=_TIER_HELP)] = None,
    audio: Annotated[Path | None, Option(help="The recording, for a web page to play or ELAN to open.")] = None,
    alphabet: flags.Alphabet = _STYLE.alphabet,
    beside: flags.Beside = False,
    line_length: flags.LineLength = _STYLE.line_length,
    reading_speed: flags.ReadingSpeed = _STYLE.reading_speed,
    shortest_cue: flags.ShortestCue = _STYLE.shortest_cue,
    measure: Annotated[Literal["local", "sentence", "frame"], Option(help=flags.LATTICE_MEASURES_HELP)] = "local",
    past: flags.Past = NEIGHBOURHOOD,
    future: flags.Future = NEIGHBOURHOOD,
    eta: flags.Eta = ETA,
    acoustic_scale: Annotated[float | None, Option(help="The weight of a lattice's acoustic scores.")] = None,
    lm_scale: Annotated[float | None, Option(help="The weight of a lattice's language-model scores.")] = None,
    frame_shift: Annotated[float, Option(help="Seconds per frame, in a Kaldi or Julius file.")] = _LATTICES.frame_shift,
    words: Annotated[Path | None, Option(help="Kaldi's word list. By default words.txt, beside the lattice.")] = None,
) -> None:
    """Convert other recognisers' output, marking doubtful words.

    A lattice is a recogniser's graph of rival words. --measure says how confidences are computed from it.
    """
    if audio and len(files) > 1:
        raise EarmarkError("--audio is one file's recording; convert the files one at a time")
    style = Style(marks, alphabet, beside, line_length, reading_speed, shortest_cue, times)
    if audio:
        require_existing(audio)
    _catch_forgotten_output(files, outputs)
    recording = [audio] if audio else None
    destination = Destination(outputs, formats, style, files, reference, overwrite=overwrite, also_read=recording)
    confidence = Confidence(measure, past, future, eta)
    lattices = Lattices(acoustic_scale, lm_scale, frame_shift, words)
    failures = 0
    for path in files:
        stem = stem_of(path)
        try:
            found = earmark.convert_all(
                path, language, threshold=threshold, confidence=confidence, lattices=lattices, tiers=tiers or ()
            )
            destination.expect(len(found))
            for name, transcript in found.items():
                label = stem if len(found) == 1 else f"{stem}.{_UNSAFE_IN_FILE_NAME.sub('_', name)[:100]}"
                if not transcript.words:
                    complain(f"{path}: has no words", "warning")
                destination.write(transcript, label, name, audio)
        except EarmarkError as error:
            failures += 1
            complain(error if str(path) in str(error) else f"{path}: {error}")
    sys.exit(bool(failures))


def vocabulary(
    files: Annotated[list[Path], flags.inputs("FILE...", "Lists, spreadsheets' exports or documents.")],
    language: flags.Language = None,
) -> None:
    """Print the terms that --vocabulary takes from files, as a list that you can save and edit."""
    from earmark.formats.terms.lists import write_list

    emit(write_list(earmark.read_vocabulary(files, language).terms))


def _catch_forgotten_output(inputs: list[Path], outputs: list[str] | None) -> None:
    """In `transcribe talk.mp3 talk.srt`, a second file that does not exist was probably meant as the output."""
    endings = [path.suffix.lower() for path in inputs]
    if not outputs and len(endings) == len(set(endings)) == 2 and endings[1] in FORMAT_OF_ENDING:
        require_existing(inputs[1], "if it is the file to write, put --output before it")
