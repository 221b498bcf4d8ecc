"""What a job says when an upload meets corrections, or a namesake that says something else."""

import pytest
from helpers import srt, until

pytestmark = pytest.mark.model

OPENING = "Good morning, everyone. Today we follow a river from the mountains to the sea."


def warnings_after(archive, *files):
    uploads = []
    for file in files:
        with archive.jobs.receiving(file.name) as (upload, write):
            write(file.read_bytes())
        uploads.append(upload)
    archive.jobs.submit(uploads)
    archive.jobs.start()
    (job,) = until(lambda: [job for job in archive.jobs.all() if job.state in ("done", "failed")])
    assert not job.failure
    return {warning["code"]: warning["facts"] for warning in job.warnings}


def test_a_new_text_that_differs_from_a_correction_is_a_clash(archive, ffmpeg, save):
    archive.add(gone := save("talk.srt", srt((0, 5, OPENING.replace("mountains", "fountains")))))
    archive.replace(archive.replacements("fountains", "hills"))
    gone.unlink()  # so the next audio that has its name and its words becomes the recording's source
    warnings = warnings_after(archive, ffmpeg("talk.mp3", "-t", "5.2"))
    assert warnings == {"clashes": {"name": "talk.mp3", "recording": "talk", "count": 1}}
    assert "hills" in archive.transcript("talk").text


def test_a_recording_that_only_shares_a_transcripts_name_is_kept_apart(archive, ffmpeg, save):
    files = ffmpeg("tape.mp3", "-t", "5.2"), ffmpeg("tape.wav", "-ss", "10"), save("tape.srt", srt((0, 5, OPENING)))
    assert warnings_after(archive, *files) == {"kept-apart": {"name": "tape.srt", "audio": "tape.wav"}}
    assert [recording.audio.name for recording in archive.recordings()] == ["tape.mp3", "tape.wav"]
