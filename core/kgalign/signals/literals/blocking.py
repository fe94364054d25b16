"""Each row's likest rows in the other graph, found through its rarest grams in linear time."""

import numpy as np

from kgalign.arrays import Floats, Indices, Offsets
from kgalign.compute import kernel
from kgalign.signals.literals.grams import MOST_GRAMS, Vectors
from kgalign.sorting import insert
from kgalign.threads import in_parallel, shares

BUDGET = 400
"""Index entries that one query may visit."""


@kernel
def _invert(vectors: Vectors, rows: Indices, index: Vectors) -> None:
    """Counts are kept two places on, so that placing the entries leaves each start in its own."""
    for row in rows:
        for gram in vectors.gram[vectors.start[row] : vectors.start[row + 1]]:
            index.start[gram + 2] += 1
    for place in range(1, len(index.start)):
        index.start[place] += index.start[place - 1]
    for row in rows:
        for at in range(vectors.start[row], vectors.start[row + 1]):
            entry = index.start[vectors.gram[at] + 1]
            index.gram[entry], index.weight[entry] = row, vectors.weight[at]
            index.start[vectors.gram[at] + 1] += 1


@kernel
def _search(
    vectors: Vectors,
    index: Vectors,
    queries: Indices,
    best: Indices,
    top: Floats,
    sizes: Offsets,
    total: Floats,
    touched: Indices,
) -> None:
    """`index` has a row for each gram, which lists the rows that have it."""
    for query in range(len(queries)):
        first, last = vectors.start[queries[query]], vectors.start[queries[query] + 1]
        for at in range(first, last):
            sizes[at - first] = index.start[vectors.gram[at] + 1] - index.start[vectors.gram[at]]
        longest = too_long = BUDGET
        while True:
            visits = 0
            for size in sizes[: last - first]:
                visits += size * (size <= longest)
            if visits <= BUDGET:
                break
            longest, too_long = longest * 2 // 3, longest
        count, spare = 0, BUDGET - visits
        for at in range(first, last):
            # Where many grams are equally common, none passes, and a few of the rarest must do.
            extra = longest < sizes[at - first] <= min(spare, too_long)
            spare -= extra * sizes[at - first]
            if extra or sizes[at - first] <= longest:
                begin = index.start[vectors.gram[at]]
                for entry in range(begin, begin + sizes[at - first]):
                    row = index.gram[entry]
                    touched[count] = row
                    count += total[row] == 0
                    total[row] += vectors.weight[at] * index.weight[entry]
        top[:] = 0
        for row in touched[:count]:
            insert(top, best[query], total[row], row)
            total[row] = 0


def likest(vectors: Vectors, queries: Indices, among: Indices, keep: int) -> Indices:
    """(queries, keep) rows of `among`, padded with -1."""
    entries = int(np.diff(vectors.start)[among].sum())
    start = np.zeros(int(vectors.gram.max(initial=0)) + 3, np.int64)
    index = Vectors(start, np.empty(entries, np.int32), np.empty(entries, np.float32))
    _invert(vectors, among, index)
    best = np.full((len(queries), keep), -1, np.int32)

    def work(share: tuple[int, int]) -> None:
        rows = slice(*share)
        scratch = np.empty(keep, np.float32), np.empty(MOST_GRAMS, np.int64)
        totals = np.zeros(len(vectors.start), np.float32), np.empty(BUDGET + 1, np.int32)
        _search(vectors, index, queries[rows], best[rows], *scratch, *totals)

    in_parallel(work, shares(len(queries)))
    return best
