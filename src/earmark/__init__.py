"""Speech-to-text that knows where it is wrong."""

from earmark.api import (
    Archive,
    Transcriber,
    convert,
    convert_all,
    live,
    mark_errors,
    prepare_study,
    render,
    report_study,
    score,
    transcribe,
)
from earmark.errors import ConflictError, EarmarkError
from earmark.options import Confidence, Lattices, Style
from earmark.transcript import Alternative, Gap, Language, Partial, Segment, Status, Transcript, Word

__all__ = [
    "Alternative",
    "Archive",
    "Confidence",
    "ConflictError",
    "EarmarkError",
    "Gap",
    "Language",
    "Lattices",
    "Partial",
    "Segment",
    "Status",
    "Style",
    "Transcriber",
    "Transcript",
    "Word",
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
