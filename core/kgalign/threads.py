"""Sharing work among plain threads, for kernels and Arrow calls that release the GIL.

Unlike OpenMP's, these survive a fork and do not compete with torch's. No result depends on how many
there are.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
THREADS = int(os.environ.get("NUMBA_NUM_THREADS") or _CORES or 1)
MOST_AHEAD = 4


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    items = list(items)
    if min(THREADS, len(items)) < 2:
        return list(map(function, items))
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(function, items))


def together(*calls: Callable[[], Any]) -> list[Any]:
    return in_parallel(lambda call: call(), calls)


def streamed(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """As `map`, with a few results made ahead of the one that is asked for."""
    if THREADS == 1:
        yield from map(function, items)
        return
    ahead = min(THREADS, MOST_AHEAD)
    with ThreadPoolExecutor(ahead) as pool:
        coming = deque[Future[Result]]()
        for item in items:
            coming.append(pool.submit(function, item))
            if len(coming) > ahead:
                yield coming.popleft().result()
        while coming:
            yield coming.popleft().result()


def shares(count: int) -> list[tuple[int, int]]:
    """Split range(count) into enough (first, last) runs to keep the threads evenly busy."""
    parts = max(1, min(4 * THREADS, count // 1024))
    return [(count * part // parts, count * (part + 1) // parts) for part in range(parts)]
