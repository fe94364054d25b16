"""The pairs believed in so far, as one side sees them."""

from typing import NamedTuple

import numpy as np

from kgalign.arrays import Flags, Floats, Indices, Offsets
from kgalign.signals.signal import KNOWN
from kgalign.sorting import offsets, sorted_order, sums

BELIEVED = np.float32(0.6)
"""Clear of one half, so that neither of two near-equal rivals is taken for the match."""


class Matches(NamedTuple):
    start: Offsets
    """(nodes + 1,) node i has rows start[i] to start[i + 1]."""
    partner: Indices
    """(rows,) nodes of the other graph."""
    belief: Floats
    """(rows,)"""
    support: Floats
    """(rows,) the total belief of the shared neighbours that the pair rests on."""
    mass: Floats
    """(nodes,) the sum of a node's beliefs."""
    best: Indices
    """(nodes,) the partner above BELIEVED, or -1."""
    certainty: Floats
    """(nodes,) that partner's belief, or 0."""
    known: Flags
    """(nodes,) seeds."""


def matches(own: Indices, other: Indices, belief: Floats, support: Floats, nodes: int) -> Matches:
    order = sorted_order(own)
    best, certainty = np.full(nodes, -1, np.int32), np.zeros(nodes, np.float32)
    sure = np.flatnonzero(belief > BELIEVED)
    best[own[sure]], certainty[own[sure]] = other[sure], belief[sure]
    mass = sums(own, belief, nodes).clip(max=1)
    rows = other.take(order), belief.take(order), support.take(order)
    known = np.zeros(nodes, np.bool_)
    known[own[support >= KNOWN]] = True
    return Matches(offsets(own, nodes), *rows, mass, best, certainty, known)
