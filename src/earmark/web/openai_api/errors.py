"""Failures, in the shape and with the status codes that OpenAI's clients expect."""

import json
from collections.abc import Mapping

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from earmark.errors import EarmarkError
from earmark.web.server import TooLargeError

_HEADERS: Mapping[int, Mapping[str, str]] = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "5"},
    500: {"Connection": "close"},  # uvicorn hangs up after a failure, so a client must not reuse the connection
}


class ApiError(EarmarkError):
    """A failure with its HTTP status, the parameter at fault if there is one, and OpenAI's code for it."""

    def __init__(self, message: str, status: int = 400, param: str | None = None, code: str | None = None) -> None:
        super().__init__(message)
        self.answer = status, param, code


def refusal(message: str, status: int, param: str | None = None, code: str | None = None) -> Response:
    kind = "server_error" if status >= 500 else "rate_limit_error" if status == 429 else "invalid_request_error"
    error = {"message": message, "type": kind, "param": param, "code": code}
    return Response(json.dumps({"error": error}), status, _HEADERS.get(status), "application/json")


async def error_response(request: Request, error: Exception) -> Response:
    match error:
        case ApiError():
            return refusal(str(error), *error.answer)
        case TooLargeError():
            return refusal(str(error), 413, "file")
        case ClientDisconnect():
            return refusal("the client hung up", 400)
        case HTTPException(status_code=404 | 405):
            message = f"there is no {request.method} {request.url.path}; this server has POST /v1/audio/transcriptions"
            response = refusal(message, error.status_code, code="unknown_url")
            response.headers.update(error.headers or {})
            return response
        case HTTPException():
            return refusal(f"the form cannot be read: {error.detail}", error.status_code)
    return refusal("the server failed, and has written why in its terminal", 500)


HANDLED = (EarmarkError, ClientDisconnect, HTTPException, Exception)
