"""The review page's server, which offers the archive's methods as JSON and its recordings as WAV audio."""

import re
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import StreamingResponse

from earmark.api.archive import Archive
from earmark.archive.ingest.inputs import ENDINGS
from earmark.archive.ingest.uploads import LARGEST_UPLOAD
from earmark.archive.review import views
from earmark.archive.storage.recordings import Order
from earmark.archive.storage.renamings import safe_name
from earmark.audio.seekable import SeekableAudio, SeekableWav
from earmark.errors import EarmarkError
from earmark.formats.write import OUTPUT_FORMATS
from earmark.options import Format, Marks, Style
from earmark.web.review_answers import answer, refusal
from earmark.web.review_changes import ChangeRoutes
from earmark.web.review_jobs import JobRoutes
from earmark.web.server import Address, Site
from earmark.web.tokens import lasting_token

_RANGE = re.compile(r"bytes=(\d{1,12})-(\d{0,12})")
_CHUNK_BYTES = 1 << 18  # eight seconds of sound
_MAX_ITEMS, _PLACES = 300, 100
_VIEWS = "about overview search queue recording segments history offers replacements progress audio download"
_LARGE_BODIES = {"/api/upload": LARGEST_UPLOAD} | dict.fromkeys(("/api/correct", "/api/replace", "/api/jobs"), 8 << 20)

Number = Annotated[int, Query(ge=0, lt=1 << 40)]


def review_site(address: Address, archive: Archive, *, new: bool = False) -> Site:
    """`new` says that the archive was made for this page. The archive's jobs run until it is closed."""
    archive.warm_up()
    with suppress(EarmarkError):  # An archive that cannot be written to can still be searched.
        archive.store.settings.give_identity()
    archive.jobs.start()
    routes, views_of = APIRouter(), _ViewRoutes(archive, new)
    for name in _VIEWS.split():
        routes.get(f"/{name}")(getattr(views_of, name))
    ChangeRoutes(archive).add_to(routes)
    JobRoutes(archive.jobs).add_to(routes)
    token = lasting_token(f"review {archive.store.path.resolve()}")
    site = Site(address, "review/review.html", routes, token, _LARGE_BODIES)
    site.app.add_exception_handler(EarmarkError, partial(refusal, archive.store.path))
    return site


