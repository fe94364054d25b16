"""Rows in each sort order, split into cells so that a filtered page is a merge of short slices."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgalign.answer import SIDES, VERDICTS
from kgalign.arrays import Codes, Floats, Indices, Offsets
from kgalign.evaluation.outcomes import OUTCOMES

CELLS = (len(SIDES), len(VERDICTS), len(OUTCOMES))
"""A cell holds the rows with one side, verdict and outcome."""


@dataclass(frozen=True, eq=False)
class Order:
    row: Indices
    """(rows,) the row at each place."""
    place: Indices
    """(rows,) the place of each row."""
    places: Indices
    """(rows,) by cell, and ascending within each."""
    start: Offsets
    """(cells + 1,) where each cell begins in `places`."""

    @classmethod
    def of(cls, rows: NDArray[Any], cell: Codes) -> "Order":
        place = np.empty(len(rows), np.int32)
        place[rows] = np.arange(len(rows), dtype=np.int32)
        sizes = np.bincount(cell, minlength=int(np.prod(CELLS)))
        places = np.argsort(cell[rows], kind="stable").astype(np.int32)
        return cls(rows.astype(np.int32), place, places, np.append(0, sizes.cumsum()))

    def between(self, cell: int, first: int, last: int) -> Indices:
        """A cell's places from `first` up to `last`. Not a copy."""
        places = self.places[self.start[cell] : self.start[cell + 1]]
        low, high = places.searchsorted(np.array([first, last], np.int32))
        return places[low:high]


def ascending(values: Floats) -> Indices:
    """A stable argsort. Floats that are not negative sort as their bits do, which is quicker."""
    bits = np.abs(values, dtype=np.float32).view(np.int32).astype(np.int64)
    return np.sort(bits << 32 | np.arange(len(values))).astype(np.int32)
