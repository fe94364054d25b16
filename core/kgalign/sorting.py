"""Sorting and grouping rows in linear time."""

import numpy as np

from kgalign.arrays import Doubles, Floats, Indices, Offsets
from kgalign.compute import inline, kernel


@kernel
def _count(keys: Indices, start: Offsets) -> None:
    for key in keys:
        start[key + 1] += 1
    for key in range(1, len(start)):
        start[key] += start[key - 1]


@kernel
def _place(keys: Indices, rows: Indices, cursor: Offsets, placed: Indices) -> None:
    for row in rows:
        placed[cursor[keys[row]]] = row
        cursor[keys[row]] += 1


def offsets(keys: Indices, size: int) -> Offsets:
    """(size + 1,) where each key's rows start, once the rows are sorted by key."""
    start = np.zeros(size + 1, np.int64)
    _count(np.ascontiguousarray(keys, np.int32), start)
    return start


@kernel
def _add(keys: Indices, values: Floats, totals: Doubles) -> None:
    for row in range(len(keys)):
        totals[keys[row]] += values[row]


def sums(keys: Indices, values: Floats, size: int) -> Floats:
    """(size,) as `np.bincount` gives, without its two wide copies of the rows."""
    totals = np.zeros(size)
    _add(np.ascontiguousarray(keys, np.int32), np.ascontiguousarray(values, np.float32), totals)
    return totals.astype(np.float32)


@kernel
def _raise(keys: Indices, values: Floats, highest: Floats) -> None:
    for row in range(len(keys)):
        highest[keys[row]] = max(highest[keys[row]], values[row])


def maxima(keys: Indices, values: Floats, size: int, least: float = 0) -> Floats:
    """(size,) as `np.maximum.at` gives, but letting other threads run."""
    highest = np.full(size, least, np.float32)
    _raise(np.ascontiguousarray(keys, np.int32), np.ascontiguousarray(values, np.float32), highest)
    return highest


def sorted_order(*columns: Indices) -> Indices:
    """The rows, stably sorted by the first column, then the second, and so on."""
    rows = np.arange(len(columns[0]), dtype=np.int32)
    for column in reversed(columns):
        keys, placed = np.ascontiguousarray(column, np.int32), np.empty_like(rows)
        _place(keys, rows, offsets(keys, int(keys.max(initial=0)) + 1), placed)
        rows = placed
    return rows


def inverse(order: Indices) -> Indices:
    """Where each row went: `inverse(order)[order]` counts up from 0."""
    position = np.empty(len(order), np.int32)
    position[order] = np.arange(len(order), dtype=np.int32)
    return position


def ranges(first: Offsets | Indices, counts: Offsets | Indices) -> tuple[Offsets, Offsets]:
    """Runs of `counts` numbers from `first`, laid end to end: each number's run, and the number."""
    run = np.repeat(np.arange(len(counts)), counts)
    before = np.cumsum(counts, dtype=np.int64) - counts
    return run, np.arange(len(run)) + (first - before)[run]


@inline
def insert(scores: Floats, items: Indices, score: float | np.float32, item: int) -> None:
    """Put an item in a short list of the best, if it beats the last. Earlier items win ties."""
    place = len(scores) - 1
    if score > scores[place]:
        while place > 0 and scores[place - 1] < score:
            scores[place], items[place] = scores[place - 1], items[place - 1]
            place -= 1
        scores[place], items[place] = score, item


@inline
def place_of(ascending: Indices, first: int, last: int, value: int) -> int:
    """Where the value is among some rows, or else one of those rows."""
    last -= 1
    while first < last:
        middle = (first + last) // 2
        if ascending[middle] < value:
            first = middle + 1
        else:
            last = middle
    return int(first)
