"""Sinkhorn's normalisation, which pushes similarities towards a one-to-one matching."""

import numpy as np
import torch
from torch import Tensor

from kgalign.arrays import Floats
from kgalign.task import Pairs

LOWEST_POWER = -50.0
"""Keeps products clear of denormal numbers, which are slow, and scalings within float32."""


def sinkhorn(similarity: Tensor, temperature: float, rounds: int) -> Tensor:
    """exp(similarity / temperature), scaled so that rows sum to 1 and columns to the same total."""
    powers = (similarity - similarity.amax(dim=1, keepdim=True)).div_(temperature)
    kernel = powers.clamp_(min=LOWEST_POWER).exp_()
    share = kernel.shape[0] / kernel.shape[1]
    rows = 1 / kernel.sum(dim=1)
    columns = torch.ones_like(kernel[0])
    for _ in range(rounds):
        columns = share / (rows @ kernel)
        rows = 1 / (kernel @ columns)
    return kernel.mul_(rows[:, None]).mul_(columns)


def sparse_sinkhorn(pairs: Pairs, logits: Floats, rounds: int) -> Floats:
    """The logarithm of exp(logits) after scaling the sums of both sides towards 1."""
    plan = np.exp(np.clip(logits, -200, 200), dtype=np.float64)
    sides = pairs.target.astype(np.intp), pairs.source.astype(np.intp)
    for _ in range(rounds):
        for side in sides:
            plan /= np.bincount(side, plan)[side]
    return np.log(np.maximum(plan, 1e-30)).astype(np.float32)
