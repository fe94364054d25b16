import numpy as np

from kgalign.graph.communities import community_order
from kgalign.sorting import inverse


def cliques(count, size, random):
    """Shuffled, with a few edges between them."""
    members = random.permutation(count * size).reshape(count, size)
    inside = np.array([(a, b) for clique in members for a in clique for b in clique if a < b])
    between = random.integers(count * size, size=(count, 2))
    return members, np.concatenate([inside, between]).astype(np.int32)


def test_nearly_every_community_is_listed_in_one_piece():
    members, edges = cliques(50, 8, np.random.default_rng(0))
    order = community_order(*edges.T, members.size + 3)
    assert sorted(order) == list(range(members.size + 3))
    assert (np.ptp(inverse(order)[members], axis=1) == 7).mean() > 0.9


def test_the_order_and_direction_of_edges_do_not_matter():
    random = np.random.default_rng(1)
    edges = random.integers(300, size=(900, 2), dtype=np.int32)
    mixed = random.permuted(random.permutation(edges), axis=1)
    assert (community_order(*edges.T, 300) == community_order(*mixed.T, 300)).all()
