"""Whom entities were matched to."""

import numpy as np

from kgalign.alignment import Answers
from kgalign.answer import VERDICTS
from kgalign.arrays import Indices


def matches_of(answers: Answers, nodes: Indices) -> Indices:
    """(nodes,) the other graph's entity that the job matched each to, or -1."""
    candidates, found = answers.candidates["final"], np.full(len(nodes), -1, np.int32)
    matched = nodes < answers.graph.entities
    matched[matched] = answers.verdict[nodes[matched]] == VERDICTS.index("matched")
    found[matched] = candidates.entity[candidates.start[nodes[matched]]]
    return found
