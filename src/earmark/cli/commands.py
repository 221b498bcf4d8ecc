"""The subcommands of `earmark`, and how they report."""

import errno
import gc
import io
import logging
import sys
from typing import Annotated

import typer

from earmark.cli import align, archive, live, review, score, serve, study, train, transcripts
from earmark.cli.messages import Warnings, complain
from earmark.errors import EarmarkError
from earmark.system.os_errors import cause_of
from earmark.system.processes import GC_THRESHOLD

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(transcripts.transcribe)
app.command()(transcripts.convert)
app.command()(align.align)
app.command()(live.live)
app.command()(transcripts.vocabulary)
app.command()(score.score)
app.add_typer(archive.app, name="archive")
app.command()(review.review)
app.command()(serve.serve)
app.add_typer(study.app, name="study")
app.add_typer(train.app, name="train")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("earmark", version("earmark"))
        raise typer.Exit


_VERSION = typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")


@app.callback()
def _earmark(_: Annotated[bool, _VERSION] = False) -> None:
    """Speech-to-text that knows where it is wrong."""


def run() -> None:
    gc.set_threshold(GC_THRESHOLD)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    logging.getLogger("earmark").addHandler(Warnings())
    logging.getLogger("earmark").setLevel(logging.INFO)
    try:
        app(prog_name="earmark")
    except EarmarkError as error:
        complain(error)
        sys.exit(1)
    except OSError as error:  # a library's own files, such as Numba's cache, can meet a full disk too
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        complain(f"{cause_of(error)}; what was saved before is safe, so make room and try again")
        sys.exit(1)
