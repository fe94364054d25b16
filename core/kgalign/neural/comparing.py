"""From embeddings to candidate pairs and their probabilities."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from kgalign.arrays import Flags, Floats, Indices
from kgalign.matching.assignment import assign
from kgalign.neural.joint import JointGraph
from kgalign.neural.settings import NeuralSettings
from kgalign.search.neighbours import similar_pairs
from kgalign.search.pagerank import higher_order_similarity, page_ranks
from kgalign.task import Pairs


@dataclass(frozen=True, eq=False)
class Embedded:
    """The result of training. Nodes are numbered as in the joint graph."""

    graph: JointGraph
    embeddings: Tensor
    """(nodes, width) of unit length, in host memory."""
    seeds: Indices
    """(seeds, 2) the seeds that were trained on."""
    held_out: Indices
    """(seeds, 2) the seeds that were not."""
    guesses: Indices
    """(pairs, 2) the other pairs that were trained on."""
    device: torch.device
    """Where training ran."""

    @property
    def source(self) -> Floats:
        """(source nodes, width)"""
        return self.embeddings[: self.graph.task.source.nodes].numpy()

    @property
    def target(self) -> Floats:
        """(target nodes, width)"""
        return self.embeddings[self.graph.task.source.nodes :].numpy()


@dataclass(frozen=True, eq=False)
class Comparison:
    """Pairs of entities of the joint graph. Held-out seeds take part like any other entity."""

    pairs: Pairs
    cosine: Floats
    similarity: Floats
    """The cosine plus the weighted higher-order similarity."""
    recall: float

    def only(self, kept: Flags) -> "Comparison":
        return Comparison(self.pairs[kept], self.cosine[kept], self.similarity[kept], self.recall)


def merge_twins(embedded: Embedded) -> None:
    """Give nodes with the same edges their mean embedding: only chance made them differ."""
    graph, embeddings = embedded.graph, embedded.embeddings
    free = np.setdiff1d(np.flatnonzero(graph.degree), embedded.seeds, assume_unique=True)
    _, group, sizes = np.unique(graph.surroundings()[free], return_inverse=True, return_counts=True)
    twins = torch.from_numpy(free[sizes[group] > 1])
    groups, group = np.unique(group[sizes[group] > 1], return_inverse=True)
    sums = torch.zeros(len(groups), embeddings.shape[1])
    sums.index_add_(0, torch.from_numpy(group), embeddings[twins])
    embeddings[twins] = torch.nn.functional.normalize(sums)[group]


def compare(
    embedded: Embedded,
    k: int,
    settings: NeuralSettings,
    report: Callable[[float], None] = lambda done: None,
) -> Comparison:
    graph, task = embedded.graph, embedded.graph.task
    # Without edges or a name, an entity's embedding is noise.
    searched = (graph.degree > 0) | (settings.initialisation == "names")
    searched[embedded.seeds] = False
    source, target = (
        (first + np.flatnonzero(searched[first : first + side.entities])).astype(np.int32)
        for first, side in ((0, task.source), (task.source.nodes, task.target))
    )
    vectors = embedded.embeddings.numpy()
    similar = similar_pairs(vectors[source], vectors[target], k, settings, report)
    pairs = Pairs(source[similar.pairs.source], target[similar.pairs.target])
    similarity = similar.cosine
    if settings.higher_order_weight:
        known = np.concatenate([embedded.seeds, embedded.guesses])
        ranks = page_ranks(graph, known, settings.stop_probability)
        overlap = higher_order_similarity(ranks, pairs.source, pairs.target)
        similarity = similarity + settings.higher_order_weight * overlap
    comparison = Comparison(pairs, similar.cosine, similarity, similar.recall)
    if task.reviewed:
        # Or a later turn could train on a pair that a reviewer rejected.
        allowed = task.reviewed.allows(Pairs(pairs.source, pairs.target - task.source.nodes))
        return comparison.only(allowed)
    return comparison


def among(pairs: Pairs, links: Indices, nodes: int) -> Flags:
    """Flags the pairs that are one of the one-to-one links."""
    partner = np.full(nodes, -1, np.int32)
    partner[links[:, 0]] = links[:, 1]
    flags: Flags = partner[pairs.source] == pairs.target
    return flags


def probabilities(embedded: Embedded, pairs: Pairs, odds: Floats) -> Floats:
    return assign(pairs, odds, embedded.graph.task.source.nodes, embedded.graph.nodes)
