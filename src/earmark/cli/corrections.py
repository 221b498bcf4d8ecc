"""The `earmark archive` commands that correct an archive: names, speakers, find and replace, and undoing."""

import re
from typing import Annotated

from typer import Argument, Option, Typer

import earmark
from earmark.archive.records import Correction, Stretch
from earmark.cli import flags, listings
from earmark.cli.messages import tell
from earmark.cli.output import emit
from earmark.errors import EarmarkError
from earmark.transcript import Seconds

app = Typer()

Name = Annotated[str, Argument(metavar="RECORDING", help="A recording, as `archive list` names it.")]
Speaker = Annotated[str, Argument(metavar="SPEAKER", help="One of its speakers, as `archive speakers` names them.")]

_TIME = re.compile(r"(?:\d{1,6}:){0,2}\d{1,9}(?:[.,]\d+)?")


@app.command()
def rename(
    archive: flags.Archive, recording: Name, name: Annotated[str, Argument(metavar="NAME", help="The new name.")]
) -> None:
    """Rename a recording, and so the title and the file of its exports."""
    with earmark.Archive(archive) as opened:
        _report(opened.rename(recording, name))


@app.command()
def speakers(archive: flags.Archive, recording: Name, as_json: flags.Json = False) -> None:
    """List a recording's speakers."""
    with earmark.Archive(archive) as opened:
        names = opened.speakers(recording)
    emit(listings.as_json(names) if as_json else "".join(f"{name}\n" for name in names))


@app.command()
def rename_speaker(
    archive: flags.Archive,
    recording: Name,
    speaker: Speaker,
    name: Annotated[str, Argument(metavar="NAME", help="The new name.")],
) -> None:
    """Give a name to one of a recording's speakers."""
    with earmark.Archive(archive) as opened:
        _report(opened.rename_speaker(recording, speaker, name))


@app.command()
def merge_speakers(
    archive: flags.Archive,
    recording: Name,
    speaker: Speaker,
    into: Annotated[str, Argument(metavar="INTO", help="The speaker who stays.")],
) -> None:
    """Give all that one speaker says to another."""
    with earmark.Archive(archive) as opened:
        _report(opened.merge_speakers(recording, speaker, into))


@app.command()
def reassign(
    archive: flags.Archive,
    recording: Name,
    start: Annotated[str, Argument(metavar="START", help="A time such as 1:02:03.5, or a number of seconds.")],
    end: Annotated[str, Argument(metavar="END")],
    speaker: Annotated[str, Argument(metavar="SPEAKER", help="One of the recording's speakers, or a new name.")],
) -> None:
    """Give the words from one time to another to a speaker."""
    with earmark.Archive(archive) as opened:
        _report(opened.reassign(recording, Stretch(_seconds(start), _seconds(end)), speaker))


def _seconds(time: str) -> Seconds:
    if not _TIME.fullmatch(time):
        raise EarmarkError(f"'{time}' is not a time; write one like 1:02:03.5, or a number of seconds")
    parts = reversed(time.replace(",", ".").split(":"))
    return sum(float(part) * unit for part, unit in zip(parts, (1, 60, 3600), strict=False))


@app.command()
def replace(
    archive: flags.Archive,
    text: Annotated[str, Argument(metavar="FIND", help="The text to find, as it is written.")],
    replacement: Annotated[str, Argument(metavar="REPLACEMENT", help='Its new text. "" deletes it.')],
    recording: Annotated[str | None, Option(metavar="NAME", help="Replace in this recording only.")] = None,
    whole_words: Annotated[bool, Option(help="Match whole words only.")] = True,
    match_case: Annotated[bool, Option("--match-case", help="Tell capitals from small letters.")] = False,
    apply: Annotated[bool, Option("--apply", help="Make the changes, instead of only listing them.")] = False,
) -> None:
    """Find a text and replace it everywhere, in the names of speakers and recordings too, as one correction."""
    with earmark.Archive(archive) as opened:
        places = opened.replacements(
            text, replacement, recording=recording, whole_words=whole_words, match_case=match_case
        )
        if not places:
            raise EarmarkError(f"found no '{text}' to replace")
        emit(listings.replacements(places))
        if apply:
            return _report(opened.replace(places))
    return tell(f"Places: {len(places):,}. Nothing has changed yet; add --apply to replace them.")


@app.command()
def history(
    archive: flags.Archive,
    limit: Annotated[int, Option(min=1, max=1 << 30, help="The most corrections to show.")] = 20,
    as_json: flags.Json = False,
) -> None:
    """List the latest corrections, with the numbers that `undo` takes."""
    with earmark.Archive(archive) as opened:
        corrections = opened.history(limit)
    emit(listings.as_json(corrections) if as_json else listings.corrections(corrections))


@app.command()
def undo(archive: flags.Archive, number: Annotated[int, Argument(metavar="NUMBER", help="From `history`.")]) -> None:
    """Take back a correction."""
    with earmark.Archive(archive) as opened:
        opened.undo(number)
    tell(f"Undid correction {number}.")


def _report(correction: Correction) -> None:
    tell(f"Saved as correction {correction.number}, which `earmark archive undo` takes back.")
