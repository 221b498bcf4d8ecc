"""`earmark archive`."""

import logging
import os
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import earmark
from earmark.archive.records import Added
from earmark.cli import corrections, flags, listings
from earmark.cli.messages import complain, tell
from earmark.cli.output import Destination, check_pages, emit
from earmark.errors import EarmarkError
from earmark.formats.write import FORMAT_OF_ENDING
from earmark.options import Confidence, Method, RecognizerSettings, Style
from earmark.system.os_errors import require_existing
from earmark.system.writing import write_whole
from earmark.text.languages import recognised_language
from earmark.transcript import clock

app = Typer(no_args_is_help=True, rich_markup_mode=None, help="Search recordings, and learn what to correct first.")
app.add_typer(corrections.app)

_MAX_CLASHES_SHOWN, _ONE_PERCENT = 50, 0.01
_THRESHOLD_HELP = "Instead, list the segments whose indexability (how well searches find them, from 0 to 1) is under T."
_FORMAT_HELP = f"One of {flags.FORMAT_NAMES}; may be repeated. By default json, which alone keeps everything."
_METHOD_HELP = "Our predictor, or one that uses mean confidence (mc), how well words go together (ics), or both."
_BACKGROUND_HELP = "Counts of words that occur together, from `earmark train background`. One for each language."
_REFERENCES_HELP = "What was really said in the recordings, as a file or a folder."
_LEARNED_HELP = "Also expect the names in the archive's corrections, which `earmark archive names` lists."
_QUERIES_HELP = "A file with one search query on each line. By default, queries are sampled from the references."


@app.command()
def add(
    archive: flags.Archive,
    paths: Annotated[list[Path], flags.inputs("PATH...", "Audio files, transcripts, or folders of them.")],
    language: flags.Language = None,
    track: flags.Track = None,
    speakers: flags.Speakers = None,
    vocabulary: flags.Vocabulary = None,
    learned_names: Annotated[bool, Option(help=_LEARNED_HELP)] = True,
    cluster: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler to transcribe on.")] = None,
    estimator: flags.Estimator = None,
    lock: flags.Lock = None,
    speaker_model: flags.SpeakerModel = None,
    model: flags.Model = None,
    threads: Annotated[int | None, Option(min=1, max=4096, help="How many cores to use. By default all.")] = None,
) -> None:
    """Add recordings, making the archive if need be. Run it again to resume, or to add what is new."""
    if not any(map(os.path.lexists, paths)):
        require_existing(paths[0], "name the archive first, and then what to add" * (paths[-1].suffix == ".earmark"))
    terms = earmark.read_vocabulary(vocabulary, language)
    if not os.path.lexists(archive):  # a slip must not leave a new archive behind
        from earmark.audio.endings import is_audio
        from earmark.pipeline.workers import Task

        if is_audio(archive):
            raise EarmarkError(f"{archive}: is named like a recording; name the archive first, such as town.earmark")
        settings = RecognizerSettings(Confidence(estimator=estimator), lock=lock, speaker_model=speaker_model)
        Task.of(settings, recognised_language(language), speakers)
    logging.getLogger("distributed.client").disabled = True  # it prints tracebacks for errors that earmark reports
    with earmark.Archive(archive, create=True) as opened:
        results = opened.add(
            paths,
            language,
            track=track,
            speakers=speakers,
            vocabulary=terms,
            learned_names=learned_names,
            cluster=cluster,
            estimator=estimator,
            lock=lock,
            speaker_model=speaker_model,
            model=model,
            threads=threads,
            report=_report_problems,
        )
    if not results:
        raise EarmarkError("found no audio or transcript to add")
    counts = Counter(result.state for result in results)
    tell(f"Files: {', '.join(f'{count:,} {state}' for state, count in sorted(counts.items()))}.")
    sys.exit(bool(counts["failed"]))


def _report_problems(result: Added) -> None:
    if result.error:
        complain(result.error)
    for clash in result.clashes[:_MAX_CLASHES_SHOWN]:
        complain(
            f"{clash.recording} at {clock(clash.time)}: the file and a correction clash. The archive keeps "
            f"'{clash.kept}' where the file has '{clash.in_file}'; undo the correction to take the file's",
            "warning",
        )
    if (more := len(result.clashes) - _MAX_CLASHES_SHOWN) > 0:
        complain(f"{result.source}: has {more:,} more clashes, where the archive's words stay too", "warning")


