"""Turning a method's progress into a job's events."""

import logging
import math
import time
from collections import defaultdict
from collections.abc import Mapping

from kgalign.progress import Progress
from kgalign.store.database import UNAVAILABLE
from kgalign.store.events import advance
from kgalign.store.queue import Claim, fenced
from kgalign.store.records import JobProgress
from kgalign.store.store import Store
from kgalign_worker.artifacts import Workspace

logger = logging.getLogger(__name__)

# The shares of a job's progress at which aligning begins and ends.
READ, ALIGNED = 0.05, 0.95
QUIET_SECONDS = 0.5
WORKSPACE_SECONDS = 10


def finite(figures: Mapping[str, float]) -> dict[str, float]:
    """JSON has no NaN."""
    return {name: float(value) for name, value in figures.items() if math.isfinite(value)}


class Reporter:
    """Every new stage and every figure is recorded; bare fractions only now and then."""

    def __init__(self, store: Store, claim: Claim, workspace: Workspace) -> None:
        self._store, self._claim, self._workspace = store, claim, workspace
        self._last = JobProgress(stage="starting")
        self._reported = self._saved = time.monotonic()
        self._seconds = defaultdict[str, float](float)
        self._began: tuple[float, float] | None = None

    def __call__(self, progress: Progress) -> None:
        now, fraction = time.monotonic(), READ + (ALIGNED - READ) * progress.fraction
        if now - self._saved > WORKSPACE_SECONDS:
            self._workspace.save()
            self._saved = time.monotonic()
        # A resumed attempt begins part of the way through.
        self._began = self._began or (now, fraction)
        seconds, done = now - self._began[0], fraction - self._began[1]
        news = progress.figures or progress.stage != self._last.stage
        if news or now - self._reported > QUIET_SECONDS:
            left = round(seconds / done * (1 - fraction), 1) if done > 0.01 else None
            self.report(progress.stage, fraction, left, progress.figures)

    def stage_times(self) -> Mapping[str, float]:
        """The seconds spent in each stage until now."""
        before, self._reported = self._reported, time.monotonic()
        if self._last.stage != "starting":
            self._seconds[self._last.stage] += self._reported - before
        return self._seconds

    def report(
        self,
        stage: str,
        fraction: float,
        seconds_left: float | None = None,
        figures: Mapping[str, float] | None = None,
    ) -> None:
        self.stage_times()
        self._last = JobProgress(
            stage=stage,
            fraction=round(max(fraction, self._last.fraction), 4),
            seconds_left=seconds_left,
            figures=finite(figures or {}),
        )
        try:
            with fenced(self._store, self._claim) as connection:
                advance(connection, self._claim.id, "running", self._last)
        except UNAVAILABLE as error:
            logger.warning("Job %s goes on unreported: %s", self._claim.id, error)
