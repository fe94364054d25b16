"""What the database said a moment ago, so that a look-up seldom waits for it.

It is trusted for FRESH_SECONDS. Whoever changes it waits that long before replying (`settle`), so
no API process answers from before a change that a client has heard of.
"""

import asyncio
import time
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from starlette.concurrency import run_in_threadpool

from kgalign.store.database import FRESH_SECONDS

Value = TypeVar("Value")


async def settle(since: float | None = None) -> None:
    """Wait until every API process knows of a change made now, or at the time `since`."""
    elapsed = 0 if since is None else max(time.time() - since, 0)
    if elapsed < FRESH_SECONDS:
        await asyncio.sleep(FRESH_SECONDS - elapsed)


class Recent:
    def __init__(self) -> None:
        self._asked: dict[Hashable, tuple[float, asyncio.Future[Any]]] = {}

    async def get(self, load: Callable[..., Value], *arguments: Hashable) -> Value:
        """`load(*arguments)`, called in a thread unless it was called just now."""
        now, question = time.monotonic(), (load, *arguments)
        asked = self._asked.get(question)
        if asked is None or now - asked[0] > FRESH_SECONDS:
            self._asked = {k: v for k, v in self._asked.items() if now - v[0] <= FRESH_SECONDS}
            asked = now, asyncio.ensure_future(run_in_threadpool(load, *arguments))
            self._asked[question] = asked
        future = asked[1]
        try:
            # Other requests await this future too, so one that is cancelled must not cancel it.
            value: Value = future.result() if future.done() else await asyncio.shield(future)
        except Exception:
            self._asked.pop(question, None)
            raise
        return value

    def forget(self) -> None:
        self._asked.clear()
