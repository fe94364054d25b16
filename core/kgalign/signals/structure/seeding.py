"""Where the seeds lie thick or thin, which hints at what sorts of node have counterparts."""

import numpy as np

from kgalign.arrays import Flags, Floats, Indices
from kgalign.compute import kernel
from kgalign.signals.structure.layout import Layout

SEEDING = ("relations_seeded", "siblings_seeded")


@kernel
def _lift(
    graph: Layout, seed: Floats, usual: Floats, by_relation: Floats, by_group: Floats, out: Floats
) -> None:
    for node in range(len(seed)):
        for group in range(graph.group_start[node], graph.group_start[node + 1]):
            by_relation[graph.group_relation[group], 0] += seed[node]
            by_relation[graph.group_relation[group], 1] += usual[node]
            for member in graph.member[graph.member_start[group] : graph.member_start[group + 1]]:
                by_group[group, 0] += seed[member]
                by_group[group, 1] += usual[member]
    for node in range(len(seed)):
        relations = graph.group_relation[graph.group_start[node] : graph.group_start[node + 1]]
        groups = graph.far_group[
            graph.arc_start[graph.start[node]] : graph.arc_start[graph.start[node + 1]]
        ]
        for column, (counts, rows) in enumerate(((by_relation, relations), (by_group, groups))):
            for row in rows:
                seen, expected = counts[row, 0] - seed[node], counts[row, 1] - usual[node]
                out[node, column] += (seen - expected) / (seen + expected + 6) / np.sqrt(len(rows))


def seeding(graph: Layout, band: Indices, is_seed: Flags) -> Floats:
    """(nodes, SEEDING) above 0 where a node's peers are seeds more often than is usual."""
    usual = (np.bincount(band, is_seed) / np.bincount(band).clip(min=1)).astype(np.float32)[band]
    by_relation, by_group = (
        np.zeros((len(rows), 2), np.float32) for rows in (graph.users, graph.group_relation)
    )
    lift = np.zeros((len(band), len(SEEDING)), np.float32)
    _lift(graph, is_seed.astype(np.float32), usual, by_relation, by_group, lift)
    return lift
