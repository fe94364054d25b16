"""Dual-AMN (Mao et al., WWW 2021)."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from kgalign.neural.encoder import xavier
from kgalign.neural.joint import JointGraph
from kgalign.neural.messages import edge_softmax, gather_reflected, pick
from kgalign.neural.models.proxies import ProxyGate
from kgalign.neural.models.relational import RelationalEncoder
from kgalign.neural.sampler import Block
from kgalign.neural.settings import DualAmnSettings


class DualAmn(RelationalEncoder):
    """hᵢ ← tanh(Σ αᵢⱼ (hⱼ − 2 (hⱼ·r) r)), with α = softmax(v·r); then proxy matching."""

    def __init__(self, settings: DualAmnSettings, graph: JointGraph) -> None:
        super().__init__(settings, graph)
        self.attention = xavier(settings.layers, settings.dimension, 2)
        width = self.hops * settings.dimension
        self.gates = nn.ModuleList(
            ProxyGate(width, settings.proxies, cosine=True) if settings.proxies else nn.Identity()
            for _ in range(2)
        )

    def hop(self, number: int, block: Block, state: Tensor) -> Tensor:
        if number == 0:
            return self.surroundings(block, state).tanh_()
        normals = normalize(self.relations)
        scores = pick(normals @ self.attention[number - 1], block.relation)
        weight = edge_softmax(scores, block.receiver, block.outputs)
        return gather_reflected(block, weight, state, normals).tanh_()

    def readout(self, states: list[Tensor]) -> Tensor:
        channels = torch.cat(states, dim=2).unbind(1)
        return torch.cat([gate(each) for gate, each in zip(self.gates, channels, strict=True)], 1)
