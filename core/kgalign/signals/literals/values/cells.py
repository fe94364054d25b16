"""The distinct values of each column, which is what a value's type is judged from."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.arrays import Doubles, Flags, Indices, Offsets
from kgalign.graph.text import flags


@dataclass(frozen=True, eq=False)
class Cells:
    """A cell is one distinct text of one column. A column is an attribute of either graph."""

    column: Indices
    """(cells,)"""
    written: pa.Array
    """(cells,) in lower case, and trimmed."""
    count: Indices
    """(cells,) how many nodes have it."""

    def __len__(self) -> int:
        return len(self.column)

    def matching(self, pattern: str, among: Offsets | None = None) -> Offsets:
        """The numbers of the cells that a regular expression matches."""
        texts = self.written if among is None else self.written.take(among)
        found = np.flatnonzero(flags(pc.match_substring_regex(texts, pattern)))
        return found if among is None else among[found]

    def column_sum(self, cells: Offsets, values: Flags | Doubles | None = None) -> Doubles:
        """For each of some cells, the sum of `values` over those of them in its column."""
        column = self.column[cells]
        return np.bincount(column, values).astype(np.float64)[column]

    def column_share(self, cells: Offsets, values: Flags | None = None) -> Doubles:
        """For each of some cells, the share of its whole column that they make up."""
        share: Doubles = (
            self.column_sum(cells, values) / np.bincount(self.column)[self.column[cells]]
        )
        return share


def numeric(texts: pa.Array) -> Doubles:
    """Parse texts that are plain numbers. An empty text gives NaN."""
    present = pc.if_else(pc.equal(pc.binary_length(texts), 0), None, texts)
    values: Doubles = present.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    return values
