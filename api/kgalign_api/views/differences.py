"""The source entities on which two jobs disagree."""

from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from kgalign.arrays import Indices
from kgalign.store.results.result import Result
from kgalign_api.paging import DEFAULT_LIMIT, Limit, Next
from kgalign_api.problems import problems
from kgalign_api.routes.alignments import JobAnswer
from kgalign_api.service import Served
from kgalign_api.views.matches import matches_of

router = APIRouter(tags=["results"], responses=problems(404, 409))

WINDOW = 16_384
STRIDE = 2_654_435_761
"""A prime above any number of rows, so that its multiples visit each row once."""


class Difference(BaseModel):
    answer: JobAnswer
    other: JobAnswer


class DifferencePage(BaseModel):
    items: list[Difference]
    next: Next
    examined: int = Field(
        description="The source entities looked at from the cursor on: up to 16,384. They come in"
        " a scattered order, so they are a fair sample."
    )
    compared: int = Field(description="How many of those the other job has too.")
    differing: int = Field(description="How many of those have another verdict or another match.")


@router.get("/jobs/{id}/differences")
async def list_differences(
    service: Served,
    id: str,
    other: Annotated[str, Query(description="The job to compare with.")],
    cursor: Annotated[
        str, Query(pattern="^[0-9]{1,10}$", description="The last page's `next`.")
    ] = "0",
    limit: Limit = DEFAULT_LIMIT,
) -> DifferencePage:
    """Where the jobs' own predictions differ. A page may be short, or empty, and have a `next`."""
    own, theirs = [await service.results.of_job(service.owner, job) for job in (id, other)]
    return await run_in_threadpool(_page, own, theirs, int(cursor), limit)


def _page(own: Result, other: Result, cursor: int, limit: int) -> DifferencePage:
    entities = own.sources
    first, last = min(cursor, entities), min(cursor + WINDOW, entities)
    steps = np.arange(first, last)
    rows = (steps * STRIDE % entities).astype(np.int32)
    their_rows = _same(own, other, rows)
    both = their_rows >= 0
    steps, rows, their_rows = steps[both], rows[both], their_rows[both]
    differ = own.alignment.source.verdict[rows] != other.alignment.source.verdict[their_rows]
    rematched = pc.not_equal(_match_ids(own, rows), _match_ids(other, their_rows))
    places = np.flatnonzero(differ | rematched.fill_null(False).to_numpy(False))
    next_ = int(steps[places[limit]]) if len(places) > limit else last
    return DifferencePage(
        items=[
            Difference(
                answer=JobAnswer(**own.answer(int(rows[place]), k=1)),
                other=JobAnswer(**other.answer(int(their_rows[place]), k=1)),
            )
            for place in places[:limit]
        ],
        next=str(next_) if next_ < entities else None,
        examined=last - first,
        compared=len(rows),
        differing=len(places),
    )


def _same(own: Result, other: Result, rows: Indices) -> Indices:
    """The other job's rows for the same entities, or -1."""
    ids, theirs = own.alignment.source.graph.ids.take(rows), other.alignment.source.graph
    if own.sources == other.sources and ids.equals(theirs.ids.take(rows)):
        return rows
    return np.array([[*other.find(id_, "source"), -1][0] for id_ in ids.to_pylist()], np.int32)


def _match_ids(result: Result, rows: Indices) -> pa.Array:
    matches = matches_of(result.alignment.source, rows)
    return result.alignment.target.graph.ids.take(pa.array(matches, mask=matches < 0))
