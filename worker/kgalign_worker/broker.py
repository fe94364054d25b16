"""Celery, which only carries ids to workers. A message may be lost or repeated without harm."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from celery import Celery, signals
from kombu.exceptions import ChannelError

from kgalign.store.queue import waiting_in
from kgalign.store.store import Store
from kgalign.store.workers import QueueName
from kgalign_worker.presence import present
from kgalign_worker.process import Errand
from kgalign_worker.reaper import reaping
from kgalign_worker.runner import Runner

logger = logging.getLogger(__name__)

QUEUE = "kgalign.{}"
TASK = "kgalign.run_job"
SHARDS_QUEUE, SHARDS_TASK = QUEUE.format("shards"), "kgalign.run_shards"


class Broker:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._celery = Celery("kgalign", broker=store.deployment.broker_url, set_as_current=False)
        self._celery.conf.update(
            task_default_queue=QUEUE.format("cpu"),
            task_ignore_result=True,
            task_publish_retry_policy={"max_retries": 1, "interval_start": 0},
            accept_content=["json"],
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            broker_transport_options={
                "socket_connect_timeout": 2,
                "socket_timeout": 5,
                "max_retries": 0,
            },
            worker_prefetch_multiplier=1,
            worker_enable_remote_control=False,
            worker_hijack_root_logger=False,
            worker_redirect_stdouts=False,
        )

    def dispatch(self, id_: str) -> None:
        try:
            for name in waiting_in(self._store, id_):
                self._send(name, id_)
        except Exception as error:
            logger.warning("%s will be dispatched when the broker is back: %s", id_, error)

    def check(self) -> None:
        self._backlog("cpu")

    @contextmanager
    def running(self) -> Iterator[None]:
        with reaping(self._store, self._dispatch_lost), self._celery:
            yield

    def consume(self, queues: Sequence[QueueName]) -> None:
        """Be a worker until SIGTERM or Ctrl-C, which hand the running job back."""
        runner = Runner(self._store)

        def run_job(id_: str) -> None:
            if runner.run_job(id_, partial(self._invite, id_)):
                self.dispatch(id_)

        def run_shards(id_: str) -> None:
            runner.run_errand(Errand(id_, queues))

        def stop(**_: Any) -> None:
            runner.stopping.set()

        self._celery.task(run_job, name=TASK, shared=False)
        self._celery.task(run_shards, name=SHARDS_TASK, shared=False)
        signals.worker_shutting_down.connect(stop)
        try:
            with self.running(), present(self._store, queues):
                # The solo pool asks for no message while it is busy, so an idle worker gets it.
                self._celery.Worker(
                    pool_cls="solo",
                    queues=[*(QUEUE.format(name) for name in queues), SHARDS_QUEUE],
                    concurrency=1,
                    quiet=True,
                    without_gossip=True,
                    without_mingle=True,
                    without_heartbeat=True,
                ).start()
        finally:
            runner.close()

    def _send(self, name: QueueName, id_: str) -> None:
        self._celery.send_task(TASK, [id_], queue=QUEUE.format(name))

    def _invite(self, id_: str, workers: int) -> None:
        try:
            for _ in range(workers):
                self._celery.send_task(SHARDS_TASK, [id_], queue=SHARDS_QUEUE)
        except Exception as error:
            logger.warning("Job %s could not call for help: %s", id_, error)

    def _backlog(self, name: QueueName) -> int:
        queue = QUEUE.format(name)
        with self._celery.connection_for_write() as connection:
            try:
                return int(connection.default_channel.queue_declare(queue, passive=True)[1])
            except ChannelError:
                # Redis knows no queue that is empty.
                return 0

    def _dispatch_lost(self) -> None:
        """Work that waits while the broker holds nothing has lost its message."""
        for name, ids in waiting_in(self._store).items():
            if not self._backlog(name):
                for id_ in ids:
                    self._send(name, id_)
