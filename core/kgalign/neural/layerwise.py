"""Embedding every node, one layer at a time and one block at a time."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from kgalign.arrays import Indices
from kgalign.neural.encoder import Encoder
from kgalign.neural.joint import JointGraph
from kgalign.neural.sampler import Sampler
from kgalign.neural.table import Table

BLOCK_SIZE = {"cpu": 50_000, "cuda": 1_000_000}
"""Nodes plus edges in a block."""
READOUT_SIZE = {"cpu": 2_048, "cuda": 65_536}
OPAQUE_SIZE, OPAQUE_FAN_OUT = 1_024, 32


@torch.no_grad()
def embed_all(model: Encoder, sampler: Sampler, table: Table) -> Tensor:
    """(nodes, width) unit embeddings in host memory. States stay where the table is."""
    graph, device = sampler.graph, sampler.device
    if type(model).hop is Encoder.hop:
        return _embed_opaque(model, sampler, table)
    home, states = table.vectors.device, [table.vectors[:, None]]
    for number in range(model.hops):
        for first, last in _runs(graph, BLOCK_SIZE[device.type]):
            block = sampler.whole(_nodes(first, last))
            inputs = states[number].index_select(0, block.nodes.to(home)).to(device)
            state = model.hop(number, block, inputs)
            if first == 0:
                states.append(torch.empty(graph.nodes, *state.shape[1:], device=home))
            states[-1][first:last] = state
    size, embeddings = READOUT_SIZE[device.type], torch.empty(0)
    for first in range(0, graph.nodes, size):
        rows = model.readout([state[first : first + size].to(device) for state in states[1:]])
        if first == 0:
            embeddings = torch.empty(graph.nodes, rows.shape[1])
        embeddings[first : first + size] = normalize(rows)
    return embeddings


def _embed_opaque(model: Encoder, sampler: Sampler, table: Table) -> Tensor:
    """A model that only has `forward` gets all its hops at once, with a wide fan-out."""
    nodes, random, parts = sampler.graph.nodes, np.random.default_rng(0), []
    for first in range(0, nodes, OPAQUE_SIZE):
        outputs = _nodes(first, min(first + OPAQUE_SIZE, nodes))
        blocks = sampler.sample(outputs, model.hops, OPAQUE_FAN_OUT, random)
        parts.append(normalize(model(blocks, table.read(blocks[0].nodes))).cpu())
    return torch.cat(parts)


def _runs(graph: JointGraph, size: int) -> list[tuple[int, int]]:
    """Consecutive nodes in runs that have about `size` nodes and edges."""
    cost = graph.start + np.arange(graph.nodes + 1)
    cuts = np.searchsorted(cost, np.arange(0, cost[-1], size))
    return list(pairwise(np.union1d(cuts, [graph.nodes]).tolist()))


def _nodes(first: int, last: int) -> Indices:
    return np.arange(first, last, dtype=np.int32)
