"""Features with names."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from kgalign.arrays import Floats, Indices


@lru_cache(256)
def _places(known: tuple[str, ...], wanted: tuple[str, ...]) -> Indices:
    place = {name: column for column, name in enumerate(known)}
    return np.array([place.get(name, -1) for name in wanted], np.int32)


class Features(NamedTuple):
    """A table of numbers with a name for each column. A feature that it lacks counts as 0."""

    names: tuple[str, ...]
    values: Floats
    """(rows, names)"""

    @classmethod
    def of(cls, columns: Mapping[str, Any]) -> "Features":
        """Each column is an array of the rows, or one number for them all."""
        values = np.stack(np.broadcast_arrays(*columns.values()), axis=1, dtype=np.float32)
        return cls(tuple(columns), values)

    def places(self, names: Sequence[str]) -> Indices:
        """Give the column that has each name, or -1."""
        return _places(self.names, tuple(names))

    def select(self, names: Sequence[str]) -> Floats:
        """(rows, names)"""
        places = self.places(names)
        if not self.names:
            return np.zeros((len(self.values), len(places)), np.float32)
        selected = self.values.take(places, axis=1, mode="clip")
        selected[:, places < 0] = 0
        return selected

    def rows(self, rows: Any) -> "Features":
        return Features(self.names, self.values[rows])

    def column(self, name: str) -> Floats:
        return self.select([name])[:, 0]

    def beside(self, *others: "Features") -> "Features":
        """Join the columns of tables of the same rows. A table of one row holds for every row."""
        parts = [part for part in (self, *others) if part.names]
        if len(parts) < 2:
            return parts[0] if parts else self
        shapes = ((len(self.values), len(part.names)) for part in parts)
        values = np.hstack(
            [np.broadcast_to(p.values, s) for p, s in zip(parts, shapes, strict=True)]
        )
        return Features(tuple(name for part in parts for name in part.names), values)
