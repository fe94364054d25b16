"""Who works on which shard of a running job. The job takes from the front, helpers from the back.

Nothing depends on these rows but speed: the job does whatever does not come back.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import delete, exists, func, insert, select, update

from kgalign.store.keys import shards_folder
from kgalign.store.queue import Claim, discard_work, fenced, waiting_in
from kgalign.store.store import Store
from kgalign.store.tables import queue, shards
from kgalign.store.workers import QueueName, live_workers


class Offer(NamedTuple):
    """One step of a job, cut into shards."""

    id: str
    job: str
    attempt: int

    @property
    def folder(self) -> str:
        """Holds the arrays that no earlier offer had."""
        return f"{shards_folder(self.job, self.attempt)}/{self.id}"

    @property
    def given(self) -> str:
        return f"{self.folder}/given"

    @property
    def returns(self) -> str:
        return f"{self.folder}.back"

    def returned(self, first: int) -> str:
        return f"{self.returns}/{first}.pieces"


def idle_workers(store: Store) -> int:
    running = select(func.count()).where(queue.c.kind == "job", queue.c.leased_until.is_not(None))
    with store.database.reading() as connection:
        return max(0, len(live_workers(connection)) - connection.execute(running).scalar_one())


def may_help(store: Store, job: str, queues: Sequence[QueueName]) -> bool:
    """While the job runs, and nothing waits in the helper's own queues."""
    runs = exists().where(queue.c.id == job, queue.c.leased_until.is_not(None))
    with store.database.reading() as connection:
        running = connection.scalar(select(runs))
    return bool(running) and waiting_in(store).keys().isdisjoint(queues)


def add(
    store: Store, claim: Claim, offer: Offer, build: str, runs: Sequence[tuple[int, int]]
) -> None:
    """Helpers see the shards only after `publish`."""
    common = {"offer": offer.id, "job_id": claim.id, "attempt": claim.attempt, "build": build}
    rows = [{"first": first, "last": last, "state": "early", **common} for first, last in runs]
    with fenced(store, claim) as connection:
        connection.execute(insert(shards), rows)


def publish(store: Store, offer: Offer) -> None:
    with store.database.writing() as connection:
        early = update(shards).filter_by(offer=offer.id, state="early")
        connection.execute(early.values(state="open"))


def take_back(store: Store, offer: Offer, first: int) -> bool:
    """For the job itself. False if a helper has taken the shard."""
    shard = delete(shards).filter_by(offer=offer.id, first=first)
    with store.database.writing() as connection:
        return connection.execute(shard.where(shards.c.state.in_(["early", "open"]))).rowcount > 0


def is_done(store: Store, offer: Offer, first: int) -> bool:
    with store.database.reading() as connection:
        state = select(shards.c.state).filter_by(offer=offer.id, first=first)
        return bool(connection.scalar(state) == "done")


def withdraw(store: Store, offer: Offer) -> None:
    with store.database.writing() as connection:
        connection.execute(delete(shards).filter_by(offer=offer.id))


def discard_all(store: Store, claim: Claim) -> None:
    with fenced(store, claim) as connection:
        connection.execute(delete(shards).filter_by(job_id=claim.id))
        discard_work(connection, store, shards_folder(claim.id, claim.attempt))


def open_offer(store: Store, job: str, build: str) -> Offer | None:
    query = select(shards.c.offer, shards.c.job_id, shards.c.attempt).limit(1)
    with store.database.reading() as connection:
        row = connection.execute(query.filter_by(job_id=job, build=build, state="open")).first()
    return Offer(*row) if row else None


def take(store: Store, offer: Offer) -> tuple[int, int] | None:
    """For a helper: the last open shard's run of items."""
    is_open = (shards.c.offer == offer.id) & (shards.c.state == "open")
    last = select(func.max(shards.c.first)).where(is_open).correlate(None).scalar_subquery()
    taking = update(shards).where(is_open, shards.c.first == last).values(state="taken")
    with store.database.writing() as connection:
        row = connection.execute(taking.returning(shards.c.first, shards.c.last)).first()
    return (row[0], row[1]) if row else None


def finish(store: Store, offer: Offer, first: int) -> bool:
    """False if the job has gone on without it."""
    shard = update(shards).filter_by(offer=offer.id, first=first)
    with store.database.writing() as connection:
        return connection.execute(shard.values(state="done")).rowcount > 0
