"""Nearest neighbours over shards of an index, merged exactly."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kgalign.arrays import Floats, Indices
from kgalign.neural.devices import choose_device
from kgalign.search.indexes import approximate_index, exact_index
from kgalign.search.settings import SearchSettings
from kgalign.sorting import run_starts, sorted_order
from kgalign.task import Pairs

QUERIES = 16_384
GPU_ADVANTAGE = 40


@dataclass(frozen=True, eq=False)
class Neighbours:
    row: Indices
    """(queries, k) rows of the keys, nearest first; -1 where an approximate index found none."""
    score: Floats
    """(queries, k) inner products."""
    recall: float
    """Of the ten nearest, measured on a sample in the worst shard; 1 for an exact search."""


@dataclass(frozen=True, eq=False)
class Similar:
    pairs: Pairs
    cosine: Floats
    """(pairs,)"""
    recall: float


def nearest(
    queries: Floats,
    keys: Floats,
    k: int,
    settings: SearchSettings,
    report: Callable[[float], None] = lambda done: None,
) -> Neighbours:
    """One shard is indexed at a time, so the device holds no more than `shard_size` keys."""
    device, k = choose_device(settings.device), min(k, len(keys))
    limit = settings.exact_search_limit * (GPU_ADVANTAGE if device.type == "cuda" else 1)
    # Building an approximate index pays only if it answers many queries.
    exact = len(keys) <= limit or len(queries) <= limit // 10
    rows = np.full((len(queries), k), -1, np.int32)
    scores, recall = np.full(rows.shape, -np.inf, np.float32), 1.0
    for first in range(0, len(keys), settings.shard_size):
        shard = keys[first : first + settings.shard_size]
        wanted = min(k, len(shard))
        if exact:
            index = exact_index(shard, device)
        else:
            index, found = approximate_index(shard, queries, wanted, settings.search_recall, device)
            recall = min(recall, found)
        for query in range(0, len(queries), QUERIES):
            block = slice(query, query + QUERIES)
            score, row = index.search(queries[block], wanted)
            score = np.hstack([scores[block], np.where(row < 0, -np.inf, score)])
            row = np.hstack([rows[block], row + first])
            best = np.argsort(-score, axis=1, kind="stable")[:, :k]
            scores[block], rows[block] = (np.take_along_axis(a, best, 1) for a in (score, row))
            report((first + len(shard) * query / len(queries)) / len(keys))
        del index
    return Neighbours(rows, scores, recall)


def similar_pairs(
    source: Floats,
    target: Floats,
    k: int,
    settings: SearchSettings,
    report: Callable[[float], None] = lambda done: None,
) -> Similar:
    """The pairs of rows in which either is among the other's k nearest."""
    forward = nearest(source, target, k, settings, lambda done: report(done / 2))
    backward = nearest(target, source, k, settings, lambda done: report(0.5 + done / 2))

    def queries(found: Neighbours) -> Indices:
        return np.repeat(np.arange(len(found.row), dtype=np.int32), found.row.shape[1])

    sources = np.concatenate([queries(forward), backward.row.ravel()])
    targets = np.concatenate([forward.row.ravel(), queries(backward)])
    cosine = np.concatenate([forward.score.ravel(), backward.score.ravel()])
    found = cosine > -np.inf
    sources, targets, cosine = sources[found], targets[found], cosine[found]
    order = sorted_order(sources, targets)
    order = order[run_starts(sources[order], targets[order])]
    recall = min(forward.recall, backward.recall)
    return Similar(Pairs(sources[order], targets[order]), cosine[order], recall)
