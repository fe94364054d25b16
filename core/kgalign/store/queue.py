"""The work queue. The database owns it: a broker only tells workers where to look.

A worker claims work with one conditional update and holds it on a lease. The attempt number
fences every later write, so a worker that was taken for dead can change nothing.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, TypeAlias

from sqlalchemy import ColumnElement, Connection, and_, delete, exists, insert, select, update

from kgalign.store.database import Now
from kgalign.store.events import advance
from kgalign.store.keys import attempt_folder, job_folder
from kgalign.store.problems import Problem, problem
from kgalign.store.records import JobProgress
from kgalign.store.store import Store
from kgalign.store.tables import graphs, jobs, queue, shards
from kgalign.store.trash import discard
from kgalign.store.workers import QueueName, live_workers, queue_for

logger = logging.getLogger(__name__)

Kind: TypeAlias = Literal["job", "graph"]

ATTEMPTS = 3


@dataclass(frozen=True)
class Claim:
    id: str
    kind: Kind
    owner: str
    attempt: int

    @property
    def fields(self) -> dict[str, object]:
        """For a line of the log."""
        return {self.kind: self.id, "attempt": self.attempt}


class ClaimLostError(Exception):
    """The work was cancelled, deleted or given to another worker."""


_CLAIM = (queue.c.id, queue.c.kind, queue.c.owner, queue.c.attempt)


def enqueue(connection: Connection, kind: Kind, owner: str, id_: str, device: str = "cpu") -> None:
    work = {"id": id_, "kind": kind, "owner": owner, "device": device}
    connection.execute(insert(queue).values(attempt=0, failures=0, **work))


def dequeue(connection: Connection, id_: str) -> bool:
    return connection.execute(delete(queue).where(queue.c.id == id_)).rowcount > 0


def waiting(store: Store, limit: int | None = None, kind: Kind | None = None) -> list[str]:
    """The ids of unclaimed work, oldest first."""
    query = select(queue.c.id).where(queue.c.leased_until.is_(None)).order_by(queue.c.id)
    with store.database.reading() as connection:
        return list(
            connection.scalars((query.filter_by(kind=kind) if kind else query).limit(limit))
        )


def waiting_in(store: Store, id_: str | None = None) -> dict[QueueName, list[str]]:
    """The same by the queue that it belongs in just now. Only the work with `id_`, if given."""
    query = select(queue.c.id, queue.c.device).filter_by(leased_until=None).order_by(queue.c.id)
    ids: dict[QueueName, list[str]] = {}
    with store.database.reading() as connection:
        rows = connection.execute(query.filter_by(id=id_) if id_ else query).all()
        live = live_workers(connection) if any(row.device == "auto" for row in rows) else []
    for row in rows:
        ids.setdefault(queue_for(row.device, live), []).append(row.id)
    return ids


def claim_work(store: Store, id_: str) -> Claim | None:
    with store.database.writing() as connection:
        row = connection.execute(
            update(queue)
            .where(queue.c.id == id_, queue.c.leased_until.is_(None))
            .values(attempt=queue.c.attempt + 1, leased_until=Now() + store.deployment.lease)
            .returning(*_CLAIM)
        ).first()
        if row is None:
            return None
        if row.kind == "job":
            starting = JobProgress(stage="starting")
            advance(connection, id_, "running", starting, attempt=row.attempt, started_at=Now())
        return Claim(*row)


def is_held(store: Store, claim: Claim) -> bool:
    with store.database.reading() as connection:
        return bool(connection.scalar(select(exists().where(_held(claim)))))


@contextmanager
def fenced(store: Store, claim: Claim) -> Iterator[Connection]:
    """A transaction that renews the lease, and happens only while the claim holds."""
    with store.database.writing(claim.owner) as connection:
        renewal = update(queue).values(leased_until=Now() + store.deployment.lease)
        if not connection.execute(renewal.where(_held(claim))).rowcount:
            raise ClaimLostError(claim.id)
        yield connection


def beat(store: Store, claim: Claim) -> None:
    with fenced(store, claim):
        pass


def fail(store: Store, claim: Claim, error: Problem) -> None:
    """End the work for good."""
    with fenced(store, claim) as connection:
        _fail(connection, store, claim, error)


def hand_back(store: Store, claim: Claim, failure: str | None = None) -> None:
    """Let another attempt be made. Only those that end in a `failure` count to the limit."""
    with fenced(store, claim) as connection:
        _hand_back(connection, store, claim, failure)


def reap(store: Store) -> None:
    """Take work back from workers that have fallen silent."""
    lapsed = queue.c.leased_until < Now()
    with store.database.reading() as connection:
        claims = [Claim(*row) for row in connection.execute(select(*_CLAIM).where(lapsed))]
    for claim in claims:
        with store.database.writing(claim.owner) as connection:
            if connection.scalar(select(exists().where(_held(claim), lapsed))):
                _hand_back(connection, store, claim, "Its worker stopped answering.")
                logger.warning("%s %s: its lease lapsed", claim.kind, claim.id, extra=claim.fields)


def discard_work(connection: Connection, store: Store, key: str) -> None:
    """Remove a folder now, and again once a worker that was writing there must have stopped."""
    discard(connection, key)
    discard(connection, key, after=store.deployment.lease)


def _held(claim: Claim) -> ColumnElement[bool]:
    return and_(
        queue.c.id == claim.id, queue.c.attempt == claim.attempt, queue.c.leased_until.is_not(None)
    )


def _hand_back(connection: Connection, store: Store, claim: Claim, failure: str | None) -> None:
    failures = connection.execute(
        update(queue)
        .where(queue.c.id == claim.id)
        .values(leased_until=None, failures=queue.c.failures + int(failure is not None))
        .returning(queue.c.failures)
    ).scalar_one()
    if failures >= ATTEMPTS:
        error = problem(500, f"The {claim.kind} failed {ATTEMPTS} times. {failure}")
        _fail(connection, store, claim, error)
    elif claim.kind == "job":
        connection.execute(delete(shards).filter_by(job_id=claim.id))
        discard_work(connection, store, attempt_folder(claim.id, claim.attempt))
        advance(connection, claim.id, "queued", JobProgress(stage="queued"))


def _fail(connection: Connection, store: Store, claim: Claim, error: Problem) -> None:
    dequeue(connection, claim.id)
    document = error.model_dump()
    if claim.kind == "job":
        discard_work(connection, store, job_folder(claim.id))
        advance(connection, claim.id, "failed", JobProgress(stage="failed"), error=document)
    else:
        unread = update(graphs).where(graphs.c.id == claim.id, graphs.c.state == "reading")
        connection.execute(unread.values(state="failed", error=document))


def enqueue_unread_graphs(store: Store) -> None:
    """A graph that came with a job is read by that job, unless the job ends first."""
    users = (jobs.c.source_id == graphs.c.id) | (jobs.c.target_id == graphs.c.id)
    unread = select(graphs.c.id, graphs.c.owner).where(
        graphs.c.state == "reading",
        ~exists().where(queue.c.id == graphs.c.id),
        ~exists().where(queue.c.id == jobs.c.id, users),
    )
    with store.database.reading() as connection:
        rows = connection.execute(unread).all()
    for row in rows:
        with store.database.writing(row.owner) as connection:
            if connection.execute(unread.where(graphs.c.id == row.id)).first():
                enqueue(connection, "graph", row.owner, row.id)
