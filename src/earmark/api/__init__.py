"""The Python API. Heavy libraries load at the first call that needs them."""

from earmark.api.archive import Archive
from earmark.api.study import prepare_study, report_study
from earmark.api.transcripts import Transcriber, convert, convert_all, live, mark_errors, render, score, transcribe

__all__ = [
    "Archive",
    "Transcriber",
    "convert",
    "convert_all",
    "live",
    "mark_errors",
    "prepare_study",
    "render",
    "report_study",
    "score",
    "transcribe",
]
