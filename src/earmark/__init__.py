"""Speech-to-text that knows where it is wrong."""

from earmark.api import Transcriber, convert, convert_all, live, mark_errors, render, score, transcribe
from earmark.errors import EarmarkError
from earmark.options import Confidence, Lattices, Style
from earmark.transcript import Alternative, Gap, Language, Partial, Segment, Status, Transcript, Word

__all__ = [
    "Alternative",
    "Confidence",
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
    "render",
    "score",
    "transcribe",
]
