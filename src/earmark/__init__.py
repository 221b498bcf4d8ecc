"""Speech-to-text that knows where it is wrong."""

from earmark.api import Transcriber, convert, convert_all, mark_errors, render, score, transcribe
from earmark.errors import EarmarkError
from earmark.options import Confidence, Lattices, Style
from earmark.transcript import Alternative, Gap, Segment, Transcript, Word

__all__ = [
    "Alternative",
    "Confidence",
    "EarmarkError",
    "Gap",
    "Lattices",
    "Segment",
    "Style",
    "Transcriber",
    "Transcript",
    "Word",
    "convert",
    "convert_all",
    "mark_errors",
    "render",
    "score",
    "transcribe",
]
