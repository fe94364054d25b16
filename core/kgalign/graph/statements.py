"""A graph's facts after its texts are numbered and before its entities are chosen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.arrays import Flags, Indices
from kgalign.graph.terms import BLANK, TYPE
from kgalign.graph.text import among, flags, positions, text


@dataclass(frozen=True, eq=False)
class Statements:
    """The fields are those of Graph, but rows may repeat and a literal still has its tag."""

    ids: pa.Array
    relations: pa.Array
    triples: Indices
    """(triples, 3) head node, relation, tail node."""
    attributes: pa.Array
    values: pa.Array
    literals: Indices
    """(literals, 4) node, attribute, value, tag."""

    @property
    def blank(self) -> Flags:
        return flags(pc.starts_with(self.ids, BLANK))

    def edges(self, relations: Sequence[str]) -> Indices:
        """The rows of `triples` that have one of the relations."""
        return edges(self.relations, self.triples, relations)

    def typed(self, classes: Sequence[str]) -> Flags:
        """(nodes,) whether each is stated to be of one of the classes."""
        member, _, class_ = self.edges(TYPE).T
        return self.marked(member[among(self.ids, classes)[class_]] if len(member) else member)

    def marked(self, *nodes: Indices) -> Flags:
        """(nodes,) true for the given nodes."""
        marks = np.zeros(len(self.ids), np.bool_)
        for some in nodes:
            marks[some] = True
        return marks

    def with_triples(self, heads: Indices, relations: pa.Array, tails: Indices) -> "Statements":
        names, numbers = _extended(self.relations, relations)
        triples = np.concatenate([self.triples, np.column_stack([heads, numbers, tails])])
        return replace(self, relations=names, triples=triples)

    def with_literals(self, nodes: Indices, attributes: pa.Array, rows: Indices) -> "Statements":
        """Give the nodes the values and tags of these rows of `literals`."""
        names, numbers = _extended(self.attributes, attributes)
        literals = np.concatenate([self.literals, np.column_stack([nodes, numbers, rows[:, 2:]])])
        return replace(self, attributes=names, literals=literals)

    def without(self, nodes: Flags, literals: Flags | None = None) -> "Statements":
        """Drop the nodes with their facts, the marked literals, and texts that nothing uses."""
        gone = nodes[self.literals[:, 0]] | (False if literals is None else literals)
        if not nodes.any() and not gone.any():
            return self
        kept = self.literals[~gone]
        triples = self.triples[~(nodes[self.triples[:, 0]] | nodes[self.triples[:, 2]])]
        number = (np.cumsum(~nodes) - 1).astype(np.int32)
        for column in (triples[:, 0], triples[:, 2], kept[:, 0]):
            column[:] = number[column]
        relations = _keep_used(self.relations, triples[:, 1])
        attributes = _keep_used(self.attributes, kept[:, 1])
        values = _keep_used(self.values, kept[:, 2])
        return Statements(self.ids.filter(~nodes), relations, triples, attributes, values, kept)


def edges(relations: pa.Array, triples: Indices, wanted: Sequence[str]) -> Indices:
    """The rows of `triples` whose relation is among the wanted ones."""
    found = among(relations, wanted)
    return triples[found[triples[:, 1]]] if found.any() else triples[:0]


def equal_pairs(left: Indices, right: Indices) -> tuple[Indices, Indices]:
    """The positions in each array of every pair of equal numbers, as a database join finds."""
    order = np.argsort(right, kind="stable")
    first, last = (np.searchsorted(right[order], left, side) for side in ("left", "right"))
    counts = last - first
    rows = np.repeat(np.arange(len(left)), counts)
    within = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
    return rows.astype(np.int32), order[first[rows] + within].astype(np.int32)


def _extended(names: pa.Array, wanted: pa.Array) -> tuple[pa.Array, Indices]:
    """The names followed by any wanted ones that they lack, and the place of each wanted one."""
    names = pc.unique(pa.concat_arrays([names, text(wanted)]))
    return names, positions(wanted, names)


def _keep_used(texts: pa.Array, column: Indices) -> pa.Array:
    """The texts that the column refers to. The column is renumbered in place."""
    used = np.bincount(column, minlength=len(texts)) > 0
    column[:] = (np.cumsum(used) - 1)[column]
    return texts.filter(used)
