"""Dropping this machine's copies of remote blobs once their jobs and graphs are gone."""

from sqlalchemy import select

from kgalign.store.keys import job_folder, shards_folder
from kgalign.store.store import Store
from kgalign.store.tables import blobs, jobs, queue, trash


def trim_cache(store: Store) -> None:
    # A folder is in the database before it is written, so the folders are listed first.
    if not (cached := store.blobs.cached("jobs/*", "shared/*", "jobs/*/*/shards")):
        return
    with store.database.reading() as connection:
        # An upload moves from the trash to the blobs, so they are read in that order.
        known = {key for key in connection.scalars(select(trash.c.key)) if key.startswith("shared")}
        known |= {key.rpartition("/")[0] for key in connection.scalars(select(blobs.c.key))}
        with_files = select(jobs.c.id).where(jobs.c.state.not_in(["failed", "cancelled"]))
        known |= set(map(job_folder, connection.scalars(with_files)))
        running = select(queue.c.id, queue.c.attempt).where(queue.c.leased_until.is_not(None))
        known |= {shards_folder(*row) for row in connection.execute(running)}
    for key in cached:
        if key not in known or store.blobs.is_stale(key):
            store.blobs.uncache(key)
