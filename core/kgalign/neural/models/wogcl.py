"""WOGCL's gated graph attention network (Xu et al. 2023, equations 1 to 8)."""

import torch
from torch import Tensor, nn

from kgalign.neural.encoder import Encoder, xavier
from kgalign.neural.joint import JointGraph
from kgalign.neural.models.attention import attend
from kgalign.neural.models.dual_amn import DualAmn
from kgalign.neural.models.proxies import ProxyGate
from kgalign.neural.sampler import Block
from kgalign.neural.settings import WogclSettings


class GatedAttention(Encoder):
    """hᵢ ← tanh(Σ αᵢⱼ W hⱼ) over a node and its neighbours; then all layers pass one gate."""

    def __init__(self, settings: WogclSettings, graph: JointGraph) -> None:
        super().__init__()
        self.hops, size = settings.layers, settings.dimension
        self.transform = xavier(self.hops, size, size)
        self.attention = xavier(self.hops, 2, size, 1)
        self.gate = (
            ProxyGate(self.hops * size, settings.proxies, cosine=False)
            if settings.proxies
            else nn.Identity()
        )

    def hop(self, number: int, block: Block, state: Tensor) -> Tensor:
        return attend(block, state @ self.transform[number], self.attention[number]).tanh_()

    def readout(self, states: list[Tensor]) -> Tensor:
        gated: Tensor = self.gate(torch.cat(states, dim=2)[:, 0])
        return gated


def wogcl_encoder(settings: WogclSettings, graph: JointGraph) -> Encoder:
    return (GatedAttention if settings.encoder == "paper" else DualAmn)(settings, graph)
