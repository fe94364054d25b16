"""A knowledge graph as arrays."""

from bisect import bisect_left
from dataclasses import dataclass

import pyarrow as pa

from kgalign.arrays import Hashes, Indices
from kgalign.graph.report import ReadingReport


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """Nodes are numbered with the entities first.

    The nodes after them (such as blank nodes and predicates) carry evidence but get no answer.
    Every text array is an Arrow `large_string` array in one piece.
    """

    ids: pa.Array
    """(nodes,) as the user wrote them."""
    entities: int
    """How many of the nodes are entities."""
    fingerprints: Hashes
    """(nodes,) a hash of the id, or of its surroundings for a blank node, whose id is arbitrary."""
    labels: pa.Array
    """(nodes,) the name to show, or null."""
    relations: pa.Array
    """(relations,) the predicates that link nodes."""
    triples: Indices
    """(triples, 3) distinct rows of head node, relation, tail node."""
    attributes: pa.Array
    """(attributes,) the predicates that give literals, labels among them."""
    values: pa.Array
    """(values,) the distinct texts of literals."""
    literals: Indices
    """(literals, 3) distinct rows of node, attribute, value."""
    report: ReadingReport
    tags: pa.Array | None = None
    """The literals' languages and datatypes, if any has one. `graph.tags` makes and reads it."""
    tables: pa.Array | None = None
    """The cells of its tables of records. `graph.original_tables` makes and reads it."""

    @property
    def nodes(self) -> int:
        return len(self.ids)

    def relation_name(self, directed: int) -> str:
        """With ^ before an inverse, as in SPARQL."""
        return f"{'^' * (directed % 2)}{self.relations[directed // 2].as_py()}"

    def literals_of(self, node: int) -> Indices:
        """Its rows of `literals`, in a graph that is `ordered`."""
        first, last = (bisect_left(self.literals[:, 0], number) for number in (node, node + 1))
        return self.literals[first:last]

    def __repr__(self) -> str:
        return (
            f"<Graph of {self.entities:,} entities, {len(self.triples):,} triples"
            f" and {len(self.literals):,} literals>"
        )
