"""Graphs that are uploaded once and used in many jobs."""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool

from kgalign.store import graphs as stored
from kgalign.store.records import UploadedGraph
from kgalign.store.rows import newest
from kgalign.store.tables import graphs
from kgalign_api.forms import read_form, request_body
from kgalign_api.intake import GRAPH_PARTS, take_graph
from kgalign_api.paging import DEFAULT_LIMIT, IdCursor, Limit, Next
from kgalign_api.problems import problems
from kgalign_api.service import Served

router = APIRouter(prefix="/graphs", tags=["graphs"])


class GraphPage(BaseModel):
    items: list[UploadedGraph]
    next: Next


@router.post(
    "",
    status_code=202,
    responses=problems(400, 413, 429),
    openapi_extra=request_body(GRAPH_PARTS),
)
async def upload_graph(service: Served, request: Request, response: Response) -> UploadedGraph:
    """A worker reads the graph. Poll `Location` to see what it made of the files."""
    async with read_form(request, GRAPH_PARTS) as form:
        graph = await run_in_threadpool(take_graph, service, form)
    response.headers.update({"Location": f"/graphs/{graph['id']}", "Retry-After": "1"})
    return UploadedGraph(**graph)


@router.get("")
def list_graphs(
    service: Served, cursor: IdCursor = None, limit: Limit = DEFAULT_LIMIT
) -> GraphPage:
    """Newest first, with the graphs that came with jobs."""
    with service.store.database.reading() as connection:
        rows, next_ = newest(connection, graphs, service.owner, cursor, limit)
    return GraphPage(items=[UploadedGraph(**row) for row in rows], next=next_)


@router.get("/{id}", responses=problems(404))
def get_graph(service: Served, id: str, response: Response) -> UploadedGraph:
    graph = UploadedGraph(**service.find(graphs, id))
    if graph.state == "reading":
        response.headers["Retry-After"] = "1"
    return graph


@router.delete("/{id}", status_code=204, responses=problems(404, 409))
def delete_graph(service: Served, id: str) -> None:
    """Refused while a job refers to the graph."""
    stored.delete_graph(service.store, service.owner, id)
