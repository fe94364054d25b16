"""Pairs of ids that name the same thing."""

from dataclasses import dataclass

import pyarrow as pa


@dataclass(frozen=True, eq=False)
class Links:
    source: pa.Array
    """(links,) ids in the source graph, as `large_string`."""
    target: pa.Array
    """(links,) ids in the target graph."""

    def __len__(self) -> int:
        return len(self.source)
