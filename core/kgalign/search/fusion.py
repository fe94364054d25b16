"""ClusterEA's inference: Sinkhorn within parts, fused with the global top-k (SparseFusion)."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from kgalign.arrays import Floats, Indices
from kgalign.neural.devices import choose_device
from kgalign.neural.joint import JointGraph
from kgalign.search.csls import csls
from kgalign.search.partitions import partitions
from kgalign.search.settings import SearchSettings
from kgalign.search.sinkhorn import sinkhorn
from kgalign.sorting import offsets, sorted_order
from kgalign.task import Pairs

OVERSIZE = 2
"""A part may be this many times `part_size` before it is cut up."""


def sparse_fusion(
    graph: JointGraph,
    embeddings: Tensor,
    seeds: Indices,
    pairs: Pairs,
    similarity: Floats,
    settings: SearchSettings,
    report: Callable[[float], None] = lambda done: None,
) -> Floats:
    """CSLS(Σ local Sinkhorn + CSLS(global) scaled to 0..1), for pairs of the joint graph."""
    if not len(pairs):
        return similarity
    nodes = _nodes(pairs)
    parts = min(-(-max(map(len, nodes)) // settings.part_size), len(seeds))
    device = choose_device(settings.device)
    whole = [np.zeros(graph.nodes, np.int32)]
    fused = csls(pairs, similarity, settings.csls_k)
    fused = (fused - fused.min()) / max(np.ptp(fused), np.float32(1e-9))
    for done, part in enumerate(
        partitions(graph, embeddings, seeds, parts, device) if parts > 1 else whole
    ):
        report(done / 3)
        bounded = _bounded(part, nodes, embeddings, OVERSIZE * settings.part_size)
        fused += local_sinkhorn(embeddings, bounded, pairs, similarity, settings)
    return csls(pairs, fused, settings.csls_k)


def local_sinkhorn(
    embeddings: Tensor, part: Indices, pairs: Pairs, similarity: Floats, settings: SearchSettings
) -> Floats:
    """Each pair's value in its part's normalised matrix, or 0 if its ends are in two parts.

    A pair's own similarity, which may be more than its cosine, replaces the cosine there.
    """
    device, parts = choose_device(settings.device), int(part.max()) + 1

    def by_part(items: Indices, key: Indices) -> list[Indices]:
        return np.split(items[sorted_order(key)], offsets(key, parts)[1:-1])

    nodes = _nodes(pairs)
    inside = np.flatnonzero(part[pairs.source] == part[pairs.target]).astype(np.int32)
    groups = [by_part(side, part[side]) for side in nodes]
    values = np.zeros(len(pairs), np.float32)
    for sources, targets, own in zip(
        *groups, by_part(inside, part[pairs.source[inside]]), strict=True
    ):
        if len(own):
            matrix = embeddings[sources].to(device) @ embeddings[targets].to(device).T
            cells = sources.searchsorted(pairs.source[own]), targets.searchsorted(pairs.target[own])
            matrix[cells] = torch.from_numpy(similarity[own]).to(device)
            plan = sinkhorn(matrix, settings.sinkhorn_temperature, settings.sinkhorn_rounds)
            values[own] = plan[cells].cpu().numpy()
    return values


def _nodes(pairs: Pairs) -> list[Indices]:
    """The nodes of each side that are in a pair, ascending."""
    sides = pairs.source, pairs.target
    return [np.flatnonzero(np.bincount(side)).astype(np.int32) for side in sides]


def _bounded(part: Indices, nodes: list[Indices], embeddings: Tensor, most: int) -> Indices:
    """Cut oversized parts into slices along one direction, so that no matrix is large."""
    sizes = [np.bincount(part[side], minlength=part.max() + 1) for side in nodes]
    slices = -(-np.maximum(*sizes) // most)
    first, height = slices.cumsum() - slices, embeddings[:, 0].numpy()
    bounded = np.zeros_like(part)
    for side, size in zip(nodes, sizes, strict=True):
        ordered = side[np.lexsort((height[side], part[side]))]
        own = part[ordered]
        place = np.arange(len(side)) - (size.cumsum() - size)[own]
        bounded[ordered] = first[own] + place * slices[own] // size[own]
    return bounded
