import numpy as np

from kgalign.alignment import Candidates
from kgalign.matching.priority import review_worth
from tests.core.graphs import graph


def test_a_likely_second_and_doubtful_neighbours_raise_the_worth_of_a_review():
    chances = {
        "sure": [1],
        "unknown": [],
        "alone": [0.5],
        "torn": [0.5, 0.4],
        "linked": [0.5],
        "neighbour": [0.5],
    }
    some = graph([("sure", "r", id_) for id_ in chances] + [("linked", "r", "neighbour")])
    rows = [chances[id_] for id_ in some.ids.to_pylist()]
    probability = np.float32([chance for row in rows for chance in row])
    start = np.cumsum([0, *map(len, rows)])
    candidates = Candidates(start, np.zeros(len(probability), np.int32), probability)
    worth = dict(zip(some.ids.to_pylist(), review_worth(some, candidates), strict=True))
    assert worth["torn"] > worth["linked"] > worth["alone"] > 0
    assert worth["sure"] == worth["unknown"] == 0
