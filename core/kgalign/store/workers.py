"""The workers that are alive, and which of their queues a piece of work belongs in."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, TypeAlias, get_args

from sqlalchemy import Connection, delete, insert, select

from kgalign.store.database import Now
from kgalign.store.store import Store
from kgalign.store.tables import workers

QueueName: TypeAlias = Literal["cpu", "gpu"]
QUEUES: tuple[QueueName, ...] = get_args(QueueName)


@dataclass(frozen=True)
class Worker:
    id: str
    """Its host's name and its process's id."""
    queues: Sequence[QueueName]
    memory: int


def announce(store: Store, worker: Worker) -> None:
    """The worker counts as alive for one lease."""
    stale = (workers.c.id == worker.id) | (workers.c.alive_until < Now())
    until = Now() + store.deployment.lease
    with store.database.writing("workers") as connection:
        connection.execute(delete(workers).where(stale))
        connection.execute(insert(workers).values(alive_until=until, **asdict(worker)))


def retire(store: Store, worker: Worker) -> None:
    with store.database.writing("workers") as connection:
        connection.execute(delete(workers).where(workers.c.id == worker.id))


def live_workers(connection: Connection) -> list[Worker]:
    query = select(workers.c.id, workers.c.queues, workers.c.memory).order_by(workers.c.id)
    return [Worker(*row) for row in connection.execute(query.where(workers.c.alive_until > Now()))]


def device_of(config: Mapping[str, Any]) -> str:
    """`cpu`, `cuda`, or `auto` for a job that would rather have a GPU."""
    device: str = config.get("device", "cpu")
    # Otherwise every job with default settings would wait for a GPU that few of them use.
    return "cpu" if (config.get("method"), device) == ("auto", "auto") else device


def queue_for(device: str, live: Sequence[Worker]) -> QueueName:
    on_gpu = device == "cuda" or (device == "auto" and any("gpu" in w.queues for w in live))
    return "gpu" if on_gpu else "cpu"


def able_workers(config: Mapping[str, Any], live: Sequence[Worker]) -> list[Worker]:
    name = queue_for(device_of(config), live)
    return [worker for worker in live if name in worker.queues]


def why_waiting(config: Mapping[str, Any], live: Sequence[Worker]) -> str | None:
    """For a queued job that no live worker can take."""
    if able_workers(config, live):
        return None
    if device_of(config) == "cuda":
        return (
            "No live worker has a GPU. The job waits for one: start `kgalign worker` on a machine"
            " with a GPU, or submit the job again with device=auto."
        )
    return "No live worker takes CPU jobs. The job waits for one: start `kgalign worker`."
