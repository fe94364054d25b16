"""Timing requests for Prometheus."""

import time

from prometheus_client import CollectorRegistry, Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5, 30)


class Timing:
    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app, self._series = app, dict[tuple[str, int], Histogram]()
        self._seconds = Histogram(
            "kgalign_request_seconds",
            "Time until the reply begins.",
            ["operation", "status"],
            buckets=BUCKETS,
            registry=registry,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began = time.perf_counter()

        async def timed(message: Message) -> None:
            if message["type"] == "http.response.start":
                # Never the path, which holds users' ids and has no end of values.
                labels = getattr(scope.get("route"), "name", "none"), message["status"]
                if labels not in self._series:
                    self._series[labels] = self._seconds.labels(*labels)
                self._series[labels].observe(time.perf_counter() - began)
            await send(message)

        await self._app(scope, receive, timed)
