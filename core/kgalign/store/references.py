"""Blobs that an owner's jobs and graphs share by content. A blob goes with its last reference."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, delete, exists, insert, select, update

from kgalign.store.database import Now, new_id
from kgalign.store.store import Store
from kgalign.store.tables import blob_references, blobs, trash
from kgalign.store.trash import discard, empty_trash, rescue

ABANDONED_SECONDS = 24 * 3600


def digest_of(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


@contextmanager
def new_folders(store: Store, count: int) -> Iterator[list[str]]:
    """Folders for a blob each. Those not given to `keep` are removed, even after a crash."""
    folders = [f"shared/{new_id()}" for _ in range(count)]
    with store.database.writing() as connection:
        for folder in folders:
            discard(connection, folder, ABANDONED_SECONDS)
    try:
        yield folders
    finally:
        with store.database.writing() as connection:
            connection.execute(update(trash).where(trash.c.key.in_(folders)).values(due=Now()))
        empty_trash(store)


def share(connection: Connection, owner: str, holder: str, digest: str) -> str | None:
    """The key of the owner's blob with this digest, which `holder` now refers to."""
    key: str | None = connection.scalar(
        select(blobs.c.key).where(blobs.c.owner == owner, blobs.c.digest == digest)
    )
    held = exists().where(blob_references.c.holder == holder, blob_references.c.key == key)
    if key and not connection.scalar(select(held)):
        connection.execute(insert(blob_references).values(holder=holder, key=key))
    return key


def keep(connection: Connection, owner: str, holder: str, digest: str, key: str) -> str:
    """Keep a blob saved in a new folder, unless the owner has its like. Returns the key to use."""
    if known := share(connection, owner, holder, digest):
        return known
    if not rescue(connection, _folder(key)):
        raise TimeoutError(f"{key} took so long to write that it was removed as abandoned.")
    connection.execute(insert(blobs).values(key=key, owner=owner, digest=digest))
    connection.execute(insert(blob_references).values(holder=holder, key=key))
    return key


def release(connection: Connection, holder: str) -> None:
    references = blob_references.c
    held = connection.scalars(
        delete(blob_references).where(references.holder == holder).returning(references.key)
    ).all()
    unused = delete(blobs).where(
        blobs.c.key.in_(held), ~exists().where(references.key == blobs.c.key)
    )
    for key in connection.scalars(unused.returning(blobs.c.key)).all():
        discard(connection, _folder(key))


def _folder(key: str) -> str:
    return key.rpartition("/")[0]