@app.command(context_settings={"ignore_unknown_options": True})  # a query may start with a dash
def search(
    archive: flags.Archive,
    query: Annotated[list[str], Argument(metavar="QUERY", help='Words, and "phrases in quotes".')],
    limit: Annotated[int, Option(help="The most hits to show.")] = 20,
    recording: Annotated[str | None, Option(metavar="NAME", help="Search only this recording.")] = None,
    speaker: Annotated[str | None, Option(metavar="NAME", help="Search only what this speaker said.")] = None,
    exact: Annotated[bool, Option("--exact", help="Leave out the hits that only guess at what was said.")] = False,
    as_json: flags.Json = False,
) -> None:
    """Find the segments that best match a query, and then those where it was probably said but misheard."""
    with earmark.Archive(archive) as opened:
        hits = opened.search(" ".join(query), limit, recording=recording, speaker=speaker, exact=exact)
    emit(listings.as_json(hits) if as_json else listings.hits(hits))
    if not (hits or as_json):
        in_quotes = any(mark in word for word in query for mark in '"“«')
        tell("Nothing found." + " Quotes ask for all those words together and in order; try without them." * in_quotes)


@app.command()
def queue(
    archive: flags.Archive,
    minutes: Annotated[float | None, Option(metavar="N", help="How long you can work. By default 30.")] = None,
    threshold: Annotated[float | None, Option(metavar="T", help=_THRESHOLD_HELP)] = None,
    as_json: flags.Json = False,
) -> None:
    """List the passages that are most worth correcting.

    They are ranked by the search damage (queries that miss a passage or find it wrongly) repaired per second of work.
    A word that a search still finds by its sound counts for less.
    """
    if minutes is not None and threshold is not None:
        raise EarmarkError("give --minutes or --threshold, not both")
    with earmark.Archive(archive) as opened:
        if threshold is not None:
            entries = opened.not_indexable(threshold)
            emit(listings.as_json(list(map(listings.entry_fields, entries))) if as_json else listings.entries(entries))
            total = sum(recording.segments for recording in opened.recordings())
            return tell(f"{len(entries):,} of {total:,} segments are predicted not to be indexable at {threshold:.0%}.")
        items = opened.queue(30 if minutes is None else minutes)
    emit(listings.as_json(items) if as_json else listings.items(items))
    effort, share = sum(item.effort for item in items) / 60, min(sum(item.share for item in items), 1)
    amount = f"about {share:.0%}" if share >= _ONE_PERCENT or not items else "under 1%"
    return tell(f"{len(items):,} passages, {effort:.1f} minutes: {amount} of the errors that hinder searches.")


@app.command("list")
def list_recordings(archive: flags.Archive, as_json: flags.Json = False) -> None:
    """List the recordings, and how well searches should find each."""
    with earmark.Archive(archive) as opened:
        recordings = opened.recordings()
    emit(listings.as_json(recordings) if as_json else listings.recordings(recordings))


@app.command()
def names(archive: flags.Archive, as_json: flags.Json = False) -> None:
    """List the names that the archive has learned from its corrections, and expects in the audio added next."""
    with earmark.Archive(archive) as opened:
        learned = opened.names()
    emit(listings.as_json(learned) if as_json else "".join(f"{name}\n" for name in learned))
    if not (learned or as_json):
        tell("No correction has brought in a name yet.")


