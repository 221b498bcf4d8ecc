"""The server of the captions pages: the speaker's, the readers', and an overlay to lay over a video stream."""

from collections.abc import Callable, Sequence
from contextlib import aclosing, closing, suppress
from dataclasses import asdict
from typing import Annotated, Literal

import segno
from fastapi import Body, Depends, HTTPException, Request, Response, WebSocket, WebSocketDisconnect
from fastapi.responses import FileResponse

from earmark.errors import ConflictError, EarmarkError
from earmark.formats.terms.lists import read_list
from earmark.formats.write import OUTPUT_FORMATS, write_bytes
from earmark.options import Format, Style
from earmark.streaming.control import Captions
from earmark.streaming.pushed import PushedAudio
from earmark.text.vocabulary import Term
from earmark.web.room import Room
from earmark.web.server import STATIC, Address, has_token, new_app
from earmark.web.tokens import lasting_token

_CLOSE_REFUSED, _CLOSE_REPLACED, _CLOSE_BAD_AUDIO, _CLOSE_STOPPED = 4401, 4409, 4400, 4423


class CaptionsSite:
    """The pages of one event. Reading needs either token. All else needs the speaker's, even seeing the terms.

    On loopback the readers' token stays the same, so that an overlay stays set up. The other tokens derive from the
    room's name, so they outlast a crash, but last week's readers cannot follow today's event. After each of the
    speaker's changes, `on_change` is told whether the captions are paused and which terms were added. Without `audio`,
    the captions have a source of their own. `saved_in` names the files that keep the text.
    """

    def __init__(
        self,
        address: Address,
        room: Room,
        captions: Captions,
        audio: PushedAudio | None,
        on_change: Callable[[bool, Sequence[Term]], None] = lambda *_: None,
        saved_in: Sequence[str] = (),
    ) -> None:
        self._room, self._captions, self._audio, self._on_change = room, captions, audio, on_change
        room.show_pause(captions.paused)
        self._speaker_token = lasting_token(f"captions speaker {room.name}")
        self._reader_token = lasting_token(f"captions readers {room.name}" if address.public else "captions")
        self._public, self._saved_in = address.public, saved_in
        # Tokens go in the link's fragment, which a browser sends to no server and so to no log.
        fragment = f"#{self._reader_token}"
        self.speaker_link = f"{address.local}/speaker#{self._speaker_token}"
        self.reader_link = f"{address.shared}/{fragment}"
        self.overlay_link = f"{address.shared}/overlay{fragment}"
        self.app = app = new_app(address)
        for path in ("/", "/speaker", "/overlay"):
            app.get(path)(lambda: FileResponse(STATIC / "captions/captions.html"))
        speaker = [Depends(self._admit_speaker)]
        app.get("/room", dependencies=speaker)(self._describe)
        app.get("/alphabets")(room.alphabets)
        app.get("/transcript")(self._download)
        app.post("/control/{action}", status_code=204, dependencies=speaker)(self._control)
        app.get("/terms", dependencies=speaker)(self._terms)
        app.post("/terms/{action}", dependencies=speaker)(self._change_terms)
        app.websocket("/captions")(self._send_captions)
        app.websocket("/audio")(self._receive_audio)

    async def _admit_speaker(self, request: Request) -> None:
        if not has_token(request, self._speaker_token):
            raise HTTPException(403)

    def _describe(self) -> dict[str, object]:
        code = segno.make(self.reader_link, micro=False).svg_data_uri(border=3, light="#fff", omitsize=True)
        links = {"link": self.reader_link, "overlay": self.overlay_link, "code": code}
        given = {"savedIn": self._saved_in, "terms": [*map(asdict, self._captions.given_terms)]}
        return links | given | {"public": self._public, "needsAudio": self._audio is not None}

    async def _control(self, action: Literal["start", "pause", "end"]) -> None:
        """Being asynchronous, these requests never overlap, and never wait behind readers' downloads."""
        {"start": self._captions.resume, "pause": self._captions.pause, "end": self._captions.end}[action]()
        self._on_change(self._captions.paused, self._captions.added_terms)
        self._room.show_pause(self._captions.paused)

    async def _terms(self) -> list[dict[str, str]]:
        return [*map(asdict, self._captions.added_terms)]

    async def _change_terms(
        self, action: Literal["add", "remove"], written: Annotated[str, Body()], sound: Annotated[str, Body()] = ""
    ) -> list[dict[str, str]]:
        as_list = action == "add" and not sound.strip()
        terms = (as_list and [*read_list(written)]) or [Term(written, sound)]
        try:
            for term in terms:
                (self._captions.add_term if action == "add" else self._captions.remove_term)(term)
        except EarmarkError as error:  # the page tells a full vocabulary from a wrong term by the status
            raise ConflictError(error) from error
        self._on_change(self._captions.paused, self._captions.added_terms)
        return await self._terms()

    def _download(
        self, request: Request, format: Format = "text", room: str | None = None, title: str = "captions"
    ) -> Response:
        if not has_token(request, self._speaker_token, self._reader_token):
            raise HTTPException(403)
        if room not in (None, self._room.name):  # a page that still shows an earlier event
            raise HTTPException(410)
        content, kind = write_bytes(self._room.transcript(), format, Style(), title), OUTPUT_FORMATS[format]
        disposition = f'attachment; filename="captions{kind.ending}"'
        return Response(content, media_type=kind.media_type, headers={"Content-Disposition": disposition})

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
