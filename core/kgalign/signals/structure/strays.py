"""Candidates for strays: nodes that likely have a counterpart, yet found none through neighbours.

Their matched neighbours are hubs, or they have none. They are compared by their sketches with the
other graph's strays that have the translations of their rarest relations.
"""

from typing import NamedTuple

import numpy as np

from kgalign.arrays import Floats, Indices, Offsets
from kgalign.compute import HALF, ZERO, inline, kernel
from kgalign.prefetch import prefetch
from kgalign.sharding import Piece, sharded
from kgalign.signals.structure.proposals import SHARD, Query, write_keys
from kgalign.signals.structure.sketches import cosine
from kgalign.signals.structure.standing import Standing
from kgalign.signals.structure.traits import SIZE
from kgalign.sorting import insert, offsets, ranges, sorted_order
from kgalign.threads import in_parallel, shares

BUDGET = 256
"""Strays of the other graph that each is compared with."""
RAREST = 3


class Users(NamedTuple):
    """The strays that have each directed relation, from the smallest to the largest."""

    start: Offsets
    node: Indices
    size: Floats


def users(side: Standing, strays: Indices) -> Users:
    graph, size = side.graph, side.traits.node[:, SIZE]
    strays = strays[np.argsort(size[strays], kind="stable")]
    first = graph.group_start[strays]
    owner, group = ranges(first, graph.group_start[strays + 1] - first)
    relation = graph.group_relation[group]
    node = strays[owner[sorted_order(relation)]]
    return Users(offsets(relation, len(graph.users)), node, size[node])


@inline
def _resemblance(own: Standing, x: int, other: Standing, y: int) -> np.float32:
    left, right = own.sketches, other.sketches
    alike = cosine(left.kind, x, right.kind, y) + cosine(left.company, x, right.company, y)
    around = cosine(left.near, x, right.near, y) + cosine(left.far, x, right.far, y)
    return np.float32(alike + around)


@kernel
def _search(
    own: Standing,
    other: Standing,
    listed: Users,
    query: Query,
    met: Indices,
    top: Floats,
    best: Indices,
    keys: Offsets,
) -> int:
    graph, written = own.graph, 0
    for row in range(len(query.nodes)):
        x = query.nodes[row]
        rarity, relations = top[-RAREST:], best[-RAREST:]
        top[:] = 0
        for relation in graph.group_relation[graph.group_start[x] : graph.group_start[x + 1]]:
            translation = own.traits.usage.translation[relation]
            if translation >= 0 and listed.start[translation] < listed.start[translation + 1]:
                insert(rarity, relations, own.traits.usage.gain[relation], translation)
        scores, budget = top[: query.keep[row] + 1], BUDGET
        for place in range(RAREST):
            if rarity[place] == ZERO:
                break
            first, last = listed.start[relations[place]], listed.start[relations[place] + 1]
            if last - first > budget:
                middle = first + np.searchsorted(listed.size[first:last], own.traits.node[x, SIZE])
                first = min(max(first, middle - budget // 3), last - budget)
                last = first + budget
            budget -= last - first
            for at in range(first, last):
                y, soon = listed.node[at], listed.node[min(at + 8, last - 1)]
                prefetch(met, soon)
                for sketch in other.sketches:
                    prefetch(sketch, soon)
                if met[y] != x:
                    met[y] = x
                    gap = abs(own.traits.node[x, SIZE] - listed.size[at])
                    insert(scores, best, _resemblance(own, x, other, y) - HALF * gap, y)
        written = write_keys(query, row, scores, best, keys, written)
    return written


class Straying(NamedTuple):
    own: Standing
    other: Standing
    listed: Users
    query: Query


def resembled(given: Straying, first: int, last: int) -> list[Piece]:
    own, other, listed, query = given._replace(query=given.query.part(first, last))
    room = int(query.keep.max(initial=0)) + 1 + RAREST

    def work(share: tuple[int, int]) -> Piece:
        part, met = query.part(*share), np.full(len(other.graph.degree), -1, np.int32)
        top, best = np.empty(room, np.float32), np.empty(room, np.int32)
        keys = np.empty(part.keep.sum(), np.int64)
        return (keys[: _search(own, other, listed, part, met, top, best, keys)],)

    return in_parallel(work, shares(len(query.nodes)))


def resembling(own: Standing, other: Standing, listed: Users, query: Query) -> list[Offsets]:
    """As `Pairs.keys`."""
    given = Straying(own, other, listed, query)
    return [keys for (keys,) in sharded(resembled, given, len(query.nodes), SHARD)]
