"""Which entities are most worth a reviewer's time."""

import numpy as np

from kgalign.alignment import Candidates
from kgalign.arrays import Floats
from kgalign.graph.graph import Graph


def review_worth(graph: Graph, candidates: Candidates) -> Floats:
    """(entities,) from each entity's two best candidates.

    A decision on the first settles the doubt about it, and helps neighbours that are in doubt too.
    A rejection also mends the answer, as often as the second is right.
    """
    (_, first), (_, second) = candidates.at_place(0), candidates.at_place(1)
    doubt = np.pad(first * (1 - first), (0, graph.nodes - graph.entities))
    head, _, tail = graph.triples.T
    near = np.bincount(head, doubt[tail], graph.nodes) + np.bincount(tail, doubt[head], graph.nodes)
    worth: Floats = (second + (doubt * (1 + near))[: graph.entities]).astype(np.float32)
    return worth
