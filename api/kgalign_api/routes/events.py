"""A job's progress as server-sent events."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Header, Response
from fastapi.responses import StreamingResponse
from starlette.concurrency import run_in_threadpool

from kgalign.store.events import events_after
from kgalign.store.problems import ProblemError
from kgalign.store.records import UNFINISHED
from kgalign.store.rows import find
from kgalign.store.tables import jobs
from kgalign_api.problems import problems
from kgalign_api.recent import settle
from kgalign_api.service import Served, Service

router = APIRouter(tags=["jobs"])

POLL_SECONDS = 0.1
KEEP_ALIVE_SECONDS = 15
STREAM = {
    "description": "Each event's data is JSON: `state`, `attempt`, `time` and a job's `progress`.",
    "content": {"text/event-stream": {"schema": {}}},
}
ENDED = {"description": "The job has finished and no event is left, so do not reconnect."}


@router.get(
    "/jobs/{id}/events",
    response_class=Response,
    responses={200: STREAM, 204: ENDED, **problems(404)},
)
async def stream_events(
    service: Served,
    id: str,
    last: Annotated[
        int, Header(alias="Last-Event-ID", ge=0, le=10**9, description="Resume after this event.")
    ] = 0,
) -> Response:
    """Every event from the first. The stream ends with the one that has a final state."""
    finished, events = await run_in_threadpool(_news, service, id, last)
    if finished and not events:
        return Response(status_code=204)
    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    return StreamingResponse(_stream(service, id, last), 200, headers, "text/event-stream")


def _news(service: Service, job: str, last: int) -> tuple[bool, Sequence[tuple[int, Any]]]:
    with service.store.database.reading() as connection:
        # In this order, a job that is seen to be finished has all its events.
        finished = find(connection, jobs, service.owner, job)["state"] not in UNFINISHED
        return finished, events_after(connection, job, last)


async def _stream(service: Service, job: str, last: int) -> AsyncIterator[str]:
    sent = time.monotonic()
    while True:
        try:
            finished, events = await run_in_threadpool(_news, service, job, last)
        except ProblemError:
            return
        if events:
            if events[-1][1]["state"] == "succeeded":
                await settle()
            yield "".join(f"id: {number}\ndata: {json.dumps(data)}\n\n" for number, data in events)
            last, sent = events[-1][0], time.monotonic()
        if finished:
            return
        if time.monotonic() - sent > KEEP_ALIVE_SECONDS:
            yield ": waiting\n\n"
            sent = time.monotonic()
        await asyncio.sleep(POLL_SECONDS)
