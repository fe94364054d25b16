"""Paths of relations and an attribute, in the graph's own words."""

from kgalign.graph.graph import Graph
from kgalign.signals.literals.records import MOST_SIBLINGS, Records
from kgalign.signals.structure.layout import Layout

MOST_VALUES = 5


def path_names(graph: Graph, records: Records, path: int) -> list[str]:
    if records.depth[path]:
        step = graph.relation_name(int(records.relation[path]))
        return [step, *path_names(graph, records, records.rest[path])]
    return [graph.attributes[path].as_py() if path < len(graph.attributes) else "@id"]


def path_values(graph: Graph, layout: Layout, records: Records, node: int, path: int) -> list[str]:
    """As they were written."""
    if records.depth[path]:
        reached = [
            int(member)
            for group in range(layout.group_start[node], layout.group_start[node + 1])
            if layout.group_relation[group] == records.relation[path]
            for member in layout.member[
                layout.member_start[group] : layout.member_start[group + 1]
            ][:MOST_SIBLINGS]
        ]
        found = (
            v for n in reached for v in path_values(graph, layout, records, n, records.rest[path])
        )
        return list(dict.fromkeys(found))[:MOST_VALUES]
    if path >= len(graph.attributes):
        return [graph.ids[node].as_py()]
    rows = graph.literals_of(node)
    values: list[str] = graph.values.take(rows[rows[:, 1] == path, 2][:MOST_VALUES]).to_pylist()
    return values
