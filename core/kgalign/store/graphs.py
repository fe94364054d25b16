"""Adding and removing uploaded graphs."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from sqlalchemy import Connection, delete, func, insert, select

from kgalign.store.database import Now, new_id
from kgalign.store.problems import ProblemError
from kgalign.store.queue import dequeue, enqueue
from kgalign.store.records import StoredFile
from kgalign.store.references import digest_of, keep, release
from kgalign.store.rows import Row, find
from kgalign.store.store import Store
from kgalign.store.tables import graphs, jobs, queue
from kgalign.store.trash import empty_trash


def file_digest(file: StoredFile) -> str:
    """The stored name counts, because readers take it as a hint."""
    return digest_of(file.sha256, PurePosixPath(file.key).name)


def graph_digest(files: Sequence[StoredFile], config: Mapping[str, Any]) -> str:
    return digest_of(sorted((file.sha256, file.holds_attributes) for file in files), config)


def keep_files(
    connection: Connection, owner: str, holder: str, files: Sequence[StoredFile]
) -> list[dict[str, Any]]:
    return [
        file.model_dump() | {"key": keep(connection, owner, holder, file_digest(file), file.key)}
        for file in files
    ]


def check_room(connection: Connection, store: Store, owner: str) -> None:
    limit = store.deployment.max_queued
    if connection.execute(select(func.count()).where(queue.c.owner == owner)).scalar_one() >= limit:
        raise ProblemError(
            429, f"The limit of {limit:,} unfinished jobs and graphs is reached. Try again later."
        )


def insert_graph(
    connection: Connection,
    owner: str,
    files: Sequence[StoredFile],
    config: Mapping[str, Any],
    *,
    kept: bool,
) -> Row:
    id_ = new_id()
    connection.execute(
        insert(graphs).values(
            id=id_,
            owner=owner,
            state="reading",
            kept=kept,
            files=keep_files(connection, owner, id_, files),
            config=config,
            digest=graph_digest(files, config),
            created_at=Now(),
        )
    )
    return find(connection, graphs, owner, id_)


def add_graph(
    store: Store, owner: str, files: Sequence[StoredFile], config: Mapping[str, Any]
) -> Row:
    with store.database.writing(owner) as connection:
        check_room(connection, store, owner)
        graph = insert_graph(connection, owner, files, config, kept=True)
        enqueue(connection, "graph", owner, graph["id"])
        return graph


def remove_unused(connection: Connection, id_: str) -> str | None:
    """Remove a graph, or else return the id of a job that uses it."""
    user: str | None = connection.scalar(
        select(jobs.c.id).where((jobs.c.source_id == id_) | (jobs.c.target_id == id_)).limit(1)
    )
    if user is None:
        dequeue(connection, id_)
        connection.execute(delete(graphs).where(graphs.c.id == id_))
        release(connection, id_)
    return user


def delete_graph(store: Store, owner: str, id_: str) -> None:
    with store.database.writing(owner) as connection:
        find(connection, graphs, owner, id_)
        if user := remove_unused(connection, id_):
            raise ProblemError(409, f"Job {user} uses this graph. Delete the job first.")
    empty_trash(store)
    store.database.scrub()
