"""Cross-domain similarity local scaling (Conneau et al. 2018), which marks down hubs."""

import numpy as np

from kgalign.arrays import Flags, Floats, Indices
from kgalign.compute import kernel
from kgalign.sorting import insert
from kgalign.task import Pairs


@kernel
def _keep_best(node: Indices, score: Floats, best: Floats, unused: Indices) -> None:
    for pair in range(len(node)):
        insert(best[node[pair]], unused, score[pair], pair)


def best_scores(node: Indices, score: Floats, k: int) -> Floats:
    """(highest node + 1, k) each node's highest scores in order, then -inf."""
    best = np.full((node.max(initial=-1) + 1, k), -np.inf, np.float32)
    _keep_best(node, score, best, np.empty(k, np.int32))
    return best


def mean_score(best: Floats) -> Floats:
    """The mean of each row of `best_scores`."""
    known = best > -np.inf
    mean: Floats = best.sum(axis=1, where=known) / known.sum(axis=1, dtype=np.float32).clip(min=1)
    return mean


def csls(pairs: Pairs, similarity: Floats, k: int) -> Floats:
    """Twice the similarity, less each end's mean similarity to its k nearest."""
    if k == 0:
        return similarity
    source, target = (
        mean_score(best_scores(node, similarity, k))[node] for node in (pairs.source, pairs.target)
    )
    return 2 * similarity - source - target


def among_best(pairs: Pairs, score: Floats, k: int) -> Flags:
    """Flags the pairs that are among the k best of either end, ties included."""
    source, target = (
        best_scores(node, score, k)[node, -1] for node in (pairs.source, pairs.target)
    )
    flags: Flags = score >= np.minimum(source, target)
    return flags
