"""Ruling out the pairs that differ in a column which the user says must agree."""

from dataclasses import dataclass

import numpy as np

from kgalign.arrays import Flags, Indices, Offsets
from kgalign.packed import pair_keys
from kgalign.signals.literals.corpus import Corpus
from kgalign.signals.literals.records import Records
from kgalign.sorting import offsets, ranges
from kgalign.task import Pairs


def _column(records: Records, path: int, key: Indices) -> tuple[Indices, Indices]:
    """Give the nodes that have a path, ascending, and the keys of their values."""
    rows = np.flatnonzero(records.path == path)
    return (records.start.searchsorted(rows, "right") - 1).astype(np.int32), key[records.text[rows]]


@dataclass(frozen=True, eq=False)
class MustAgree:
    """A pair is allowed if its two ends share a value in the field, or if either has none."""

    source_start: Offsets
    """(source nodes + 1,)"""
    source_key: Indices
    target_has: Flags
    """(target nodes,)"""
    target_values: Offsets
    """`pair_keys` of node and key."""

    @classmethod
    def of(cls, corpus: Corpus, source_path: int, target_path: int) -> "MustAgree":
        xs, source_key = _column(corpus.source, source_path, corpus.values.key)
        ys, target_key = _column(corpus.target, target_path, corpus.values.key)
        has = np.bincount(ys, minlength=len(corpus.target.start) - 1) > 0
        return cls(
            offsets(xs, len(corpus.source.start) - 1), source_key, has, pair_keys(ys, target_key)
        )

    def allows(self, pairs: Pairs) -> Flags:
        first = self.source_start[pairs.source]
        counts = self.source_start[pairs.source + 1] - first
        pair, row = ranges(first, counts)
        shared = np.isin(pair_keys(pairs.target[pair], self.source_key[row]), self.target_values)
        agrees = np.bincount(pair[shared], minlength=len(pairs)) > 0
        allowed: Flags = agrees | (counts == 0) | ~self.target_has[pairs.target]
        return allowed
