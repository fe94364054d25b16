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
    first, second = np.zeros((2, graph.nodes), np.float32)
    for rank, probability in enumerate((first, second)):
        having = np.flatnonzero(np.diff(candidates.start) > rank)
        probability[having] = candidates.probability[candidates.start[having] + rank]
    doubt = first * (1 - first)
    head, _, tail = graph.triples.T
    near = np.bincount(head, doubt[tail], graph.nodes) + np.bincount(tail, doubt[head], graph.nodes)
    worth: Floats = (second + doubt * (1 + near))[: graph.entities].astype(np.float32)
    return worth
