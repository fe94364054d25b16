"""Compiled kernels and the threads that run them.

Kernels release the GIL and run on plain threads. Unlike OpenMP's, these survive a fork and do not
compete with torch's. No result depends on how many there are.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")

THREADS: int = numba.config.NUMBA_NUM_THREADS
# Everything in fastmath but the promise that there are no infinities.
_FAST = {"nsz", "arcp", "contract", "afn", "reassoc"}


def kernel(function: Function) -> Function:
    """Compile a function that allocates nothing: its caller passes every array in.

    That spares numba its reference counts, which are atomic and so make threads wait on each other.
    """
    options = {"nogil": True, "fastmath": _FAST, "error_model": "numpy", "_nrt": False}
    return cast(Function, numba.njit(cache=True, **options)(function))


def inline(function: Function) -> Function:
    """A small function for kernels to call in their inner loops."""
    options = {"forceinline": True, "fastmath": _FAST, "error_model": "numpy", "_nrt": False}
    return cast(Function, numba.njit(**options)(function))


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(function, items))


def together(*calls: Callable[[], Any]) -> list[Any]:
    return in_parallel(lambda call: call(), calls)


def shares(count: int) -> list[tuple[int, int]]:
    """Split range(count) into enough (first, last) runs to keep the threads evenly busy."""
    parts = max(1, min(2 * THREADS, count // 1024))
    return [(count * part // parts, count * (part + 1) // parts) for part in range(parts)]
