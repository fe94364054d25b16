"""Both graphs as one, which is how a model sees them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kgalign.arrays import Doubles, Hashes, Indices, Offsets
from kgalign.graph.adjacency import adjacency
from kgalign.graph.hashing import mix
from kgalign.task import Task


@dataclass(frozen=True, eq=False)
class JointGraph:
    """The source's nodes and relations are numbered first. Every triple is an edge each way."""

    task: Task
    start: Offsets
    """(nodes + 1,) node i has edges start[i] to start[i + 1]."""
    neighbour: Indices
    """(edges,)"""
    relation: Indices
    """(edges,) 2r from the head of a triple of relation r, and 2r + 1 from its tail."""

    @property
    def nodes(self) -> int:
        return len(self.start) - 1

    @property
    def source_relations(self) -> int:
        return 2 * len(self.task.source.relations)

    @property
    def relations(self) -> int:
        return self.source_relations + 2 * len(self.task.target.relations)

    @cached_property
    def degree(self) -> Offsets:
        return np.diff(self.start)

    def owner(self) -> Offsets:
        """(edges,) the node that each edge is listed under."""
        return np.repeat(np.arange(self.nodes), self.degree)

    def functionality(self) -> Doubles:
        """(relations,) distinct neighbours per edge: 1 if no two edges lead to the same node."""
        distinct = np.unique(self.relation.astype(np.int64) * self.nodes + self.neighbour)
        edges = np.bincount(self.relation, minlength=self.relations)
        return np.bincount(distinct // self.nodes, minlength=self.relations) / np.maximum(edges, 1)

    def surroundings(self) -> Hashes:
        """(nodes,) equal for nodes that have the same edges, which no model can tell apart."""
        edge = (self.neighbour.astype(np.uint64) << np.uint64(32)) | self.relation.astype(np.uint64)
        sums = np.concatenate([np.zeros(1, np.uint64), mix(edge).cumsum()])
        return np.diff(sums[self.start])

    def pairs(self, pairs: Indices) -> Indices:
        """Rows of source node and target node, renumbered."""
        return pairs + np.array([0, self.task.source.nodes], np.int32)


def joint_graph(task: Task) -> JointGraph:
    source, target = task.source, task.target
    shift = np.array([source.nodes, len(source.relations), source.nodes], np.int32)
    triples = np.concatenate([source.triples, target.triples + shift])
    edges = adjacency(triples, source.nodes + target.nodes)
    return JointGraph(
        task,
        edges.arc_start[edges.start].astype(np.int64),
        np.repeat(edges.neighbour, np.diff(edges.arc_start)),
        edges.relation,
    )
