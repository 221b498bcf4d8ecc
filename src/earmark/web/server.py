"""What every earmark page server shares: where it listens, and who may talk to it."""

import ipaddress
import logging
import mimetypes
import re
import secrets
import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import ifaddr
import uvicorn
from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from earmark.errors import ConflictError, EarmarkError
from earmark.system.os_errors import os_errors_reported

_log = logging.getLogger(__name__)

STATIC = Path(__file__).with_name("static")

Uploads = Mapping[str, int]
"""The paths that take large bodies, each with its limit in bytes. The empty path stands for all the others."""

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_TUNNEL = re.compile(r"u?tun|tap|wg|ppp|tailscale|.*(?:vpn|wireguard)", re.IGNORECASE)
_ANY_OUTSIDE_ADDRESS = ("203.0.113.1", 9)  # reserved for documentation, so only the default route leads there
_MAX_MESSAGE_BYTES, _MAX_BODY_BYTES = 1 << 16, 1 << 18
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def is_public(host: str) -> bool:
    """Whether listening at this address may let other machines in."""
    return host not in _LOOPBACK_NAMES


class Address:
    """The listening sockets. One is always on loopback, since browsers allow the microphone only there or over TLS."""

    def __init__(self, host: str, port: int) -> None:
        self.public = is_public(host)
        with os_errors_reported(f"cannot listen on {host}:{port}", "choose another --host or --port"):
            self.sockets = [socket.create_server((host if self.public else "127.0.0.1", port), backlog=512)]
            bound, self.port = self.sockets[0].getsockname()
            if bound not in ("0.0.0.0", "127.0.0.1"):
                self.sockets.append(socket.create_server(("127.0.0.1", self.port)))
        for listening in self.sockets:  # without this, a response's body waits 40 ms behind its headers
            listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.local = f"http://127.0.0.1:{self.port}"
        self.shared = f"http://{_local_network_address() if bound == '0.0.0.0' else bound}:{self.port}"


def _local_network_address() -> str:
    """Return the address at which the room most likely reaches this machine: the routed one, unless it is a VPN's.

    Without a route, an address that ends in .1 comes last, as it is usually this machine's on a virtual network.
    """
    routed, ranked = _routed_address(), []
    for adapter in ifaddr.get_adapters():
        for ip in (each.ip for each in adapter.ips):
            if isinstance(ip, str) and not ((parsed := ipaddress.ip_address(ip)).is_loopback or parsed.is_link_local):
                usual = ip.startswith(("192.168.", "10."))
                ranked.append((bool(_TUNNEL.match(adapter.nice_name)), ip != routed, ip.endswith(".1"), not usual, ip))
    return min(ranked)[-1] if ranked else "127.0.0.1"


def _routed_address() -> str | None:
    """Return this machine's address on its default route. Connecting a UDP socket picks a route and sends nothing."""
    with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.connect(_ANY_OUTSIDE_ADDRESS)
        return str(probe.getsockname()[0])
    return None


def has_token(connection: HTTPConnection, *tokens: str) -> bool:
    given = connection.query_params.get("token", "").encode()
    return any(secrets.compare_digest(given, token.encode()) for token in tokens)


class TooLargeError(EarmarkError):
    """A request's body is over its route's limit."""


def _plain_refusal(message: str, status: int) -> Response:
    return JSONResponse({"error": message}, status)


