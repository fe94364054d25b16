"""The canonical order of a graph, which owes nothing to the order of its file."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from kgalign.answer import Side
from kgalign.arrays import Indices
from kgalign.graph.graph import Graph
from kgalign.graph.hashing import mix
from kgalign.sorting import inverse, sorted_order

_SALTS = {"source": 0x9E3779B97F4A7C15, "target": 0xC2B2AE3D27D4EB4F}


def ordered(graph: Graph, side: Side) -> Graph:
    """Renumber nodes by a hash of the id, and predicates and values by their text.

    Each side has its own salt. Otherwise two graphs that number their entities alike, as published
    benchmarks do, would have ties broken in favour of the right answer.
    """
    keys = mix(graph.fingerprints + np.uint64(_SALTS[side]))
    entities = graph.entities
    order = np.concatenate([np.argsort(keys[:entities]), entities + np.argsort(keys[entities:])])
    nodes = order.astype(np.int32)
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
    columns = [inverse(order).take(rows[:, i]) for i, order in enumerate(orders)]
    by = sorted_order(*columns)
    return np.stack([column.take(by) for column in columns], axis=1)
