"""Why two entities are, or are not, the same thing."""

from fastapi import APIRouter
from starlette.concurrency import run_in_threadpool

from kgalign.explanation import Explanation
from kgalign.store.results.result import Result
from kgalign_api.problems import problems
from kgalign_api.service import Served

router = APIRouter(tags=["results"], responses=problems(404, 409))


@router.get("/jobs/{id}/explanation")
async def explain_pair(service: Served, id: str, source: str, target: str) -> Explanation:
    """The evidence for and against any pair, as the job weighed it before later decisions."""
    result = await service.results.of_job(service.owner, id)
    rows = result.row_of(source.strip(), "source"), result.row_of(target.strip(), "target")
    return await run_in_threadpool(_explain, result, *rows)


def _explain(result: Result, source: int, target: int) -> Explanation:
    # This loads numba, which nothing else in the API needs.
    from kgalign.explaining.explain import explain

    return explain(result.with_evidence(), source, target - result.sources)
