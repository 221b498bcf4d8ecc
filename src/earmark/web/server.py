"""What every earmark page server shares: where it listens, and who may talk to it."""

import ipaddress
import logging
import mimetypes
import re
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import ifaddr
import uvicorn
from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from earmark.errors import ConflictError, EarmarkError
from earmark.system.os_errors import os_errors_reported

_log = logging.getLogger(__name__)

STATIC = Path(__file__).with_name("static")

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


class Address:
    """The listening sockets. One is always on loopback, since browsers allow the microphone only there or over TLS."""

    def __init__(self, host: str, port: int) -> None:
        self.public = host not in _LOOPBACK_NAMES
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


class _Guard:
    """Middleware that refuses oversized requests and other web sites, including a host name rebound to loopback.
    It also adds the security headers, and logs a handler's failure."""

    def __init__(self, app: ASGIApp, public: bool) -> None:
        self._app, self._public = app, public

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers = HTTPConnection(scope).headers
        host = headers.get("host", "")
        own = headers.get("origin") in (None, f"http://{host}", f"https://{host}")
        if scope["path"].startswith("/api/"):  # another site could time a response, even without reading it
            own &= headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        length = headers.get("content-length", "0")
        if "transfer-encoding" in headers or len(length) > 9 or int(length) > _MAX_BODY_BYTES:
            await PlainTextResponse("The request is too large, or does not state its size.", 413)(scope, receive, send)
        elif own and (self._public or host.partition(":")[0] in _LOOPBACK_NAMES):
            try:
                await self._app(scope, receive, with_headers)
            except Exception:
                _log.exception("a request for %s failed", scope["path"])  # not the query, which holds the token
                raise
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse("This server answers its own pages only.", 403)(scope, receive, send)


def _error_response(_: HTTPConnection, error: Exception) -> JSONResponse:
    message = str(error).encode(errors="replace").decode()
    return JSONResponse({"error": message}, 409 if isinstance(error, ConflictError) else 400)


def new_app(address: Address) -> FastAPI:
    for ending, kind in ((".js", "text/javascript"), (".css", "text/css")):
        mimetypes.add_type(kind, ending)  # Windows' registry may say otherwise, and browsers then refuse the file
    app = FastAPI(openapi_url=None)
    app.add_middleware(_Guard, public=address.public)
    app.add_exception_handler(EarmarkError, _error_response)
    app.add_exception_handler(RequestValidationError, lambda *_: JSONResponse({"error": "malformed request"}, 422))
    app.mount("/static", StaticFiles(directory=STATIC))
    return app


class Site:
    """A page and its `routes` under /api. The routes need the token in `link`, since a machine may have other users."""

    def __init__(self, address: Address, page: str, routes: APIRouter, token: str) -> None:
        def admit(request: Request) -> None:
            if not has_token(request, token):
                raise HTTPException(403)

        self.address, self.app = address, new_app(address)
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
