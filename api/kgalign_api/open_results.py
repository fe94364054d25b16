"""The results that this process has open, so that a look-up seldom waits for the database.

What the database said is trusted for FRESH_SECONDS. Whoever changes it waits that long before
replying (`settle`), so no API process answers from before a change that a client has heard of.
"""

import asyncio
import time
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache, partial
from typing import Any, TypeVar

from starlette.concurrency import run_in_threadpool

from kgalign.answer import Side
from kgalign.store.jobs import check_succeeded, newest_succeeded
from kgalign.store.problems import ProblemError
from kgalign.store.results.ids import id_hash, likely_rows
from kgalign.store.results.result import Result, open_ids
from kgalign.store.rows import find
from kgalign.store.store import Store
from kgalign.store.tables import jobs

FRESH_SECONDS = 0.05
OPEN_RESULTS = 256
OPEN_IDS = 20_000

Value = TypeVar("Value")


async def settle(since: float | None = None) -> None:
    """Wait until every API process knows of a change made now, or at the time `since`."""
    elapsed = 0 if since is None else max(time.time() - since, 0)
    if elapsed < FRESH_SECONDS:
        await asyncio.sleep(FRESH_SECONDS - elapsed)


class OpenResults:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._open = lru_cache(OPEN_RESULTS)(partial(Result, store.blobs))
        self._open_ids = lru_cache(OPEN_IDS)(partial(open_ids, store.blobs))
        self._asked: dict[Hashable, tuple[float, asyncio.Future[Any]]] = {}

    async def of_job(self, owner: str, job: str) -> Result:
        return await self._recent(self._load, owner, job)

    async def having(self, owner: str, entity: str, side: Side | None) -> list[tuple[Result, int]]:
        """The entity's rows in the newest succeeded job over each pair of graphs."""
        hash_, found = id_hash(entity), []
        for job, entries in await self._recent(self._load_newest, owner):
            if likely_rows(entries, hash_):
                try:
                    result = await self.of_job(owner, job)
                except ProblemError:
                    continue
                found += [(result, row) for row in result.find(entity, side)]
        return found

    def close(self) -> None:
        """Unmap every file: a deleted one takes up disk until then."""
        self._asked.clear()
        self._open.cache_clear()
        self._open_ids.cache_clear()

    async def _recent(self, load: Callable[..., Value], *arguments: str) -> Value:
        now = time.monotonic()
        asked = self._asked.get(arguments)
        if asked is None or now - asked[0] > FRESH_SECONDS:
            self._asked = {k: v for k, v in self._asked.items() if now - v[0] <= FRESH_SECONDS}
            asked = now, asyncio.ensure_future(run_in_threadpool(_retried, load, *arguments))
            self._asked[arguments] = asked
        future = asked[1]
        try:
            # Other requests await this future too, so one that is cancelled must not cancel it.
            value: Value = future.result() if future.done() else await asyncio.shield(future)
        except Exception:
            self._asked.pop(arguments, None)
            raise
        return value

    def _load(self, owner: str, id_: str) -> Result:
        with self._store.database.reading() as connection:
            job = find(connection, jobs, owner, id_)
        check_succeeded(job)
        return self._open(id_, job["attempt"])

    def _load_newest(self, owner: str) -> list[tuple[str, Sequence[int]]]:
        with self._store.database.reading() as connection:
            newest = newest_succeeded(connection, owner)
        return [(job, self._open_ids(job, attempt)) for job, attempt in newest]


def _retried(load: Callable[..., Value], *arguments: str) -> Value:
    try:
        return load(*arguments)
    except FileNotFoundError:
        # A job was deleted between reading its row and opening its files.
        return load(*arguments)
