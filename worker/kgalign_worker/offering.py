"""The job's side of a fan-out: it offers shards to idle workers, and depends on none of them."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from kgalign.sharding import Piece, Work, sharer
from kgalign.store import shards
from kgalign.store.database import UNAVAILABLE, new_id
from kgalign.store.queue import Claim
from kgalign.store.shards import Offer
from kgalign.store.store import Store
from kgalign_worker.helping import LINGER_SECONDS
from kgalign_worker.parcels import Sender, build, receive_pieces

logger = logging.getLogger(__name__)

LEAST_SHARDS = 3
SHARDS_PER_WORKER = 16
POLL_SECONDS = 0.005
PATIENCE = 2
"""How many times as long as its own slowest shard the job waits for a helper's."""


@contextmanager
def offering(store: Store, claim: Claim, invite: Callable[[int], None] | None) -> Iterator[None]:
    """`invite` calls that many workers. After a failure the files go with the attempt's."""
    if invite is None:
        yield
        return
    fan_out = _FanOut(store, claim, invite)
    before = sharer.set(fan_out.share)
    try:
        yield
    finally:
        sharer.reset(before)
    if fan_out.offered:
        shards.discard_all(store, claim)
        counts = fan_out.offered, fan_out.helped, fan_out.redone
        message = "job %s: of %d shards, other workers did %d, and %d were redone"
        logger.info(message, claim.id, *counts)


class _FanOut:
    def __init__(self, store: Store, claim: Claim, invite: Callable[[int], None]) -> None:
        self._store, self._claim, self._invite = store, claim, invite
        self._sender = Sender(store.blobs)
        self._next_invitation = 0.0
        self._faulty = False
        """Whether the database or the storage has failed during this step."""
        self.offered = self.helped = self.redone = 0

    def share(self, work: Work[Any], given: Any, count: int, run: int) -> Iterator[Piece]:
        self._faulty = False
        large = count > run * (LEAST_SHARDS - 1)
        if not (idle := large and self._try(shards.idle_workers, self._store)):
            yield from work(given, 0, count)
            return
        size = run * max(1, count // (run * SHARDS_PER_WORKER * (idle + 1)))
        runs = [(first, min(first + size, count)) for first in range(0, count, size)]
        offer = Offer(new_id(), self._claim.id, self._claim.attempt)
        self.offered += len(runs)
        self._try(shards.add, self._store, self._claim, offer, build(), runs[1:])
        # The job sets to work while its arrays are being written.
        with ThreadPoolExecutor(1) as background:
            publishing = background.submit(self._try, self._publish, offer, work, given, idle)
            yield from self._work_through(offer, work, given, runs)
            publishing.result()
        self._try(shards.withdraw, self._store, offer)
        self._try(self._store.blobs.remove, offer.returns)

    def _publish(self, offer: Offer, work: Work[Any], given: Any, idle: int) -> None:
        if time.monotonic() > self._next_invitation:
            self._invite(idle)
            self._next_invitation = time.monotonic() + LINGER_SECONDS / 2
        self._sender.send(offer, work, given)
        shards.publish(self._store, offer)
        self._sender.tidy()

    def _work_through(
        self, offer: Offer, work: Work[Any], given: Any, runs: list[tuple[int, int]]
    ) -> Iterator[Piece]:
        slowest = 0.0
        for first, last in runs:
            if first and self._try(shards.take_back, self._store, offer, first) is False:
                pieces = self._try(self._wait_for, offer, first, PATIENCE * slowest)
                if pieces is not None:
                    self.helped += 1
                    yield from pieces
                    continue
                self.redone += 1
            began = time.monotonic()
            yield from work(given, first, last)
            slowest = max(slowest, time.monotonic() - began)

    def _wait_for(self, offer: Offer, first: int, seconds: float) -> list[Piece] | None:
        until = time.monotonic() + seconds
        while not shards.is_done(self._store, offer, first):
            if time.monotonic() > until:
                return None
            time.sleep(POLL_SECONDS)
        return receive_pieces(self._store.blobs, offer.returned(first))

    def _try(self, action: Callable[..., Any], *arguments: Any) -> Any:
        """None after a fault, which costs the job only its help."""
        try:
            return None if self._faulty else action(*arguments)
        except (OSError, *UNAVAILABLE) as fault:
            logger.warning(
                "Job %s goes on alone: %s", self._claim.id, getattr(fault, "orig", fault)
            )
            self._faulty = True
            return None
