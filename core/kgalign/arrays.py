"""Names for the array types that cross module borders, and samples of arrays."""

from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Indices: TypeAlias = NDArray[np.int32]
Offsets: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]
Codes: TypeAlias = NDArray[np.uint8]
Hashes: TypeAlias = NDArray[np.uint64]

Array = TypeVar("Array", bound=NDArray[Any])


def thinned(rows: Array, most: int) -> Array:
    """Evenly spaced rows. Nodes are ordered by community, so the first would be no fair sample."""
    return cast(Array, rows[:: max(1, -(-len(rows) // most))].copy())
