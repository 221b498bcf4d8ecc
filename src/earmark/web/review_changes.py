"""The review server's routes that change an archive. Each is safe to send again when its answer was lost."""

from collections.abc import Callable
from contextlib import suppress
from threading import Timer
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Response

from earmark.api.archive import Archive
from earmark.archive.records import Correction, Edit, Stretch
from earmark.archive.review.corrections import once
from earmark.errors import ConflictError, EarmarkError
from earmark.web.review_answers import answer

_MOST_ENTRIES = 300
_REINDEX_DELAY_SECONDS = 0.5

RequestName = Annotated[str | None, Body(alias="id", max_length=64)]
Text = Annotated[str, Body()]
Flag = Annotated[bool, Body()]


class ChangeRoutes:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._indexing = Timer(_REINDEX_DELAY_SECONDS, self._reindex)

    def add_to(self, routes: APIRouter) -> None:
        for path in "correct undo replace remove speakers/rename speakers/merge speakers/reassign".split():
            routes.post(f"/{path}")(getattr(self, path.rpartition("/")[2]))
        routes.post("/rename")(self.rename_recording)

    def correct(
        self,
        edits: Annotated[list[Edit], Body()],
        seconds: Annotated[float, Body(ge=0, le=3600)] = 0,
        vouch: Annotated[Literal["passage", "changes"], Body()] = "passage",
        request: RequestName = None,
    ) -> Response:
        texts, only_changes = [(edit, edit.replacement) for edit in edits], vouch == "changes"
        return self._once(request, lambda: self._archive.correct_all(texts, seconds=seconds, only_changes=only_changes))

    def undo(self, correction: Annotated[int, Body(embed=True)]) -> Response:
        with self._archive.store.writing():
            earlier = self._archive.correction(correction)
            undone = earlier if earlier.undone else self._archive.undo(correction)
        return self._changed(undone, already=earlier.undone)

    def replace(
        self,
        find: Text,
        replacement: Text,
        count: Annotated[int, Body()],
        recording: Annotated[str | None, Body()] = None,
        whole_words: Flag = True,
        match_case: Flag = False,
        skip: Annotated[frozenset[str], Body()] = frozenset(),
        request: RequestName = None,
    ) -> Response:
        def act() -> Correction:
            if len(places) != count:
                problem = f"there are now {len(places):,} places to replace, not {count:,}; look at them again"
                raise ConflictError(problem, "matches-changed", count=len(places))
            return self._archive.replace(place for place in places if place.key not in skip)

        if request and (earlier := self._archive.store.corrections.requested(request)):
            return self._changed(earlier)  # It may have renamed the recording.
        places = self._archive.replacements(
            find, replacement, recording=recording, whole_words=whole_words, match_case=match_case
        )
        return self._once(request, act)

    def rename(
        self, recording: Text, names: Annotated[dict[str, str], Body()], request: RequestName = None
    ) -> Response:
        return self._once(request, lambda: self._archive.rename_speakers(recording, names))

    def merge(self, recording: Text, speaker: Text, into: Text, request: RequestName = None) -> Response:
        return self._once(request, lambda: self._archive.merge_speakers(recording, speaker, into))

    def reassign(
        self, recording: Text, passages: Annotated[list[Stretch], Body()], speaker: Text, request: RequestName = None
    ) -> Response:
        return self._once(request, lambda: self._archive.reassign(recording, passages, speaker))

    def rename_recording(self, recording: Text, name: Text, request: RequestName = None) -> Response:
        return self._once(request, lambda: self._archive.rename(recording, name))

    def remove(self, recording: Text, force: Flag = False) -> Response:
        self._archive.remove(recording, force=force)
        return answer(progress=self._archive.progress())

    def _once(self, request: str | None, act: Callable[[], Correction]) -> Response:
        return self._changed(once(self._archive.store, request, act))

    def _changed(self, correction: Correction, **more: object) -> Response:
        self._indexing.cancel()
        self._indexing = Timer(_REINDEX_DELAY_SECONDS, self._reindex)
        self._indexing.daemon = True
        self._indexing.start()
        segments = {change.segment for change in correction.changes} | {r.segment for r in correction.relabellings}
        entries = [self._archive.segment(number) for number in sorted(filter(None, segments))[:_MOST_ENTRIES]]
        complete, progress = len(entries) == len(segments), self._archive.progress()
        return answer(correction=correction, entries=entries, complete=complete, progress=progress, **more)

    def _reindex(self) -> None:
        """Update the index while the user listens, so that the next search need not wait."""
        with suppress(EarmarkError):  # that search will report any failure
            self._archive.refresh()
