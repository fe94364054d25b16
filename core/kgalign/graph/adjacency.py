"""A graph's edges, listed by node."""

from typing import NamedTuple

import numpy as np

from kgalign.arrays import Indices, Offsets
from kgalign.packed import distinct_rows, run_starts
from kgalign.sorting import offsets

MOST_ARCS = 12
"""Comparing two edges takes the product of their arcs, so an edge keeps no more than this."""


class Adjacency(NamedTuple):
    """An *edge* joins a node to a neighbour; its *arcs* are the directed relations between them.

    Relation r is directed relation 2r from head to tail, and 2r + 1 from tail to head. Every edge
    is listed from both ends. Self-loops are left out. A named tuple, so that kernels can take it.
    """

    start: Offsets
    """(nodes + 1,) node i has edges start[i] to start[i + 1]."""
    neighbour: Indices
    """(edges,) ascending for each node."""
    arc_start: Indices
    """(edges + 1,) edge e has arcs arc_start[e] to arc_start[e + 1]."""
    relation: Indices
    """(arcs,) directed relations."""


def adjacency(triples: Indices, nodes: int) -> Adjacency:
    """From distinct rows of head, relation, tail."""
    head, relation, tail = triples[triples[:, 0] != triples[:, 2]].T
    node, neighbour = np.concatenate([head, tail]), np.concatenate([tail, head])
    directed = np.concatenate([2 * relation, 2 * relation + 1])
    # Both ends of an edge must list its arcs in one order, so that both keep the same ones.
    node, neighbour, directed = distinct_rows(node, neighbour, directed ^ (node > neighbour))
    directed = directed ^ (node > neighbour)
    first = run_starts(node, neighbour)
    arcs = np.diff(first, append=len(node))
    if arcs.max(initial=0) > MOST_ARCS:
        directed = directed[np.arange(len(node)) - np.repeat(first, arcs) < MOST_ARCS]
    arc_start = np.concatenate([[0], np.cumsum(np.minimum(arcs, MOST_ARCS))]).astype(np.int32)
    return Adjacency(offsets(node.take(first), nodes), neighbour.take(first), arc_start, directed)
