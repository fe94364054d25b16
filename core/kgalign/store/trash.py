"""Blobs to remove, listed in the database so that a crash cannot leave them behind.

Only listed keys are ever removed. Sweeping whatever the database does not know would empty the
store of a service that was started with the wrong database.
"""

import logging

from sqlalchemy import Connection, delete, insert, select

from kgalign.store.database import Now, new_id
from kgalign.store.store import Store
from kgalign.store.tables import trash

logger = logging.getLogger(__name__)


def discard(connection: Connection, key: str, after: float = 0) -> None:
    """List a folder of blobs for removal in `after` seconds."""
    connection.execute(insert(trash).values(id=new_id(), key=key, due=Now() + after))


def rescue(connection: Connection, key: str) -> bool:
    """Take a folder off the list. False if it was no longer there."""
    return connection.execute(delete(trash).where(trash.c.key == key)).rowcount > 0


def empty_trash(store: Store) -> None:
    with store.database.reading() as connection:
        due = connection.execute(select(trash).where(trash.c.due <= Now())).all()
    removed = []
    for row in due:
        try:
            store.blobs.remove(row.key)
            removed.append(row.id)
        except OSError as error:
            logger.warning("Could not remove %s, and will try again: %s", row.key, error)
    if removed:
        with store.database.writing() as connection:
            connection.execute(delete(trash).where(trash.c.id.in_(removed)))
