"""Reading studies, which test with real readers whether marks on doubtful words help."""

from contextlib import closing
from functools import cache
from pathlib import Path

from earmark.api.paths import StrPath, as_path
from earmark.api.transcripts import Transcriber
from earmark.options import Confidence
from earmark.system.writing import write_whole
from earmark.text.languages import recognised_language


def prepare_study(plan: StrPath, study: StrPath, *, model: StrPath | None = None) -> str:
    """Make the file `study` from a TOML plan. Return a line about each text, to check before anyone reads it."""
    from earmark.study.plan import read_plan
    from earmark.study.prepare import prepare
    from earmark.study.report import describe
    from earmark.study.sessions import Sessions

    settings = read_plan(as_path(plan))
    language = str(recognised_language(settings.language))
    transcriber = cache(lambda: Transcriber(Confidence(settings.measure), model=model))
    design = prepare(settings, as_path(plan).parent, language, lambda audio: transcriber().transcribe(audio, language))
    Sessions(as_path(study), design).close()
    return describe(design)


def report_study(study: StrPath, page: StrPath, *, overwrite: bool = False) -> Path:
    """Write a study's results to `page`, and every answer to a CSV file beside it. Return the CSV file's path.

    Without `overwrite`, different files that already have those names are kept as backups.
    """
    from earmark.study.report import score_responses, write_csv, write_page
    from earmark.study.sessions import Sessions

    with closing(Sessions(as_path(study))) as sessions:
        design, scored = sessions.design, score_responses(sessions.design, sessions.responses())
    write_whole(as_path(page), write_page(design, scored).encode(), overwrite=overwrite)
    write_whole(answers := as_path(page).with_suffix(".csv"), write_csv(design, scored), overwrite=overwrite)
    return answers
