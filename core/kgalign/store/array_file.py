"""Named arrays in one Arrow file, which opens in constant time by mapping it into memory."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

FORMAT = 1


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
    """The arrays are read-only views of the file."""
    with pa.memory_map(str(path)) as file:
        batch = pa.ipc.open_file(file).get_batch(0)
    header = json.loads(batch.schema.metadata[b"kgalign"])
    values = {name: batch[name].values for name in batch.schema.names}
    for name, shape in header["shapes"].items():
        values[name] = values[name].to_numpy(zero_copy_only=False).reshape(shape)
    return values | dict(header["plain"])


def nested(prefix: str, values: Mapping[str, Any]) -> dict[str, Any]:
    return {f"{prefix}.{name}": value for name, value in values.items()}


def under(prefix: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """The inverse of `nested`."""
    start = f"{prefix}."
    return {name[len(start) :]: value for name, value in values.items() if name.startswith(start)}
