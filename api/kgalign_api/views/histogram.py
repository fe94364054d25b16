"""How sure a job is, and what each threshold on the probability would keep."""

from weakref import WeakKeyDictionary

import numpy as np
from fastapi import APIRouter
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from kgalign.alignment import Alignment
from kgalign.answer import DECIMALS, ORIGINS, VERDICTS
from kgalign.evaluation.outcomes import OUTCOMES
from kgalign.store.results.result import Result
from kgalign_api.problems import problems
from kgalign_api.service import Served

router = APIRouter(tags=["results"], responses=problems(404, 409))

BINS = 100


class Threshold(BaseModel):
    min_probability: float
    matches: int = Field(description="The predicted matches that are at least this likely.")
    expected_precision: float | None
    expected_recall: float | None
    precision: float | None = Field(description="Measured against gold, if it was given.")
    recall: float | None


class Histogram(BaseModel):
    counts: list[int] = Field(
        description="Source entities by their first candidate's probability, in 100 equal bins."
    )
    thresholds: list[Threshold] = Field(description="From 0.5 to 0.99.")


_known: WeakKeyDictionary[Alignment, Histogram] = WeakKeyDictionary()


@router.get("/jobs/{id}/histogram")
async def get_histogram(service: Served, id: str) -> Histogram:
    """Of the job's own predictions: seeds are left out, and later decisions change nothing."""
    result = await service.results.of_job(service.owner, id)
    if result.alignment not in _known:
        _known[result.alignment] = await run_in_threadpool(_histogram, result)
    return _known[result.alignment]


def _histogram(result: Result) -> Histogram:
    answers, summary = result.alignment.source, result.alignment.summary
    rows = slice(answers.graph.entities)
    probability, outcome = (result.values[f"final.{n}"][rows] for n in ("probability", "outcome"))
    # Bins are cut from the digits that an answer shows, as an export's threshold is.
    digits = np.rint(probability.astype(np.float64) * 10**DECIMALS).astype(np.int32)
    bins = np.minimum(digits // (10**DECIMALS // BINS), BINS - 1)
    predicted = answers.origin == ORIGINS.index("predicted")
    matched = np.flatnonzero(predicted & (answers.verdict == VERDICTS.index("matched")))
    judged, right = outcome != OUTCOMES.index("unjudged"), outcome == OUTCOMES.index("right")
    kept, expected, tested, correct = (
        np.bincount(bins[matched], weights[matched], BINS)[::-1].cumsum()[::-1].tolist()
        for weights in (predicted, probability, judged, right)
    )
    to_find = min(summary.source.with_counterpart, summary.target.with_counterpart) - summary.seeds
    links = int(np.count_nonzero(predicted & (result.values["counterpart"][rows] >= 0)))
    return Histogram(
        counts=np.bincount(bins[predicted], minlength=BINS).tolist(),
        thresholds=[
            Threshold(
                min_probability=first / BINS,
                matches=kept[first],
                expected_precision=_share(expected[first], kept[first]),
                expected_recall=_share(expected[first], to_find),
                precision=_share(correct[first], tested[first]) if links else None,
                recall=_share(correct[first], links),
            )
            for first in range(BINS // 2, BINS)
        ],
    )


def _share(part: float, whole: float) -> float | None:
    return round(min(part / whole, 1), 4) if whole > 0 else None
