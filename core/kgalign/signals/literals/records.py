"""Each node's literals, with those that it reaches through blank and other nameless nodes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kgalign.arrays import Flags, Floats, Indices, Offsets
from kgalign.packed import run_starts
from kgalign.signals.structure.layout import Layout
from kgalign.sorting import offsets, ranges, sorted_order

ID_PATH, CLASS_PATH = range(2)
"""After a graph's attributes come these two paths, and then one for each host of shared IRIs."""
DEEPEST = 3
MOST_FACTS = 64
"""The most facts that are kept of one node. The nearest come first."""
MOST_SIBLINGS = 6
"""A relation that leads a node to more neighbours than this is not followed."""
THOROUGHFARE = 16
"""A node with more neighbours than this gives its own facts but does not pass on others'."""
SPARE_FACTS = 300_000
"""Reached facts may number this many, or as many as the graph's own."""


@dataclass(frozen=True, eq=False)
class Facts:
    """Rows of node, path and text. A path is an attribute, after up to DEEPEST relations."""

    node: Indices
    path: Indices
    text: Indices

    def __getitem__(self, rows: Flags | Indices | Offsets) -> "Facts":
        return Facts(self.node[rows], self.path[rows], self.text[rows])

    def __len__(self) -> int:
        return len(self.node)


def joined_facts(*parts: Facts) -> Facts:
    columns = zip(*((part.node, part.path, part.text) for part in parts), strict=True)
    return Facts(*(np.concatenate(column, dtype=np.int32) for column in columns))


class Records(NamedTuple):
    start: Offsets
    """(nodes + 1,) each node's facts, sorted by path."""
    path: Indices
    text: Indices
    share: Floats
    """(facts,) of the nodes that have this path, the share with this text."""
    depth: Indices
    """(paths,) the number of relations."""
    relation: Indices
    """(paths,) the first directed relation, or -1 for a bare attribute, which is its own path."""
    rest: Indices
    """(paths,) the path after that relation."""
    is_name: Flags
    """(paths,)"""
    longitude: Indices
    """(paths,) for a column of latitudes, the attribute that was joined to it; otherwise -1."""


def _distinct(facts: Facts) -> Facts:
    facts = facts[sorted_order(facts.node, facts.path, facts.text)]
    return facts[run_starts(facts.node, facts.path, facts.text)]


def records(
    own: Facts, is_name: Flags, longitude: Indices, passed_on: Flags, key: Indices, graph: Layout
) -> Records:
    """Gather each node's `own` facts, and those `passed_on` by its neighbours.

    Two named nodes are things in their own right and exchange nothing: structure speaks for them.
    Texts with the same `key` are equal. `is_name` and `longitude` are as in Records.
    """
    nodes, attributes, sizes = len(graph.degree), len(is_name), np.diff(graph.member_start)
    named = np.bincount(own.node[is_name[own.path]], minlength=nodes) > 0
    node = np.repeat(np.repeat(np.arange(nodes), np.diff(graph.group_start)), sizes)
    followed = np.repeat(sizes <= MOST_SIBLINGS, sizes) & ~(named[node] & named[graph.member])
    node, neighbour = node[followed], graph.member[followed]
    step = np.repeat(graph.group_relation, sizes)[followed]

    depth, relation = np.zeros(attributes, np.int32), np.full(attributes, -1, np.int32)
    rest, found, last = relation.copy(), [own], _distinct(own[passed_on])
    room = max(len(own), SPARE_FACTS)
    for hops in range(1, DEEPEST + 1):
        start = offsets(last.node, nodes)
        counts = np.minimum(np.diff(start), MOST_FACTS)[neighbour]
        if not 0 < counts.sum() <= room:
            break
        arc, row = ranges(start[neighbour], counts)
        onward = relation[last.path[row]] != step[arc] ^ 1
        arc, row = arc[onward], row[onward]
        keys, path = np.unique(
            step[arc].astype(np.int64) << 32 | last.path[row], return_inverse=True
        )
        last = _distinct(
            Facts(node[arc].astype(np.int32), (path + len(depth)).astype(np.int32), last.text[row])
        )
        depth = np.concatenate([depth, np.full(len(keys), hops, np.int32)])
        relation = np.concatenate([relation, (keys >> 32).astype(np.int32)])
        rest = np.concatenate([rest, keys.astype(np.int32)])
        found.append(last)
        room -= len(last)
        last = last[~named[last.node] & (graph.degree[last.node] <= THOROUGHFARE)]

    facts = _distinct(joined_facts(*found))
    holders = np.bincount(facts.path[run_starts(facts.node, facts.path)], minlength=len(depth))
    order = sorted_order(facts.path, key[facts.text])
    repeats = np.diff(run_starts(facts.path[order], key[facts.text[order]]), append=len(order))
    share = np.empty(len(facts), np.float32)
    share[order] = np.repeat(repeats, repeats) / (holders[facts.path[order]] + 1)
    kept = np.arange(len(facts)) - offsets(facts.node, nodes)[facts.node] < MOST_FACTS
    facts = facts[kept]
    reached = (0, len(depth) - attributes)
    paths = (
        depth,
        relation,
        rest,
        np.pad(is_name, reached),
        np.pad(longitude, reached, constant_values=-1),
    )
    return Records(offsets(facts.node, nodes), facts.path, facts.text, share[kept], *paths)
