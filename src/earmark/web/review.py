"""The review page's server, which offers the archive's methods as JSON and its recordings as WAV audio."""

import json
import os
import re
from contextlib import suppress
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from threading import Timer
from typing import Annotated, Any

from fastapi import APIRouter, Body, HTTPException, Query, Request, Response
from fastapi.responses import StreamingResponse

from earmark.api.archive import Archive
from earmark.archive.records import Correction, Edit
from earmark.archive.review import views
from earmark.archive.storage.recordings import Order
from earmark.audio.seekable import SeekableAudio, SeekableWav
from earmark.errors import EarmarkError
from earmark.transcript import Segment
from earmark.web.server import Address, Site
from earmark.web.tokens import lasting_token

_RANGE = re.compile(r"bytes=(\d{1,12})-(\d{0,12})")
_CHUNK_BYTES = 1 << 18  # eight seconds of sound
_MAX_ITEMS = 300
_REINDEX_DELAY_SECONDS = 0.5

Number = Annotated[int, Query(ge=0, lt=1 << 40)]
TimeSpent = Annotated[float, Body(ge=0, le=3600)]


def review_site(address: Address, archive: Archive) -> Site:
    archive.warm_up()
    handlers, routes = _ReviewRoutes(archive), APIRouter()
    for name in "overview search queue recording segments history offers progress audio".split():
        routes.get(f"/{name}")(getattr(handlers, name))
    routes.post("/correct")(handlers.correct)
    routes.post("/undo")(handlers.undo)
    return Site(address, "review/review.html", routes, lasting_token(f"review {archive.store.path.resolve()}"))


class _ReviewRoutes:
    def __init__(self, archive: Archive) -> None:
        self._archive, self._store = archive, archive.store
        self._sound = lru_cache(maxsize=8)(_open_sound)
        self._indexing = Timer(_REINDEX_DELAY_SECONDS, self._reindex)

    def overview(self, containing: str = "", order: Order = "weakest", page: Number = 0) -> Response:
        found = views.overview(self._store, containing, order, page)
        return _json(name=self._store.path.name, overview=found, size=views.PAGE)

    def search(
        self,
        query: str,
        limit: Annotated[int, Query(le=500)] = 20,
        recording: str | None = None,
        speaker: str | None = None,
        exact: bool = False,
    ) -> Response:
        hits = self._archive.search(query, limit, recording=recording, speaker=speaker, exact=exact)
        found = sorted({hit.recording for hit in hits})
        choices = views.search_choices(self._store, found, recording, speaker)
        return _json(hits=hits, audible=views.audible(self._store, found), choices=choices)

    def queue(self, skipped: Annotated[list[str], Query(max_length=_MAX_ITEMS)] = []) -> Response:  # noqa: B006
        """Return the next five items that this user has not skipped, and the first one's segment and neighbours."""
        items = self._archive.queue(float("inf"), len(skipped) + 5)
        if not (items := [item for item in items if f"{item.segment}:{round(1000 * item.start)}" not in skipped][:5]):
            return _json(items=[])
        entry = self._archive.segment(items[0].segment)
        audio = bool(views.audible(self._store, [entry.recording]))
        around = self._store.segments.preceding(entry.segment), self._store.segments.following(entry.segment)
        return _json(items=items, entry=entry, around=around, audio=audio)

    def recording(self, name: str) -> Response:
        lines = self._store.segments.lines(self._store.recordings.id_of(name))
        return _json(recording=self._store.recordings.named(name), lines=lines)

    def segments(self, number: Annotated[list[int], Query(max_length=_MAX_ITEMS)]) -> Response:
        return _json(entries=list(map(self._archive.segment, number)))

    def history(self, segment: Annotated[int | None, Query(ge=0, lt=1 << 40)] = None) -> Response:
        original = None if segment is None else " ".join(w.text for w in self._store.segments.original_words(segment))
        return _json(corrections=self._archive.history(100, segment), original=original)

    def offers(self, correction: Number) -> Response:
        offers = self._archive.offers(self._archive.correction(correction))
        return _json(offers=offers, audible=views.audible(self._store, {offer.recording for offer in offers}))

    def progress(self) -> Response:
        return _json(progress=self._archive.progress())

    def correct(self, edits: Annotated[list[Edit], Body()], seconds: TimeSpent) -> Response:
        return self._changed(self._archive.accept(edits, seconds=seconds))

    def undo(self, correction: Annotated[int, Body(embed=True)]) -> Response:
        return self._changed(self._archive.undo(correction))

    def _changed(self, correction: Correction) -> Response:
        self._indexing.cancel()
        self._indexing = Timer(_REINDEX_DELAY_SECONDS, self._reindex)
        self._indexing.daemon = True
        self._indexing.start()
        entries = [self._archive.segment(number) for number in {change.segment for change in correction.changes}]
        return _json(correction=correction, entries=entries, progress=self._archive.progress())

    def _reindex(self) -> None:
        """Update the index while the user listens, so that the next search need not wait."""
        with suppress(EarmarkError):  # that search will report any failure
            self._archive.refresh()

    def audio(self, name: str, request: Request) -> Response:
        recording = self._store.recordings.named(name)
        if recording.audio is None or not recording.audible:
            raise HTTPException(404)
        stamp = recording.audio.stat().st_mtime_ns
        sound = self._sound(recording.audio, stamp, recording.tracks, recording.language, recording.seconds)
        if (asked := _RANGE.fullmatch(request.headers.get("range", ""))) is None:
            parts = (sound.read(at, min(at + _CHUNK_BYTES, sound.size)) for at in range(0, sound.size, _CHUNK_BYTES))
            headers = {"Content-Length": str(sound.size), "Accept-Ranges": "bytes"}
            return StreamingResponse(parts, 200, headers, "audio/wav")
        first = int(asked[1])
        if (last := min(int(asked[2] or sound.size) + 1, first + _CHUNK_BYTES, sound.size)) <= first:
            raise HTTPException(416, headers={"Content-Range": f"bytes */{sound.size}"})
        headers = {"Content-Range": f"bytes {first}-{last - 1}/{sound.size}", "Accept-Ranges": "bytes"}
        return Response(sound.read(first, last), 206, headers, "audio/wav")


def _open_sound(path: Path, _mtime: int, tracks: tuple[int, ...], language: str | None, seconds: float) -> SeekableWav:
    """Open a recording's audio. The modification time only serves as part of the cache's key."""
    return SeekableWav(SeekableAudio(path, tracks, language), seconds)


def _json(**content: object) -> Response:
    return Response(json.dumps(content, default=_jsonable), media_type="application/json")


def _jsonable(value: Any) -> object:
    """Convert a record for JSON. A path becomes whether its file exists, so that a page never learns the path."""
    if isinstance(value, Path):
        return os.path.isfile(value)  # noqa: PTH113
    if isinstance(value, Segment):  # This is an entry's utterance, whose words the entry already has.
        return {"speaker": value.speaker, "doubtful": value.speaker_doubtful, "size": len(value.words)}
    return {field.name: getattr(value, field.name) for field in fields(value)}