@app.command()
def export(
    archive: flags.Archive,
    outputs: Annotated[list[Path], flags.output("DIR", "The folder to write in.")],
    names: Annotated[list[str] | None, Argument(metavar="[NAME...]", help="By default, every recording.")] = None,
    formats: Annotated[list[str] | None, Option("--format", "-f", metavar=flags.FORMATS, help=_FORMAT_HELP)] = None,
    marks: flags.Marks = None,
    times: flags.Times = None,
    overwrite: flags.Overwrite = False,
) -> None:
    """Write each recording's transcript, with its corrections."""
    from earmark.archive.review.export import audio_for
    from earmark.system.console import tracked

    if files := [path for path in outputs if path.suffix.lower() in FORMAT_OF_ENDING and not path.is_dir()]:
        raise EarmarkError(f"{files[0]}: export fills a folder; name one with --output, and choose with --format")
    failures = 0
    with earmark.Archive(archive) as opened:
        recordings = opened.recordings()
        wanted = {opened.store.recordings.named(name).name for name in names or []}
        folders, sources = [f"{output}/" for output in outputs], [archive, *(r.source for r in recordings)]
        style = Style(marks, times=times)
        kinds = formats or ["json"]
        destinations = {kind: Destination(folders, [kind], style, sources, overwrite=overwrite) for kind in kinds}
        for recording in tracked([r for r in recordings if r.name in wanted or not names], "Exporting"):
            try:
                transcript = opened.transcript(recording.name)
                for kind, destination in destinations.items():
                    destination.write(transcript, recording.name, audio=audio_for(opened.store, recording, kind))
            except EarmarkError as error:
                failures += 1
                complain(error)
    sys.exit(bool(failures))


@app.command()
def remove(
    archive: flags.Archive,
    names: Annotated[list[str], Argument(metavar="NAME...", help="Recordings, as `archive list` names them.")],
    force: Annotated[bool, Option("--force", help="Remove them even if their corrections will be lost.")] = False,
) -> None:
    """Take recordings out of the archive. Your own files are not touched, but uploaded copies are deleted."""
    with earmark.Archive(archive) as opened:
        opened.remove(*names, force=force)


@app.command()
def relink(
    archive: flags.Archive,
    folders: Annotated[list[Path], Argument(metavar="PATH...", help="The audio files, or the folders that hold them.")],
) -> None:
    """Find the audio that has moved, or that a transcript never had."""
    with earmark.Archive(archive) as opened:
        found = opened.relink(folders)
    lost = [name for name, path in found.items() if path is None]
    tell(f"Found the audio of {len(found) - len(lost):,} of the {len(found):,} recordings that lacked it.")
    if lost:
        names = ", ".join(lost[:5] + ["…"] * (len(lost) > 5))
        complain(f"no file, or more than one, fits {names}; name the right file outright", "warning")
    sys.exit(bool(lost) and len(lost) == len(found))


@app.command()
def predict(
    archive: flags.Archive,
    method: Annotated[Method, Option(help=_METHOD_HELP)] = "ours",
    model: Annotated[Path | None, Option(help="Your own predictor, from `earmark train indexability`.")] = None,
    background: Annotated[list[Path] | None, Option(help=_BACKGROUND_HELP)] = None,
) -> None:
    """Predict again what a search will miss. The archive keeps these settings; give none to restore the defaults."""
    with earmark.Archive(archive) as opened:
        opened.predict(method, model, background or [])


@app.command()
def evaluate(
    archive: flags.Archive,
    references: Annotated[Path, Argument(metavar="REFERENCES", help=_REFERENCES_HELP)],
    queries: Annotated[Path | None, Option(help=_QUERIES_HELP)] = None,
    outputs: Annotated[list[Path] | None, flags.output("FILE.html", "By default evaluation.html.")] = None,
    overwrite: flags.Overwrite = False,
    simulate: Annotated[bool, Option(help="Also compare orders of correction, in a slower simulation.")] = True,
    as_json: flags.Json = False,
) -> None:
    """Measure how well the archive predicts what a search will miss. The results also go to a web page."""
    pages = check_pages(outputs or [Path("evaluation.html")])
    with earmark.Archive(archive) as opened:
        result = opened.evaluate(references, queries, simulate=simulate)
    from earmark.evaluation.indexability.report import write_page, write_summary

    page = write_page(result, f"Indexability of {archive.name}").encode(errors="replace")
    for output in pages:
        write_whole(output, page, overwrite=overwrite)
    emit(listings.as_json(result.as_json()) if as_json else write_summary(result))
    tell(f"Wrote {' and '.join(map(str, pages))}")
