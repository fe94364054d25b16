"""Reviewing a job: what is worth a look, and what was decided."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool

from kgalign.answer import Side
from kgalign.formats.decisions import write_decisions
from kgalign.formats.exports import TSV
from kgalign.review import Decision
from kgalign.store import decisions as stored
from kgalign.store.records import JobDecision
from kgalign.store.results.listing import rows_to_review
from kgalign.store.results.result import Result
from kgalign.store.rows import find
from kgalign.store.tables import jobs
from kgalign_api.forms import Part, read_form, request_body
from kgalign_api.intake import uploaded_decisions
from kgalign_api.paging import DEFAULT_LIMIT, Limit, Next
from kgalign_api.problems import problems
from kgalign_api.recent import settle
from kgalign_api.routes.alignments import AnswerPage, Count, page_of
from kgalign_api.service import Served, Service

router = APIRouter(prefix="/jobs/{id}", tags=["review"], responses=problems(404))

Cursor = Annotated[str, Query(pattern="^[0-9]{1,9}$", description="The last page's `next`.")]
FILE = {"content": {TSV.split(";")[0]: {"schema": {"type": "string", "format": "binary"}}}}
PARTS = {"file": Part("file", "A table with the columns decision, source and target.", True)}


class DecisionPage(BaseModel):
    items: list[JobDecision]
    next: Next


@router.get("/review", response_model=AnswerPage, responses=problems(409))
async def list_worth_reviewing(
    service: Served,
    id: str,
    side: Side = "source",
    k: Count = None,
    cursor: Cursor = "0",
    limit: Limit = DEFAULT_LIMIT,
) -> Response:
    """Undecided answers. First come those whose first candidate is most worth a decision."""

    def page(result: Result) -> Response:
        return page_of(result, *rows_to_review(result, side, int(cursor), limit), "final", k)

    return await run_in_threadpool(page, await service.results.of_job(service.owner, id))


@router.post("/decisions", status_code=201, responses=problems(400, 409, 413))
async def decide(service: Served, id: str, decision: Decision, response: Response) -> JobDecision:
    """It shows in answers and exports at once. 409 if it contradicts a seed or a decision."""
    result = await service.results.of_job(service.owner, id)
    [made] = await _record(service, result, [decision])
    response.headers["Location"] = f"/jobs/{id}/decisions/{made.number}"
    return made


@router.get("/decisions")
def list_decisions(
    service: Served, id: str, cursor: Cursor = "0", limit: Limit = DEFAULT_LIMIT
) -> DecisionPage:
    """Oldest first."""
    found = _standing(service, id, int(cursor), limit + 1)
    next_ = str(found[limit - 1].number) if len(found) > limit else None
    return DecisionPage(items=found[:limit], next=next_)


@router.delete("/decisions/{n:int}", status_code=204)
async def undo_decision(service: Served, id: str, n: Annotated[int, Path(ge=0, le=10**9)]) -> None:
    """`n` is the decision's `number`."""
    await run_in_threadpool(stored.undo, service.store, service.owner, id, n)
    await settle()


@router.get("/decisions/export", response_class=Response, responses={200: FILE})
def export_decisions(service: Served, id: str) -> Response:
    """As a file for another job, or for `kgalign align --decisions`."""
    headers = {"Content-Disposition": 'attachment; filename="decisions.tsv"'}
    return Response(write_decisions(_standing(service, id)), 200, headers, TSV)


@router.post(
    "/decisions/import",
    status_code=201,
    responses=problems(400, 409, 413),
    openapi_extra=request_body(PARTS),
)
async def import_decisions(service: Served, id: str, request: Request) -> DecisionPage:
    """Records all of the file's decisions, or none."""
    result = await service.results.of_job(service.owner, id)
    async with read_form(request, PARTS) as form:
        decisions = await run_in_threadpool(uploaded_decisions, form.uploads[0])
    return DecisionPage(items=await _record(service, result, decisions), next=None)


async def _record(service: Service, result: Result, decisions: list[Decision]) -> list[JobDecision]:
    made = await run_in_threadpool(stored.decide, service.store, service.owner, result, decisions)
    await settle()
    return made


def _standing(
    service: Service, job: str, after: int = 0, limit: int | None = None
) -> list[JobDecision]:
    with service.store.database.reading() as connection:
        find(connection, jobs, service.owner, job)
        return stored.decisions_of(connection, job, after, limit)
