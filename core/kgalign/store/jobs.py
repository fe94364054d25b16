"""Submitting, cancelling and deleting jobs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, delete, func, insert, select

from kgalign.answer import SIDES, Side
from kgalign.errors import InputError
from kgalign.graph.report import ReadingReport
from kgalign.review import Decision
from kgalign.store.database import Now, new_id
from kgalign.store.decisions import decisions_of, record
from kgalign.store.events import advance
from kgalign.store.graphs import check_room, graph_digest, insert_graph, keep_files, remove_unused
from kgalign.store.keys import job_folder
from kgalign.store.memory import check_fits
from kgalign.store.problems import ProblemError
from kgalign.store.queue import dequeue, discard_work, enqueue
from kgalign.store.records import JobProgress, StoredFile
from kgalign.store.references import digest_of, release
from kgalign.store.rows import Row, find
from kgalign.store.store import Store
from kgalign.store.tables import graphs, jobs
from kgalign.store.trash import empty_trash
from kgalign.store.workers import able_workers, device_of, live_workers


@dataclass(frozen=True)
class NewGraph:
    files: Sequence[StoredFile]
    config: Mapping[str, Any]


@dataclass(frozen=True)
class Submission:
    graphs: Mapping[Side, NewGraph | str]
    """For each side, a graph that comes with the job or the id of an uploaded one."""
    files: Sequence[StoredFile]
    config: Mapping[str, Any]
    idempotency_key: str | None = None
    based_on: str | None = None
    decisions: Sequence[Decision] = ()
    """Besides those of the job that this one is based on."""

    @property
    def digest(self) -> str:
        sides = [
            graph if isinstance(graph, str) else graph_digest(graph.files, graph.config)
            for graph in (self.graphs[side] for side in SIDES)
        ]
        files = sorted((file.part, file.sha256) for file in self.files)
        decisions = [decision.model_dump() for decision in self.decisions]
        return digest_of(sides, files, self.config, self.based_on, decisions)


def submit_job(store: Store, owner: str, submission: Submission) -> Row:
    with store.database.writing(owner) as connection:
        if earlier := _repeated(connection, owner, submission):
            return earlier
        check_room(connection, store, owner)
        decisions = list(submission.decisions)
        if submission.based_on:
            # While that job exists, so do the files that this one takes from it.
            find(connection, jobs, owner, submission.based_on, part="based_on")
            decisions[:0] = decisions_of(connection, submission.based_on)
        source, target = (_graph(connection, owner, side, submission) for side in SIDES)
        able = able_workers(submission.config, live_workers(connection))
        if able and source["report"] and target["report"]:
            reports = [ReadingReport(**graph["report"]) for graph in (source, target)]
            check_fits(reports, submission.config, max(worker.memory for worker in able))
        id_ = new_id()
        connection.execute(
            insert(jobs).values(
                id=id_,
                owner=owner,
                state="queued",
                source_id=source["id"],
                target_id=target["id"],
                graphs_digest=digest_of(source["digest"], target["digest"]),
                files=keep_files(connection, owner, id_, submission.files),
                config=submission.config,
                idempotency_key=submission.idempotency_key,
                request_digest=submission.digest,
                based_on=submission.based_on,
                attempt=0,
                revision=0,
                progress={},
                warnings=[],
                rankings=[],
                artifacts=[],
                created_at=Now(),
            )
        )
        advance(connection, id_, "queued", JobProgress(stage="queued"))
        record(connection, id_, decisions, inherited=True)
        enqueue(connection, "job", owner, id_, device_of(submission.config))
        return find(connection, jobs, owner, id_)


def cancel_job(store: Store, owner: str, id_: str) -> Row:
    with store.database.writing(owner) as connection:
        find(connection, jobs, owner, id_)
        if dequeue(connection, id_):
            discard_work(connection, store, job_folder(id_))
            advance(connection, id_, "cancelled", JobProgress(stage="cancelled"))
        job = find(connection, jobs, owner, id_)
    if job["state"] != "cancelled":
        raise ProblemError(409, f"The job has already {job['state']}.")
    return job


def delete_job(store: Store, owner: str, id_: str) -> None:
    with store.database.writing(owner) as connection:
        job = find(connection, jobs, owner, id_)
        dequeue(connection, id_)
        connection.execute(delete(jobs).where(jobs.c.id == id_))
        discard_work(connection, store, job_folder(id_))
        release(connection, id_)
        for graph in {job["source_id"], job["target_id"]}:
            if not find(connection, graphs, owner, graph)["kept"]:
                remove_unused(connection, graph)
    empty_trash(store)
    store.database.scrub()


def check_succeeded(job: Row) -> None:
    if job["state"] != "succeeded":
        raise ProblemError(409, f"The job has no results: its state is {job['state']!r}.")


def newest_succeeded(connection: Connection, owner: str) -> list[tuple[str, int]]:
    """The id and attempt of the newest succeeded job over each pair of graphs, newest first."""
    ids = select(func.max(jobs.c.id)).filter_by(owner=owner, state="succeeded")
    query = select(jobs.c.id, jobs.c.attempt).where(
        jobs.c.id.in_(ids.group_by(jobs.c.graphs_digest).correlate(None))
    )
    return [(row.id, row.attempt) for row in connection.execute(query.order_by(jobs.c.id.desc()))]


def _repeated(connection: Connection, owner: str, submission: Submission) -> Row | None:
    if submission.idempotency_key is None:
        return None
    query = select(jobs).filter_by(owner=owner, idempotency_key=submission.idempotency_key)
    job = connection.execute(query).mappings().first()
    if job and job["request_digest"] != submission.digest:
        raise InputError(
            f"This key made job {job['id']} from other files or settings. Use a new key.",
            part="Idempotency-Key",
        )
    return job


def _graph(connection: Connection, owner: str, side: Side, submission: Submission) -> Row:
    given = submission.graphs[side]
    if isinstance(given, NewGraph):
        return insert_graph(connection, owner, given.files, given.config, kept=False)
    graph = find(connection, graphs, owner, given, part=f"{side}_id")
    if graph["state"] == "failed":
        cause = f"That graph could not be read. {graph['error']['detail']}"
        raise InputError(cause, part=f"{side}_id")
    return graph
