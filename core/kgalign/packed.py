"""Rows of small numbers packed into one 64-bit key each, which sorts far quicker than they do."""

import numpy as np

from kgalign.arrays import Indices, Offsets


def pair_keys(source: Indices, target: Indices) -> Offsets:
    keys = source.astype(np.int64) << 32
    return keys | target


def unpaired(keys: Offsets) -> tuple[Indices, Indices]:
    """The inverse of `pair_keys`."""
    source = np.right_shift(keys, 32, out=np.empty(len(keys), np.int32), casting="unsafe")
    return source, keys.astype(np.int32)


def distinct(keys: Offsets) -> Offsets:
    """Sorted, without repeats. The argument is sorted too."""
    keys.sort()
    new = np.ones(len(keys), np.bool_)
    np.not_equal(keys[1:], keys[:-1], out=new[1:])
    return keys if new.all() else keys[new]


def distinct_rows(*columns: Indices) -> Indices:
    """(columns, rows) sorted by the first column, then the second and so on, without repeats."""
    bits = [int(column.max(initial=0)).bit_length() for column in columns]
    if sum(bits) > 63:
        rows = np.stack(columns).take(np.lexsort(columns[::-1]), axis=1)
        return rows.compress(np.diff(rows, prepend=-1).any(axis=0), axis=1)
    keys = columns[0].astype(np.int64)
    for column, width in zip(columns[1:], bits[1:], strict=True):
        keys <<= width
        keys |= column
    keys = distinct(keys)
    rows = np.empty((len(columns), len(keys)), np.int32)
    for column, width in zip(rows[::-1], bits[::-1], strict=True):
        np.bitwise_and(keys, (1 << width) - 1, out=column, casting="unsafe")
        keys >>= width
    return rows


def run_starts(*columns: Indices | Offsets) -> Indices:
    """The first row of each run of equal rows."""
    new = np.zeros(len(columns[0]), np.bool_)
    new[:1] = True
    for column in columns:
        new[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(new).astype(np.int32)
