"""Which entities are most worth a reviewer's time."""

import numpy as np

from kgalign.arrays import Floats
from kgalign.graph.graph import Graph


def review_worth(graph: Graph, top: Floats) -> Floats:
    """(entities,) from each entity's best probability.

    A decision is worth most where the first candidate is as likely wrong as right, and where
    neighbours that are themselves in doubt have few other facts to go on.
    """
    head, _, tail = graph.triples.T
    degree = np.bincount(head, minlength=graph.nodes) + np.bincount(tail, minlength=graph.nodes)
    need = np.zeros(graph.nodes, np.float32)
    need[: len(top)] = (1 - top) / np.sqrt(1 + degree[: len(top)])
    reach = np.bincount(head, need[tail], graph.nodes) + np.bincount(tail, need[head], graph.nodes)
    worth: Floats = (top * (1 - top) * (1 + np.sqrt(reach[: len(top)]))).astype(np.float32)
    return worth
