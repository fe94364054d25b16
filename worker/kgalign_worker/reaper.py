"""Clearing up after faults. Every service process does this, so that any survivor will."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kgalign.store.queue import enqueue_unread_graphs, reap
from kgalign.store.store import Store
from kgalign.store.trash import empty_trash

logger = logging.getLogger(__name__)

ROUNDS_PER_LEASE = 12
ROUNDS_PER_CACHE_TRIM = 120


@contextmanager
def reaping(store: Store, announce_waiting: Callable[[], None]) -> Iterator[None]:
    stopping = threading.Event()

    def run() -> None:
        rounds = 0
        while not stopping.is_set():
            try:
                reap(store)
                enqueue_unread_graphs(store)
                empty_trash(store)
                announce_waiting()
                if rounds % ROUNDS_PER_CACHE_TRIM == 0:
                    store.blobs.trim_cache()
            except Exception as error:
                logger.warning("The reaper will try again: %s", error)
            rounds += 1
            stopping.wait(store.deployment.lease / ROUNDS_PER_LEASE)

    thread = threading.Thread(target=run, name="reaper", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join(5)
