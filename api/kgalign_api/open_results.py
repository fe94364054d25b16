"""The results that this process has open, each with its job's decisions laid over it."""

import asyncio
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import copy
from functools import lru_cache, partial
from typing import TypeVar

from sqlalchemy import select
from starlette.concurrency import run_in_threadpool

from kgalign.answer import Side
from kgalign.store.database import UNAVAILABLE
from kgalign.store.decisions import rulings_of
from kgalign.store.jobs import check_succeeded, newest_succeeded
from kgalign.store.problems import ProblemError
from kgalign.store.results.ids import id_hash, likely_rows
from kgalign.store.results.result import Result, open_ids
from kgalign.store.results.reviewed import ReviewedResult
from kgalign.store.rows import find
from kgalign.store.store import Store
from kgalign.store.tables import jobs
from kgalign_api.recent import Recent

OPEN_RESULTS = 256
OPEN_IDS = 20_000

Value = TypeVar("Value")


class OpenResults:
    def __init__(self, store: Store) -> None:
        self._store, self._recent, self._lock = store, Recent(), threading.Lock()
        self._open = lru_cache(OPEN_RESULTS)(partial(Result, store.blobs))
        self._open_ids = lru_cache(OPEN_IDS)(partial(open_ids, store.blobs))
        self._reviewed: OrderedDict[str, tuple[int, Result]] = OrderedDict()
        self._opened: set[str] = set()
        self._only: str | None = None

    def only(self, job: str) -> "OpenResults":
        """For the holder of a token, who must not name a second job, as a comparison does."""
        narrowed = copy(self)
        narrowed._only = job
        return narrowed

    async def of_job(self, owner: str, job: str) -> Result:
        if self._only not in (None, job):
            raise ProblemError(403, f"This token can only read job {self._only}.", part="token")
        return await self._recent.get(_retried, self._load, owner, job)

    async def having(self, owner: str, entity: str, side: Side | None) -> list[tuple[Result, int]]:
        """The entity's rows in the newest succeeded job over each pair of graphs."""
        hash_, found = id_hash(entity), []
        for job, entries in await self._recent.get(_retried, self._load_newest, owner):
            if likely_rows(entries, hash_):
                try:
                    result = await self.of_job(owner, job)
                except ProblemError:
                    continue
                found += [(result, row) for row in result.find(entity, side)]
        return found

    def close(self) -> None:
        """Unmap every file: a deleted one takes up disk until then."""
        self._opened.clear()
        self._recent.forget()
        self._open.cache_clear()
        self._open_ids.cache_clear()
        self._reviewed.clear()

    async def release_deleted(self) -> None:
        """Keep looking for open jobs that another API process has deleted."""
        while True:
            await asyncio.sleep(self._store.deployment.lease / 2)
            with suppress(*UNAVAILABLE):
                if await run_in_threadpool(self._any_deleted):
                    self.close()

    def _any_deleted(self) -> bool:
        if not (opened := self._opened.copy()):
            return False
        with self._store.database.reading() as connection:
            return not opened.issubset(connection.scalars(select(jobs.c.id)))

    def _load(self, owner: str, id_: str) -> Result:
        with self._store.database.reading() as connection:
            job = find(connection, jobs, owner, id_)
        check_succeeded(job)
        result = self._open(id_, job["attempt"])
        self._opened.add(id_)
        return self._with_decisions(result, job["revision"]) if job["revision"] else result

    def _with_decisions(self, result: Result, revision: int) -> Result:
        if (known := self._reviewed.get(result.job)) and known[0] >= revision:
            return known[1]
        with self._lock:
            known = self._reviewed.pop(result.job, None)
            if not known or known[0] < revision:
                with self._store.database.reading() as connection:
                    known = revision, ReviewedResult(result, rulings_of(connection, result))
            self._reviewed[result.job] = known
            if len(self._reviewed) > OPEN_RESULTS:
                self._reviewed.popitem(last=False)
            return known[1]

    def _load_newest(self, owner: str) -> list[tuple[str, Sequence[int]]]:
        with self._store.database.reading() as connection:
            newest = newest_succeeded(connection, owner)
        self._opened.update(job for job, _ in newest)
        return [(job, self._open_ids(job, attempt)) for job, attempt in newest]


def _retried(load: Callable[..., Value], *arguments: str) -> Value:
    try:
        return load(*arguments)
    except FileNotFoundError:
        # A job was deleted between reading its row and opening its files.
        return load(*arguments)
