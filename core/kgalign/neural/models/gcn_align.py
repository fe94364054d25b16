"""GCN-Align's structure model (Wang et al., EMNLP 2018)."""

import numpy as np
import torch
from torch import Tensor

from kgalign.neural.encoder import Encoder
from kgalign.neural.joint import JointGraph
from kgalign.neural.messages import gather
from kgalign.neural.sampler import Block
from kgalign.neural.settings import GcnAlignSettings

LEAST_WEIGHT = 0.3


class GcnAlign(Encoder):
    """H ← ReLU(D^-½ (A + I) D^-½ H), where A weighs an edge by its relation's functionality.

    The last layer has no ReLU.
    """

    weight: Tensor
    scale: Tensor

    def __init__(self, settings: GcnAlignSettings, graph: JointGraph) -> None:
        super().__init__()
        self.hops = settings.layers
        weight = np.maximum(graph.functionality(), LEAST_WEIGHT)
        degree = 1 + np.bincount(graph.owner(), weight[graph.relation], graph.nodes)
        self.register_buffer("weight", torch.from_numpy(weight).float(), persistent=False)
        self.register_buffer("scale", torch.from_numpy(degree**-0.5).float(), persistent=False)

    def hop(self, number: int, block: Block, state: Tensor) -> Tensor:
        scale = self.scale[block.nodes]
        own = scale[: block.outputs]
        # A sampled edge stands for the ones that were left out.
        receiving = own * block.degree[: block.outputs] / block.sampled.clamp(min=1)
        weight = self.weight[block.relation] * receiving[block.receiver] * scale[block.sender]
        total = gather(block, weight[:, None], state)
        total = total.addcmul(state[: block.outputs], own.square()[:, None, None])
        return total if number == self.hops - 1 else total.relu_()

    def readout(self, states: list[Tensor]) -> Tensor:
        return torch.nn.functional.normalize(states[-1][:, 0])
