"""`earmark train`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import earmark
from earmark.cli import flags
from earmark.cli.output import check_writable, emit, single_output
from earmark.errors import EarmarkError
from earmark.options import RecognizerSettings
from earmark.system.writing import write_whole

app = Typer(no_args_is_help=True, rich_markup_mode=None, help="Train earmark's models on your own audio and text.")

_MANIFESTS_HELP = "Tables with the columns audio (a file), text (what is said in it) and language."
_SPEECH_HELP = f"{_MANIFESTS_HELP} Or folders of conversations, each with an STM or RTTM file beside its audio."
_COPIES_HELP = "How many degraded copies of each clip to add. By default 2 to 8, or none with --adapt."
_PAIRS_HELP = "An archive, then a file or folder of what was really said in it. Give as many pairs as you have."

Manifests = Annotated[list[Path], Argument(metavar="MANIFEST...", help=_MANIFESTS_HELP)]
Speech = Annotated[list[Path], Argument(metavar="MANIFEST|FOLDER...", help=_SPEECH_HELP)]
Texts = Annotated[list[Path], Argument(metavar="TEXT...", help="Files of prose in one language: plain, gzip or xz.")]
Outputs = Annotated[list[Path] | None, flags.output("FILE.npz", "By default the file is named after the command.")]


@contextmanager
def _training(outputs: list[Path] | None, default: str, overwrite: bool) -> Iterator[Path]:
    """Check the output, and yield a temporary path. The model that is saved there is then written to the output."""
    from earmark.system.scratch import scratch_folder

    output = single_output(outputs, Path(default))
    if output.suffix != ".npz":
        raise EarmarkError(f"{output}: end the model's name with .npz")
    check_writable(output.parent)
    with scratch_folder() as folder:
        try:
            yield (draft := folder / output.name)
        except ModuleNotFoundError as error:
            remedy = "from earmark's folder, run: pip install '.[train]'"
            raise EarmarkError(f"training needs {error.name}; {remedy}") from error
        write_whole(output, draft.read_bytes(), overwrite=overwrite)
    emit(f"Wrote {output}\n")


@app.command()
def confidence(
    speech: Speech,
    outputs: Outputs = None,
    overwrite: flags.Overwrite = False,
    adapt: Annotated[bool, Option("--adapt", help="Adjust the built-in model instead of starting afresh.")] = False,
    copies: Annotated[int | None, Option(min=0, max=50, help=_COPIES_HELP)] = None,
    lock: flags.Lock = None,
    model: flags.Model = None,
    threads: flags.Threads = None,
) -> None:
    """Train the model that gives words their confidence. Use the result with --estimator."""
    with _training(outputs, "confidence.npz", overwrite) as output:
        from earmark.pipeline.engine import Engine
        from earmark.training.confidence import adapt_estimator, train_estimator
        from earmark.training.corpus import read_corpus
        from earmark.training.examples import collect_examples

        clips, recordings = read_corpus(speech)
        recordings = [recording for recording in recordings if recording.reference.words]
        engine = Engine(RecognizerSettings(model=model, lock=lock, threads=threads))
        examples = collect_examples(engine, clips, 0 if adapt and copies is None else copies, recordings)
        estimator, validation = (adapt_estimator if adapt else train_estimator)(examples)
        estimator.save(output)
        emit(validation)


@app.command()
def lock(
    manifests: Manifests, outputs: Outputs = None, overwrite: flags.Overwrite = False, model: flags.Model = None
) -> None:
    """Train the language detector and lock. The lock holds the recogniser to one language. Use them with --lock."""
    with _training(outputs, "lock.npz", overwrite) as output:
        from earmark.evaluation.scoring.manifest import read_manifest
        from earmark.pipeline.engine import Engine
        from earmark.training.lock import train_lock

        engine = Engine(RecognizerSettings(model=model))
        train_lock(engine, [clip for manifest in manifests for clip in read_manifest(manifest)]).save(output)


@app.command()
def speakers(
    speech: Speech, outputs: Outputs = None, overwrite: flags.Overwrite = False, model: flags.Model = None
) -> None:
    """Train the model that tells voices apart. Manifests need a speaker column. Use the result with --speaker-model."""
    with _training(outputs, "speakers.npz", overwrite) as output:
        from earmark.pipeline.engine import Engine
        from earmark.training.corpus import read_corpus
        from earmark.training.speakers import train_speaker_head

        train_speaker_head(Engine(RecognizerSettings(model=model)), *read_corpus(speech)).save(output)


@app.command()
def background(
    texts: Texts, outputs: Outputs = None, overwrite: flags.Overwrite = False, language: flags.Language = None
) -> None:
    """Count which words occur together in a large text. Use the result with `archive predict --background`."""
    with _training(outputs, "background.npz", overwrite) as output:
        from earmark.system.files import read_lines, read_start
        from earmark.text.languages import guess_language, recognised_language
        from earmark.training.background import train_background

        if (code := recognised_language(language) or guess_language(read_start(texts[0]).split())) is None:
            raise EarmarkError(f"{texts[0]}: is in neither English nor French, it seems; give --language")
        train_background(lambda: (line for path in texts for line in read_lines(path, code)), code).save(output)


@app.command()
def indexability(
    pairs: Annotated[list[Path], Argument(metavar="ARCHIVE REFERENCES...", help=_PAIRS_HELP)],
    outputs: Outputs = None,
    overwrite: flags.Overwrite = False,
) -> None:
    """Train the models that predict what a search will miss. Use the result with `archive predict --model`."""
    if len(pairs) % 2:
        raise EarmarkError("give each archive with its references: ARCHIVE REFERENCES [ARCHIVE REFERENCES ...]")
    with _training(outputs, "indexability.npz", overwrite) as output:
        from earmark.archive.prediction.settings import PredictionSettings
        from earmark.evaluation.indexability.experiment import with_references
        from earmark.training.indexability import train_indexability

        checked = []
        for path, references in zip(pairs[::2], pairs[1::2], strict=True):
            with earmark.Archive(path) as archive:
                checked.append((with_references(archive.store, references), PredictionSettings.of(archive.store)))
        predictor, validation = train_indexability(checked)
        predictor.save(output)
        emit(validation)
