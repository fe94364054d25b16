"""The neighbours that a pair shares, and those that it should share and does not."""

import numpy as np

from kgalign.answer import SIDES
from kgalign.arrays import Floats, Offsets
from kgalign.explanation import MissingNeighbour, Node, SharedNeighbour
from kgalign.graph.graph import Graph
from kgalign.signals.structure.signal import StructureEvidence
from kgalign.signals.structure.standing import Standing
from kgalign.signals.structure.witnesses import WITNESS_FEATURES, witness_features
from kgalign.sorting import ranges

MOST = 50
_WEIGHT = WITNESS_FEATURES.index("shared_fourth_root_weight")


def node(graph: Graph, number: int) -> Node:
    return Node(id=graph.ids[number].as_py(), label=graph.labels[number].as_py())


def _relations(graph: Graph, side: Standing, edge: int) -> list[str]:
    arcs = slice(*side.graph.arc_start[edge : edge + 2])
    return [graph.relation_name(relation) for relation in side.graph.relation[arcs].tolist()]


def _edges(side: Standing, entity: int) -> Offsets:
    return np.arange(*side.graph.start[entity : entity + 2])


def _weightiest(weights: Floats, total: float) -> list[tuple[int, float]]:
    """Rows, each with its part of the total."""
    rows = np.argsort(-weights, kind="stable")[:MOST].tolist()
    return [(row, round(total * float(weights[row] / weights.sum()), 3)) for row in rows]


def shared_neighbours(
    graphs: tuple[Graph, Graph], evidence: StructureEvidence, x: int, y: int, log_odds: float
) -> list[SharedNeighbour]:
    source, target, found = evidence.source, evidence.target, evidence.source.found
    edges, far_edges = _edges(source, x), _edges(target, y)
    neighbours, far = source.graph.neighbour[edges], target.graph.neighbour[far_edges]
    owner, row = ranges(
        found.start[neighbours], found.start[neighbours + 1] - found.start[neighbours]
    )
    shared = np.isin(found.partner[row], far)
    edges, row = edges[owner[shared]], row[shared]
    far_edges = far_edges[far.searchsorted(found.partner[row])]
    features = np.zeros((len(row), len(WITNESS_FEATURES)), np.float32)
    witness_features(source, target, evidence.table, edges, row, far_edges, features)
    return [
        SharedNeighbour(
            source=node(graphs[0], source.graph.neighbour[edges[i]]),
            target=node(graphs[1], found.partner[row[i]]),
            source_relations=_relations(graphs[0], source, edges[i]),
            target_relations=_relations(graphs[1], target, far_edges[i]),
            belief=round(float(found.belief[row[i]]), 3),
            log_odds=part,
        )
        for i, part in _weightiest(features[:, _WEIGHT] + 0.1 * features[:, 0], log_odds)
    ]


def missing_neighbours(
    graphs: tuple[Graph, Graph], evidence: StructureEvidence, x: int, y: int, log_odds: float
) -> list[MissingNeighbour]:
    sides, pair = (evidence.source, evidence.target), (x, y)
    edges, costs = [], []
    for i, side in enumerate(sides):
        own, other = _edges(side, pair[i]), sides[1 - i]
        partner = side.found.best[side.graph.neighbour[own]]
        edges.append(
            own[
                (partner >= 0)
                & ~np.isin(partner, other.graph.neighbour[_edges(other, pair[1 - i])])
            ]
        )
        costs.append(side.traits.edge_cost[edges[i]])
    edge, cost, missing = np.concatenate(edges), np.concatenate(costs), []
    for row, part in _weightiest(cost + np.float32(1e-3), log_odds):
        i = int(row >= len(edges[0]))
        neighbour = sides[i].graph.neighbour[edge[row]]
        missing.append(
            MissingNeighbour(
                side=SIDES[i],
                neighbour=node(graphs[i], neighbour),
                counterpart=node(graphs[1 - i], sides[i].found.best[neighbour]),
                relations=_relations(graphs[i], sides[i], edge[row]),
                usually_shared=round(float(1 - np.exp(-cost[row])), 3),
                log_odds=part,
            )
        )
    return missing
