from types import SimpleNamespace

import numpy as np
import pytest

from kgalign.evaluation.generator import generate
from kgalign.graph.resolve import resolve_links
from kgalign.neural.calibration import trust
from kgalign.neural.counting import SeedCount, support
from kgalign.neural.joint import joint_graph
from kgalign.task import Pairs, Task


def as_pairs(links):
    return Pairs(*links.astype(np.int32).T)


@pytest.mark.parametrize(("wrong", "precision"), [(0, 0.95), (100, 0.5), (200, 0)])
def test_trust_falls_to_the_precision_of_held_out_seeds(wrong, precision):
    links = np.arange(600)[:, None] + [0, 1000]
    embedded = SimpleNamespace(graph=SimpleNamespace(nodes=2000), held_out=links[:200].copy())
    links[:wrong, 1] = np.roll(links[:wrong, 1], 1)
    trusted = trust(embedded, as_pairs(links), np.full(600, 0.95, np.float32))
    assert 0.95 * trusted == pytest.approx(precision, abs=0.01)


def test_support_weighs_the_seeds_that_both_ends_touch(graph):
    seeds = graph.pairs(graph.task.seeds)

    def touched(node, side):
        neighbours = graph.neighbour[graph.start[node] : graph.start[node + 1]]
        return set(np.flatnonzero(np.isin(seeds[:, side], neighbours)))

    expected = []
    for source, target in seeds:
        left, right = touched(source, 0), touched(target, 1)
        surprise = [np.log(graph.nodes / 2 / graph.degree[seeds[s]].max()) for s in left & right]
        expected.append(sum(surprise) - len(left ^ right))
    assert max(expected) > 0
    assert support(graph, seeds, seeds) == pytest.approx(expected, abs=1e-4)


@pytest.fixture(scope="module")
def solved():
    made = generate(8000, dangling=0.2, seeds=0.5)
    seeds, gold = (
        resolve_links(links, made.source, made.target, "links").pairs
        for links in (made.seeds, made.gold)
    )
    graph = joint_graph(Task(made.source, made.target, seeds))
    return graph, np.random.default_rng(0).permutation(graph.pairs(np.concatenate([seeds, gold])))


@pytest.mark.parametrize("found", [1, 2])
def test_the_seeds_share_is_counted_even_if_half_of_the_links_are_missed(solved, found):
    graph, links = solved
    seeds, rest = np.split(links, [len(links) // 3])
    embedded = SimpleNamespace(graph=graph, seeds=seeds, held_out=rest[:2000])
    matches = as_pairs(rest[::found])
    counted = SeedCount(embedded, matches).share(np.ones(len(matches), np.float32))
    assert counted.share == pytest.approx(1 / 3, abs=0.05)
    assert counted.trust > 0.7


def test_the_count_is_not_trusted_if_only_popular_entities_are_seeds(solved):
    graph, links = solved
    seeds, rest = np.split(links[np.argsort(-graph.degree[links[:, 0]])], [len(links) // 3])
    embedded = SimpleNamespace(graph=graph, seeds=seeds, held_out=rest[:0])
    assert SeedCount(embedded, as_pairs(rest)).share(np.ones(len(rest), np.float32)).trust < 0.1