class Guard:
    """Middleware that refuses oversized requests and other web sites, including a host name rebound to loopback.
    It also adds the security headers, and logs a handler's failure.

    `uploads` gives the most bytes that a body may have at each path that takes large ones. Such a body need not state
    its size: reading past the limit raises `TooLargeError`. `refusal` makes a response from a message and a status.
    """

    def __init__(
        self, app: ASGIApp, public: bool, uploads: Uploads, refusal: Callable[[str, int], Response] = _plain_refusal
    ) -> None:
        self._app, self._public, self._uploads, self._refusal = app, public, uploads, refusal

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers, path = HTTPConnection(scope).headers, scope["path"]
        upload_limit = self._uploads.get(path) or self._uploads.get("")
        length, limit = headers.get("content-length", "0"), upload_limit or _MAX_BODY_BYTES
        if reason := self._why_foreign(path, headers):
            if scope["type"] == "websocket":
                await send({"type": "websocket.close"})
            else:
                await self._refusal(reason, 403)(scope, receive, send)
        elif len(length) > 18 or int(length) > limit:
            await self._refusal(_over(limit), 413)(scope, receive, send)
        elif "transfer-encoding" in headers and not upload_limit:
            await self._refusal("the request does not state its size", 413)(scope, receive, send)
        else:
            try:
                await self._app(scope, _limited(receive, limit), with_headers)
            except Exception:
                _log.exception("a request for %s failed", path)  # not the query, which holds the token
                raise

    def _why_foreign(self, path: str, headers: Headers) -> str | None:
        host = headers.get("host", "")
        own = headers.get("origin") in (None, f"http://{host}", f"https://{host}")
        if path.startswith(("/api/", "/v1/")):  # another site could time a response, even without reading it
            own &= headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        if not self._public and is_public(host.partition(":")[0]):
            return "this server answers only as localhost or 127.0.0.1; --host opens it to other names"
        return None if own else "this server does not answer other web sites"


def _limited(receive: Receive, limit: int) -> Receive:
    size = 0

    async def counted() -> Message:
        nonlocal size
        message = await receive()
        if (size := size + len(message.get("body", b""))) > limit:
            raise TooLargeError(_over(limit))
        return message

    return counted


def _over(limit: int) -> str:
    unit, name = (1 << 30, "GB") if limit >= 1 << 30 else (1 << 20, "MB") if limit >= 1 << 20 else (1 << 10, "kB")
    return f"the request is over the limit of {limit / unit:g} {name}"


def _error_response(_: HTTPConnection, error: Exception) -> Response:
    status = 409 if isinstance(error, ConflictError) else 413 if isinstance(error, TooLargeError) else 400
    return _plain_refusal(str(error).encode(errors="replace").decode(), status)


def new_app(address: Address, uploads: Uploads | None = None) -> FastAPI:
    for ending, kind in ((".js", "text/javascript"), (".css", "text/css")):
        mimetypes.add_type(kind, ending)  # Windows' registry may say otherwise, and browsers then refuse the file
    app = FastAPI(openapi_url=None)
    app.add_middleware(Guard, public=address.public, uploads=uploads or {})
    app.add_exception_handler(EarmarkError, _error_response)
    app.add_exception_handler(ClientDisconnect, lambda *_: _plain_refusal("the upload was cut short", 400))
    app.add_exception_handler(RequestValidationError, lambda *_: _plain_refusal("malformed request", 422))
    app.mount("/static", StaticFiles(directory=STATIC))
    return app


class Site:
    """A page and its `routes` under /api. The routes need the token in `link`, since a machine may have other users.

    A route in `uploads` must read `request.stream()` itself, or its body would be taken in before the token is checked.
    """

    def __init__(
        self, address: Address, page: str, routes: APIRouter, token: str, uploads: Uploads | None = None
    ) -> None:
        def admit(request: Request) -> None:
            if not has_token(request, token):
                raise HTTPException(403)

        self.address, self.app = address, new_app(address, uploads)
        self.link = f"{address.shared}/#{token}"
        self.app.include_router(routes, prefix="/api", dependencies=[Depends(admit)])
        self.app.get("/")(lambda: FileResponse(STATIC / page))


@contextmanager
def serving(app: FastAPI, address: Address) -> Iterator[None]:
    """Serve on a thread of its own for as long as the block lasts."""
    settings = uvicorn.Config(
        app,
        log_level="critical",
        lifespan="off",
        ws="websockets-sansio",
        ws_max_size=_MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(settings)
    thread = threading.Thread(target=server.run, args=(address.sockets,), daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join(3)
