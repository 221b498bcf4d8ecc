"""The process that runs one job: `python -m earmark.api.job_process ARCHIVE JOB`. It prints the outcome as JSON."""

import gc
import json
import logging
import os
import re
import sys
import threading
from collections import Counter
from collections.abc import Sequence
from functools import partial
from logging.handlers import BufferingHandler
from pathlib import Path

from earmark.api.archive import Archive
from earmark.archive.ingest.copies import Twins, find_audio_again
from earmark.archive.ingest.inputs import is_transcript, is_typed
from earmark.archive.ingest.jobs import JobQueue
from earmark.archive.records import Added
from earmark.archive.storage.own_folder import OwnFolder
from earmark.audio.endings import is_audio
from earmark.errors import EarmarkError
from earmark.system.processes import GC_THRESHOLD

_log = logging.getLogger("earmark")

_NICENESS = 5  # The page stays quick, yet the job is not starved on a busy machine.
_MOST_WARNINGS = 20


def main(archive: Path, job: str) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.set_threshold(GC_THRESHOLD)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    _log.addHandler(logged := BufferingHandler(sys.maxsize))
    results, failure = list[Added](), None

    folders = re.compile(re.escape(f"{OwnFolder(archive).path}{os.sep}") + r"\w+" + re.escape(os.sep))

    def told(message: object) -> dict[str, object]:
        error = message if isinstance(message, EarmarkError) else EarmarkError(message)
        return {"error": folders.sub("", str(error)), "code": error.code, "facts": error.facts}

    try:
        _add(archive, job, results)
    except EarmarkError as error:
        failure = told(error)
    records = sorted(logged.buffer, key=lambda record: not isinstance(record.msg, EarmarkError))[:_MOST_WARNINGS]
    warnings = [told(r.msg if isinstance(r.msg, EarmarkError) else r.getMessage()) for r in records]
    if warnings and not (results or failure):  # Its only file was passed over.
        failure = warnings.pop(0)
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
        files = [queue.folder_of(job) / name for name in job.files]
        texts = [path for path in files if is_transcript(path) or is_typed(path)]
        _require_audio(sounds := [path for path in files if path not in texts])
        find_audio_again(archive.store)
        same = Twins(archive.store).with_audio_of(sounds[0]) if len(sounds) == 1 else []
        for old in same:
            if old.source == old.audio and not texts and queue.has_new_terms(job, old):
                archive.store.files.mark_outdated(old.id)
        known = {old.name for old in archive.store.files.all() if old.source not in files}
        archive.add(
            files,
            job.language,
            speakers=job.speakers,
            vocabulary=queue.vocabulary_in(queue.folder_of(job)),
            report=results.append,
            progress=partial(queue.set_progress, job),
        )
    names = [name for result in results for name in result.recordings]
    if same and not texts and any(result.source == same[0].source and result.recordings for result in results):
        problem = f"was already in the archive as '{names[0]}', which has been transcribed again"
        _warn(sounds[0], problem, "heard-again", recording=names[0])
    elif names and known.issuperset(names) and all(result.state == "unchanged" for result in results):
        _warn((sounds or texts)[0], f"is already in the archive as '{names[0]}'", "already-added", recording=names[0])
    elif same and not known.issuperset(names):
        problem = f"has the same audio as '{same[0].name}', and was added beside it"
        _warn(sounds[0], problem, "same-audio", recording=same[0].name)
    for result in results:
        _warn_of_changes(result)
    for failed in results:
        if failed.cause:
            raise failed.cause


def _warn_of_changes(result: Added) -> None:
    for name in result.recordings if result.state == "updated" and not is_audio(result.source) else ():
        _warn(result.source, f"has replaced the text of '{name}'", "text-replaced", recording=name)
    for name, count in Counter(clash.recording for clash in result.clashes).items():
        problem = f"clashes with the corrections of '{name}', which stay (places: {count:,})"
        _warn(result.source, problem, "clashes", recording=name, count=count)


def _warn(file: Path, problem: str, code: str, **facts: object) -> None:
    _log.warning(EarmarkError(f"{file.name}: {problem}", code, name=file.name, **facts))


def _require_audio(files: Sequence[Path]) -> None:
    """Refuse a file that is neither audio nor a transcript before the model is loaded, which may take a download."""
    for path in files:
        from earmark.audio.container import open_container
        from earmark.audio.tracks import tracks_in

        try:
            with open_container(path) as container:
                tracks_in(container, str(path))
        except EarmarkError as error:
            raise EarmarkError(error, "not-audio", name=path.name) from error


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
