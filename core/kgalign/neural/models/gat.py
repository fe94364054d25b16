"""GAT (Veličković et al., ICLR 2018)."""

import torch
from torch import Tensor, nn
from torch.nn.functional import elu, normalize

from kgalign.neural.encoder import Encoder, xavier
from kgalign.neural.joint import JointGraph
from kgalign.neural.models.attention import attend
from kgalign.neural.sampler import Block
from kgalign.neural.settings import GatSettings


class Gat(Encoder):
    """hᵢ ← ELU(Σ αᵢⱼ W hⱼ). W is diagonal: a full matrix learns the seeds by heart."""

    def __init__(self, settings: GatSettings, graph: JointGraph) -> None:
        super().__init__()
        self.hops = settings.layers
        self.diagonal = nn.Parameter(torch.ones(self.hops, settings.dimension))
        self.attention = xavier(self.hops, 2, settings.dimension, settings.heads)

    def hop(self, number: int, block: Block, state: Tensor) -> Tensor:
        total = attend(block, state * self.diagonal[number], self.attention[number])
        return total if number == self.hops - 1 else elu(total)

    def readout(self, states: list[Tensor]) -> Tensor:
        return normalize(states[-1][:, 0])
