"""ClusterEA's partitions (Gao et al., KDD 2022): parts that keep counterparts together.

Only training pairs guide them. Nodes, pairs and embeddings are those of the joint graph.
"""

from collections.abc import Iterator

import faiss
import numpy as np
import pymetis
import torch
from torch import Tensor

from kgalign.arrays import Indices
from kgalign.graph.adjacency import adjacency
from kgalign.neural.joint import JointGraph
from kgalign.neural.messages import weighted_sum

RIDGE = 0.3
BLOCK = 65_536
SEED_WEIGHT = 20
"""METIS balances weight, so heavy seeds give every part some to learn from."""


def partitions(
    graph: JointGraph, embeddings: Tensor, seeds: Indices, parts: int, device: torch.device
) -> Iterator[Indices]:
    """Three times (nodes,) each node's part: by k-means, then by METIS on either graph."""
    sides = slice(0, graph.task.source.nodes), slice(graph.task.source.nodes, graph.nodes)
    rows = [torch.from_numpy(seeds[:, i] - sides[i].start).long() for i in (0, 1)]
    labels = _cluster(embeddings[torch.from_numpy(seeds).long()].flatten(1), parts)
    yield np.concatenate(
        [_classify(embeddings[sides[i]], rows[i], labels, parts, device) for i in (0, 1)]
    )
    for cut, other in ((0, 1), (1, 0)):
        part = np.empty(graph.nodes, np.int32)
        side = (graph.task.source, graph.task.target)[cut]
        part[sides[cut]] = _metis(side.triples, side.nodes, rows[cut].numpy(), parts)
        convolved = _convolve(graph, embeddings, sides[other])
        part[sides[other]] = _classify(convolved, rows[other], part[seeds[:, cut]], parts, device)
        yield part


def _cluster(points: Tensor, parts: int) -> Indices:
    means = faiss.Kmeans(
        points.shape[1], parts, niter=15, spherical=True, min_points_per_centroid=1
    )
    means.train(points.numpy())
    labels: Indices = means.assign(points.numpy())[1].astype(np.int32)
    return labels


def _metis(triples: Indices, nodes: int, seeds: Indices, parts: int) -> Indices:
    edges, weights = adjacency(triples, nodes), np.ones(nodes, np.int64)
    if len(edges.neighbour) == 0 or nodes < 2 * parts:
        return np.arange(nodes, dtype=np.int32) % parts
    # No node may outweigh a part.
    weights[seeds] = SEED_WEIGHT if len(seeds) >= 2 * parts else 1
    lists = pymetis.CSRAdjacency(edges.start, edges.neighbour.astype(np.int64))
    cut = pymetis.part_graph(parts, lists, vweights=weights, options=pymetis.Options(seed=0))
    return np.asarray(cut.vertex_part, np.int32)


def _convolve(graph: JointGraph, embeddings: Tensor, side: slice) -> Tensor:
    """A linear GCN's layer: each node of a side plus the mean of its neighbours."""
    edges = slice(graph.start[side.start], graph.start[side.stop])
    owner = graph.owner()[edges]
    weight = torch.from_numpy(1 / graph.degree[owner]).float()[:, None]
    receiver, sender = (
        torch.from_numpy(owner - side.start),
        torch.from_numpy(graph.neighbour[edges]),
    )
    mean = weighted_sum(
        receiver, sender.long(), weight, embeddings[:, None], side.stop - side.start
    )
    return mean[:, 0].add_(embeddings[side])


def _classify(
    features: Tensor, known: Tensor, labels: Indices, parts: int, device: torch.device
) -> Indices:
    """Each row's part, by ridge regression from the known rows to theirs."""
    width = features.shape[1]
    gram, sums = RIDGE * torch.eye(width, device=device), torch.zeros(parts, width)
    for rows, label in zip(known.split(BLOCK), torch.from_numpy(labels).split(BLOCK), strict=True):
        block = features[rows]
        sums.index_add_(0, label, block)
        block = block.to(device)
        gram.addmm_(block.T, block)
    weights = torch.linalg.solve(gram, sums.T.to(device))
    chosen = [(block.to(device) @ weights).argmax(dim=1) for block in features.split(BLOCK)]
    return torch.cat(chosen).int().cpu().numpy()
