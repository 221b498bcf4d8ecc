"""A study's file, which holds its design and each participant's progress. Every request is safe to repeat."""

import json
import math
import os
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from earmark.errors import ConflictError, EarmarkError
from earmark.formats.page.wording import SOUNDS_AS_IN
from earmark.study.design import Design
from earmark.system.database import Database, Schema

_SCHEMA = Schema(
    "an earmark study",
    application=0x65617273,
    mode=0o600,  # it holds the link's token and the participants' answers
    layout="""
CREATE TABLE design (json TEXT NOT NULL, token TEXT NOT NULL);
CREATE TABLE participants (
  id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, row INTEGER NOT NULL, hearing TEXT NOT NULL,
  joined REAL NOT NULL
);
CREATE TABLE readings (
  participant INTEGER NOT NULL REFERENCES participants ON DELETE CASCADE, text INTEGER NOT NULL,
  started REAL NOT NULL, ended REAL, revision INTEGER NOT NULL DEFAULT 0,
  rewritten TEXT NOT NULL DEFAULT '', answers TEXT NOT NULL DEFAULT '[]', helpful INTEGER, difficult INTEGER,
  PRIMARY KEY (participant, text)
);
""",
)
_OF_READING = "WHERE participant = (SELECT id FROM participants WHERE key = ?1) AND text = ?2"
_MAX_PARTICIPANTS = 10_000
_IDLE_SECONDS = 600  # a participant who is silent for this long, beyond twice the time limit, has given up