class _ViewRoutes:
    def __init__(self, archive: Archive, new: bool) -> None:
        self._archive, self._store, self._new = archive, archive.store, new
        self._sound = lru_cache(maxsize=8)(_open_sound)

    def about(self) -> Response:
        state = {"name": self._store.path.name, "new": self._new, "read_only": self._store.read_only}
        uploads = {"upload_limit": LARGEST_UPLOAD, "endings": [f".{ending}" for ending in ENDINGS]}
        return answer(identity=self._store.settings.identity(), **state, **uploads, **views.options())

    def overview(self, containing: str = "", order: Order = "weakest", page: Number = 0) -> Response:
        found = views.overview(self._store, containing, order, page)
        return answer(name=self._store.path.name, overview=found, size=views.PAGE)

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
        return answer(hits=hits, audible=views.audible(self._store, found), choices=choices)

    def queue(self, skipped: Annotated[list[str], Query(max_length=_MAX_ITEMS)] = []) -> Response:  # noqa: B006
        """Return the next five items that this user has not skipped, and the first one's segment and neighbours."""
        items = self._archive.queue(float("inf"), len(skipped) + 5)
        if not (items := [item for item in items if f"{item.segment}:{round(1000 * item.start)}" not in skipped][:5]):
            return answer(items=[])
        entry = self._archive.segment(items[0].segment)
        audio = bool(views.audible(self._store, [entry.recording]))
        around = self._store.segments.preceding(entry.segment), self._store.segments.following(entry.segment)
        return answer(items=items, entry=entry, around=around, audio=audio)

    def recording(self, name: str) -> Response:
        return answer(**views.recording(self._store, name))

    def segments(self, number: Annotated[list[int], Query(max_length=_MAX_ITEMS)]) -> Response:
        return answer(entries=list(map(self._archive.segment, number)))

    def history(self, segment: Annotated[int | None, Query(ge=0, lt=1 << 40)] = None) -> Response:
        original = None if segment is None else " ".join(w.text for w in self._store.segments.original_words(segment))
        return answer(corrections=self._archive.history(100, segment), original=original)

    def offers(self, correction: Number, every: bool = False, extra: Number = 0) -> Response:
        """`extra` makes up for the offers that the user has turned down."""
        found = self._archive.offers(self._archive.correction(correction), None if every else _PLACES + extra + 1)
        offers = found if every else found[: _PLACES + extra]
        audible = views.audible(self._store, {offer.recording for offer in offers})
        return answer(offers=offers, audible=audible, more=len(offers) < len(found))

    def progress(self) -> Response:
        return answer(progress=self._archive.progress())

    def replacements(
        self,
        find: str,
        replacement: str = "",
        recording: str | None = None,
        whole_words: bool = True,
        match_case: bool = False,
        page: Number = 0,
    ) -> Response:
        found = self._archive.replacements(
            find, replacement, recording=recording, whole_words=whole_words, match_case=match_case
        )
        shown, names = found[page * _PLACES : (page + 1) * _PLACES], {place.recording for place in found}
        audible = views.audible(self._store, {place.recording for place in shown})
        return answer(count=len(found), recordings=len(names), size=_PLACES, places=shown, audible=audible)

    def download(
        self, format: Format, name: str | None = None, marks: Marks | None = None, times: bool | None = None
    ) -> Response:
        """Without a name, send all the recordings in a ZIP file."""
        style, kind = Style(marks, times=times), OUTPUT_FORMATS[format]
        if name is None:
            headers = _attachment(f"{safe_name(self._store.path.stem)}.zip")
            return StreamingResponse(self._archive.export_all(format, style), 200, headers, "application/zip")
        headers = _attachment(self._store.recordings.named(name).name + kind.ending)
        return Response(self._archive.export(name, format, style), 200, headers, kind.media_type)

    def audio(self, name: str, request: Request) -> Response:
        recording = self._store.recordings.named(name)
        if recording.audio is None:
            raise EarmarkError(f"{name}: has no audio", "no-audio", recording=name)
        if not recording.audible:
            problem = f"{name}: its audio has moved or gone; `earmark archive relink` finds it"
            raise EarmarkError(problem, "audio-missing", recording=name)
        stamp = recording.audio.stat().st_mtime_ns
        try:
            sound = self._sound(recording.audio, stamp, recording.tracks, recording.language, recording.seconds)
        except EarmarkError as error:
            raise EarmarkError(f"{name}: its audio cannot be read", "not-audio", recording=name) from error
        if (asked := _RANGE.fullmatch(request.headers.get("range", ""))) is None:
            parts = (sound.read(at, min(at + _CHUNK_BYTES, sound.size)) for at in range(0, sound.size, _CHUNK_BYTES))
            headers = {"Content-Length": str(sound.size), "Accept-Ranges": "bytes"}
            return StreamingResponse(parts, 200, headers, "audio/wav")
        first = int(asked[1])
        if (last := min(int(asked[2] or sound.size) + 1, first + _CHUNK_BYTES, sound.size)) <= first:
            raise HTTPException(416, headers={"Content-Range": f"bytes */{sound.size}"})
        headers = {"Content-Range": f"bytes {first}-{last - 1}/{sound.size}", "Accept-Ranges": "bytes"}
        return Response(sound.read(first, last), 206, headers, "audio/wav")


def _attachment(file_name: str) -> dict[str, str]:
    plain = re.sub(r"[^\w .()-]", "_", file_name, flags=re.ASCII)  # for clients that ignore RFC 6266's filename*
    return {"Content-Disposition": f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(file_name, safe='')}"}


def _open_sound(path: Path, _mtime: int, tracks: tuple[int, ...], language: str | None, seconds: float) -> SeekableWav:
    """Open a recording's audio. The modification time only serves as part of the cache's key."""
    return SeekableWav(SeekableAudio(path, tracks, language), seconds)
