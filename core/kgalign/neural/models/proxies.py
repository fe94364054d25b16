"""Attention to the other graph through a few learned vectors, mixed in by a gate."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from kgalign.neural.devices import rough_product
from kgalign.neural.encoder import xavier


class ProxyGate(nn.Module):
    """θ = softmax(sim(h, proxies)); δ = h − θ·proxies; β = σ(δW + b); out = βh + (1 − β)δ.

    Dual-AMN's similarity is the cosine and WOGCL's (equations 4 to 8) the inner product.
    """

    def __init__(self, width: int, proxies: int, *, cosine: bool) -> None:
        super().__init__()
        self.cosine = cosine
        self.proxies, self.gate = xavier(proxies, width), xavier(width, width)
        self.bias = nn.Parameter(torch.zeros(width))

    def forward(self, state: Tensor) -> Tensor:
        """(nodes, width) to the same."""
        if self.cosine:
            length = state.norm(dim=1, keepdim=True).clamp(min=1e-12)
            similarity = state @ normalize(self.proxies).T / length
        else:
            similarity = state @ self.proxies.T
        nearby = similarity.softmax(dim=1) @ self.proxies
        difference = state - nearby
        gate = torch.sigmoid(rough_product(difference, self.gate) + self.bias)
        return torch.addcmul(difference, gate, nearby)
