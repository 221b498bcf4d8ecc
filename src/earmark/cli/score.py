"""`earmark score`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import earmark
from earmark.cli import flags
from earmark.cli.output import check_pages, emit
from earmark.errors import EarmarkError
from earmark.options import ETA, NEIGHBOURHOOD, Confidence, Normalization
from earmark.system.writing import write_whole

_REFERENCE_HELP = (
    "A file or folder of what was really said, or of who spoke when. Given alone, it needs its audio beside it, or is "
    "a table with the columns audio and text."
)
_COLLAR_HELP = "Seconds on either side of a turn's start and end that the diarisation error rate ignores."
_NORMALIZATION_HELP = (
    "Compare words as they are spoken, so that 20 equals twenty, or literally. Auto is literal only for a reference "
    "with the markup of NIST's scorer, sclite."
)


def score(
    reference: Annotated[Path, Argument(metavar="REFERENCE", help=_REFERENCE_HELP)],
    hypothesis: Annotated[Path | None, Argument(metavar="[HYPOTHESIS]", help="The recognised file or folder.")] = None,
    as_json: flags.Json = False,
    outputs: Annotated[list[Path] | None, flags.output("FILE.html", "Also write a web page with plots.")] = None,
    overwrite: flags.Overwrite = False,
    language: flags.Language = None,
    normalization: Annotated[Normalization, Option(help=_NORMALIZATION_HELP)] = "auto",
    collar: Annotated[float, Option(metavar="SECONDS", help=_COLLAR_HELP)] = 0.0,
    threshold: flags.Threshold = None,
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
    """Measure the errors in words and speakers, and the confidences' quality."""
    check_pages(outputs or [])
    confidence = Confidence(measure, past, future, eta, estimator)
    if hypothesis is None:
        transcriber = earmark.Transcriber(
            confidence, threshold or "sparse", model=model, lock=lock, speaker_model=speaker_model, threads=threads
        )
        result = transcriber.score(reference, language, normalization, collar=collar)
    elif threshold or confidence != Confidence():
        cause = "a hypothesis brings its own confidences and marks"
        raise EarmarkError(f"{cause}; the measure and threshold are for a manifest of audio")
    else:
        result = earmark.score(reference, hypothesis, language, normalization, collar=collar)
    rows = "".join(f"{label:<28}{value:>8}   {interval}\n" for label, value, interval in result.rows())
    emit(json.dumps(result.as_json()) + "\n" if as_json else f"{result.summary}\n\n{'':<39}95% interval\n{rows}")
    if outputs:
        from earmark.evaluation.scoring.report import write_report

        title = f"{hypothesis.name if hypothesis else 'earmark'} against {reference.name}"
        page = write_report(result, title).encode(errors="replace")
        for output in outputs:
            write_whole(output, page, overwrite=overwrite)
