"""The links that two graphs state themselves, with owl:sameAs, skos:exactMatch and the like."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgalign.arrays import Indices
from kgalign.graph.graph import Graph
from kgalign.graph.statements import edges, equal_pairs
from kgalign.graph.terms import SAME
from kgalign.graph.text import flags, positions
from kgalign.packed import distinct_rows

GLOBAL_IRI = r"^([A-Za-z][\w+.-]*://|urn:)"
"""Only such an id means the same thing in two graphs."""


def stated_aliases(graph: Graph) -> tuple[Indices, pa.Array]:
    """The entities that are stated to be the same as another node, and that node's IRI."""
    head, _, tail = edges(graph.relations, graph.triples, SAME).T
    entity, other = np.concatenate([head, tail]), np.concatenate([tail, head])
    iris = graph.ids.take(other)
    keep = (entity < graph.entities) & (entity != other)
    keep &= flags(pc.match_substring_regex(iris, GLOBAL_IRI))
    return entity[keep], iris.filter(keep)


def stated_links(source: Graph, target: Graph) -> Indices:
    """(links, 2) source entity and target entity; one-to-one, sorted by source.

    Two entities are linked when one is stated to be the other, or both to be the same third thing.
    An entity that this would give two counterparts gets none.
    """
    (left, left_iris), (right, right_iris) = stated_aliases(source), stated_aliases(target)
    if not len(left) + len(right):
        return np.zeros((0, 2), np.int32)
    one, other = equal_pairs(positions(left_iris, right_iris), positions(right_iris, right_iris))
    sources = np.concatenate([left, positions(right_iris, source.ids), left[one]])
    targets = np.concatenate([positions(left_iris, target.ids), right, right[other]])
    known = (sources >= 0) & (sources < source.entities)
    known &= (targets >= 0) & (targets < target.entities)
    sources, targets = links = distinct_rows(sources[known], targets[known])
    alone = (np.bincount(sources)[sources] == 1) & (np.bincount(targets)[targets] == 1)
    return np.ascontiguousarray(links.T[alone])
