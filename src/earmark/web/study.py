"""The reading study's server."""

import logging
import math
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field

from earmark.errors import ConflictError, EarmarkError
from earmark.study.sessions import Sessions
from earmark.web.server import Address, Site

_log = logging.getLogger(__name__)

Rating = Annotated[int, Field(ge=1, le=5)]


class Joining(BaseModel):
    consent: Literal[True]
    hearing: Literal["", "deaf", "deafened", "hard-of-hearing", "hearing"] = ""
    key: str | None = Field(None, min_length=22, max_length=100)
    """The page draws the key, so that a request that it has to repeat makes one participant."""


class Participant(BaseModel):
    key: str = Field(max_length=100)


class Step(Participant):
    text: int = Field(ge=0, le=100)


class Draft(Step):
    revision: int = Field(ge=1, lt=1 << 53)
    rewritten: str = Field(max_length=5000)
    answers: list[Annotated[str, Field(max_length=5000)]] = Field(max_length=30)


class Ending(Step):
    seconds: float = Field(math.inf, ge=0)


class Ratings(Step):
    helpful: Rating
    difficult: Rating


def study_site(address: Address, sessions: Sessions) -> Site:
    told = set()

    def tell_researcher() -> Iterator[None]:
        """Pages try again every second while the disk is full, so each problem is logged once."""
        try:
            yield
        except EarmarkError as error:
            if not isinstance(error, ConflictError) and str(error) not in told:
                told.add(str(error))
                _log.warning("participants are kept waiting: %s", error)
            raise

    routes = APIRouter(dependencies=[Depends(tell_researcher)])

    @routes.post("/state")
    def state(who: Participant) -> dict[str, Any]:
        return sessions.state(who.key)

    @routes.post("/join")
    def join(joining: Joining) -> dict[str, Any]:
        return {"key": sessions.join(joining.hearing, joining.key)}

    @routes.post("/start")
    def start(step: Step) -> dict[str, Any]:
        sessions.start(step.key, step.text)
        return state(step)

    @routes.post("/save")
    def save(draft: Draft) -> dict[str, Any]:
        sessions.save(draft.key, draft.text, draft.revision, draft.rewritten, draft.answers)
        return {}

    @routes.post("/finish")
    def finish(ending: Ending) -> dict[str, Any]:
        sessions.finish(ending.key, ending.text, ending.seconds)
        return state(ending)

    @routes.post("/rate")
    def rate(ratings: Ratings) -> dict[str, Any]:
        sessions.rate(ratings.key, ratings.text, ratings.helpful, ratings.difficult)
        return state(ratings)

    @routes.post("/withdraw")
    def withdraw(who: Participant) -> dict[str, Any]:
        sessions.withdraw(who.key)
        return state(who)

    return Site(address, "study/study.html", routes, sessions.token)
