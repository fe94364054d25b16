"""Short random vectors whose cosines say how alike two nodes' wider surroundings are.

Each target node has a random tag, which its partners share. Sums of tags then estimate overlaps
that would be too dear to count: of nodes two steps away, and of the users of a node's relations.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kgalign.arrays import Floats, Indices
from kgalign.compute import aligned_zeros, inline, kernel
from kgalign.graph.hashing import mix
from kgalign.prefetch import prefetch
from kgalign.signals.structure.layout import Layout
from kgalign.signals.structure.matches import Matches

Vectors: TypeAlias = NDArray[np.int8]
WIDTH = 64
LENGTH = np.float32(32 * WIDTH**0.5)
"""A unit vector is stored at this length, so that its entries fit a byte to four deviations."""


class Sketches(NamedTuple):
    """Each is (nodes, WIDTH)."""

    near: Vectors
    """Matched neighbours."""
    far: Vectors
    """Matched nodes two steps away."""
    kind: Vectors
    """Matched nodes that use the same relations."""
    company: Vectors
    """The kinds of the neighbours, the unmatched ones above all."""


def random_tags(graph: Layout, random_seed: int) -> Vectors:
    """Drawn by a hash of the neighbours, so that nodes which nothing tells apart get the same."""
    draws = np.random.default_rng(random_seed).integers(
        2**64, size=len(graph.degree), dtype=np.uint64
    )
    arcs = mix(
        draws.take(graph.member)
        + np.repeat(graph.group_relation, np.diff(graph.member_start)).astype(np.uint64)
    )
    totals = np.concatenate([np.zeros(1, np.uint64), arcs.cumsum()])
    words = mix(
        np.diff(totals[graph.arc_start[graph.start]])[:, None]
        + np.arange(WIDTH // 64, dtype=np.uint64)
    )
    return np.unpackbits(words.view(np.uint8), axis=1).view(np.int8) * np.int8(2) - np.int8(1)


@inline
def _add(total: Floats, vectors: Vectors, row: int | np.int32, weight: float) -> None:
    for i in range(WIDTH):
        total[i] += np.float32(weight) * np.float32(vectors[row, i])


@inline
def _coming(index: Indices, at: int, vectors: Vectors, weight: Floats) -> np.int32:
    """index[at], having asked for the data of a row that comes soon after."""
    soon = index[min(at + 16, len(index) - 1)]
    prefetch(vectors, soon)
    prefetch(weight, soon)
    row: np.int32 = index[at]
    return row


@inline
def _store(total: Floats, vectors: Vectors, row: int) -> np.float32:
    """Store the total as a unit vector and clear it. Gives the factor that it was scaled by."""
    square = np.float32(0)
    for i in range(WIDTH):
        square += total[i] * total[i]
    factor = LENGTH / np.sqrt(square) if square > 1 else np.float32(0)
    for i in range(WIDTH):
        vectors[row, i] = np.int32(min(max(total[i] * factor, np.float32(-127)), np.float32(127)))
        total[i] = 0
    return factor


@inline
def cosine(left: Vectors, x: int, right: Vectors, y: int) -> np.float32:
    product = np.int32(0)
    for i in range(WIDTH):
        product = np.int32(product + np.int32(left[x, i]) * np.int32(right[y, i]))
    return np.float32(product) / (LENGTH * LENGTH)


@kernel
def _tag(found: Matches, tags: Vectors, is_source: bool, total: Floats, own: Vectors) -> None:
    for node in range(len(own)):
        if found.mass[node] > 0:
            for row in range(found.start[node], found.start[node + 1]):
                _add(total, tags, found.partner[row] if is_source else node, found.belief[row])
            for i in range(WIDTH):
                own[node, i] = np.int32(total[i] * np.float32(120))
                total[i] = 0


@kernel
def _gather(
    start: NDArray[np.int64],
    index: Indices,
    vectors: Vectors,
    weight: Floats,
    total: Floats,
    out: Vectors,
    factor: Floats,
) -> None:
    """out[i] is the direction of the weighted sum of the vectors that row i lists."""
    for row in range(len(out)):
        for at in range(start[row], start[row + 1]):
            other = _coming(index, at, vectors, weight)
            if weight[other] > 0:
                _add(total, vectors, other, weight[other])
        factor[row] = _store(total, out, row)


@kernel
def _gather_without_echo(
    graph: Layout,
    own: Vectors,
    near: Vectors,
    weight: Floats,
    factor: Floats,
    total: Floats,
    far: Vectors,
) -> None:
    """The neighbours' `near`, less the node's own tag, which would only confirm its match."""
    for node in range(len(far)):
        echo = np.float32(0)
        for edge in range(graph.start[node], graph.start[node + 1]):
            other = _coming(graph.neighbour, edge, near, factor)
            if factor[other] > 0:
                _add(total, near, other, weight[other])
                echo += weight[other] * factor[other]
        _add(total, own, node, -echo * weight[node])
        # What rounding leaves of the echo is no signal.
        square = np.float32(0)
        for i in range(WIDTH):
            square += total[i] * total[i]
        if square < 100:
            total[:] = 0
        _store(total, far, node)


@kernel
def _tag_relations(
    graph: Layout, mass: Floats, own: Vectors, totals: Floats, users: Floats, tags: Vectors
) -> None:
    for node in range(len(own)):
        if mass[node] > 0:
            for group in range(graph.group_start[node], graph.group_start[node + 1]):
                _add(totals[graph.group_relation[group]], own, node, 1)
                users[graph.group_relation[group]] += mass[node]
    for relation in range(len(tags)):
        _store(totals[relation], tags, relation)


def sketch(graph: Layout, found: Matches, tags: Vectors, *, is_source: bool) -> Sketches:
    nodes, relations = len(graph.degree), len(graph.users)
    own, near, far, kind, company = (aligned_zeros((nodes, WIDTH), np.int8) for _ in range(5))
    total, factor = aligned_zeros((WIDTH,), np.float32), np.empty(nodes, np.float32)
    weight: Floats = np.reciprocal(np.log(2 + graph.degree))
    edges = graph.start, graph.neighbour
    _tag(found, tags, is_source, total, own)
    _gather(*edges, own, weight * (found.mass > 0), total, near, factor)
    _gather_without_echo(graph, own, near, weight, factor, total, far)

    totals, users = aligned_zeros((relations, WIDTH), np.float32), np.zeros(relations, np.float32)
    relation_tags = np.empty((relations, WIDTH), np.int8)
    _tag_relations(graph, found.mass, own, totals, users, relation_tags)
    telling = (
        np.log((1 + int(np.count_nonzero(graph.degree))) / (0.5 + graph.users))
        * users
        / (users + 8)
    )
    _gather(graph.group_start, graph.group_relation, relation_tags, telling, total, kind, factor)
    _gather(*edges, kind, weight * (1.2 - found.mass), total, company, factor)
    return Sketches(near, far, kind, company)
