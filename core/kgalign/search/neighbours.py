"""Nearest neighbours over shards of an index, merged exactly."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kgalign.arrays import Floats, Indices
from kgalign.neural.devices import choose_device
from kgalign.packed import run_starts
from kgalign.search.indexes import approximate_index, exact_index
from kgalign.search.settings import SearchSettings
from kgalign.sharding import Piece, sharded
from kgalign.sorting import sorted_order
from kgalign.task import Pairs

QUERIES = 16_384
GPU_ADVANTAGE = 80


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


class Search(NamedTuple):
    """Its steps are each block of queries in the first shard of keys, then in the second."""

    queries: Floats
    keys: Floats
    k: int
    shard_size: int
    exact: bool
    recall: float
    on_gpu: bool

    @property
    def blocks(self) -> int:
        return -(-len(self.queries) // QUERIES)

    def place(self, step: int) -> tuple[int, slice]:
        """The first key of a step's shard, and its queries."""
        shard, block = divmod(step, self.blocks)
        return shard * self.shard_size, slice(block * QUERIES, (block + 1) * QUERIES)


def searched(given: Search, first: int, last: int) -> Iterator[Piece]:
    """For each step its scores, its rows of the keys, and the recall of its index."""
    device, index, recall = choose_device("cuda" if given.on_gpu else "cpu"), None, 1.0
    for step in range(first, last):
        start, block = given.place(step)
        shard = given.keys[start : start + given.shard_size]
        k = min(given.k, len(shard))
        if index is None or not block.start:
            del index
            if given.exact:
                index = exact_index(shard, device)
            else:
                index, recall = approximate_index(shard, given.queries, k, given.recall, device)
        score, row = index.search(given.queries[block], k)
        yield np.where(row < 0, -np.inf, score), row + start, np.array([recall])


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
    on_gpu, size = device.type == "cuda", settings.shard_size
    search = Search(queries, keys, k, size, exact, settings.search_recall, on_gpu)
    steps = search.blocks * -(-len(keys) // size)
    # Other workers lend only their CPUs, and an approximate index is worth building only once.
    run = steps if on_gpu else 1 if exact else search.blocks
    for step, (score, row, found) in enumerate(sharded(searched, search, steps, run)):
        block, recall = search.place(step)[1], min(recall, float(found[0]))
        score, row = np.hstack([scores[block], score]), np.hstack([rows[block], row])
        best = np.argsort(-score, axis=1, kind="stable")[:, :k]
        scores[block], rows[block] = (np.take_along_axis(a, best, 1) for a in (score, row))
        report(step / steps)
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
