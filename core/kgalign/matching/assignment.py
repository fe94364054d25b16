"""Probabilities of pairs when each node has at most one counterpart, and may have none."""

import numpy as np
from numpy.typing import NDArray

from kgalign.arrays import Floats, Indices, Offsets
from kgalign.compute import kernel
from kgalign.sorting import offsets
from kgalign.task import Pairs

SWEEPS = 6
"""Run to convergence, belief propagation is overconfident; the scorers are fitted for this many."""
LOG_ODDS_RANGE = (-25.0, 28.0)
LEVEL = 0.99


@kernel
def _sweep(
    start: Offsets,
    target: Indices,
    odds: Floats,
    offer: Floats,
    bid: Floats,
    bids: NDArray[np.float64],
    new_bids: NDArray[np.float64],
) -> None:
    """Targets *offer* odds discounted by other sources' bids, and sources *bid* likewise."""
    for source in range(len(start) - 1):
        offers = 1.0
        for pair in range(start[source], start[source + 1]):
            offer[pair] = odds[pair] / (1.0 + max(bids[target[pair]] - bid[pair], 0.0))
            offers += offer[pair]
        for pair in range(start[source], start[source + 1]):
            bid[pair] = odds[pair] / max(offers - offer[pair], 1.0)
            new_bids[target[pair]] += bid[pair]


@kernel
def _agree(
    start: Offsets,
    target: Indices,
    offer: Floats,
    bid: Floats,
    bids: NDArray[np.float64],
    probability: Floats,
    target_total: NDArray[np.float64],
) -> None:
    """The geometric mean of the two sides' views, scaled down wherever a node's sum passes 1."""
    for source in range(len(start) - 1):
        offers, total = 1.0, 0.0
        for pair in range(start[source], start[source + 1]):
            offers += offer[pair]
        for pair in range(start[source], start[source + 1]):
            probability[pair] = np.sqrt(offer[pair] / offers * bid[pair] / (1 + bids[target[pair]]))
            total += probability[pair]
        for pair in range(start[source], start[source + 1]):
            probability[pair] /= max(total, 1.0)
            target_total[target[pair]] += probability[pair]
    for pair in range(len(target)):
        probability[pair] /= max(target_total[target[pair]], 1.0)


def assign(pairs: Pairs, log_odds: Floats, source_nodes: int, target_nodes: int) -> Floats:
    """Belief propagation over partial matchings. Each node's probabilities sum to at most 1."""
    odds = np.exp(np.clip(log_odds, *LOG_ODDS_RANGE), dtype=np.float32)
    start, target = (
        offsets(pairs.source, source_nodes),
        np.ascontiguousarray(pairs.target, np.int32),
    )
    offer, bid, bids = np.empty_like(odds), np.zeros_like(odds), np.zeros(target_nodes)
    for _ in range(SWEEPS):
        previous, bids = bids, np.zeros(target_nodes)
        _sweep(start, target, odds, offer, bid, previous, bids)
    probability = np.empty_like(odds)
    _agree(start, target, offer, bid, bids, probability, np.zeros(target_nodes))
    return probability


def level_ties(pairs: Pairs, probability: Floats) -> Floats:
    """Make a node's best candidates equal where they differ by next to nothing.

    Otherwise rounding would lift one of two identical entities above one half, and match it.
    """
    rows = np.flatnonzero(probability > 0.01)
    chance = probability[rows]
    for node in (pairs.source[rows], pairs.target[rows]):
        best = np.zeros(node.max(initial=0) + 1, np.float32)
        np.maximum.at(best, node, chance)
        tied, least = chance > LEVEL * best[node], best.copy()
        np.minimum.at(least, node[tied], chance[tied])
        chance[tied] = least[node[tied]]
    levelled = probability.copy()
    levelled[rows] = chance
    return levelled
