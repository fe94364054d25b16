"""Each succeeded job as a Reconciliation API 0.2 service, for OpenRefine and its like.

A query names an entity of one graph, by id or label. The reply has its candidates in the other.
"""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Request
from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from starlette.concurrency import run_in_threadpool

from kgalign.answer import Side
from kgalign.errors import InputError
from kgalign.store.results.listing import rows_named
from kgalign.store.results.result import Result
from kgalign_api.paging import MAX_LIMIT
from kgalign_api.problems import problems
from kgalign_api.service import Served

router = APIRouter(tags=["reconciliation"], responses=problems(404, 409))

MAX_NAMESAKES = 25
QUERIES = 'A JSON object of queries, such as {"q0": {"query": "Lyon"}}.'


class Named(BaseModel):
    id: str
    name: str


class Manifest(BaseModel):
    versions: list[str]
    name: str
    identifierSpace: str
    schemaSpace: str
    defaultTypes: list[Named]


class Reconciled(Named):
    description: str
    score: float = Field(description="The probability, in per cent.")
    match: bool
    type: list[Named]


class Reconciliation(BaseModel):
    result: list[Reconciled]


class Question(BaseModel):
    query: str = ""
    limit: int = Field(default=10, ge=0)


class QueryForm(BaseModel):
    queries: str = Field(description=QUERIES)


ENTITY = Named(id="entity", name="Entity")
BATCH: TypeAdapter[dict[str, Question]] = TypeAdapter(
    Annotated[dict[str, Question], Field(max_length=MAX_LIMIT)]
)


@router.get("/jobs/{id}/reconcile/{side}")
async def describe_reconciliation(
    service: Served,
    request: Request,
    id: str,
    side: Side,
    queries: Annotated[str | None, Query(description=QUERIES)] = None,
) -> Manifest | dict[str, Reconciliation]:
    """The manifest of the service that takes entities of `side`, or its reply to `queries`."""
    result = await service.results.of_job(service.owner, id)
    if queries is not None:
        return await run_in_threadpool(_reconcile, result, side, queries)
    return Manifest(
        versions=["0.2"],
        name=f"kgalign: counterparts of {side} entities in job {id}",
        identifierSpace=f"{request.base_url}alignments/",
        schemaSpace=f"{request.base_url}openapi.json",
        defaultTypes=[ENTITY],
    )


@router.post("/jobs/{id}/reconcile/{side}", responses=problems(400, 413))
async def reconcile(
    service: Served, id: str, side: Side, form: Annotated[QueryForm, Form()]
) -> dict[str, Reconciliation]:
    """The candidates of the entities of `side` that have these ids or labels."""
    result = await service.results.of_job(service.owner, id)
    return await run_in_threadpool(_reconcile, result, side, form.queries)


def _reconcile(result: Result, side: Side, queries: str) -> dict[str, Reconciliation]:
    try:
        batch = BATCH.validate_json(queries)
    except ValidationError as error:
        raise InputError(f"{error.errors()[0]['msg']}. {QUERIES}", part="queries") from None
    return {key: _answer(result, side, question) for key, question in batch.items()}


def _answer(result: Result, side: Side, question: Question) -> Reconciliation:
    text = question.query.strip()
    rows = result.find(text, side) or rows_named(result, side, text)
    found = [
        _candidate(answer, candidate, len(rows))
        for answer in map(result.answer, rows[:MAX_NAMESAKES])
        for candidate in answer["candidates"]
    ]
    best: dict[str, Reconciled] = {}
    for candidate in sorted(found, key=lambda candidate: -candidate.score):
        best.setdefault(candidate.id, candidate)
    return Reconciliation(result=list(best.values())[: question.limit])


def _candidate(answer: dict[str, Any], candidate: dict[str, Any], namesakes: int) -> Reconciled:
    """A label that several entities share could mean any of them, so it is never a match."""
    return Reconciled(
        id=candidate["entity"],
        name=candidate["label"] or candidate["entity"],
        description=f"Candidate {candidate['rank']} for {answer['entity']}",
        score=round(100 * candidate["probability"] / namesakes, 3),
        match=namesakes == 1 and candidate["rank"] == 1 and answer["verdict"] == "matched",
        type=[ENTITY],
    )
