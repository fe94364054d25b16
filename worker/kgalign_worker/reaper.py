"""Clearing up after faults. Every service process does this, so that any survivor will."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from kgalign.store.cache import trim_cache
from kgalign.store.queue import enqueue_unread_graphs, reap
from kgalign.store.store import Store
from kgalign.store.trash import empty_trash
from kgalign_worker.presence import repeating

ROUNDS_PER_LEASE = 12


def reaping(store: Store, announce_waiting: Callable[[], None]) -> AbstractContextManager[None]:
    def clear_up() -> None:
        # On a full disk, this is what makes room for the rest.
        empty_trash(store)
        trim_cache(store)
        reap(store)
        enqueue_unread_graphs(store)
        announce_waiting()

    return repeating(clear_up, store.deployment.lease / ROUNDS_PER_LEASE)
