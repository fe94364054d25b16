"""Candidates for a node x: the nodes y at the end of paths x - a ≈ b - y."""

from typing import NamedTuple

import numpy as np

from kgalign.arrays import Floats, Indices, Offsets
from kgalign.compute import inline, kernel
from kgalign.prefetch import prefetch
from kgalign.sharding import Piece, sharded
from kgalign.signals.structure.agreement import DOUBT, Agreement, slot
from kgalign.signals.structure.layout import Layout
from kgalign.signals.structure.matches import Matches
from kgalign.sorting import insert
from kgalign.threads import in_parallel, shares

CROWD = 150
"""A fact that is true of more available nodes than this proposes none of them."""
MOST_GROUPS = 400
"""Groups of one neighbour that a node looks through, which keeps the work linear."""
SHARD = 4096
"""The fewest nodes that are worth sending to another worker."""


class Available(NamedTuple):
    """A Layout's groups, cut down to the members that may be proposed."""

    group_start: Indices
    relation: Indices
    size: Floats
    """(groups,) before the cut."""
    member_start: Indices
    member: Indices
    appeal: Floats
    """(nodes,) a weight on each as a candidate; 0 for those cut."""


class Query(NamedTuple):
    nodes: Indices
    keep: Indices
    """How many candidates each of the nodes gets, at most."""
    from_source: bool
    split_ties: bool
    """Whether to fill the last places with some of those that tie for them.

    Before the last round that would set apart nodes that nothing tells apart, and the rounds would
    widen the gap.
    """

    def part(self, first: int, last: int) -> "Query":
        return self._replace(nodes=self.nodes[first:last], keep=self.keep[first:last])


@inline
def write_keys(
    query: Query, row: int, scores: Floats, best: Indices, keys: Offsets, written: int
) -> int:
    """Add one node's best to the keys. `scores` has one more, the best of those left out."""
    x, bar = query.nodes[row], 0 if query.split_ties else scores[-1]
    for place in range(len(scores) - 1):
        if scores[place] > bar:
            source, target = (x, best[place]) if query.from_source else (best[place], x)
            keys[written] = np.int64(source) << 32 | target
            written += 1
    return written


@kernel
def _cut(graph: Layout, mass: Floats, kept: Available) -> None:
    groups, members = 0, 0
    for node in range(len(graph.degree)):
        for group in range(graph.group_start[node], graph.group_start[node + 1]):
            if mass[node] == 0 or groups - kept.group_start[node] == MOST_GROUPS:
                break
            first, last = graph.member_start[group], graph.member_start[group + 1]
            end = members
            for member in graph.member[first:last]:
                kept.member[end] = member
                end += kept.appeal[member] > 0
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
        appeal,
    )
    _cut(graph, found.mass, kept)
    groups = kept.group_start[-1]
    return kept._replace(
        relation=kept.relation[:groups],
        size=kept.size[:groups],
        member_start=kept.member_start[: groups + 1],
        member=kept.member[: kept.member_start[groups]],
    )


@inline
def _fit(
    graph: Layout, edge: int, relation: int, table: Agreement, from_source: bool
) -> np.float32:
    """How well an edge agrees with a relation of the other graph, over the edge's fan."""
    fit = np.float32(0)
    for arc in range(graph.arc_start[edge], graph.arc_start[edge + 1]):
        s, t = (graph.relation[arc], relation) if from_source else (relation, graph.relation[arc])
        shared = table.together[slot(table.key, s, t)]
        seen = (table.source_seen[s] + DOUBT) * (table.target_seen[t] + DOUBT)
        fit = max(fit, (shared * shared / seen + np.float32(1e-4)) / graph.fan[arc])
    return fit


@inline
def _walk(
    graph: Layout,
    found: Matches,
    other: Available,
    table: Agreement,
    x: int,
    from_source: bool,
    total: Floats,
    touched: Indices,
) -> int:
    """Add up the paths to each node, and list the nodes reached."""
    count = 0
    for edge in range(graph.start[x], graph.start[x + 1]):
        a = graph.neighbour[edge]
        for row in range(found.start[a], found.start[a + 1]):
            b, belief = found.partner[row], found.belief[row]
            for group in range(other.group_start[b], other.group_start[b + 1]):
                first, last = other.member_start[group], other.member_start[group + 1]
                if last - first > CROWD * belief:
                    continue
                fit = _fit(graph, edge, other.relation[group] ^ 1, table, from_source)
                weight = belief * np.sqrt(np.sqrt(np.sqrt(fit / other.size[group])))
                for y in other.member[first:last]:
                    touched[count] = y
                    prefetch(other.appeal, y)
                    count += total[y] == 0
                    total[y] += weight
    return count


@inline
def _look_ahead(graph: Layout, found: Matches, other: Available, nodes: Indices, row: int) -> None:
    """Prefetch along the paths of the next few nodes, each a step less far than the one before."""
    for ahead in range(1, min(6, len(nodes) - row)):
        x = nodes[row + ahead]
        for a in graph.neighbour[graph.start[x] : min(graph.start[x + 1], graph.start[x] + 8)]:
            if ahead == 5:
                prefetch(found.start, a)
            elif ahead == 4:
                prefetch(found.partner, found.start[a])
                prefetch(found.belief, found.start[a])
            elif found.start[a] < found.start[a + 1]:
                b = found.partner[found.start[a]]
                if ahead == 3:
                    prefetch(other.group_start, b)
                elif ahead == 2:
                    prefetch(other.member_start, other.group_start[b])
                    prefetch(other.relation, other.group_start[b])
                    prefetch(other.size, other.group_start[b])
                else:
                    prefetch(other.member, other.member_start[other.group_start[b]])


@kernel
def _propose(
    graph: Layout,
    found: Matches,
    other: Available,
    table: Agreement,
    query: Query,
    total: Floats,
    touched: Indices,
    top: Floats,
    best: Indices,
    keys: Offsets,
) -> int:
    written = 0
    for row in range(len(query.nodes)):
        x, keep = query.nodes[row], query.keep[row]
        _look_ahead(graph, found, other, query.nodes, row)
        count = _walk(graph, found, other, table, x, query.from_source, total, touched)
        scores = top[: keep + 1]
        scores[:] = 0
        for y in touched[:count]:
            insert(scores, best, total[y] * other.appeal[y], y)
            total[y] = 0
        written = write_keys(query, row, scores, best, keys, written)
    return written


class Proposing(NamedTuple):
    graph: Layout
    found: Matches
    other: Available
    table: Agreement
    query: Query


def proposed(given: Proposing, first: int, last: int) -> list[Piece]:
    graph, found, other, table, query = given._replace(query=given.query.part(first, last))
    nodes, most = len(other.appeal), int(query.keep.max(initial=0)) + 1

    def work(share: tuple[int, int]) -> Offsets:
        part = query.part(*share)
        total, touched = np.zeros(nodes, np.float32), np.empty(nodes + 1, np.int32)
        top, best = np.empty(most, np.float32), np.empty(most, np.int32)
        keys = np.empty(part.keep.sum(), np.int64)
        return keys[: _propose(graph, found, other, table, part, total, touched, top, best, keys)]

    return [(keys,) for keys in in_parallel(work, shares(len(query.nodes)))]


def propose(
    graph: Layout, found: Matches, other: Available, table: Agreement, query: Query
) -> list[Offsets]:
    """Each node's best candidates, as `pair_keys`."""
    given = Proposing(graph, found, other, table, query)
    return [keys for (keys,) in sharded(proposed, given, len(query.nodes), SHARD)]
