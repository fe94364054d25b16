"""A sample of a neural job's embeddings, laid flat by the worker."""

from typing import Any

import numpy as np
from fastapi import APIRouter
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from kgalign.answer import Origin, Side
from kgalign.evaluation.outcomes import Outcome
from kgalign.store.keys import artifact_key
from kgalign.store.problems import ProblemError
from kgalign.store.results.result import Result
from kgalign.store.tables import jobs
from kgalign_api.problems import problems
from kgalign_api.service import Served, Service

router = APIRouter(tags=["results"], responses=problems(404, 409))

ARTIFACT = "projection.npy"


class Point(BaseModel):
    side: Side
    entity: str
    label: str | None
    origin: Origin
    outcome: Outcome
    x: float
    y: float
    partner: int | None = Field(
        description="The place among the points of its gold counterpart, or else of its match."
    )


class Projection(BaseModel):
    points: list[Point]


@router.get("/jobs/{id}/projection")
async def get_projection(service: Served, id: str) -> Projection:
    """t-SNE of a sample of the embeddings. Only neural jobs have one."""
    result = await service.results.of_job(service.owner, id)
    return await run_in_threadpool(_projection, service, result)


def _projection(service: Service, result: Result) -> Projection:
    job = service.find(jobs, result.job)
    if ARTIFACT not in (artifact["name"] for artifact in job["artifacts"]):
        raise ProblemError(404, "The job has no embeddings. Run a neural method, such as wogcl.")
    points = np.load(service.store.blobs.fetch(artifact_key(job["id"], job["attempt"], ARTIFACT)))
    return Projection(points=[_point(result, *point) for point in points.tolist()])


def _point(result: Result, row: int, partner: int, x: float, y: float) -> Point:
    answer: dict[str, Any] = result.answer(row, k=1)
    return Point(**answer, x=round(x, 2), y=round(y, 2), partner=None if partner < 0 else partner)
