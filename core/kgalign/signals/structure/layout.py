"""A graph's adjacency, with each node's arcs also grouped by relation."""

from typing import NamedTuple

import numpy as np

from kgalign.arrays import Floats, Indices, Offsets
from kgalign.compute import inline
from kgalign.graph.adjacency import adjacency
from kgalign.packed import distinct_rows, run_starts
from kgalign.sorting import offsets


class Layout(NamedTuple):
    """Adjacency's fields, and *groups*: a node's neighbours through one directed relation."""

    start: Offsets
    neighbour: Indices
    arc_start: Indices
    relation: Indices
    near_group: Indices
    """(arcs,) the node's group that holds this arc's neighbour."""
    far_group: Indices
    """(arcs,) the neighbour's group that holds this arc's node."""
    fan: Floats
    """(arcs,) the size of the far group: how many nodes this same fact is true of."""
    group_start: Offsets
    """(nodes + 1,)"""
    group_relation: Indices
    """(groups,)"""
    member_start: Indices
    """(groups + 1,)"""
    member: Indices
    """(arcs,)"""
    degree: Floats
    """(nodes,) distinct neighbours."""
    users: Floats
    """(directed relations,) how many nodes have each."""


def layout(triples: Indices, nodes: int, relations: int) -> Layout:
    edges = adjacency(triples, nodes)
    degree, arcs = np.diff(edges.start), np.diff(edges.arc_start)
    node = np.repeat(np.arange(nodes, dtype=np.int32), np.diff(edges.arc_start[edges.start]))
    neighbour = np.repeat(edges.neighbour, arcs)
    # Read from their far ends the arcs are the same set, so both orders list the same groups.
    arc = np.arange(len(node), dtype=np.int32)
    _, relation, near = distinct_rows(node, edges.relation, arc)
    far = distinct_rows(neighbour, edges.relation ^ 1, arc)[2]
    first = run_starts(node, relation)
    member_start = np.append(first, np.int32(len(node)))
    size = np.diff(member_start)
    group = np.repeat(np.arange(len(first), dtype=np.int32), size)
    near_group, far_group = np.empty_like(group), np.empty_like(group)
    near_group[near], far_group[far] = group, group
    group_relation = relation.take(first)
    return Layout(
        *edges,
        near_group=near_group,
        far_group=far_group,
        fan=size.astype(np.float32).take(far_group),
        group_start=offsets(node.take(first), nodes),
        group_relation=group_relation,
        member_start=member_start,
        member=neighbour.take(near),
        degree=degree.astype(np.float32),
        users=np.bincount(group_relation, minlength=2 * relations).astype(np.float32),
    )


@inline
def group_size(graph: Layout, group: int) -> np.float32:
    return np.float32(graph.member_start[group + 1] - graph.member_start[group])