def modality_of(row: int, text: int, size: int) -> int:
    """Return the modality in which a participant reads a text, from their row of a Latin square. It is a Williams
    square: if its size is even, each modality also follows each other one equally often."""
    return (row + ((text + 1) // 2 if text % 2 else -text // 2)) % size


@dataclass(frozen=True, slots=True)
class Response:
    participant: int
    hearing: str
    text: int
    modality: int
    seconds: float | None
    """It is None if the reading was never ended."""
    rewritten: str
    answers: list[str]
    helpful: int | None
    difficult: int | None
    """The two ratings go from 1 to 5, and are None until the participant has given them."""

    @property
    def finished(self) -> bool:
        return self.helpful is not None


class Sessions(Database):
    def __init__(self, path: Path, design: Design | None = None, clock: Callable[[], float] = time.time) -> None:
        """Open a study. Giving a `design` creates it, or replaces a study that nobody has joined."""
        if design is None and not os.path.lexists(path):
            raise EarmarkError(f"{path}: no such study; `earmark study prepare` makes one")
        super().__init__(path, _SCHEMA)
        self._clock = clock
        if design:
            with self.writing() as database:
                if self.value("SELECT count(*) FROM participants"):
                    remedy = "choose another --output, or give --answers-only to correct the right answers"
                    raise EarmarkError(f"{path}: already holds participants' answers; {remedy}")
                token = self.value("SELECT token FROM design") or secrets.token_urlsafe(12)
                database.execute("DELETE FROM design")
                database.execute("INSERT INTO design VALUES (?, ?)", (design.model_dump_json(), token))
        self._read_design()
        self.token: str = self.value("SELECT token FROM design")
        """The secret in the participants' link. It is stored with the study, so that the link outlives a restart."""

    def _read_design(self) -> None:
        if (kept := self.value("SELECT json FROM design")) is None:
            raise EarmarkError(f"{self.path}: is empty; run `earmark study prepare`")
        self.design = Design.model_validate_json(kept)
        self._size, self._limit = len(self.design.texts), 60 * self.design.minutes

    def revise(self, revised: Callable[[Design], Design]) -> None:
        """Change the design, whoever has joined. The change must be to something that participants do not see."""
        with self.writing() as database:
            self._read_design()
            database.execute("UPDATE design SET json = ?", (revised(self.design).model_dump_json(),))
        self._read_design()

    def join(self, hearing: str, key: str | None = None) -> str:
        """Return a new participant's key. They get the square's least used row, not counting people who gave up."""
        key = key or secrets.token_urlsafe(16)
        with self.writing() as database:
            if self.value("SELECT 1 FROM participants WHERE key = ?", key):
                return key
            self._read_design()  # until someone joins, the study can be prepared again while it is being served
            if self.value("SELECT count(*) FROM participants") >= _MAX_PARTICIPANTS:
                raise EarmarkError(f"the study has reached its limit of {_MAX_PARTICIPANTS:,} participants")
            query = """SELECT row FROM participants p LEFT JOIN readings ON participant = id GROUP BY id
                HAVING count(helpful) = ? OR coalesce(max(started), joined) > ?"""
            taken = [row for (row,) in self.rows(query, self._size, self._clock() - 2 * self._limit - _IDLE_SECONDS)]
            row = min(range(self._size), key=taken.count)
            database.execute("INSERT INTO participants VALUES (NULL, ?, ?, ?, ?)", (key, row, hearing, self._clock()))
        return key

    def withdraw(self, key: str) -> None:
        if self.change("DELETE FROM participants WHERE key = ? RETURNING 1", key):
            self.compact()

    def state(self, key: str) -> dict[str, Any]:
        """Return all that this participant's browser is told. A text is included only while its clock runs."""
        about = {name: getattr(self.design, name) for name in ("title", "language", "consent", "minutes")}
        with self.reading():
            if not (found := self.rows("SELECT id, row FROM participants WHERE key = ?", key)):
                return about | {"texts": self._size, "stage": "consent"}
            participant, row = found[0]
            text = self.value("SELECT count(helpful) FROM readings WHERE participant = ?", participant)
            query = f"SELECT started, ended, revision, rewritten, answers FROM readings {_OF_READING}"
            begun = self.rows(query, key, text)
        about |= {"texts": self._size, "text": text}
        if text == self._size:
            return about | {"stage": "done"}
        material = self.design.texts[text]
        showing = material.showings[modality_of(row, text, self._size)]
        about |= {"marks": showing.marks, "scrolling": showing.scrolling}
        about |= {"sounds": SOUNDS_AS_IN.get(self.design.language, "").split()}
        if not begun:
            return about | {"stage": "ready"}
        started, ended, revision, rewritten, answers = begun[0]
        elapsed = (self._clock() if ended is None else ended) - started
        if ended is not None or elapsed >= self._limit:
            return about | {"stage": "rating", "late": elapsed >= self._limit}
        return about | {
            "stage": "reading",
            "elapsed": elapsed,
            "pieces": [piece.model_dump() for piece in showing.pieces],
            "questions": [{"ask": question.ask, "choices": question.choices} for question in material.questions],
            "revision": revision,
            "rewritten": rewritten,
            "answers": json.loads(answers),
        }

    def start(self, key: str, text: int) -> None:
        query = "INSERT INTO readings (participant, text, started) SELECT id, ?2, ?3 FROM participants WHERE key = ?1"
        self._step("ready", query, key, text, self._clock())

    def save(self, key: str, text: int, revision: int, rewritten: str, answers: list[str]) -> None:
        """Store a draft of the participant's answers, or raise `ConflictError` if it is out of date.

        The page stops the typing at the time limit. What was typed before is taken however late it arrives.
        """
        draft = revision, rewritten, json.dumps(answers)
        with self.writing():
            if self.rows(f"SELECT revision, rewritten, answers FROM readings {_OF_READING}", key, text) == [draft]:
                return
            query = f"""UPDATE readings SET revision = ?3, rewritten = ?4, answers = ?5 {_OF_READING}
                AND revision < ?3 AND ended IS NULL AND helpful IS NULL RETURNING 1"""
            if not self.change(query, key, text, *draft):
                raise ConflictError("this text is over, or has newer answers")

    def finish(self, key: str, text: int, seconds: float = math.inf) -> None:
        """End a reading. It lasted the `seconds` that the page counted, if an outage has delayed the request."""
        query = f"UPDATE readings SET ended = min(?3, started + ?4) {_OF_READING} AND ended IS NULL AND helpful IS NULL"
        self.change(query, key, text, self._clock(), seconds)

    def rate(self, key: str, text: int, helpful: int, difficult: int) -> None:
        query = f"UPDATE readings SET helpful = ?3, difficult = ?4 {_OF_READING}"
        self._step("rating", query, key, text, helpful, difficult)

    def _step(self, stage: str, query: str, key: str, text: int, *values: float) -> None:
        """Run the query if the participant is at this stage of this text. A repeated or stale request does nothing."""
        with self.writing() as database:
            state = self.state(key)
            if (state["stage"], state.get("text")) == (stage, text):
                database.execute(query, (key, text, *values))

    def responses(self) -> list[Response]:
        """A text that was rated without being ended had run out of time."""
        query = """SELECT id, hearing, text, row,
            CASE WHEN ended IS NULL AND helpful IS NOT NULL THEN ?1 ELSE min(ended - started, ?1) END,
            rewritten, answers, helpful, difficult FROM readings JOIN participants ON id = participant
            ORDER BY id, text"""
        rows, responses = self.rows(query, self._limit), []
        for who, hearing, text, row, seconds, rewritten, answers, *ratings in rows:
            modality = modality_of(row, text, self._size)
            responses.append(Response(who, hearing, text, modality, seconds, rewritten, json.loads(answers), *ratings))
        return responses
