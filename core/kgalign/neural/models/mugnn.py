"""MuGNN's multi-channel encoder (Cao et al., ACL 2019), without its completion by mined rules."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize, pad

from kgalign.neural.encoder import Encoder, xavier
from kgalign.neural.joint import JointGraph
from kgalign.neural.messages import edge_softmax, pick, weighted_sum
from kgalign.neural.models.attention import attend, with_loops
from kgalign.neural.sampler import Block
from kgalign.neural.settings import MugnnSettings

COMPARED = 256
"""A relation is compared with this many of the other graph's commonest."""
SHARPNESS = 4.0
OWN_LIKENESS = -2.0
"""Below any cosine: a node's own vector says nothing about its counterpart, unless it is a seed."""


class Mugnn(Encoder):
    """The mean of two channels: self-attention, and attention across the graphs.

    The second weighs an edge by how like its relation is to any of the other graph's. Layers
    are linear, and each counts equally in the embedding.
    """

    def __init__(self, settings: MugnnSettings, graph: JointGraph) -> None:
        super().__init__()
        self.hops = settings.layers
        self.attention = xavier(self.hops, 2, settings.dimension, 1)
        self.relations = xavier(graph.relations, settings.dimension)
        self.sizes = [graph.source_relations, graph.relations - graph.source_relations]
        uses = np.split(np.bincount(graph.relation, minlength=graph.relations), self.sizes[:1])
        self.commonest = [np.argsort(-each, kind="stable")[:COMPARED].tolist() for each in uses]

    def hop(self, number: int, block: Block, state: Tensor) -> Tensor:
        receiver, sender = with_loops(block)
        likeness = pick(self._likeness(), block.relation)
        scores = SHARPNESS * pad(likeness, (0, 0, 0, block.outputs), value=OWN_LIKENESS)
        weight = edge_softmax(scores, receiver, block.outputs)
        across = weighted_sum(receiver, sender, weight, state, block.outputs)
        return (attend(block, state, self.attention[number]) + across) / 2

    def readout(self, states: list[Tensor]) -> Tensor:
        return normalize(torch.cat([normalize(state[:, 0]) for state in states], dim=1))

    def _likeness(self) -> Tensor:
        """(relations, 1) the highest cosine with a relation of the other graph."""
        source, target = normalize(self.relations).split(self.sizes)
        cosines = source @ target[self.commonest[1]].T, target @ source[self.commonest[0]].T
        return torch.cat([pad(each, (0, 1), value=-1.0).amax(1, keepdim=True) for each in cosines])
