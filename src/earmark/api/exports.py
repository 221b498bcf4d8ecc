"""The names that `earmark` itself offers."""

from importlib import import_module
from typing import TYPE_CHECKING

from earmark.api.archive import Archive
from earmark.api.outputs import render, render_bytes, save
from earmark.api.study import prepare_study, report_study
from earmark.api.transcripts import (
    Transcriber,
    align,
    convert,
    convert_all,
    live,
    mark_errors,
    read_vocabulary,
    score,
    transcribe,
)
from earmark.archive.records import (
    Added,
    Change,
    Clash,
    Correction,
    Edit,
    Entry,
    Hit,
    Item,
    Offer,
    Passage,
    Progress,
    Recording,
    Relabelling,
    Renaming,
    Replacement,
    Stretch,
)
from earmark.errors import ConflictError, EarmarkError
from earmark.options import Confidence, Lattices, Style
from earmark.streaming.control import Captions
from earmark.text.vocabulary import Term, Vocabulary
from earmark.transcript import (
    Alternative,
    Event,
    Gap,
    Language,
    Partial,
    Segment,
    SpeakerChange,
    Status,
    Subtitles,
    Transcript,
    Word,
    WrittenCue,
)

if TYPE_CHECKING:
    from earmark.evaluation.indexability.experiment import Evaluation
    from earmark.evaluation.scoring.score import Estimate, Score
else:

    def __getattr__(name: str) -> type:
        """These three types need heavy libraries, so they are imported when they are first named."""
        modules = {"Estimate": "scoring.score", "Score": "scoring.score", "Evaluation": "indexability.experiment"}
        if name not in modules:
            raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
        return getattr(import_module(f"earmark.evaluation.{modules[name]}"), name)


__all__ = [
    "Added", "Alternative", "Archive", "Captions", "Change", "Clash", "Confidence", "ConflictError", "Correction",
    "EarmarkError", "Edit", "Entry", "Estimate", "Evaluation", "Event", "Gap", "Hit", "Item", "Language", "Lattices",
    "Offer", "Partial", "Passage", "Progress", "Recording", "Relabelling", "Renaming", "Replacement", "Score",
    "Segment", "SpeakerChange", "Status", "Stretch", "Style", "Subtitles", "Term", "Transcriber", "Transcript",
    "Vocabulary", "Word", "WrittenCue",
    "align", "convert", "convert_all", "live", "mark_errors", "prepare_study", "read_vocabulary", "render",
    "render_bytes", "report_study", "save", "score", "transcribe",
]  # fmt: skip
