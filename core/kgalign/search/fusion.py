"""ClusterEA's inference: Sinkhorn within parts, fused with the global top-k (SparseFusion)."""

from collections.abc import Callable

import numpy as np
from torch import Tensor

from kgalign.arrays import Floats, Indices
from kgalign.neural.devices import choose_device
from kgalign.neural.joint import JointGraph
from kgalign.search.csls import csls
from kgalign.search.partitions import partitions
from kgalign.search.settings import SearchSettings
from kgalign.search.sinkhorn import sparse_sinkhorn
from kgalign.task import Pairs

USUAL = 10
"""Staying unmatched in a part is worth as much as a pair of an entity's this many nearest."""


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
    nodes = max(np.count_nonzero(np.bincount(side)) for side in (pairs.source, pairs.target))
    parts = min(-(-int(nodes) // settings.part_size), len(seeds))
    device = choose_device(settings.device)
    whole = [np.zeros(graph.nodes, np.int32)]
    fused = csls(pairs, similarity, settings.csls_k)
    fused = (fused - fused.min()) / max(np.ptp(fused), np.float32(1e-9))
    logits = csls(pairs, similarity, USUAL) / np.float32(2 * settings.sinkhorn_temperature)
    for done, part in enumerate(
        partitions(graph, embeddings, seeds, parts, device) if parts > 1 else whole
    ):
        report(done / 3)
        fused += local_sinkhorn(part, pairs, logits, settings.sinkhorn_rounds)
    return csls(pairs, fused, settings.csls_k)


def local_sinkhorn(part: Indices, pairs: Pairs, logits: Floats, rounds: int) -> Floats:
    """Each pair's value in its part's normalised matrix, or 0 if its ends are in two parts.

    The matrix holds only the given pairs. Slack takes the place of its other cells: without it, an
    entity whose counterpart lies in another part would be forced on one of its few candidates here.
    """
    inside, values = part[pairs.source] == part[pairs.target], np.zeros_like(logits)
    values[inside] = np.exp(sparse_sinkhorn(pairs[inside], logits[inside], rounds, slack=1))
    return values
