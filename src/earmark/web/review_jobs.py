"""The review server's routes that take uploads, and that watch and steer the jobs which add them."""

from contextlib import ExitStack
from typing import Annotated

from fastapi import APIRouter, Body, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from earmark.api.jobs import Jobs
from earmark.errors import EarmarkError
from earmark.web.review_answers import answer
from earmark.web.review_changes import RequestName

Id = Annotated[str, Body(embed=True)]
Ids = Annotated[tuple[str, ...], Body()]


class JobRoutes:
    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs

    def add_to(self, routes: APIRouter) -> None:
        routes.get("/jobs")(self.all)
        routes.post("/jobs")(self.submit)
        for path in "upload upload/discard jobs/cancel jobs/retry jobs/dismiss".split():
            routes.post(f"/{path}")(getattr(self, path.rpartition("/")[2]))

    async def upload(self, request: Request, name: Annotated[str, Query(max_length=4096)]) -> Response:
        chunks, size = request.stream(), int(request.headers.get("content-length", 0))
        try:
            with ExitStack() as stack:
                upload, write = stack.enter_context(self._jobs.receiving(name, size))
                async for chunk in chunks:
                    await run_in_threadpool(write, chunk)
                await run_in_threadpool(stack.close)  # This waits for the disk.
        except EarmarkError:
            async for _ in chunks:  # A browser reads no answer until it has sent everything.
                pass
            raise
        found = self._jobs.uploads.get(upload)
        return answer(upload=upload, name=found.name, size=found.size)

    def discard(self, upload: Id) -> Response:
        self._jobs.uploads.discard(upload)
        return answer()

    def all(self) -> Response:
        return answer(jobs=self._jobs.all())

    def submit(
        self,
        uploads: Ids,
        language: Annotated[str | None, Body()] = None,
        speakers: Annotated[int | None, Body()] = None,
        vocabulary: Annotated[str, Body()] = "",
        vocabulary_uploads: Ids = (),
        request: RequestName = None,
    ) -> Response:
        self._jobs.submit(uploads, language, speakers, vocabulary, vocabulary_uploads, request)
        return self.all()

    def cancel(self, job: Id) -> Response:
        self._jobs.cancel(job)
        return self.all()

    def retry(self, job: Id) -> Response:
        self._jobs.retry(job)
        return self.all()

    def dismiss(self, job: Id) -> Response:
        self._jobs.dismiss(job)
        return self.all()
