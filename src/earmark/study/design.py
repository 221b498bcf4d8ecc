"""A study's design: everything that it shows and scores, fixed before the first participant comes."""

from itertools import groupby

from pydantic import BaseModel

from earmark.study.plan import Question


class ShownWord(BaseModel):
    """A word, or a run of sounds, as a participant sees it."""

    parts: tuple[str, str, str]
    kind: str
    time: float
    rewrite: bool


class Showing(BaseModel):
    pieces: list[ShownWord]
    marks: str
    scrolling: bool

    @property
    def marked_places(self) -> int:
        """Neighbouring marked words count as one place, because their sounds are shown as one."""
        return sum(marked for marked, _ in groupby(piece.kind != "plain" for piece in self.pieces))


class Material(BaseModel):
    name: str
    showings: list[Showing]
    """The text as each modality shows it. Only this and the questions' wording ever reach a browser."""
    questions: list[Question]
    said: str
    heard: str
    """`said` is the passage to rewrite as the reference has it, and `heard` is the same passage as recognised."""


class Design(BaseModel):
    title: str
    language: str
    consent: str | None
    minutes: float
    modalities: list[str]
    texts: list[Material]
