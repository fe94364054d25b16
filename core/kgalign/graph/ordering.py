"""The canonical order of a graph, which owes nothing to the order of its file."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from kgalign.answer import Side
from kgalign.arrays import Indices
from kgalign.graph.communities import community_order
from kgalign.graph.graph import Graph
from kgalign.graph.hashing import mix
from kgalign.packed import distinct_rows
from kgalign.sorting import inverse

_SALTS = {"source": 0x9E3779B97F4A7C15, "target": 0xC2B2AE3D27D4EB4F}


def ordered(graph: Graph, side: Side) -> Graph:
    """Renumber nodes by community and a hash of the id, and predicates and values by their text.

    Each side has its own salt. Otherwise two graphs that number their entities alike, as published
    benchmarks do, would have ties broken in favour of the right answer.
    """
    by_hash = np.argsort(mix(graph.fingerprints + np.uint64(_SALTS[side]))).astype(np.int32)
    heads, tails = inverse(by_hash).take(graph.triples.T[::2])
    nodes = by_hash.take(community_order(heads, tails, graph.nodes))
    nodes = nodes[np.argsort(nodes >= graph.entities, kind="stable")]
    relations, attributes, values = (
        pc.sort_indices(texts).to_numpy().astype(np.int32)
        for texts in (graph.relations, graph.attributes, graph.values)
    )
    return replace(
        graph,
        ids=graph.ids.take(nodes),
        fingerprints=graph.fingerprints[nodes],
        labels=graph.labels.take(nodes),
        relations=graph.relations.take(relations),
        triples=_renumbered(graph.triples, nodes, relations, nodes),
        attributes=graph.attributes.take(attributes),
        values=graph.values.take(values),
        literals=_renumbered(graph.literals, nodes, attributes, values),
    )


def _renumbered(rows: Indices, *orders: Indices) -> Indices:
    columns = (inverse(order).take(column) for order, column in zip(orders, rows.T, strict=True))
    return np.ascontiguousarray(distinct_rows(*columns).T)
