"""Candidates for a node x: the nodes y at the end of paths x - a ≈ b - y."""

from typing import NamedTuple

import numpy as np

from kgalign.arrays import Floats, Indices
from kgalign.compute import in_parallel, kernel, shares
from kgalign.signals.structure.agreement import DOUBT, Agreement, slot
from kgalign.signals.structure.layout import Layout
from kgalign.signals.structure.matches import Matches
from kgalign.sorting import insert

CROWD = 150
"""A fact that is true of more available nodes than this proposes none of them."""
MOST_GROUPS = 400
"""Groups of one neighbour that a node looks through, which keeps the work linear."""


class Available(NamedTuple):
    """A Layout's groups, cut down to the members that may be proposed."""

    group_start: Indices
    relation: Indices
    size: Floats
    """(groups,) before the cut."""
    member_start: Indices
    member: Indices


@kernel
def _cut(graph: Layout, mass: Floats, appeal: Floats, kept: Available) -> None:
    groups, members = 0, 0
    for node in range(len(graph.degree)):
        for group in range(graph.group_start[node], graph.group_start[node + 1]):
            if mass[node] == 0 or groups - kept.group_start[node] == MOST_GROUPS:
                break
            first, last = graph.member_start[group], graph.member_start[group + 1]
            end = members
            for member in graph.member[first:last]:
                kept.member[end] = member
                end += appeal[member] > 0
            if 0 < end - members <= CROWD:
                kept.relation[groups], kept.size[groups] = graph.group_relation[group], last - first
                groups, members = groups + 1, end
                kept.member_start[groups] = members
        kept.group_start[node + 1] = groups


def available(graph: Layout, found: Matches, appeal: Floats) -> Available:
    groups = len(graph.group_relation)
    kept = Available(
        np.zeros(len(graph.degree) + 1, np.int32),
        np.empty(groups, np.int32),
        np.empty(groups, np.float32),
        np.zeros(groups + 1, np.int32),
        np.empty(len(graph.member) + 1, np.int32),
    )
    _cut(graph, found.mass, appeal, kept)
    return kept


@kernel
def _propose(
    graph: Layout,
    found: Matches,
    other: Available,
    appeal: Floats,
    table: Agreement,
    from_source: bool,
    queries: Indices,
    best: Indices,
    top: Floats,
    total: Floats,
    touched: Indices,
) -> None:
    for query in range(len(queries)):
        x, count = queries[query], 0
        for edge in range(graph.start[x], graph.start[x + 1]):
            a = graph.neighbour[edge]
            for row in range(found.start[a], found.start[a + 1]):
                b, belief = found.partner[row], found.belief[row]
                for group in range(other.group_start[b], other.group_start[b + 1]):
                    first, last = other.member_start[group], other.member_start[group + 1]
                    if last - first > CROWD * belief:
                        continue
                    fit = np.float32(0)
                    for arc in range(graph.arc_start[edge], graph.arc_start[edge + 1]):
                        s, t = graph.relation[arc], other.relation[group] ^ 1
                        if not from_source:
                            s, t = t, s
                        shared = table.together[slot(table.key, s, t)]
                        seen = (table.source_seen[s] + DOUBT) * (table.target_seen[t] + DOUBT)
                        strength = shared * shared / seen + np.float32(1e-4)
                        fit = max(fit, strength / graph.fan[arc])
                    weight = belief * np.sqrt(np.sqrt(np.sqrt(fit / other.size[group])))
                    for y in other.member[first:last]:
                        touched[count] = y
                        count += total[y] == 0
                        total[y] += weight
        top[:] = 0
        for y in touched[:count]:
            insert(top, best[query], total[y] * appeal[y], y)
            total[y] = 0


def propose(
    graph: Layout,
    found: Matches,
    other: Available,
    appeal: Floats,
    table: Agreement,
    queries: Indices,
    keep: int,
    *,
    from_source: bool,
) -> Indices:
    """(queries, keep) each query's best candidates, padded with -1.

    `appeal` weights the other graph's nodes, and is what `other` was cut down by.
    """
    best = np.full((len(queries), keep), -1, np.int32)

    def work(share: tuple[int, int]) -> None:
        rows = slice(*share)
        total, touched = np.zeros(len(appeal), np.float32), np.empty(len(appeal) + 1, np.int32)
        scratch = np.empty(keep, np.float32), total, touched
        _propose(
            graph, found, other, appeal, table, from_source, queries[rows], best[rows], *scratch
        )

    in_parallel(work, shares(len(queries)))
    return best
