"""Candidates for a node x: the nodes y at the end of paths x - a ≈ b - y."""

from typing import NamedTuple

import numpy as np

from kgalign.arrays import Floats, Indices, Offsets
from kgalign.compute import inline, kernel
from kgalign.graph.adjacency import MOST_ARCS
from kgalign.sharding import Piece, sharded
from kgalign.signals.structure.agreement import DOUBT, EMPTY, Agreement, slot
from kgalign.signals.structure.layout import Layout
from kgalign.signals.structure.matches import Matches
from kgalign.signals.structure.standing import Standing
from kgalign.signals.structure.traits import TRANSLATIONS
from kgalign.sorting import insert, place_of
from kgalign.threads import in_parallel, shares

CROWD = 150
"""A fact that is true of more available nodes than this proposes none of them."""
FEW_GROUPS = 64
"""Of a neighbour with more, only those of corresponding relations are followed."""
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


class Translated(NamedTuple):
    """The other graph's relations that each directed relation stands for."""

    start: Offsets
    relation: Indices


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


class Proposing(NamedTuple):
    graph: Layout
    found: Matches
    translated: Translated
    other: Available
    table: Agreement
    query: Query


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
            if mass[node] == 0:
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
        place, agreement = slot(table.key, s, t), np.float32(1e-4)
        if table.key[place] != EMPTY:
            seen = (table.source_seen[s] + DOUBT) * (table.target_seen[t] + DOUBT)
            agreement += table.together[place] ** 2 / seen
        fit = max(fit, agreement / graph.fan[arc])
    return fit


@inline
def _groups(given: Proposing, edge: int, b: int, groups: Indices) -> int:
    """List the groups of the neighbour's partner that are to be followed, and give their number."""
    graph, other, translated = given.graph, given.other, given.translated
    first, last, count = other.group_start[b], other.group_start[b + 1], 0
    if last - first <= FEW_GROUPS:
        for group in range(first, last):
            groups[group - first] = group
        return int(last - first)
    for own in graph.relation[graph.arc_start[edge] : graph.arc_start[edge + 1]]:
        for relation in translated.relation[translated.start[own] : translated.start[own + 1]]:
            group = place_of(other.relation, first, last, relation ^ 1)
            groups[count] = group
            new = other.relation[group] == relation ^ 1
            for earlier in groups[:count]:
                new &= earlier != group
            count += new
    return count


@inline
def _walk(given: Proposing, x: int, groups: Indices, total: Floats, touched: Indices) -> int:
    """Add up the paths to each node, and list the nodes reached."""
    graph, found, other, count = given.graph, given.found, given.other, 0
    for edge in range(graph.start[x], graph.start[x + 1]):
        a = graph.neighbour[edge]
        for row in range(found.start[a], found.start[a + 1]):
            belief = found.belief[row]
            for group in groups[: _groups(given, edge, found.partner[row], groups)]:
                first, last = other.member_start[group], other.member_start[group + 1]
                if last - first > CROWD * belief:
                    continue
                relation = other.relation[group] ^ 1
                fit = _fit(graph, edge, relation, given.table, given.query.from_source)
                weight = belief * np.sqrt(np.sqrt(np.sqrt(fit / other.size[group])))
                for y in other.member[first:last]:
                    touched[count] = y
                    count += total[y] == 0
                    total[y] += weight
    return count


@kernel
def _propose(
    given: Proposing,
    groups: Indices,
    total: Floats,
    touched: Indices,
    top: Floats,
    best: Indices,
    keys: Offsets,
) -> int:
    query, written = given.query, 0
    for row in range(len(query.nodes)):
        count = _walk(given, query.nodes[row], groups, total, touched)
        scores = top[: query.keep[row] + 1]
        scores[:] = 0
        for y in touched[:count]:
            insert(scores, best, total[y] * given.other.appeal[y], y)
            total[y] = 0
        written = write_keys(query, row, scores, best, keys, written)
    return written


def proposed(given: Proposing, first: int, last: int) -> list[Piece]:
    query = given.query.part(first, last)
    nodes, most = len(given.other.appeal), int(query.keep.max(initial=0)) + 1

    def work(share: tuple[int, int]) -> Offsets:
        part = given._replace(query=query.part(*share))
        groups = np.empty(max(FEW_GROUPS, MOST_ARCS * TRANSLATIONS + 1), np.int32)
        total, touched = np.zeros(nodes, np.float32), np.empty(nodes + 1, np.int32)
        top, best = np.empty(most, np.float32), np.empty(most, np.int32)
        keys = np.empty(part.query.keep.sum(), np.int64)
        return keys[: _propose(part, groups, total, touched, top, best, keys)]

    return [(keys,) for keys in in_parallel(work, shares(len(query.nodes)))]


def propose(side: Standing, other: Available, table: Agreement, query: Query) -> list[Offsets]:
    """Each node's best candidates, as `Pairs.keys`."""
    translated = Translated(side.traits.translation_start, side.traits.translation)
    given = Proposing(side.graph, side.found, translated, other, table, query)
    return [keys for (keys,) in sharded(proposed, given, len(query.nodes), SHARD)]
