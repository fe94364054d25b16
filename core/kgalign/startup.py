"""For our own processes to call first. The library leaves its host's imports alone."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(frozen=True)
class _Hider:
    package: str

    def find_spec(self, name: str, *_: object) -> None:
        if name == self.package:
            raise ModuleNotFoundError(name=name)


@contextmanager
def _hidden(package: str) -> Iterator[None]:
    """For libraries that import an optional package just to see whether it is there."""
    sys.meta_path.insert(0, finder := _Hider(package))
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


def keep_pandas_out() -> None:
    """pyarrow looks for pandas once, when it makes its first array."""
    import pyarrow as pa

    with _hidden("pandas"):
        pa.array([0])


def start_numba() -> None:
    """numba looks for SciPy's linear algebra once, before its first kernel. Ours use none."""
    with _hidden("scipy"):
        from numba.core.registry import cpu_target

        cpu_target.target_context.refresh()
