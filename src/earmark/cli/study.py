"""`earmark study`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import earmark
from earmark.cli import flags
from earmark.cli.messages import tell
from earmark.cli.output import check_pages, check_writable, emit, single_output
from earmark.cli.serve import serve_until_stopped

app = Typer(no_args_is_help=True, rich_markup_mode=None, help="Test with real readers whether marking doubt helps.")

Study = Annotated[Path, Argument(metavar="STUDY", help="The file that `study prepare` made.")]


@app.command()
def prepare(
    plan: Annotated[Path, Argument(metavar="PLAN.toml", help="The texts, their passages and their questions.")],
    outputs: Annotated[list[Path] | None, flags.output("STUDY", "By default the plan's name, with .study.")] = None,
    model: flags.Model = None,
    answers_only: Annotated[
        bool, Option("--answers-only", help="Only correct the right answers of a study, even one that has begun.")
    ] = False,
) -> None:
    """Make a study from a plan. This transcribes its recordings, and prepares each text with each kind of mark."""
    check_writable((study := single_output(outputs, Path(f"{plan.stem}.study"))).parent)
    emit(earmark.prepare_study(plan, study, model=model, answers_only=answers_only))
    tell(f"Wrote {study}")


@app.command()
def serve(study: Study, host: flags.Host = "127.0.0.1", port: flags.Port = 8767) -> None:
    """Open the study to participants. Their answers are saved in its file as they type."""
    from earmark.study.sessions import Sessions
    from earmark.web.server import Address
    from earmark.web.study import study_site

    with closing(Sessions(study)) as sessions:
        serve_until_stopped(study_site(Address(host, port), sessions), "Participants")


@app.command()
def report(
    study: Study,
    outputs: Annotated[list[Path] | None, flags.output("FILE.html", "By default report.html.")] = None,
    overwrite: flags.Overwrite = False,
) -> None:
    """Write the results as a web page. Every answer goes into a CSV file beside it."""
    for output in check_pages(outputs or [Path("report.html")]):
        tell(f"Wrote {output} and {earmark.report_study(study, output, overwrite=overwrite)}")
