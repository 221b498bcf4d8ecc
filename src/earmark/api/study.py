"""Reading studies, which test with real readers whether marks on doubtful words help."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from earmark.api.paths import StrPath, as_path
from earmark.api.transcripts import Transcriber
from earmark.errors import EarmarkError
from earmark.options import Confidence
from earmark.system.writing import write_whole
from earmark.text.languages import recognised_language
from earmark.transcript import Transcript


def prepare_study(plan: StrPath, study: StrPath, *, model: StrPath | None = None, answers_only: bool = False) -> str:
    """Make the file `study` from a TOML plan. Return a description of each text, to check before anyone reads it.

    With `answers_only`, an existing study takes the plan's right answers and nothing else. The changes are returned.
    """
    from earmark.study.plan import read_plan
    from earmark.study.prepare import describe, describe_answers, prepare, with_answers
    from earmark.study.sessions import Sessions

    settings = read_plan(as_path(plan))
    if answers_only:
        with closing(Sessions(as_path(study))) as sessions:
            old = sessions.design
            sessions.revise(lambda design: with_answers(design, settings))
            return describe_answers(old, sessions.design)
    language = str(recognised_language(settings.language))

    def transcribe(recordings: list[Path]) -> Iterator[Transcript]:
        for result in Transcriber(Confidence(settings.measure), model=model).transcribe_all(recordings, language):
            if isinstance(result, EarmarkError):
                raise result
            yield result

    design = prepare(settings, as_path(plan).parent, language, transcribe)
    Sessions(as_path(study), design).close()
    return describe(design)


def report_study(study: StrPath, page: StrPath, *, overwrite: bool = False) -> Path:
    """Write a study's results to `page`, and every answer to a CSV file beside it. Return the CSV file's path.

    Without `overwrite`, different files that already have those names are kept as backups.
    """
    from earmark.study.report import write_page
    from earmark.study.scoring import score_responses
    from earmark.study.sessions import Sessions
    from earmark.study.spreadsheet import write_csv

    with closing(Sessions(as_path(study))) as sessions:
        design, scored = sessions.design, score_responses(sessions.design, sessions.responses())
    write_whole(as_path(page), write_page(design, scored).encode(), overwrite=overwrite)
    answers, as_private = as_path(page).with_suffix(".csv"), as_path(study).stat().st_mode & 0o666 | 0o200
    write_whole(answers, write_csv(design, scored), overwrite=overwrite, mode=as_private)
    return answers
