"""How far two rows of grams overlap.

One row is compared with many in turn, so its grams are noted in a small hash table, in which the
others' are looked up. That is several times quicker than merging two sorted lists.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgalign.arrays import Floats, Indices
from kgalign.compute import ZERO, inline, kernel
from kgalign.prefetch import prefetch
from kgalign.signals.literals.grams import MOST_GRAMS, SLOTS, Vectors
from kgalign.threads import in_parallel, shares


class Noted(NamedTuple):
    """One thread's working space for one set of vectors."""

    row: Indices
    """(1,) the row whose grams are in the table, or -1."""
    place: NDArray[np.uint16]
    """By hash, one more than a gram's place in that row, or 0."""


def nothing_noted() -> Noted:
    return Noted(np.full(1, -1, np.int32), np.zeros(SLOTS + MOST_GRAMS, np.uint16))


@inline
def _note(vectors: Vectors, row: int, noted: Noted) -> None:
    if noted.row[0] >= 0:
        for gram in vectors.gram[vectors.start[noted.row[0]] : vectors.start[noted.row[0] + 1]]:
            slot = gram >> 2 & SLOTS - 1
            while noted.place[slot]:
                noted.place[slot] = 0
                slot += 1
    noted.row[0] = row
    for place, gram in enumerate(vectors.gram[vectors.start[row] : vectors.start[row + 1]]):
        slot = gram >> 2 & SLOTS - 1
        while noted.place[slot]:
            slot += 1
        noted.place[slot] = place + 1


@inline
def overlap(
    vectors: Vectors, left: int, right: int, noted: Noted
) -> tuple[np.float32, np.float32, np.float32]:
    """The cosine of two rows, and the share of each that the other covers."""
    if noted.row[0] != left:
        _note(vectors, left, noted)
    cosine = left_covered = right_covered = ZERO
    before, first = vectors.start[left] - 1, vectors.start[right]
    for place, gram in enumerate(vectors.gram[first : vectors.start[right + 1]]):
        slot = gram >> 2 & SLOTS - 1
        while noted.place[slot]:
            if vectors.gram[before + noted.place[slot]] == gram:
                u, v = vectors.weight[before + noted.place[slot]], vectors.weight[first + place]
                cosine += u * v
                left_covered += u * u
                right_covered += v * v
                break
            slot += 1
    return cosine, left_covered, right_covered


@inline
def fetch_ahead(vectors: Vectors, rows: Indices, at: int, shift: int) -> None:
    """Start loading what `overlap` will soon want of the rows after `rows[at]`."""
    prefetch(vectors.start, rows[min(at + 6, len(rows) - 1)] + shift)
    soon = rows[min(at + 3, len(rows) - 1)] + shift
    for entry in range(vectors.start[soon], vectors.start[soon + 1], 16):
        prefetch(vectors.gram, entry)
        prefetch(vectors.weight, entry)


@kernel
def _overlaps(vectors: Vectors, left: Indices, right: Indices, noted: Noted, out: Floats) -> None:
    for pair in range(len(out)):
        out[pair, 0], out[pair, 1], out[pair, 2] = overlap(vectors, left[pair], right[pair], noted)


def overlaps(vectors: Vectors, left: Indices, right: Indices) -> Floats:
    """(pairs, 3) what `overlap` gives for each pair of rows."""
    out = np.empty((len(left), 3), np.float32)

    def work(share: tuple[int, int]) -> None:
        rows = slice(*share)
        _overlaps(vectors, left[rows], right[rows], nothing_noted(), out[rows])

    in_parallel(work, shares(len(out)))
    return out
