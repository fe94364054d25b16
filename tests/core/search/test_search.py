import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

from kgalign.evaluation.generator import generate
from kgalign.graph.resolve import resolve_links
from kgalign.neural.joint import joint_graph
from kgalign.search import indexes, pagerank
from kgalign.search.csls import among_best, csls
from kgalign.search.fusion import local_sinkhorn, sparse_fusion
from kgalign.search.neighbours import nearest, similar_pairs
from kgalign.search.partitions import partitions
from kgalign.search.settings import SearchSettings
from kgalign.search.sinkhorn import sinkhorn, sparse_sinkhorn
from kgalign.task import Pairs, Task

CPU = torch.device("cpu")


def unit(rows, width=16, seed=0):
    drawn = np.random.default_rng(seed).standard_normal((rows, width), np.float32)
    return drawn / np.linalg.norm(drawn, axis=1, keepdims=True)


def all_pairs(sources, targets, first_target=0):
    source, target = np.indices((sources, targets), np.int32).reshape(2, -1)
    return Pairs(source, target + np.int32(first_target))


def solved(entities):
    """A joint graph, its seeds and its gold."""
    made = generate(entities)
    seeds, gold = (
        resolve_links(links, made.source, made.target, "links").pairs
        for links in (made.seeds, made.gold)
    )
    graph = joint_graph(Task(made.source, made.target, seeds))
    return graph, graph.pairs(seeds), graph.pairs(gold)


@pytest.mark.parametrize("shard_size", [16, 97, 1000])
@pytest.mark.parametrize("k", [1, 20, 900])
def test_sharded_search_equals_unsharded(shard_size, k):
    queries, keys = unit(50), unit(300, seed=1)
    found = nearest(queries, keys, k, SearchSettings(shard_size=shard_size))
    assert_array_equal(found.row, np.argsort(-queries @ keys.T, axis=1)[:, :k])
    assert found.recall == 1


def test_torch_top_k_equals_faiss(monkeypatch):
    monkeypatch.setattr(indexes, "TORCH_PRODUCT", 2000)
    builders = indexes.TorchIndex, indexes.exact_index
    assert_array_equal(
        *(build(unit(300), CPU).search(unit(50, seed=1), 9)[1] for build in builders)
    )


def test_approximate_search_reports_the_recall_that_it_has():
    queries, keys = unit(1000), unit(3000, seed=1)
    settings = SearchSettings(exact_search_limit=100, search_recall=0.6, device="cpu")
    found, exact = nearest(queries, keys, 10, settings), np.argsort(-queries @ keys.T)[:, :10]
    recall = (found.row[:, :, None] == exact[:, None]).sum() / exact.size
    assert 0.6 <= found.recall < 1
    assert recall == pytest.approx(found.recall, abs=0.03)


def test_csls_on_the_two_way_top_k_equals_dense_csls():
    source, target = unit(40), unit(60, seed=1)
    similar, dense = similar_pairs(source, target, 7, SearchSettings()), source @ target.T
    pairs = similar.pairs
    expected = 2 * dense - np.sort(dense)[:, -5:].mean(1)[:, None] - np.sort(dense, 0)[-5:].mean(0)
    assert_allclose(csls(pairs, similar.cosine, 5), expected[pairs.source, pairs.target], atol=1e-5)
    kept = among_best(all_pairs(40, 60), dense.ravel(), 7)
    assert_array_equal(np.flatnonzero(kept), pairs.source * 60 + pairs.target)


def test_sinkhorn_balances_both_sides_dense_or_sparse():
    similarity = unit(20) @ unit(30, seed=1).T
    plan = sinkhorn(torch.from_numpy(similarity), 0.2, 100).numpy()
    assert_allclose(plan.sum(1), 1, atol=1e-4)
    assert_allclose(plan.sum(0), 20 / 30, atol=1e-4)
    sparse = sparse_sinkhorn(all_pairs(20, 30), similarity.ravel() / 0.2, 100)
    assert_allclose(np.exp(sparse), plan.ravel(), atol=1e-4)


def test_local_sinkhorn_normalises_each_part_alone():
    vectors, pairs, part = unit(20), all_pairs(10, 10, 10), np.arange(20, dtype=np.int32) % 2
    dense = vectors[:10] @ vectors[10:].T
    found = local_sinkhorn(part, pairs, dense.ravel() / 0.1, 20).reshape(10, 10)
    weights, rows = np.exp(dense[::2, ::2] / 0.1), np.ones(5)
    for _ in range(20):
        columns = 1 / (rows @ weights + 1)
        rows = 1 / (weights @ columns + 1)
    assert_allclose(found[::2, ::2], rows[:, None] * weights * columns, atol=1e-4)
    assert not found[::2, 1::2].any()


def test_partitions_keep_counterparts_together_and_fusion_beats_the_cosine():
    graph, seeds, gold = solved(3000)
    vectors, links = unit(graph.nodes, 48), np.concatenate([seeds, gold])
    vectors[links[:, 1]] = vectors[links[:, 0]]
    # As after training, neighbours are alike.
    np.add.at(vectors, graph.owner(), vectors[graph.neighbour])
    embeddings = torch.nn.functional.normalize(torch.from_numpy(vectors))
    together = [
        np.mean(p[gold[:, 0]] == p[gold[:, 1]])
        for p in partitions(graph, embeddings, seeds, 3, CPU)
    ]
    assert min(together) > 0.5

    rows, columns = np.sort(gold[:, 0]), np.sort(gold[:, 1])
    pairs = Pairs(np.repeat(rows, len(gold)), np.tile(columns, len(gold)))
    cosine = (embeddings[rows] @ embeddings[columns].T).numpy().ravel()
    fused = sparse_fusion(graph, embeddings, seeds, pairs, cosine, SearchSettings(part_size=500))
    plain, normalised = (
        np.mean(columns[score.reshape(len(gold), -1).argmax(1)] == gold[:, 1])
        for score in (cosine, fused)
    )
    assert normalised > plain


def test_higher_order_similarity_is_equations_20_to_22():
    graph, seeds, gold = solved(600)
    seeds, stop = seeds[: pagerank.KEPT], 0.3
    walk = np.zeros((graph.nodes, graph.nodes))
    np.add.at(walk, (graph.owner(), graph.neighbour), 1 / graph.degree[graph.owner()])
    reached, pi = np.eye(graph.nodes)[seeds].sum(1), 0
    for step in range(pagerank.STEPS + 1):
        pi, reached = pi + stop * (1 - stop) ** step * reached, reached @ walk
    source, target = pi[:, gold[:, 0]], pi[:, gold[:, 1]]
    low, high = np.minimum(source, target), np.maximum(source, target)
    mu = np.divide(low, high, out=np.zeros_like(low), where=high > 0)
    expected = (high * mu).sum(0) / np.maximum(high.sum(0), 1e-30)
    found = pagerank.higher_order_similarity(pagerank.page_ranks(graph, seeds, stop), *gold.T)
    assert expected.max() > 0.5
    assert_allclose(found, expected, atol=1e-4)


def test_a_guessed_pair_is_no_evidence_for_itself():
    graph, seeds, gold = solved(600)
    seeds = seeds[: pagerank.KEPT - 1]
    guess = gold[np.argmax(graph.degree[gold].min(axis=1))][None]
    alone, guessed = (
        pagerank.higher_order_similarity(pagerank.page_ranks(graph, known, 0.5), *guess.T)
        for known in (seeds, np.concatenate([seeds, guess]))
    )
    assert alone > 0
    assert_allclose(guessed, alone, atol=1e-5)
