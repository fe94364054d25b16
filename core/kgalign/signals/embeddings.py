"""Log-odds from the similarity of embeddings, by features that mean the same for any model."""

import numpy as np

from kgalign.arrays import Flags, Floats, Indices
from kgalign.matching.prevalence import Prevalence
from kgalign.matching.scorer import HOPELESS
from kgalign.neural.joint import JointGraph
from kgalign.search.csls import best_scores, csls, mean_score
from kgalign.search.sinkhorn import sparse_sinkhorn
from kgalign.task import Pairs

NEAREST = 10
SHARPNESS, SINKHORN_ROUNDS = 6.0, 10


def embedding_features(
    graph: JointGraph, seeds: Indices, pairs: Pairs, similarity: Floats, trained: Flags
) -> Floats:
    """(pairs, 20) for pairs and seeds of the joint graph.

    `trained` flags the pairs that were trained on without being seeds, and so look alike whether
    they are right or not. Differences are in units of the typical lead of a nearest neighbour.
    No feature depends on a pair's place in the list, so equal embeddings get equal log-odds.
    """
    ends = pairs.source, pairs.target
    best = [best_scores(node, similarity, NEAREST) for node in ends]
    means = [mean_score(side) for side in best]
    leads = np.concatenate([side[:, 0] - mean for side, mean in zip(best, means, strict=True)])
    leads = leads[leads > 1e-6]
    unit = np.quantile(leads, 0.75) if len(leads) else np.float32(1)
    scaled = csls(pairs, similarity, NEAREST)
    is_seed = np.zeros(graph.nodes, np.float32)
    is_seed[seeds] = 1
    seed_edges = np.bincount(graph.owner(), is_seed[graph.neighbour], graph.nodes)

    def margin(node: Indices, score: Floats, top: Floats) -> Floats:
        rival = np.where(score >= top[node, 0], top[node, 1], top[node, 0])
        lead: Floats = np.clip((score - rival) / unit, -8, 8)
        return lead

    sides = [
        [
            margin(node, similarity, top),
            margin(node, scaled, best_scores(node, scaled, 2)),
            (similarity - mean[node]) / unit,
            (top[node, 0] - mean[node]) / unit,
            (mean[node] - np.median(mean[node])) / unit,
            np.log1p(graph.degree[node]),
            np.log1p(seed_edges[node]),
            np.bincount(node, trained)[node],
        ]
        for node, top, mean in zip(ends, best, means, strict=True)
    ]
    # The two ends enter as their lower and higher value, so swapping the graphs changes nothing.
    columns = [f(*pair) for pair in zip(*sides, strict=True) for f in (np.minimum, np.maximum)]
    columns += [
        sparse_sinkhorn(pairs, SHARPNESS * scaled / unit, SINKHORN_ROUNDS).clip(min=-20),
        np.abs(np.log1p(graph.degree[pairs.source]) - np.log1p(graph.degree[pairs.target])),
        trained,
        np.full(len(pairs), trained.any()),
    ]
    return np.stack(columns, axis=1, dtype=np.float32)


def with_prevalence(features: Floats, pairs: Pairs, prevalence: list[Prevalence]) -> Floats:
    """(pairs, 22) with the lower and higher prior log-odds that the ends have a counterpart."""
    prior = np.concatenate([side.log_odds() for side in prevalence])
    ends = prior[pairs.source], prior[pairs.target]
    return np.column_stack([features, np.minimum(*ends), np.maximum(*ends)])


def dangling_features(
    graph: JointGraph, prevalence: list[Prevalence], found: Floats, best: Floats
) -> Floats:
    """(nodes, 9) from each node's total probability and its best candidate's log-odds.

    A node that went unmatched among matched neighbours is likelier to dangle than one in a region
    where nothing was found.
    """
    is_seed = np.concatenate([side.is_seed for side in prevalence])
    owner, degree = graph.owner(), graph.degree
    seed_edges, matched_edges = (
        np.bincount(owner, weight[graph.neighbour], graph.nodes)
        for weight in (is_seed, np.maximum(found, is_seed))
    )
    implied = []
    for side, own in zip(prevalence, np.split(found, [graph.task.source.nodes]), strict=True):
        # The band's counterparts that were not found are shared among its unmatched nodes.
        left = 1 - side.count(own) / (side.count(side.is_open) + 1)
        dangling = ((1 - side.share) / left).clip(0.02, 0.98)
        implied.append(np.log(dangling / (1 - dangling))[side.band])
    columns = [
        np.concatenate([side.log_odds() for side in prevalence]),
        np.concatenate(implied),
        found,
        best - HOPELESS,
        *map(np.log1p, (degree, seed_edges, matched_edges)),
        *(edges / degree.clip(min=1) for edges in (seed_edges, matched_edges)),
    ]
    return np.stack(columns, axis=1, dtype=np.float32)
