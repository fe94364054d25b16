"""The canonical order of a graph, which owes nothing to the order of its file."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from kgalign.answer import Side
from kgalign.arrays import Hashes, Indices
from kgalign.graph.graph import Graph
from kgalign.sorting import inverse, sorted_order

_SALTS = {"source": 0x9E3779B97F4A7C15, "target": 0xC2B2AE3D27D4EB4F}


def scrambled(values: Hashes, salt: int) -> Hashes:
    """A one-to-one mixing of 64-bit values (the SplitMix64 finaliser), different for each salt."""
    values = values + np.uint64(salt % 2**64)
    values = (values ^ (values >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> 27)) * np.uint64(0x94D049BB133111EB)
    return (values ^ (values >> 31)).astype(np.uint64, copy=False)


def ordered(graph: Graph, side: Side) -> Graph:
    """Renumber nodes by a hash of the id, and predicates and values by their text.

    Each side has its own salt. Otherwise two graphs that number their entities alike, as published
    benchmarks do, would have ties broken in favour of the right answer.
    """
    keys = scrambled(graph.fingerprints, _SALTS[side])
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
