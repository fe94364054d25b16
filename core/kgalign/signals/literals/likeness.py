"""How alike two nodes read, by their names or by all their text, and who reads more alike."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgalign.arrays import Flags, Floats, Indices
from kgalign.compute import inline, kernel
from kgalign.signals.literals.grams import Vectors
from kgalign.signals.literals.overlap import Noted, fetch_ahead, nothing_noted, overlap
from kgalign.threads import in_parallel, shares

LIKENESS_FEATURES = (
    "compared",
    "likeness",
    "source_covered",
    "target_covered",
    "source_margin",
    "target_margin",
    "source_namesakes",
    "target_namesakes",
    "usual",
    "source_crowding",
    "target_crowding",
    "lookalike",
)
LEVELS = 64


class Likeness(NamedTuple):
    """Rows are the source's nodes and then the target's."""

    vectors: Vectors
    meanings: NDArray[np.int8]
    """(rows, width) dense vectors of length about MEANING_LENGTH. The width may be 0."""
    best: Floats
    """(rows,) the likeness of the likest node of the other graph."""
    second: Floats
    namesakes: Floats
    """(rows,) how many nodes of the other graph all but tie for likest."""
    crowding: Floats
    """(rows,) the mean likeness of the third to the sixth likest."""
    least: Floats
    """(rows,) a node that is at least so alike is one of the row's lookalikes."""


MEANING_LENGTH = 400


@inline
def _measure(
    view: Likeness, left: int, right: int, noted: Noted
) -> tuple[np.float32, np.float32, np.float32]:
    cosine, left_covered, right_covered = overlap(view.vectors, left, right, noted)
    if view.meanings.shape[1]:
        product = np.int32(0)
        for i in range(view.meanings.shape[1]):
            product = np.int32(
                product + np.int32(view.meanings[left, i]) * np.int32(view.meanings[right, i])
            )
        meaning, half = np.float32(min(max(product / MEANING_LENGTH**2, 0), 1)), np.float32(0.5)
        return (
            half * (cosine + meaning),
            half * (left_covered + meaning),
            half * (right_covered + meaning),
        )
    return cosine, left_covered, right_covered


@kernel
def _measure_all(view: Likeness, left: Indices, right: Indices, noted: Noted, out: Floats) -> None:
    for pair in range(len(out)):
        fetch_ahead(view.vectors, right, pair, 0)
        out[pair] = _measure(view, left[pair], right[pair], noted)[0]


def measure(view: Likeness, left: Indices, right: Indices) -> Floats:
    out = np.empty(len(left), np.float32)

    def work(share: tuple[int, int]) -> None:
        rows = slice(*share)
        _measure_all(view, left[rows], right[rows], nothing_noted(), out[rows])

    in_parallel(work, shares(len(out)))
    return out


@kernel
def compare_texts(
    view: Likeness,
    usual: Floats,
    sources: Indices,
    targets: Indices,
    shift: int,
    noted: Noted,
    features: Floats,
) -> None:
    """Write LIKENESS_FEATURES. `usual` is the share of matches below each level of likeness."""
    start = view.vectors.start
    for pair in range(len(sources)):
        x, y, out = sources[pair], targets[pair] + shift, features[pair]
        out[:] = 0
        fetch_ahead(view.vectors, targets, pair, shift)
        if start[x] < start[x + 1] and start[y] < start[y + 1]:
            value, out[2], out[3] = _measure(view, x, y, noted)
            out[0], out[1] = 1, value
            for column, row in ((4, x), (5, np.int32(y))):
                rival = view.second[row] if value > view.best[row] - 1e-5 else view.best[row]
                out[column], out[column + 2] = value - rival, view.namesakes[row]
                out[column + 5] = view.crowding[row]
            out[11] = value > 0 and value >= min(view.least[x], view.least[y]) - 1e-5
            out[8] = usual[min(int(value * LEVELS), LEVELS)]


def present(view: Likeness) -> Flags:
    return np.diff(view.vectors.start) > 0


def usual_likeness(view: Likeness, left: Indices, right: Indices) -> tuple[Floats, Floats]:
    """From matched rows: the share below each of LEVELS + 1 levels, and two quantiles."""
    has = present(view)
    both = has[left] & has[right]
    # A few imagined matches of every likeness keep a small sample from ruling any out.
    values = np.concatenate([measure(view, left[both], right[both]), np.linspace(0.2, 1, 5)])
    counts = np.bincount(np.minimum(values * LEVELS, LEVELS - 1).astype(np.int32), minlength=LEVELS)
    below = np.append(counts.cumsum(), len(values)) / len(values)
    return below.astype(np.float32), (np.quantile(values, [0.1, 0.5]) * both.any()).astype(
        np.float32
    )
