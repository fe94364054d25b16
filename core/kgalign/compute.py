"""Compiled kernels. They release the GIL, so that `threads` can run them side by side."""

import logging
import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
Scalar = TypeVar("Scalar", bound=np.generic)

ZERO, HALF, ONE = np.float32(0), np.float32(0.5), np.float32(1)
"""In a kernel, a Python number would turn single precision into double."""
# Everything in fastmath but the promise that there are no infinities.
_FAST = {"nsz", "arcp", "contract", "afn", "reassoc"}


class _CompilingNotice(event.Listener):  # type: ignore[misc]
    """Says once why this run is slow."""

    said = followed_up = False

    def on_start(self, compiling: event.Event) -> None:
        if not self.said and compiling.data["dispatcher"].__module__.startswith("kgalign"):
            self.said = True
            logging.getLogger("kgalign").warning(
                "Compiling kgalign's kernels. This happens once, and later runs start at once."
            )

    def on_end(self, compiling: event.Event) -> None:
        pass


_notice = _CompilingNotice()
event.register("numba:compile", _notice)


def first_compiled() -> bool:
    """True once, if a kernel had to be compiled: the caller then sees to all the others."""
    due = _notice.said and not _notice.followed_up
    _notice.followed_up |= due
    return due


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


def aligned_zeros(shape: tuple[int, ...], dtype: type[Scalar]) -> NDArray[Scalar]:
    """Beginning at a cache line. A vector that straddles two takes twice as long to load."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.zeros(size + 64, np.uint8)
    return room[-room.ctypes.data % 64 :][:size].view(dtype).reshape(shape)
