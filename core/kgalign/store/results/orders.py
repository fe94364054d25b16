"""Rows in each sort order, split into cells so that a filtered page is a merge of short slices."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kgalign.answer import SIDES, VERDICTS
from kgalign.arrays import Codes, Floats, Indices, Offsets
from kgalign.evaluation.outcomes import OUTCOMES

CELLS = (len(SIDES), len(VERDICTS), len(OUTCOMES))
"""A cell holds the rows with one side, verdict and outcome."""
LAST_KEY = 2**63 - 1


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


@dataclass(frozen=True, eq=False)
class Standing:
    """What some rows are filtered and sorted by. Each array is (rows,)."""

    row: Indices
    cell: Codes
    outcome: Codes
    probability: Floats
    dangling_probability: Floats

    @classmethod
    def of(
        cls,
        rows: Indices,
        *,
        side: ArrayLike,
        verdict: ArrayLike,
        outcome: ArrayLike,
        probability: ArrayLike,
        dangling_probability: ArrayLike,
    ) -> "Standing":
        codes = [np.asarray(each, np.uint8) for each in (side, verdict, outcome)]
        cell = np.ravel_multi_index(codes, CELLS).astype(np.uint8)
        chances = (np.asarray(each, np.float32) for each in (probability, dangling_probability))
        return cls(rows, cell, codes[2], *chances)

    def keys(self, name: str) -> Offsets:
        """Distinct numbers that ascend in the order with this name, which is not `label`."""
        chance = self.dangling_probability if name == "dangling_probability" else self.probability
        # Floats from 0 to 1 take 30 bits, and sort as those do.
        keys: Offsets = np.abs(chance).view(np.int32).astype(np.int64) << 31 | self.row
        # Outcomes are numbered from unjudged to missed, so the reverse has confident errors first.
        return (
            LAST_KEY - (self.outcome.astype(np.int64) << 61 | keys) if name == "outcome" else keys
        )

    def ascending(self, name: str) -> Indices:
        keys = np.sort(self.keys(name))
        return ((LAST_KEY - keys if name == "outcome" else keys) & 0x7FFFFFFF).astype(np.int32)
