"""An idle worker's side of a fan-out. This runs in the process that its own jobs would."""

import time
from collections.abc import Sequence
from contextlib import suppress

from kgalign.store import shards
from kgalign.store.keys import shards_folder
from kgalign.store.shards import Offer
from kgalign.store.store import Store
from kgalign.store.workers import QueueName
from kgalign_worker.parcels import build, receive, send_pieces

LINGER_SECONDS = 4
"""How long a helper looks out for the job's next step."""
POLL_SECONDS = 0.02
LOOK_SECONDS = 0.1
"""How often it sees whether it should give way."""


class Helper:
    def __init__(self, store: Store, job: str, queues: Sequence[QueueName]) -> None:
        self._store, self._job, self._queues = store, job, queues
        self._next_look, self._free = 0.0, True

    def help(self) -> None:
        until = time.monotonic() + LINGER_SECONDS
        while time.monotonic() < until and self._is_free():
            if offer := shards.open_offer(self._store, self._job, build()):
                # The job removes an offer's files when it has gone on.
                with suppress(FileNotFoundError):
                    self._work_on(offer)
                    until = time.monotonic() + LINGER_SECONDS
            time.sleep(POLL_SECONDS)

    def _work_on(self, offer: Offer) -> None:
        blobs = self._store.blobs
        # No shard is taken until it can begin, or the job would wait for the download.
        work = receive(blobs, offer)
        while self._is_free() and (run := shards.take(self._store, offer)):
            send_pieces(blobs, offer.returned(run[0]), work(*run))
            if not shards.finish(self._store, offer, run[0]):
                blobs.remove(offer.returns)
        blobs.uncache_removed(shards_folder(offer.job, offer.attempt), before=offer.id)

    def _is_free(self) -> bool:
        if self._free and time.monotonic() > self._next_look:
            self._free = shards.may_help(self._store, self._job, self._queues)
            self._next_look = time.monotonic() + LOOK_SECONDS
        return self._free
