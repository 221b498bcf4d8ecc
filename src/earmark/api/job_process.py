"""The process that runs one job: `python -m earmark.api.job_process ARCHIVE JOB`. It prints the outcome as JSON."""

import gc
import json
import logging
import os
import sys
import threading
from collections.abc import Sequence
from functools import partial
from logging.handlers import BufferingHandler
from pathlib import Path

from earmark.api.archive import Archive
from earmark.archive.ingest.inputs import is_transcript, is_typed
from earmark.archive.ingest.jobs import JobQueue
from earmark.archive.records import Added
from earmark.archive.storage.own_folder import OwnFolder
from earmark.errors import EarmarkError
from earmark.system.processes import GC_THRESHOLD

_NICENESS, _MOST_WARNINGS = 15, 20


def main(archive: Path, job: str) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.set_threshold(GC_THRESHOLD)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    logging.getLogger("earmark").addHandler(logged := BufferingHandler(sys.maxsize))
    results, failure = list[Added](), None

    def without_folder(message: object) -> str:
        return str(message).replace(f"{OwnFolder(archive).path / job}{os.sep}", "")

    try:
        _add(archive, job, results)
    except EarmarkError as error:
        failure = {"error": without_folder(error), "code": error.code, "facts": error.facts}
    warnings = [without_folder(record.getMessage()) for record in logged.buffer[:_MOST_WARNINGS]]
    if warnings and not (results or failure):  # Its only file was passed over.
        failure = {"error": warnings.pop(), "code": "refused", "facts": {}}
    outcome = {
        "state": "failed" if failure else "done",
        "failure": failure,
        "recordings": list(dict.fromkeys(name for result in results for name in result.recordings)),
        "warnings": warnings,
    }
    print(f"\n{json.dumps(outcome)}", flush=True)


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _add(path: Path, wanted: str, results: list[Added]) -> None:
    with Archive(path) as archive:
        job = (queue := JobQueue(archive.store)).get(wanted)
        _require_audio(files := [queue.folder_of(job) / name for name in job.files])
        archive.add(
            files,
            job.language,
            speakers=job.speakers,
            vocabulary=queue.vocabulary_of(job),
            report=results.append,
            progress=partial(queue.set_progress, job),
        )
    for failed in (result for result in results if result.error):
        raise EarmarkError(failed.error, _code_of(failed.source, files), name=failed.source.name)


def _code_of(failed: Path, files: Sequence[Path]) -> str:
    """A typed text fails either because it cannot be read, or because no recording says its words."""
    from earmark.alignment.script import read_script

    if is_transcript(failed) or not is_typed(failed):
        return "bad-transcript" if is_transcript(failed) else "refused"
    try:
        read_script(failed, None)
    except EarmarkError:
        return "bad-transcript"
    return "needs-audio" if all(map(is_typed, files)) else "refused"


def _require_audio(files: Sequence[Path]) -> None:
    """Refuse a file that is neither audio nor a transcript before the model is loaded, which may take a download."""
    for path in (path for path in files if not (is_transcript(path) or is_typed(path))):
        from earmark.audio.container import open_container
        from earmark.audio.tracks import tracks_in

        try:
            with open_container(path) as container:
                tracks_in(container, str(path))
        except EarmarkError as error:
            raise EarmarkError(error, "not-audio", name=path.name) from error


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
