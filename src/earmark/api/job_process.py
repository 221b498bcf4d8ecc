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
    outcome = {
        "state": "failed" if failure else "done",
        "failure": failure,
        "recordings": list(dict.fromkeys(name for result in results for name in result.recordings)),
        "warnings": [without_folder(record.getMessage()) for record in logged.buffer[:_MOST_WARNINGS]],
    }
    print(f"\n{json.dumps(outcome)}", flush=True)


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _add(path: Path, wanted: str, results: list[Added]) -> None:
    from earmark.archive.ingest.jobs import JobQueue
    from earmark.archive.ingest.uploads import is_transcript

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
        code = "bad-transcript" if is_transcript(failed.source) else "refused"
        raise EarmarkError(failed.error, code, name=failed.source.name)


def _require_audio(files: Sequence[Path]) -> None:
    """Refuse a file that is neither audio nor a transcript before the model is loaded, which may take a download."""
    from earmark.archive.ingest.uploads import is_transcript, is_typed

    untimed = [path for path in files if not is_transcript(path)]
    if len(untimed) == len(files) and all(map(is_typed, files)):
        problem = f"{files[0]}: has no times, so add it together with its recording, under the same name"
        raise EarmarkError(problem, "needs-audio", name=files[0].name)
    for path in (path for path in untimed if not is_typed(path)):
        from earmark.audio.container import open_container
        from earmark.audio.tracks import tracks_in

        try:
            with open_container(path) as container:
                tracks_in(container, str(path))
        except EarmarkError as error:
            raise EarmarkError(error, "not-audio", name=path.name) from error


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
