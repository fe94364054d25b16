"""What a graph says of one node, and how the nodes around it are linked to the other graph."""

from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from kgalign.answer import SIDES, Origin, Side, Verdict
from kgalign.arrays import Indices
from kgalign.errors import InputError
from kgalign.graph.graph import Graph
from kgalign.store.problems import ProblemError
from kgalign.store.results.result import Result
from kgalign_api.problems import problems
from kgalign_api.service import Served
from kgalign_api.views.matches import matches_of

router = APIRouter(tags=["results"], responses=problems(404, 409))

MOST_CHARACTERS = 1000
MOST_VALUES = 3
MOST_RANKED = 4096
"""A hub's neighbours are chosen among this many."""


class NeighbourhoodQuery(BaseModel, extra="forbid"):
    side: Side
    entity: str | None = None
    node: int | None = Field(
        default=None, ge=0, description="Instead of `entity`: a neighbour's `node`."
    )
    beside: str | None = Field(
        default=None,
        description="An entity of the other graph. Neighbours matched to its own come first.",
    )
    limit: int = Field(default=50, ge=1, le=1000, description="Of literals, and of neighbours.")


class LinkedNode(BaseModel):
    node: int = Field(description="Its number in this job, which blank nodes and classes have too.")
    id: str
    label: str | None
    verdict: Verdict | None = Field(default=None, description="Null if it is not an entity.")
    origin: Origin | None = None
    match: str | None = Field(default=None, description="The entity that it is matched to.")
    probability: float | None = Field(default=None, description="Of that match.")
    gold: str | None = Field(default=None, description="The gold counterpart.")


class Neighbour(LinkedNode):
    relations: list[str] = Field(description="A leading ^ marks one that points inwards.")
    values: list[str] = Field(description="Its first literals, if it has no label.")


class LiteralFact(BaseModel):
    attribute: str
    value: str = Field(description="Cut short after 1,000 characters.")


class Neighbourhood(LinkedNode):
    literals: list[LiteralFact]
    literal_count: int
    neighbours: list[Neighbour]
    neighbour_count: int


@router.get("/jobs/{id}/neighbourhood")
async def get_neighbourhood(
    service: Served, id: str, query: Annotated[NeighbourhoodQuery, Query()]
) -> Neighbourhood:
    """An entity's literals and neighbours, each neighbour with its match and gold counterpart."""
    result = await service.results.of_job(service.owner, id)
    return await run_in_threadpool(_neighbourhood, result, query)


def _neighbourhood(result: Result, query: NeighbourhoodQuery) -> Neighbourhood:
    side, graph = query.side, result.alignment.side(query.side).graph
    if query.entity is not None and query.node is None:
        node = _number(result, side, query.entity)
    elif query.node is None or query.entity is not None:
        raise InputError("Give either `entity` or `node`.", part="entity")
    elif (node := query.node) >= graph.nodes:
        raise ProblemError(404, f"The job has no {side} node {node}.")
    literals = graph.literals_of(node)
    around, first_edge = _around(result, side, node), int(_edges(result, side, "start")[node])
    neighbours = [
        Neighbour(
            **_linked(result, side, int(around[place])),
            relations=_relations(result, side, first_edge + place),
            values=_values(graph, int(around[place])),
        )
        for place in _ranked(result, query, around[:MOST_RANKED])
    ]
    return Neighbourhood(
        **_linked(result, side, node),
        literals=[
            LiteralFact(attribute=graph.attributes[attribute].as_py(), value=_text(graph, value))
            for _, attribute, value in literals[: query.limit].tolist()
        ],
        literal_count=len(literals),
        neighbours=neighbours,
        neighbour_count=len(around),
    )


def _ranked(result: Result, query: NeighbourhoodQuery, around: Indices) -> list[int]:
    """Places among the neighbours: the shared ones, in an order that both sides agree on, first."""
    rank = np.full(len(around), np.inf)
    if query.beside is not None:
        other = SIDES[query.side == "source"]
        theirs = _around(result, other, _number(result, other, query.beside))
        matches = matches_of(result.alignment.side(query.side), around)
        shared = theirs.searchsorted(matches, "right") > theirs.searchsorted(matches)
        rank[shared] = (around if query.side == "source" else matches)[shared]
    return [int(place) for place in np.argsort(rank, kind="stable")[: query.limit]]


def _linked(result: Result, side: Side, node: int) -> dict[str, Any]:
    graph = result.alignment.side(side).graph
    named = {"node": node, "id": graph.ids[node].as_py(), "label": graph.labels[node].as_py()}
    if node >= graph.entities:
        return named
    answer = result.answer(_first_row(result, side) + node, k=1)
    if answer["verdict"] == "matched":
        first = answer["candidates"][0]
        named |= {"match": first["entity"], "probability": first["probability"]}
    return named | {name: answer[name] for name in ("verdict", "origin", "gold")}


def _relations(result: Result, side: Side, edge: int) -> list[str]:
    first, last = _edges(result, side, "arc_start")[edge : edge + 2]
    arcs = _edges(result, side, "relation")[first:last].tolist()
    return list(map(result.alignment.side(side).graph.relation_name, arcs))


def _around(result: Result, side: Side, node: int) -> Indices:
    first, last = _edges(result, side, "start")[node : node + 2]
    return _edges(result, side, "neighbour")[first:last]


def _edges(result: Result, side: Side, field: str) -> Indices:
    """A field of the graph's Adjacency. Importing that class would load numba."""
    values: Indices = result.values[f"{side}.edges.{field}"]
    return values


def _number(result: Result, side: Side, entity: str) -> int:
    return result.row_of(entity.strip(), side) - _first_row(result, side)


def _first_row(result: Result, side: Side) -> int:
    return 0 if side == "source" else result.sources


def _values(graph: Graph, node: int) -> list[str]:
    if graph.labels[node].is_valid:
        return []
    return [_text(graph, value) for value in graph.literals_of(node)[:MOST_VALUES, 2].tolist()]


def _text(graph: Graph, value: int) -> str:
    text: str = graph.values[value].as_py()
    return text if len(text) <= MOST_CHARACTERS else text[:MOST_CHARACTERS] + "…"
