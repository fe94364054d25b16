"""Which relations correspond: how often an edge between matched nodes recurs in the other graph."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kgalign.arrays import Floats, Indices, Offsets
from kgalign.compute import inline, kernel
from kgalign.packed import unpaired
from kgalign.signals.structure.layout import Layout
from kgalign.signals.structure.matches import Matches
from kgalign.sorting import sums

EMPTY = -1
DOUBT = np.float32(2)
"""Edges that did not recur, imagined for every relation, so that one coincidence proves little."""


class Agreement(NamedTuple):
    """A sparse table of pairs of directed relations, hashed with open addressing."""

    key: Offsets
    """(a power of two,) source relation << 32 | target relation, or EMPTY."""
    together: Floats
    """(the same,) edges that have the one relation in the source and the other in the target."""
    source_seen: Floats
    """(source relations,) edges both of whose ends are matched."""
    target_seen: Floats


class Recurrence(NamedTuple):
    """One side's edges between matched nodes, and how many of them the other graph has too."""

    relation_seen: Floats
    group_seen: Floats
    group_mirrored: Floats
    edge_mirrored: Floats


@dataclass(frozen=True, eq=False)
class Correspondences:
    """The rows of an Agreement."""

    source: Indices
    target: Indices
    together: Floats
    forward: Floats
    """The share of the source relation's edges that recur as the target relation."""
    backward: Floats


@inline
def slot(key: Offsets, source_relation: int, target_relation: int) -> int:
    """Where the pair is in the table, or else the empty slot where it would go."""
    wanted = np.int64(source_relation) << 32 | target_relation
    place = (source_relation * 40503 + target_relation) * 2654435761 >> 12 & len(key) - 1
    while key[place] != wanted and key[place] != EMPTY:
        place = place + 1 & len(key) - 1
    return place


@inline
def _tally(graph: Layout, edge: int, weight: float, totals: Floats) -> None:
    for arc in range(graph.arc_start[edge], graph.arc_start[edge + 1]):
        totals[graph.near_group[arc]] += weight


@kernel
def _count(
    source: Layout,
    target: Layout,
    source_matches: Matches,
    target_matches: Matches,
    source_found: Recurrence,
    target_found: Recurrence,
    key: Offsets,
    together: Floats,
    edge_to: Offsets,
) -> bool:
    """False if the table got too full."""
    used = 0
    for x in range(len(source.degree)):
        y, certainty = source_matches.best[x], source_matches.certainty[x]
        if y < 0:
            continue
        for far in range(target.start[y], target.start[y + 1]):
            weight = certainty * target_matches.certainty[target.neighbour[far]]
            if weight > 0:
                edge_to[target.neighbour[far]] = far
                _tally(target, far, weight, target_found.group_seen)
        for edge in range(source.start[x], source.start[x + 1]):
            partner = source_matches.best[source.neighbour[edge]]
            if partner < 0:
                continue
            weight = certainty * source_matches.certainty[source.neighbour[edge]]
            _tally(source, edge, weight, source_found.group_seen)
            far = edge_to[partner]
            if not target.start[y] <= far < target.start[y + 1]:
                continue
            source_found.edge_mirrored[edge] = target_found.edge_mirrored[far] = weight
            _tally(source, edge, weight, source_found.group_mirrored)
            _tally(target, far, weight, target_found.group_mirrored)
            for arc in range(source.arc_start[edge], source.arc_start[edge + 1]):
                for far_arc in range(target.arc_start[far], target.arc_start[far + 1]):
                    own, other = source.relation[arc], target.relation[far_arc]
                    place = slot(key, own, other)
                    used += key[place] == EMPTY
                    key[place] = np.int64(own) << 32 | other
                    together[place] += weight
            if 3 * used > len(key):
                return False
    return True


def by_relation(graph: Layout, values: Floats) -> Floats:
    """Sum a value of groups over each directed relation."""
    return sums(graph.group_relation, values, len(graph.users))


def count_agreement(
    source: Layout, target: Layout, source_matches: Matches, target_matches: Matches
) -> tuple[Agreement, Recurrence, Recurrence]:
    def blank(graph: Layout) -> Recurrence:
        like = graph.users, graph.group_relation, graph.group_relation, graph.neighbour
        return Recurrence(*(np.zeros(len(rows), np.float32) for rows in like))

    slots = 1 << max(10, (12 * (len(source.users) + len(target.users))).bit_length())
    while True:
        key, together = np.full(slots, EMPTY, np.int64), np.zeros(slots, np.float32)
        found = blank(source), blank(target)
        edge_to = np.full(len(target.degree), -1, np.int64)
        if _count(source, target, source_matches, target_matches, *found, key, together, edge_to):
            for graph, own in zip((source, target), found, strict=True):
                own.relation_seen[:] = by_relation(graph, own.group_seen)
            return Agreement(key, together, found[0].relation_seen, found[1].relation_seen), *found
        slots *= 8


def correspondences(table: Agreement) -> Correspondences:
    used = np.flatnonzero(table.key != EMPTY)
    used = used[np.argsort(table.key[used])]
    source, target = unpaired(table.key[used])
    together = table.together[used]
    forward = together / (table.source_seen[source] + DOUBT)
    backward = together / (table.target_seen[target] + DOUBT)
    return Correspondences(source, target, together, forward, backward)
