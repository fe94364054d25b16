"""Compiled kernels and the threads that run them.

Kernels release the GIL and run on plain threads. Unlike OpenMP's, these survive a fork and do not
compete with torch's. No result depends on how many there are.
"""

import logging
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")

THREADS: int = numba.config.NUMBA_NUM_THREADS
ZERO, HALF, ONE = np.float32(0), np.float32(0.5), np.float32(1)
"""In a kernel, a Python number would turn single precision into double."""
# Everything in fastmath but the promise that there are no infinities.
_FAST = {"nsz", "arcp", "contract", "afn", "reassoc"}


class _CompilingNotice(event.Listener):  # type: ignore[misc]
    """Says once why this run is slow."""

    said = False

    def on_start(self, compiling: event.Event) -> None:
        if not self.said and compiling.data["dispatcher"].__module__.startswith("kgalign"):
            self.said = True
            logging.getLogger("kgalign").warning(
                "Compiling kgalign's kernels. This happens once, and later runs start at once."
            )

    def on_end(self, compiling: event.Event) -> None:
        pass


event.register("numba:compile", _CompilingNotice())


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
