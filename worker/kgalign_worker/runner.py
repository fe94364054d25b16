"""`run_job`, through which both deployments run all work."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from kgalign.store import queue
from kgalign.store.database import UNAVAILABLE
from kgalign.store.queue import Claim, ClaimLostError
from kgalign.store.shards import may_help
from kgalign.store.store import Store
from kgalign_worker.process import Ending, Errand, JobProcess

logger = logging.getLogger(__name__)

WATCH_SECONDS = 0.25
BEATS_PER_LEASE = 6
GRACE_SECONDS = 2
"""How long a helper may go on with its shard once it should give way."""


class Runner:
    """Runs one job, or reads one graph, at a time."""

    def __init__(
        self, store: Store, stopping: threading.Event | None = None, aligns: bool = True
    ) -> None:
        self._store, self._aligns = store, aligns
        self._process = JobProcess(store.deployment, aligns)
        self.stopping = stopping or threading.Event()
        """Set this to have the running job handed back to the queue."""

    def run_job(self, id_: str, invite: Callable[[int], None] | None = None) -> bool:
        """Make one attempt, unless another worker has the job. True if it is queued again.

        `invite` calls a number of idle workers to help.
        """
        claim = None if self.stopping.is_set() else queue.claim_work(self._store, id_)
        if claim is None:
            return False
        _log(logging.INFO, claim, f"attempt {claim.attempt} began")
        if not self._process.alive:
            self._replace_process()
        self._process.begin(claim)
        ending = None
        try:
            ending = self._watch(claim, invite)
        finally:
            if ending is None or not ending.reusable:
                self._replace_process()
        with suppress(ClaimLostError):
            if ending and ending.error:
                _log(logging.INFO, claim, f"failed with status {ending.error.status}")
                queue.fail(self._store, claim, ending.error)
                return False
            if ending is None or ending.failure:
                failure = ending.failure if ending and not self.stopping.is_set() else None
                queue.hand_back(self._store, claim, failure)
                _log(logging.WARNING, claim, f"handed back. {failure or 'Stopping.'}")
                return True
        _log(logging.INFO, claim, f"attempt {claim.attempt} ended")
        return False

    def run_errand(self, errand: Errand) -> None:
        def is_free() -> bool:
            with suppress(*UNAVAILABLE):
                return may_help(self._store, errand.job, errand.queues)
            return False

        if self.stopping.is_set() or not is_free():
            return
        if not self._process.alive:
            self._replace_process()
        self._process.begin(errand)
        ending, free_at = None, time.monotonic()
        try:
            while not (ending := self._process.ending(WATCH_SECONDS)):
                if is_free():
                    free_at = time.monotonic()
                if self.stopping.is_set() or time.monotonic() - free_at > GRACE_SECONDS:
                    break
        finally:
            if ending is None or not ending.reusable:
                self._replace_process()

    def close(self) -> None:
        self._process.kill()

    def _watch(self, claim: Claim, invite: Callable[[int], None] | None) -> Ending | None:
        """Keep the lease until the work ends. None if it has to be broken off."""
        beaten = time.monotonic()
        while (ending := self._process.ending(WATCH_SECONDS, invite)) is None:
            try:
                if self.stopping.is_set() or not queue.is_held(self._store, claim):
                    # The work may have given up the claim by finishing just now.
                    return self._process.ending(WATCH_SECONDS)
                if time.monotonic() - beaten > self._store.deployment.lease / BEATS_PER_LEASE:
                    with suppress(ClaimLostError):
                        queue.beat(self._store, claim)
                    beaten = time.monotonic()
            except UNAVAILABLE as error:
                _log(logging.WARNING, claim, f"no heartbeat: {getattr(error, 'orig', error)}")
        return ending

    def _replace_process(self) -> None:
        self._process.kill()
        if not self.stopping.is_set():
            self._process = JobProcess(self._store.deployment, self._aligns)


def _log(level: int, claim: Claim, message: str) -> None:
    logger.log(level, "%s %s: %s", claim.kind, claim.id, message, extra=claim.fields)
