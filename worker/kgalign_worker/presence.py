"""What every worker does beside its job: it shows that it is alive, and reads waiting graphs."""

import logging
import os
import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress

from kgalign.store.database import UNAVAILABLE
from kgalign.store.queue import waiting
from kgalign.store.store import Store
from kgalign.store.workers import QueueName, Worker, announce, retire
from kgalign_worker.runner import BEATS_PER_LEASE, Runner

logger = logging.getLogger(__name__)

GRAPH_SECONDS = 0.5


@contextmanager
def repeating(
    action: Callable[[], None], seconds: float, stopping: threading.Event | None = None
) -> Iterator[None]:
    """In a thread, now and after every pause, whatever went wrong the last time."""
    stop = stopping or threading.Event()

    def run() -> None:
        while not stop.is_set():
            try:
                action()
            except Exception as error:
                cause = getattr(error, "orig", error)
                logger.warning("Will try again to %s: %s", action.__name__.replace("_", " "), cause)
            stop.wait(seconds)

    thread = threading.Thread(target=run, name=action.__name__, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(10)


@contextmanager
def present(store: Store, queues: Sequence[QueueName]) -> Iterator[None]:
    worker = Worker(f"{socket.gethostname()}:{os.getpid()}", queues, store.deployment.memory)
    stopping, passed_over = threading.Event(), set[str]()

    def show_life() -> None:
        announce(store, worker)

    def read_graphs() -> None:
        """A graph that still waits on a second look has found every worker busy."""
        if passed_over.intersection(ids := waiting(store, kind="graph")):
            with closing(Runner(store, stopping, aligns=False)) as runner:
                while not stopping.is_set() and (ids := waiting(store, 1, "graph")):
                    runner.run_job(ids[0])
        passed_over.clear()
        passed_over.update(ids)

    with suppress(*UNAVAILABLE):
        show_life()
    try:
        with (
            repeating(show_life, store.deployment.lease / BEATS_PER_LEASE),
            repeating(read_graphs, GRAPH_SECONDS, stopping),
        ):
            yield
    finally:
        with suppress(*UNAVAILABLE):
            retire(store, worker)
