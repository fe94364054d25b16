"""Log-odds from the similarity of embeddings, by features that mean the same for any model."""

from typing import Any

import numpy as np

from kgalign.arrays import Flags, Floats, Indices
from kgalign.matching.prevalence import Prevalence
from kgalign.matching.scoring import HOPELESS
from kgalign.neural.joint import JointGraph
from kgalign.search.csls import best_scores, csls, mean_score
from kgalign.search.sinkhorn import sparse_sinkhorn
from kgalign.signals.features import Features
from kgalign.task import Pairs

NEAREST = 10
SHARPNESS, SINKHORN_ROUNDS = 6.0, 10


def embedding_features(
    graph: JointGraph, seeds: Indices, pairs: Pairs, similarity: Floats, trained: Flags
) -> Features:
    """Describe some pairs of the joint graph.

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

    source, target = (
        {
            "margin": margin(node, similarity, top),
            "scaled_margin": margin(node, scaled, best_scores(node, scaled, 2)),
            "lead": (similarity - mean[node]) / unit,
            "best_lead": (top[node, 0] - mean[node]) / unit,
            "hubness": (mean[node] - np.median(mean[node])) / unit,
            "log_degree": np.log1p(graph.degree[node]),
            "log_seed_edges": np.log1p(seed_edges[node]),
            "trained_pairs": np.bincount(node, trained)[node],
        }
        for node, top, mean in zip(ends, best, means, strict=True)
    )
    of_the_pair = {
        "sinkhorn": sparse_sinkhorn(pairs, SHARPNESS * scaled / unit, SINKHORN_ROUNDS).clip(
            min=-20
        ),
        "degree_gap": np.abs(source["log_degree"] - target["log_degree"]),
        "trained": trained,
        "any_trained": trained.any(),
    }
    return Features.of(_either_way(source, target) | of_the_pair)


def _either_way(source: dict[str, Any], target: dict[str, Any]) -> dict[str, Any]:
    """Take the two ends as their lower and higher value, so that neither graph is special."""
    return {
        f"{end}_{name}": choose(source[name], target[name])
        for name in source
        for end, choose in (("lower", np.minimum), ("higher", np.maximum))
    }


def with_prevalence(features: Features, pairs: Pairs, prevalence: list[Prevalence]) -> Features:
    """Add the prior log-odds that the pairs' ends have a counterpart."""
    prior = np.concatenate([side.log_odds() for side in prevalence])
    ends = {"prevalence": prior[pairs.source]}, {"prevalence": prior[pairs.target]}
    return features.beside(Features.of(_either_way(*ends)))


def dangling_features(
    graph: JointGraph, prevalence: list[Prevalence], found: Floats, best: Floats
) -> Features:
    """Describe each node, given its total probability and its best candidate's log-odds.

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
    edges = {"seed_edges": seed_edges, "matched_edges": matched_edges}
    return Features.of(
        {
            "prevalence": np.concatenate([side.log_odds() for side in prevalence]),
            "implied_dangling": np.concatenate(implied),
            "found": found,
            "best": best - HOPELESS,
            **{
                f"log_{name}": np.log1p(count)
                for name, count in {"degree": degree, **edges}.items()
            },
            **{f"{name}_share": count / degree.clip(min=1) for name, count in edges.items()},
        }
    )
