"""A job's answers as a file."""

from itertools import chain
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from kgalign.answer import Ranking
from kgalign.formats.exports import EXPORTS, ExportInput, ExportOptions, export, find_export
from kgalign_api.paging import Next
from kgalign_api.problems import problems
from kgalign_api.service import Served

router = APIRouter(tags=["results"])

MEDIA_TYPES = ["application/octet-stream", *(e.media_type.split(";")[0] for e in EXPORTS.values())]
FILE = {
    "description": "The export, with its format's own media type.",
    "content": {name: {"schema": {"type": "string", "format": "binary"}} for name in MEDIA_TYPES},
}


class ExportQuery(ExportOptions, frozen=True):
    format: str = Field(default="candidates", json_schema_extra={"enum": list(EXPORTS)})
    ranking: Ranking = "final"


class ExportFormat(BaseModel):
    format: str
    title: str
    use: str


class ExportPage(BaseModel):
    items: list[ExportFormat]
    next: Next


@router.get("/exports")
def list_exports() -> ExportPage:
    items = [ExportFormat(format=name, title=e.title, use=e.use) for name, e in EXPORTS.items()]
    return ExportPage(items=items, next=None)


@router.get(
    "/jobs/{id}/export", response_class=Response, responses={200: FILE, **problems(404, 409)}
)
async def export_job(service: Served, id: str, query: Annotated[ExportQuery, Query()]) -> Response:
    chosen = find_export(query.format)
    result = await service.results.of_job(service.owner, id)
    result.check_ranking(query.ranking)
    alignment = result.alignment
    answers = ExportInput(
        batches=lambda: result.batches(query.ranking),
        graphs=lambda: (alignment.source.graph, alignment.target.graph),
        gold=result.gold,
    )
    pieces = export(query.format, answers, query)
    # A refusal can be a problem document only until the first byte has been sent.
    first = await run_in_threadpool(next, pieces, b"")
    headers = {"Content-Disposition": f'attachment; filename="{query.format}{chosen.suffix}"'}
    return StreamingResponse(chain([first], pieces), 200, headers, chosen.media_type)
