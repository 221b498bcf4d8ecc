"""Recognising an upload whose audio the archive already has, under any name."""

import filecmp
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from earmark.archive.ingest.jobs import Job, JobQueue
from earmark.archive.storage.files import FileRow
from earmark.archive.storage.store import Store
from earmark.system.checksums import digest_of


def with_same_audio(store: Store, audio: Path) -> list[FileRow]:
    """Return the recordings whose audio is another file with the same content."""
    found = []
    for old in store.files.all():
        with suppress(OSError):  # Audio that has gone is worth having again.
            if old.audio and old.audio.parent != audio.parent and filecmp.cmp(old.audio, audio, shallow=False):
                found.append(old)
    return found


def repeats(queue: JobQueue, job: Job, texts: Sequence[Path], old: FileRow) -> bool:
    """Whether a job with this recording's audio brings no other transcript, language, number of speakers or terms."""
    earlier = queue.vocabulary_in(old.audio.parent).terms if old.audio else ()
    return (
        all(digest_of(text) == old.digest for text in texts)
        and job.language in (None, old.language)
        and (old.source != old.audio or job.speakers in (None, old.speakers_given))
        and set(queue.vocabulary_in(queue.folder_of(job)).terms) <= set(earlier)
    )
