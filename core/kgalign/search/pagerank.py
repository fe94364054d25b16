"""WOGCL's higher-order similarity (equations 20 to 22), from sparse personalised PageRank."""

from dataclasses import dataclass

import numpy as np

from kgalign.arrays import Floats, Indices, Offsets
from kgalign.compute import kernel
from kgalign.neural.joint import JointGraph
from kgalign.sorting import insert
from kgalign.threads import in_parallel, shares

KEPT, STEPS = 32, 4


@dataclass(frozen=True, eq=False)
class PageRanks:
    """For each node of the joint graph, the seeds whose walks most often end at it."""

    seed: Indices
    """(nodes, KEPT) rows of the seeds."""
    value: Floats
    """(nodes, KEPT) π(seed, node), descending, then 0."""
    own: Indices
    """(nodes,) the row of the seed that a node is an end of, or -1."""


@kernel
def _step(
    first: int,
    last: int,
    start: Offsets,
    neighbour: Indices,
    own_seed: Indices,
    stop: float,
    old: tuple[Indices, Floats],
    new: tuple[Indices, Floats],
    total: Floats,
    touched: Indices,
) -> None:
    """π(s, v) ← α [v = s] + (1 − α) Σ π(s, u) / degree(u), over v's neighbours u."""
    for node in range(first, last):
        count = 0
        if own_seed[node] >= 0:
            total[own_seed[node]], touched[0], count = stop, own_seed[node], 1
        for other in neighbour[start[node] : start[node + 1]]:
            share = (1 - stop) / (start[other + 1] - start[other])
            for place in range(old[0].shape[1]):
                seed, passed = old[0][other, place], share * old[1][other, place]
                if passed < 1e-30:
                    break
                if total[seed] == 0:
                    touched[count] = seed
                    count += 1
                total[seed] += passed
        seeds, values = new[0][node], new[1][node]
        for seed in touched[:count]:
            insert(values, seeds, total[seed], seed)
            total[seed] = 0


def page_ranks(graph: JointGraph, seeds: Indices, stop: float) -> PageRanks:
    """Walks of up to STEPS steps from both ends of each seed, numbered as in the joint graph."""
    own_seed = np.full(graph.nodes, -1, np.int32)
    own_seed[seeds] = np.arange(len(seeds))[:, None]

    def empty() -> tuple[Indices, Floats]:
        return np.zeros((graph.nodes, KEPT), np.int32), np.zeros((graph.nodes, KEPT), np.float32)

    def advance(old: tuple[Indices, Floats]) -> tuple[Indices, Floats]:
        new = empty()

        def run(nodes: tuple[int, int]) -> None:
            scratch = np.zeros(len(seeds), np.float32), np.empty(len(seeds), np.int32)
            _step(*nodes, graph.start, graph.neighbour, own_seed, stop, old, new, *scratch)

        in_parallel(run, shares(graph.nodes))
        return new

    ranks = empty()
    for _ in range(STEPS + 1):
        ranks = advance(ranks)
    return PageRanks(*ranks, own_seed)


@kernel
def _overlap(
    source: Indices,
    target: Indices,
    seed: Indices,
    value: Floats,
    own: Indices,
    spread: Floats,
    out: Floats,
) -> None:
    for pair in range(len(source)):
        left, right, least, both = source[pair], target[pair], 0.0, 0.0
        for place in range(seed.shape[1]):
            if seed[left, place] != own[left] and seed[left, place] != own[right]:
                spread[seed[left, place]] += value[left, place]
                both += value[left, place]
        for place in range(seed.shape[1]):
            if seed[right, place] != own[left] and seed[right, place] != own[right]:
                least += min(spread[seed[right, place]], value[right, place])
                both += value[right, place]
        for place in range(seed.shape[1]):
            spread[seed[left, place]] = 0
        out[pair] = least / (both - least) if least > 0 else 0


def higher_order_similarity(ranks: PageRanks, source: Indices, target: Indices) -> Floats:
    """The mean over seeds of min(π, π′) / max(π, π′), weighted by the max; 0 to 1.

    The seeds that the two nodes belong to are left out, so that a guessed one cannot prove itself.
    """
    out, spread = np.empty(len(source), np.float32), np.zeros(ranks.own.max() + 2, np.float32)
    _overlap(source, target, ranks.seed, ranks.value, ranks.own, spread, out)
    return out
