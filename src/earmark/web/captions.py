"""The server of the captions pages: the speaker's, the readers', and an overlay to lay over a video stream."""

from collections.abc import Callable
from contextlib import aclosing, closing, suppress
from typing import Literal

import segno
from fastapi import HTTPException, Request, Response, WebSocket, WebSocketDisconnect
from fastapi.responses import FileResponse

from earmark.errors import EarmarkError
from earmark.formats.write import write
from earmark.options import Format, Style
from earmark.streaming.control import Captions
from earmark.streaming.pushed import PushedAudio
from earmark.web.room import Room
from earmark.web.server import STATIC, Address, has_token, new_app
from earmark.web.tokens import lasting_token

_CLOSE_REFUSED, _CLOSE_REPLACED, _CLOSE_BAD_AUDIO, _CLOSE_STOPPED = 4401, 4409, 4400, 4423


class CaptionsSite:
    """The pages of one event. Sending audio, pausing and ending need the speaker's token. Reading needs either token.

    On loopback the readers' token stays the same, so that an overlay stays set up. The other tokens derive from the
    room's name, so they outlast a crash, but last week's readers cannot follow today's event. `on_pause` is told of
    each pause and each start. Without `audio`, the captions have a source of their own.
    """

    def __init__(
        self,
        address: Address,
        room: Room,
        captions: Captions,
        audio: PushedAudio | None,
        on_pause: Callable[[bool], None] = lambda _: None,
    ) -> None:
        self._room, self._captions, self._audio, self._on_pause = room, captions, audio, on_pause
        room.show_pause(captions.paused)
        self._speaker_token = lasting_token(f"captions speaker {room.name}")
        self._reader_token = lasting_token(f"captions readers {room.name}" if address.public else "captions")
        self._public = address.public
        # Tokens go in the link's fragment, which a browser sends to no server and so to no log.
        fragment = f"#{self._reader_token}"
        self.speaker_link = f"{address.local}/speaker#{self._speaker_token}"
        self.reader_link = f"{address.shared}/{fragment}"
        self.overlay_link = f"{address.shared}/overlay{fragment}"
        self.app = app = new_app(address)
        for path in ("/", "/speaker", "/overlay"):
            app.get(path)(lambda: FileResponse(STATIC / "captions/captions.html"))
        app.get("/room")(self._describe)
        app.get("/transcript")(self._download)
        app.post("/control/{action}", status_code=204)(self._control)
        app.websocket("/captions")(self._send_captions)
        app.websocket("/audio")(self._receive_audio)

    def _describe(self, request: Request) -> dict[str, object]:
        if not has_token(request, self._speaker_token):
            raise HTTPException(403)
        code = segno.make(self.reader_link, micro=False).svg_data_uri(border=3, light="#fff", omitsize=True)
        links = {"link": self.reader_link, "overlay": self.overlay_link, "code": code}
        return links | {"public": self._public, "needsAudio": self._audio is not None}

    async def _control(self, request: Request, action: Literal["start", "pause", "end"]) -> None:
        """Being asynchronous, these requests never overlap, and never wait behind readers' downloads."""
        if not has_token(request, self._speaker_token):
            raise HTTPException(403)
        {"start": self._captions.resume, "pause": self._captions.pause, "end": self._captions.end}[action]()
        self._on_pause(self._captions.paused)
        self._room.show_pause(self._captions.paused)

    def _download(self, request: Request, format: Format = "text", room: str | None = None) -> Response:
        if not has_token(request, self._speaker_token, self._reader_token):
            raise HTTPException(403)
        if room not in (None, self._room.name):  # a page that still shows an earlier event
            raise HTTPException(410)
        content = write(self._room.transcript(), format, Style(), "captions")
        disposition = f'attachment; filename="captions.{"txt" if format == "text" else format}"'
        return Response(content, media_type="text/plain", headers={"Content-Disposition": disposition})

    async def _send_captions(self, socket: WebSocket, run: str = "", seen: int = 0) -> None:
        await socket.accept()
        if not has_token(socket, self._speaker_token, self._reader_token):
            return await socket.close(_CLOSE_REFUSED)
        reader = not has_token(socket, self._speaker_token)
        self._room.readers += reader
        try:
            with suppress(WebSocketDisconnect, RuntimeError):
                async with aclosing(self._room.follow(run, seen)) as messages:
                    async for message in messages:
                        await socket.send_text(message)
        finally:
            self._room.readers -= reader
        return None

    async def _receive_audio(self, socket: WebSocket, rate: int) -> None:
        await socket.accept()
        if self._audio is None or not has_token(socket, self._speaker_token):
            return await socket.close(_CLOSE_REFUSED)
        try:
            with closing(self._audio.connect(rate)) as connection:
                async for samples in socket.iter_bytes():
                    if not connection.open:
                        return await socket.close(_CLOSE_REPLACED)
                    if self._captions.paused or self._captions.ended:
                        return await socket.close(_CLOSE_STOPPED)
                    connection.push(samples)
        except (EarmarkError, KeyError) as error:  # Starlette raises KeyError for a text message
            await socket.close(_CLOSE_BAD_AUDIO, str(error))
        return None
