"""A job's state and progress change only together with an event that says so."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, func, insert, select, update

from kgalign.store.database import Now
from kgalign.store.records import UNFINISHED, JobEvent, JobProgress, JobState
from kgalign.store.tables import events, jobs


def advance(
    connection: Connection, job: str, state: JobState, progress: JobProgress, **columns: Any
) -> None:
    if state not in UNFINISHED:
        columns["finished_at"] = Now()
    attempt, time = connection.execute(
        update(jobs)
        .where(jobs.c.id == job)
        .values(state=state, progress=progress.model_dump(), **columns)
        .returning(jobs.c.attempt, Now())
    ).one()
    event = JobEvent(state=state, attempt=attempt, time=time, **progress.model_dump())
    last = select(func.coalesce(func.max(events.c.number), 0)).where(events.c.job_id == job)
    connection.execute(
        insert(events).values(
            job_id=job, number=last.scalar_subquery() + 1, data=event.model_dump(mode="json")
        )
    )


def events_after(connection: Connection, job: str, number: int) -> Sequence[tuple[int, Any]]:
    query = select(events.c.number, events.c.data).where(
        events.c.job_id == job, events.c.number > number
    )
    return [(row.number, row.data) for row in connection.execute(query.order_by(events.c.number))]
