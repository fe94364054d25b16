"""For our own processes to call first. The library leaves its host's imports alone."""

import sys


class _NoPandas:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


def keep_pandas_out() -> None:
    """Where pandas is installed, pyarrow imports it to make its first array, which is slow.

    It looks only once, so hide pandas for that moment. It can still be imported afterwards.
    """
    import pyarrow as pa

    sys.meta_path.insert(0, finder := _NoPandas())
    try:
        pa.array([0])
    finally:
        sys.meta_path.remove(finder)
