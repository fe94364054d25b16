"""The service's state for Prometheus. All but the requests' times come from the database."""

from collections import Counter
from collections.abc import Iterator

from fastapi import APIRouter, Request, Response
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric, SummaryMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from kgalign.store.store import Store
from kgalign.store.tables import queue, stage_times
from kgalign.store.workers import QUEUES, live_workers, queue_for

router = APIRouter(tags=["service"])

TEXT = {"content": {"text/plain": {"schema": {"type": "string"}}}}


@router.get("/metrics", response_class=Response, responses={200: TEXT})
def get_metrics(request: Request) -> Response:
    """Queue depth, live workers, stage times and request latency, over all owners."""
    body = generate_latest(request.app.state.registry)
    return Response(body, media_type="text/plain; version=0.0.4; charset=utf-8")


def new_registry(store: Store) -> CollectorRegistry:
    registry = CollectorRegistry()
    registry.register(_Database(store))
    return registry


class _Database(Collector):
    def __init__(self, store: Store) -> None:
        self._store = store

    def collect(self) -> Iterator[Metric]:
        kinds = queue.c.device, queue.c.leased_until.is_(None)
        with self._store.database.reading() as connection:
            live = live_workers(connection)
            counts = connection.execute(select(*kinds, func.count()).group_by(*kinds)).all()
            stages = connection.execute(select(stage_times)).all()
        work = Counter[tuple[str, bool]]()
        for device, waits, count in counts:
            work[queue_for(device, live), waits] += count
        for name, meaning, values in (
            ("queue_depth", "Jobs and graphs that wait.", [work[q, True] for q in QUEUES]),
            ("running", "Jobs and graphs that a worker holds.", [work[q, False] for q in QUEUES]),
            ("workers", "Live workers.", [sum(q in w.queues for w in live) for q in QUEUES]),
        ):
            gauge = GaugeMetricFamily(f"kgalign_{name}", meaning, labels=["queue"])
            for label, value in zip(QUEUES, values, strict=True):
                gauge.add_metric([label], value)
            yield gauge
        times = SummaryMetricFamily("kgalign_stage_seconds", "Of succeeded jobs.", labels=["stage"])
        for stage, jobs, seconds in stages:
            times.add_metric([stage], jobs, seconds)
        yield times
