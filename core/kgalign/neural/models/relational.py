"""The first hop that MRAEA, RREA and Dual-AMN share."""

import torch
from torch import Tensor, nn

from kgalign.neural.encoder import Encoder
from kgalign.neural.joint import JointGraph
from kgalign.neural.messages import gather, weighted_sum
from kgalign.neural.sampler import Block
from kgalign.neural.settings import NeuralSettings


class RelationalEncoder(Encoder):
    """Two channels: one starts from a node's neighbours, the other from its relations."""

    def __init__(self, settings: NeuralSettings, graph: JointGraph) -> None:
        super().__init__()
        self.hops = settings.layers + 1
        self.relations = nn.Parameter(torch.empty(graph.relations, settings.dimension))
        nn.init.uniform_(self.relations, -0.05, 0.05)

    def surroundings(self, block: Block, vectors: Tensor) -> Tensor:
        """(outputs, 2, dimension) the mean of a node and its neighbours, and of its relations."""
        share = (1 / (block.sampled + 1))[:, None]
        weight = share[block.receiver]
        entities = gather(block, weight, vectors).addcmul(vectors[: block.outputs], share[:, None])
        relations = weighted_sum(
            block.receiver, block.relation, weight, self.relations[:, None], block.outputs
        )
        return torch.cat([entities, relations], dim=1)
