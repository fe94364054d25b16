"""Named arrays in one Arrow file, which opens in constant time by mapping it into memory."""

import json
import mmap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from kgalign.store.problems import ProblemError

FORMAT = 2
"""The version of stored data that this release writes. It reads every earlier one."""


def write_arrays(path: Path, values: Mapping[str, Any]) -> None:
    """Values are NumPy arrays, Arrow arrays, or anything that JSON can hold."""
    columns, shapes, plain = {}, {}, {}
    for name, value in values.items():
        if isinstance(value, np.ndarray):
            shapes[name] = value.shape
            value = pa.array(value.ravel())
        if isinstance(value, pa.Array):
            # One row of lists, so that the arrays may differ in length.
            columns[name] = pa.LargeListArray.from_arrays([0, len(value)], value)
        else:
            plain[name] = value
    header = json.dumps({"format": FORMAT, "shapes": shapes, "plain": plain})
    batch = pa.record_batch(columns, metadata={"kgalign": header})
    with pa.OSFile(str(path), "wb") as file, pa.ipc.new_file(file, batch.schema) as writer:
        writer.write(batch)


def read_arrays(path: Path) -> dict[str, Any]:
    """Read a kind of file whose contents are the same in every format."""
    return read_versioned(path)[1]


def read_versioned(path: Path) -> tuple[int, dict[str, Any]]:
    """Give the file's format and its values. The arrays are views of the file.

    They are copy-on-write rather than read-only, for which numba would compile every kernel again.
    """
    with path.open("rb") as file:
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    whole = pa.py_buffer(mapped)
    batch = pa.ipc.open_file(whole).get_batch(0)
    header = json.loads(batch.schema.metadata[b"kgalign"])
    if header["format"] > FORMAT:
        raise ProblemError(
            409,
            f"This was stored in format {header['format']} by a newer release of kgalign. This one"
            f" reads formats up to {FORMAT}, so upgrade it.",
        )
    values = {name: batch[name].values for name in batch.schema.names}
    for name, shape in header["shapes"].items():
        array = values[name].to_numpy(zero_copy_only=False)
        # Arrow packs flags into bits, so those were copied out.
        if array.flags.writeable or not array.size:
            values[name] = np.require(array, requirements="W").reshape(shape)
        else:
            values[name] = np.ndarray(shape, array.dtype, mapped, array.ctypes.data - whole.address)
    return header["format"], values | dict(header["plain"])


def nested(prefix: str, values: Mapping[str, Any]) -> dict[str, Any]:
    return {f"{prefix}.{name}": value for name, value in values.items()}


def under(prefix: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """The inverse of `nested`."""
    start = f"{prefix}."
    return {name[len(start) :]: value for name, value in values.items() if name.startswith(start)}
