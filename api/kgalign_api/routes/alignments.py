"""Answers: one, a page of them, or those for given ids."""

from typing import Annotated, Any
from urllib.parse import parse_qsl

from fastapi import APIRouter, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError
from pydantic_core import to_json
from starlette.concurrency import run_in_threadpool
from starlette.convertors import PathConvertor, register_url_convertor

from kgalign.answer import Answer, Ranking, Side
from kgalign.evaluation.outcomes import Outcome
from kgalign.store.problems import Choice, ProblemError
from kgalign.store.results.listing import Selection, select_rows
from kgalign.store.results.result import Result
from kgalign_api.paging import DEFAULT_LIMIT, MAX_LIMIT, Next
from kgalign_api.problems import problems
from kgalign_api.service import Served, service_of

router = APIRouter(tags=["results"], responses=problems(404, 409))

MAX_CHOICES = 100
Count = Annotated[int | None, Field(ge=1, le=1000, description="The most candidates to show.")]


class AnyText(PathConvertor):
    """An id may hold slashes, and even line breaks."""

    regex = "(?s:.*)"


register_url_convertor("any_text", AnyText())


class JobAnswer(Answer, frozen=True):
    job: str
    outcome: Outcome = Field(description="How the answer compares with the job's gold.")
    gold: str | None = Field(description="The gold counterpart.")


class AnswerPage(BaseModel):
    items: list[JobAnswer]
    next: Next


class AnswerQuery(BaseModel, extra="forbid"):
    job: str | None = Field(default=None, description="By default, the newest that has the id.")
    side: Side | None = Field(default=None, description="Needed if both graphs have the id.")
    k: Count = None
    ranking: Ranking = "final"


class PageQuery(Selection, frozen=True):
    k: Count = None
    cursor: str = Field(default="0", pattern="^[0-9]{1,19}$", description="The last page's `next`.")
    limit: int = Field(default=DEFAULT_LIMIT, ge=1, le=MAX_LIMIT)


class Lookup(BaseModel, extra="forbid"):
    entities: list[str] = Field(max_length=MAX_LIMIT)
    side: Side | None = Field(default=None, description="By default, each graph that has the id.")
    k: Count = None
    ranking: Ranking = "final"


class LookupResult(BaseModel):
    items: list[JobAnswer] = Field(description="In the order asked.")
    next: Next
    missing: list[str] = Field(description="The ids that have no answer.")


# FastAPI's reading of parameters costs more than a whole look-up, so that route reads its own.
ANSWER_PARAMETERS = [
    {"name": "entity", "in": "path", "required": True, "schema": {"type": "string"}},
    *(
        {"name": name, "in": "query", "description": schema.get("description"), "schema": schema}
        for name, schema in AnswerQuery.model_json_schema()["properties"].items()
    ),
]


@router.get(
    "/alignments/{entity:any_text}",
    response_model=JobAnswer,
    openapi_extra={"parameters": ANSWER_PARAMETERS},
)
async def get_answer(request: Request) -> Response:
    """One entity's candidates and verdict, by its percent-encoded id.

    If `job` or `side` is needed, the reply is a 409 with the choices.
    """
    try:
        query = AnswerQuery.model_validate(
            dict(parse_qsl(request.scope["query_string"].decode("latin-1"), True))
        )
    except ValidationError as error:
        raise RequestValidationError(
            [{**e, "loc": ("query", *e["loc"])} for e in error.errors()]
        ) from None
    service, entity = await service_of(request), request.path_params["entity"].strip()
    if query.job is None:
        found = await service.results.having(service.owner, entity, query.side)
    else:
        result = await service.results.of_job(service.owner, query.job)
        found = [(result, row) for row in result.find(entity, query.side)]
    if not found:
        lacking = "The job has no" if query.job else "No succeeded job has the"
        raise ProblemError(
            404, f"{lacking} {f'{query.side} ' if query.side else ''}entity {entity!r}."
        )
    if len(found) > 1:
        choices = [Choice(job=r.job, side=r.side(row)) for r, row in found[:MAX_CHOICES]]
        detail = f"{len(found):,} answers have the id {entity!r}. Choose with `job` and `side`."
        raise ProblemError(409, detail, choices=choices)
    result, row = found[0]
    result.check_ranking(query.ranking)
    return _json(result.answer(row, query.ranking, query.k))


@router.get("/jobs/{id}/alignments", response_model=AnswerPage)
async def list_answers(service: Served, id: str, query: Annotated[PageQuery, Query()]) -> Response:
    """Answers of both graphs, filtered and sorted."""
    return await run_in_threadpool(_page, await service.results.of_job(service.owner, id), query)


@router.post(
    "/jobs/{id}/alignments/lookup", response_model=LookupResult, responses=problems(400, 413)
)
async def lookup_answers(service: Served, id: str, lookup: Lookup) -> Response:
    """The answers for up to 1,000 ids."""
    return await run_in_threadpool(_lookup, await service.results.of_job(service.owner, id), lookup)


def _page(result: Result, query: PageQuery) -> Response:
    rows, next_ = select_rows(result, query, int(query.cursor), query.limit)
    return page_of(result, rows, next_, query.ranking, query.k)


def page_of(
    result: Result, rows: list[int], next_: int | None, ranking: Ranking, k: int | None
) -> Response:
    items = [result.answer(row, ranking, k) for row in rows]
    return _json({"items": items, "next": None if next_ is None else str(next_)})


def _lookup(result: Result, lookup: Lookup) -> Response:
    result.check_ranking(lookup.ranking)
    found = [(entity, result.find(entity.strip(), lookup.side)) for entity in lookup.entities]
    items = [result.answer(row, lookup.ranking, lookup.k) for _, rows in found for row in rows]
    return _json({"items": items, "next": None, "missing": [e for e, rows in found if not rows]})


def _json(content: Any) -> Response:
    """Stored answers are already valid, and checking them again would double their cost."""
    return Response(to_json(content), media_type="application/json")
