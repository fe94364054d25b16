"""Paths of relations and an attribute, in the graph's own words."""

import numpy as np

from kgalign.graph.graph import Graph
from kgalign.graph.terms import TYPE
from kgalign.signals.literals.records import CLASS_PATH, MOST_SIBLINGS, Records
from kgalign.signals.structure.layout import Layout

MOST_VALUES = 5


def _attributes(records: Records, path: int) -> list[int]:
    """A path has one attribute, or two if they are a latitude and a longitude."""
    return [path, *[int(records.longitude[path])] * int(records.longitude[path] >= 0)]


def path_names(graph: Graph, records: Records, path: int) -> list[str]:
    if records.depth[path]:
        step = graph.relation_name(int(records.relation[path]))
        return [step, *path_names(graph, records, records.rest[path])]
    if path >= len(graph.attributes):
        return ["@type" if path == len(graph.attributes) + CLASS_PATH else "@id"]
    return [", ".join(graph.attributes.take(_attributes(records, path)).to_pylist())]


def _neighbours(layout: Layout, node: int, relations: list[int]) -> list[int]:
    groups = range(layout.group_start[node], layout.group_start[node + 1])
    runs = (layout.member_start[g : g + 2] for g in groups if layout.group_relation[g] in relations)
    return [
        member for run in runs for member in layout.member[slice(*run)][:MOST_SIBLINGS].tolist()
    ]


def path_values(graph: Graph, layout: Layout, records: Records, node: int, path: int) -> list[str]:
    """Give a node's values at the end of a path, as they were written."""
    if records.depth[path]:
        reached = _neighbours(layout, node, [records.relation[path]])
        found = (
            v for n in reached for v in path_values(graph, layout, records, n, records.rest[path])
        )
        return list(dict.fromkeys(found))[:MOST_VALUES]
    if path == len(graph.attributes) + CLASS_PATH:
        typing = 2 * np.flatnonzero(np.isin(graph.relations.to_pylist(), TYPE))
        return [graph.ids[class_].as_py() for class_ in _neighbours(layout, node, typing.tolist())]
    if path >= len(graph.attributes):
        return [graph.ids[node].as_py()]
    rows = graph.literals_of(node)
    columns = (rows[rows[:, 1] == each, 2][:MOST_VALUES] for each in _attributes(records, path))
    return list(
        map(", ".join, zip(*(graph.values.take(c).to_pylist() for c in columns), strict=False))
    )
