"""The API's routes, and its queue of requests."""

import asyncio
import logging
import secrets
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from starlette.datastructures import FormData, UploadFile
from starlette.types import Message

from earmark.audio.given import as_file
from earmark.errors import EarmarkError
from earmark.pipeline.recordings import GivenFile
from earmark.pipeline.sharing import Caller, SharedPipeline
from earmark.system.os_errors import cause_of
from earmark.web.openai_api.errors import HANDLED, ApiError, error_response, refusal
from earmark.web.openai_api.parameters import Parameters, read_parameters
from earmark.web.openai_api.responses import Json, respond
from earmark.web.server import Address, Guard

MOST_SECONDS = 4 * 3600

_NO_FILE = "send the recording as multipart/form-data, in a part called file that has a filename"
_STOPPING = "the server is stopping"
_MOST_FIELDS, _MOST_FIELD_BYTES = 1000, 1 << 16
_MODELS: dict[str, Json] = {
    name: {"id": name, "object": "model", "created": 0, "owned_by": "earmark"}
    for name in ("earmark", "whisper-1")  # many clients look for the second name
}


@dataclass(frozen=True, slots=True)
class Limits:
    places: int
    """How many requests may be uploading, waiting or being transcribed at once."""
    upload_bytes: int = 1 << 30
    stalled_seconds: float = 60
    """How long an upload may send nothing before it loses its place."""


class TranscriptionApi:
    """The `app` to serve. Without a `token`, it answers any program that can reach it, but no web page."""

    def __init__(self, address: Address, pipeline: SharedPipeline, token: str | None, limits: Limits) -> None:
        self._pipeline, self._token, self._limits = pipeline, token, limits
        self._callers: set[Caller] = set()
        self._threads, self._stopping = ThreadPoolExecutor(limits.places), False
        logging.getLogger("python_multipart").addHandler(logging.NullHandler())  # the client is told instead
        routes = APIRouter(prefix="/v1", dependencies=[Depends(self._admit)])
        routes.post("/audio/transcriptions")(self._transcriptions)
        routes.post("/audio/translations")(_translations)
        routes.get("/models")(lambda: {"object": "list", "data": [*_MODELS.values()]})
        routes.get("/models/{name}")(_model)
        self.app = FastAPI(openapi_url=None, exception_handlers=dict.fromkeys(HANDLED, error_response))
        self.app.include_router(routes)
        uploads = {"": limits.upload_bytes}  # so that a recording sent to a wrong address is told so
        self.app.add_middleware(Guard, public=address.public, uploads=uploads, refusal=refusal)

    def stop(self) -> None:
        """Refuse the requests under way and any that follow."""
        self._stopping = True
        for caller in self._callers.copy():
            self._pipeline.drop(caller)

    async def _admit(self, request: Request) -> None:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if self._token and not (
            scheme.lower() == "bearer" and secrets.compare_digest(given.strip().encode(), self._token.encode())
        ):
            raise ApiError("the API key is not the token that earmark serve was given", 401, code="invalid_api_key")

    @contextmanager
    def _place(self) -> Iterator[Caller]:
        if len(self._callers) >= self._limits.places:
            message = f"the server already has {self._limits.places} requests; try again shortly"
            raise ApiError(message, 429, code="rate_limit_exceeded")
        self._callers.add(caller := Caller())
        try:
            yield caller
        except asyncio.CancelledError as error:  # only the server's end cancels a request
            raise ApiError(_STOPPING, 503) from error
        finally:
            self._pipeline.drop(caller)
            self._callers.remove(caller)

    async def _transcriptions(self, request: Request) -> Response:
        with self._place() as caller:
            form = await self._form(request)
            try:
                if not isinstance(upload := form.get("file"), UploadFile):
                    raise ApiError(_NO_FILE, 400, "file", "missing_required_parameter")
                asked = read_parameters((name, value) for name, value in form.multi_items() if isinstance(value, str))
                return await self._while_connected(request, caller, upload, asked)
            finally:
                await form.close()

    async def _form(self, request: Request) -> FormData:
        """Take in the request's body. Starlette writes its file to the disk as it arrives."""

        async def receive() -> Message:
            return await asyncio.wait_for(request.receive(), self._limits.stalled_seconds)

        if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
            raise ApiError(_NO_FILE, 400, "file", "missing_required_parameter")
        try:
            impatient = Request(request.scope, receive)
            return await impatient.form(max_files=1, max_fields=_MOST_FIELDS, max_part_size=_MOST_FIELD_BYTES)
        except TimeoutError as error:
            raise ApiError(f"the upload sent nothing for {self._limits.stalled_seconds:g} seconds", 408) from error
        except OSError as error:
            raise ApiError(f"the server cannot store the upload: {cause_of(error)}", 507) from error

    async def _while_connected(
        self, request: Request, caller: Caller, upload: UploadFile, asked: Parameters
    ) -> Response:
        async def drop_on_hanging_up() -> None:
            while (await request.receive())["type"] != "http.disconnect":
                pass
            self._pipeline.drop(caller)

        if self._stopping:
            raise ApiError(_STOPPING, 503)
        watching = asyncio.create_task(drop_on_hanging_up())
        try:
            return await asyncio.wrap_future(self._threads.submit(self._transcribe, caller, upload, asked))
        finally:
            watching.cancel()

    def _transcribe(self, caller: Caller, upload: UploadFile, asked: Parameters) -> Response:
        name = upload.filename or "the file"
        with ExitStack() as stack:
            try:
                upload.file.seek(0)
                path = stack.enter_context(as_file(upload.file, name=name))
            except EarmarkError as error:
                raise ApiError(str(error), 507 if upload.size else 400, "file") from error
            upload.file.close()  # or a large file would be on the disk twice while it waits
            try:
                file = GivenFile(path, asked.language, vocabulary=asked.vocabulary())
                transcript, seconds = self._pipeline.transcribe(file, caller)
            except EarmarkError as error:
                raise ApiError(str(error), 400, "file", "invalid_value") from error
            except CancelledError as error:
                raise ApiError(_STOPPING, 503) from error  # or else the client has gone, and will not read this
        return respond(transcript, seconds, asked)


async def _translations() -> Response:
    message = "earmark does not translate; /v1/audio/transcriptions writes speech in its own language"
    raise ApiError(message, 404, code="unsupported_endpoint")


async def _model(name: str) -> Json:
    if name not in _MODELS:
        raise ApiError(f"there is no model '{name}'; this server has earmark", 404, "model", "model_not_found")
    return _MODELS[name]
