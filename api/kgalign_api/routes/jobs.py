"""Submitting, watching, stopping and removing jobs."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, Response
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool

from kgalign.answer import Ranking
from kgalign.errors import InputError
from kgalign.store import jobs as stored
from kgalign.store.database import UNAVAILABLE
from kgalign.store.records import UNFINISHED, Job, JobState
from kgalign.store.rows import Row, newest
from kgalign.store.tables import jobs
from kgalign.store.workers import Worker, live_workers, why_waiting
from kgalign_api.forms import read_form, request_body
from kgalign_api.intake import JOB_PARTS, take_job
from kgalign_api.paging import DEFAULT_LIMIT, IdCursor, Limit, Next
from kgalign_api.problems import problems
from kgalign_api.recent import settle
from kgalign_api.service import Served, Service

logger = logging.getLogger(__name__)
router = APIRouter(prefix="/jobs", tags=["jobs"])

POLL_SECONDS = 0.1


class JobPage(BaseModel):
    items: list[Job]
    next: Next


def shown(row: Row, ranking: Ranking = "final", live: Sequence[Worker] | None = None) -> Job:
    """Given the live workers, a queued job says if none of them can take it."""
    if row["rankings"] and ranking not in row["rankings"]:
        raise InputError(f"This job has no {ranking!r} ranking.", part="ranking")
    job = {**row, "metrics": (row["metrics"] or {}).get(ranking)}
    if live is not None and row["state"] == "queued" and (why := why_waiting(row["config"], live)):
        job["warnings"] = [why]
    return Job(**job)


def _shown_unfinished(service: Service, row: Row) -> Job:
    if row["state"] == "queued":
        # The job has been accepted, even if the database has failed since.
        with suppress(*UNAVAILABLE), service.store.database.reading() as connection:
            return shown(row, live=live_workers(connection))
    return shown(row)


@router.post(
    "",
    status_code=202,
    responses=problems(400, 404, 413, 429),
    openapi_extra=request_body(JOB_PARTS),
)
async def submit_job(
    service: Served,
    request: Request,
    response: Response,
    idempotency_key: Annotated[
        str | None,
        Header(
            alias="Idempotency-Key",
            max_length=255,
            description="Sending the same request again with this key returns the same job.",
        ),
    ] = None,
) -> Job:
    """Queue an alignment. Poll `Location` until it has finished."""
    async with read_form(request, JOB_PARTS) as form:
        job = await run_in_threadpool(take_job, service, form, idempotency_key or None)
    response.headers.update({"Location": f"/jobs/{job['id']}", "Retry-After": "1"})
    _log(job["id"], "accepted")
    return await run_in_threadpool(_shown_unfinished, service, job)


@router.get("")
def list_jobs(
    service: Served,
    state: JobState | None = None,
    cursor: IdCursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> JobPage:
    """Newest first."""
    with service.store.database.reading() as connection:
        rows, next_ = newest(connection, jobs, service.owner, cursor, limit, state=state)
        live = live_workers(connection)
    return JobPage(items=[shown(row, live=live) for row in rows], next=next_)


@router.get("/{id}", responses=problems(404))
async def get_job(
    service: Served,
    id: str,
    response: Response,
    wait: Annotated[
        float, Query(ge=0, le=300, description="Seconds to wait for the job to finish.")
    ] = 0,
    ranking: Annotated[Ranking, Query(description="Whose metrics to show.")] = "final",
) -> Job:
    deadline = time.monotonic() + wait
    while (job := await run_in_threadpool(service.find, jobs, id))["state"] in UNFINISHED:
        if time.monotonic() >= deadline:
            response.headers["Retry-After"] = "1"
            return await run_in_threadpool(_shown_unfinished, service, job)
        await asyncio.sleep(POLL_SECONDS)
    await settle(job["finished_at"])
    return shown(job, ranking)


@router.post("/{id}/cancel", responses=problems(404, 409))
def cancel_job(service: Served, id: str) -> Job:
    """Refused once the job has succeeded or failed."""
    job = stored.cancel_job(service.store, service.owner, id)
    _log(id, "cancelled")
    return shown(job)


@router.delete("/{id}", status_code=204, responses=problems(404))
async def delete_job(service: Served, id: str) -> None:
    """Stop the job and remove it with its results, its files and the graphs that came with it."""
    await run_in_threadpool(stored.delete_job, service.store, service.owner, id)
    _log(id, "deleted")
    service.results.close()
    await settle()


def _log(job: str, event: str) -> None:
    logger.info("job %s: %s", job, event, extra={"job": job})
