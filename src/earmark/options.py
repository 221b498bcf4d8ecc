"""The choices that the commands and the Python API share. Nothing heavy is imported here."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

from earmark.errors import EarmarkError
from earmark.transcript import OUR_ORIGIN

Format = Literal["text", "json", "vtt", "srt", "ctm", "rttm", "html", "docx", "csv", "eaf", "textgrid"]
Marks = Literal["none", "underline", "phonetic", "oracle"]
Alphabet = Literal["simple", "ipa"]
Measure = Literal["boosted", "live", "local", "sentence", "frame"]
Normalization = Literal["auto", "spoken", "literal"]
Method = Literal["ours", "mc", "ics", "mc+ics"]

NEIGHBOURHOOD = 0.84
ETA = 0.5
MOST_SPEAKERS = 30
ORACLE_NEEDS = "oracle marks show the words that are really wrong, so they need --reference"


def require_choice(name: str, value: str, choices: object) -> None:
    if value not in get_args(choices):
        raise EarmarkError(f"{name} must be one of {', '.join(get_args(choices))}, not '{value}'")


def _require_range(name: str, value: float | None, lowest: float, highest: float = float("inf")) -> None:
    if value is not None and not lowest <= value <= highest:
        raise EarmarkError(f"{name} must be from {lowest:g} to {highest:g}, not {value:g}")


def require_speakers(count: int | None) -> None:
    if count is not None and not (isinstance(count, int) and 1 <= count <= MOST_SPEAKERS):
        raise EarmarkError(f"the number of speakers must be a whole number from 1 to {MOST_SPEAKERS}, not {count!r}")


@dataclass(frozen=True, slots=True)
class Confidence:
    """How words get their confidence."""

    measure: Measure = "boosted"
    past: float = NEIGHBOURHOOD
    """How many seconds before the word the local measure looks. `future` is the same after the word."""
    future: float = NEIGHBOURHOOD
    eta: float = ETA
    """How far a word's other occurrences may lie from it, as a share of its length."""
    estimator: Path | None = None
    """A file from `earmark train confidence`, in place of the shipped one."""

    def __post_init__(self) -> None:
        require_choice("the measure", self.measure, Measure)
        for name in ("past", "future", "eta"):
            _require_range(name, getattr(self, name), 0)
        customized = (self.past, self.future, self.eta) != (NEIGHBOURHOOD, NEIGHBOURHOOD, ETA)
        if customized and self.measure in ("boosted", "live"):
            raise EarmarkError("past, future and eta belong to the paper's measures; add --measure local")

    @property
    def origin(self) -> str:
        """The name that a transcript records for these settings. The shipped thresholds do not fit a `+custom` one."""
        return f"{OUR_ORIGIN}{self.measure}{'+custom' * bool(self.estimator)}"


@dataclass(frozen=True, slots=True)
class RecognizerSettings:
    """The recogniser's options, whichever command runs it. They can be pickled, and so sent to another process."""

    confidence: Confidence = field(default_factory=Confidence)
    threshold: str | float = "sparse"
    model: Path | None = None
    """A folder with the model's files, in place of the hub's."""
    lock: Path | None = None
    """A file from `earmark train lock`, in place of the shipped one."""
    threads: int | None = None
    speaker_model: Path | None = None
    """A file from `earmark train speakers`, in place of the shipped one."""


@dataclass(frozen=True, slots=True)
class Lattices:
    """Settings that a lattice file may leave out. None takes the file's own value, or its format's usual one."""

    acoustic_scale: float | None = None
    lm_scale: float | None = None
    frame_shift: float = 0.01
    words: Path | None = None
    """Kaldi's symbol table; by default, the `words.txt` beside the lattice."""

    def __post_init__(self) -> None:
        _require_range("the acoustic scale", self.acoustic_scale, 0, 1000)
        _require_range("the language-model scale", self.lm_scale, 0, 1000)
        _require_range("the frame shift", self.frame_shift, 0.001, 1)


@dataclass(frozen=True, slots=True)
class Style:
    """How a transcript is shown."""

    marks: Marks | None = None
    """How doubtful words are marked. The default is `underline`, except in plain text and CSV, which have none."""
    alphabet: Alphabet = "simple"
    beside: bool = False
    """Whether phonetic spellings follow the doubtful words instead of replacing them."""
    line_length: int | None = None
    """The most characters on a subtitle's line, 42 by default. Setting this or either of the next two lays out afresh
    the cues of a transcript that was read from subtitles."""
    reading_speed: float | None = None
    """The most characters a second that a subtitle asks of its reader, 20 by default."""
    shortest_cue: float | None = None
    """The fewest seconds that a subtitle stays on the screen, 1 by default."""
    times: bool | None = None
    """Whether each paragraph starts with its time. By default it does in a Word file, and not in plain text."""

    def __post_init__(self) -> None:
        require_choice("marks", self.marks or "none", Marks)
        require_choice("the alphabet", self.alphabet, Alphabet)
        _require_range("the line length", self.line_length, 16, 200)
        _require_range("the reading speed", self.reading_speed, 5, 100)
        _require_range("the shortest cue", self.shortest_cue, 0.1, 5)
