"""An order of nodes in which neighbours lie close together, so that kernels find them in the cache.

Nodes gather into communities, and those into larger ones, as in the Louvain method. The order
lists each community in one piece.
"""

import numpy as np

from kgalign.arrays import Indices, Offsets
from kgalign.compute import kernel
from kgalign.packed import distinct_rows, run_starts
from kgalign.sorting import offsets, sorted_order

LEVELS = 5


@kernel
def _join(
    start: Offsets,
    neighbour: Indices,
    order: Indices,
    bounds: Indices,
    label: Indices,
    volume: Offsets,
    tally: Indices,
    met: Indices,
) -> None:
    """Each run of the order takes the label that it has most edges to, beyond what chance gives.

    `volume` counts each label's edge ends. `tally` is all zero before and after.
    """
    for run in range(len(bounds) - 1):
        members = order[bounds[run] : bounds[run + 1]]
        own, count, ends = label[members[0]], 0, 0
        for node in members:
            label[node] = len(label)
        for node in members:
            ends += start[node + 1] - start[node]
            for other in neighbour[start[node] : start[node + 1]]:
                met[count] = label[other]
                count += tally[label[other]] == 0
                tally[label[other]] += 1
        volume[own] -= ends
        best, most = own, 0
        for each in met[:count]:
            if each < len(label):
                gain = tally[each] * len(neighbour) - ends * volume[each]
                if gain > most or (gain == most and each < best):
                    best, most = each, gain
            tally[each] = 0
        volume[best] += ends
        for node in members:
            label[node] = best


def community_order(heads: Indices, tails: Indices, nodes: int) -> Indices:
    """Ties follow the nodes' numbers, and nothing follows the order of the edges."""
    node, neighbour = distinct_rows(np.concatenate([heads, tails]), np.concatenate([tails, heads]))
    start = offsets(node, nodes)
    order, label = np.arange(nodes, dtype=np.int32), np.arange(nodes, dtype=np.int32)
    volume, scratch = np.diff(start), np.zeros((2, nodes + 2), np.int32)
    for _ in range(LEVELS):
        bounds = np.append(run_starts(label.take(order)), np.int32(nodes))
        _join(start, neighbour, order, bounds, label, volume, *scratch)
        order = order.take(sorted_order(label.take(order)))
    return order
