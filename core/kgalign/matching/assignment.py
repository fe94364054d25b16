"""Probabilities of pairs when each node has at most one counterpart, and may have none."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kgalign.arrays import Doubles, Floats, Indices, Offsets
from kgalign.compute import kernel
from kgalign.sorting import maxima, offsets
from kgalign.task import Pairs
from kgalign.threads import in_parallel

SWEEPS = 6
"""Run to convergence, belief propagation is overconfident; the scorers are fitted for this many."""
LOG_ODDS_RANGE = (-25.0, 28.0)
LEVEL = 0.99
PARTS, LEAST_SHARED = 4, 100_000
"""More pairs than this are cut into parts for threads: always as many, so that sums round alike."""


class _Market(NamedTuple):
    start: Offsets
    """Where the pairs of some sources start, and where the last one's end."""
    target: Indices
    odds: Floats
    offer: Floats
    bid: Floats


@kernel
def _sweep(market: _Market, bids: Doubles, new_bids: Doubles) -> None:
    """Targets *offer* odds discounted by other sources' bids, and sources *bid* likewise."""
    start, target, odds, offer, bid = market
    for source in range(len(start) - 1):
        offers = 1.0
        for pair in range(start[source], start[source + 1]):
            offer[pair] = odds[pair] / (1.0 + max(bids[target[pair]] - bid[pair], 0.0))
            offers += offer[pair]
        for pair in range(start[source], start[source + 1]):
            bid[pair] = odds[pair] / max(offers - offer[pair], 1.0)
            new_bids[target[pair]] += bid[pair]


@kernel
def _agree(market: _Market, bids: Doubles, target_total: Doubles) -> None:
    """Offers become the geometric mean of the two sides' views, summing to 1 at most by source."""
    start, target, _, offer, bid = market
    for source in range(len(start) - 1):
        offers, total = 1.0, 0.0
        for pair in range(start[source], start[source + 1]):
            offers += offer[pair]
        for pair in range(start[source], start[source + 1]):
            offer[pair] = np.sqrt(offer[pair] / offers * bid[pair] / (1 + bids[target[pair]]))
            total += offer[pair]
        for pair in range(start[source], start[source + 1]):
            offer[pair] /= max(total, 1.0)
            target_total[target[pair]] += offer[pair]


@kernel
def _bound(market: _Market, target_total: Doubles) -> None:
    for pair in range(market.start[0], market.start[-1]):
        market.offer[pair] /= max(target_total[market.target[pair]], 1.0)


def assign(pairs: Pairs, log_odds: Floats, source_nodes: int, target_nodes: int) -> Floats:
    """Belief propagation over partial matchings. Each node's probabilities sum to at most 1."""
    odds = log_odds.clip(*LOG_ODDS_RANGE).astype(np.float32, copy=False)
    np.exp(odds, out=odds)
    start = offsets(pairs.source, source_nodes)
    target, offer = np.ascontiguousarray(pairs.target, np.int32), np.empty_like(odds)
    whole = _Market(start, target, odds, offer, np.zeros_like(odds))
    count = PARTS if len(pairs) > LEAST_SHARED else 1
    cuts = start.searchsorted(np.linspace(0, len(pairs), count + 1))
    parts = [whole._replace(start=start[first : last + 1]) for first, last in pairwise(cuts)]
    own_totals = np.empty((count, target_nodes))

    def totals(step: Callable[[_Market, Doubles, Doubles], None], bids: Doubles) -> Doubles:
        def work(part: int) -> None:
            own_totals[part] = 0
            step(parts[part], bids, own_totals[part])

        in_parallel(work, range(count))
        return np.asarray(own_totals.sum(axis=0))

    bids = np.zeros(target_nodes)
    for _ in range(SWEEPS):
        bids = totals(_sweep, bids)
    target_total = totals(_agree, bids)
    in_parallel(lambda part: _bound(part, target_total), parts)
    return offer


def level_ties(pairs: Pairs, probability: Floats) -> Floats:
    """Make a node's best candidates equal where they differ by next to nothing.

    Otherwise rounding would lift one of two identical entities above one half, and match it.
    """
    rows = np.flatnonzero(probability > 0.01)
    chance = probability[rows]
    for node in (pairs.source[rows], pairs.target[rows]):
        best = maxima(node, chance, node.max(initial=0) + 1)
        tied, least = chance > LEVEL * best[node], best.copy()
        np.minimum.at(least, node[tied], chance[tied])
        chance[tied] = least[node[tied]]
    levelled = probability.copy()
    levelled[rows] = chance
    return levelled
