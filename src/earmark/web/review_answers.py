"""The review server's answers: the archive's records as JSON, and refusals that a page can put in its own words."""

import json
import os
from dataclasses import fields
from pathlib import Path
from typing import Any

from fastapi import Request, Response

from earmark.archive.ingest.uploads import LARGEST_UPLOAD
from earmark.archive.records import Correction, Entry
from earmark.errors import ConflictError, EarmarkError
from earmark.transcript import Segment
from earmark.web.server import TooLargeError

_MOST_CHANGES_SHOWN = 20
_STATUSES = {"disk-full": 507, "too-large": 413, "audio-missing": 404, "no-change": 400}


def answer(**content: object) -> Response:
    return Response(json.dumps(content, default=_jsonable), media_type="application/json")


def refusal(archive: Path, _: Request, error: Exception) -> Response:
    assert isinstance(error, EarmarkError)
    code, facts = error.code, error.facts
    if isinstance(error, TooLargeError):
        code, facts = "too-large", {"limit": LARGEST_UPLOAD}
    response = answer(error=str(error).replace(str(archive), archive.name), code=code, facts=facts)
    usual = 409 if isinstance(error, ConflictError) else 404 if code.startswith("no-") else 400
    response.status_code = _STATUSES.get(code, usual)
    return response


def _jsonable(value: Any) -> object:
    """Convert a record for JSON. A path becomes whether its file exists, so that a page never learns the path."""
    if isinstance(value, Path):
        return os.path.isfile(value)  # noqa: PTH113
    if isinstance(value, Segment):  # This is an entry's utterance, whose words the entry already has.
        voice = {"speaker": value.speaker, "doubtful": value.speaker_doubtful}
        return voice | {"size": len(value.words), "start": value.start, "end": value.end}
    content = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Entry):
        content["checked_share"] = value.checked_share
    if isinstance(value, Correction):
        count = len(value.changes) + len(value.relabellings) + len(value.renamings)
        content |= {"changes": value.changes[:_MOST_CHANGES_SHOWN], "count": count}
    return content
