"""The worker inside `kgalign serve`, for a deployment without a broker."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from kgalign.store.queue import waiting
from kgalign.store.store import Store
from kgalign.store.workers import QUEUES
from kgalign_worker.presence import present
from kgalign_worker.reaper import reaping
from kgalign_worker.runner import Runner

logger = logging.getLogger(__name__)


class EmbeddedWorker:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._wake = threading.Event()

    def dispatch(self, id_: str) -> None:
        self._wake.set()

    def check(self) -> None:
        """There is no broker to reach."""

    @contextmanager
    def running(self) -> Iterator[None]:
        runner = Runner(self._store)
        thread = threading.Thread(target=self._poll, args=(runner,), name="worker", daemon=True)
        thread.start()
        try:
            # The reaper's rounds also set the pace of polling.
            with reaping(self._store, self._wake.set), present(self._store, QUEUES):
                yield
        finally:
            runner.stopping.set()
            self._wake.set()
            thread.join()
            runner.close()

    def _poll(self, runner: Runner) -> None:
        while not runner.stopping.is_set():
            self._wake.wait()
            self._wake.clear()
            try:
                while not runner.stopping.is_set() and (ids := waiting(self._store, limit=1)):
                    runner.run_job(ids[0])
            except Exception:
                logger.exception("The worker will try again")
