"""Sinkhorn's normalisation, which pushes similarities towards a one-to-one matching."""

import numpy as np
import torch
from torch import Tensor

from kgalign.arrays import Doubles, Floats, Indices
from kgalign.compute import kernel
from kgalign.task import Pairs

LOWEST_POWER = -50.0
"""Keeps products clear of denormal numbers, which are slow, and scalings within float32."""


def sinkhorn(similarity: Tensor, temperature: float, rounds: int) -> Tensor:
    """exp(similarity / temperature), scaled so that rows sum to 1 and columns to the same total."""
    powers = (similarity - similarity.amax(dim=1, keepdim=True)).div_(temperature)
    plan = powers.clamp_(min=LOWEST_POWER).exp_()
    share = plan.shape[0] / plan.shape[1]
    rows = 1 / plan.sum(dim=1)
    columns = torch.ones_like(plan[0])
    for _ in range(rounds):
        columns = share / (rows @ plan)
        rows = 1 / (plan @ columns)
    return plan.mul_(rows[:, None]).mul_(columns)


def sparse_sinkhorn(pairs: Pairs, logits: Floats, rounds: int, slack: float = 0) -> Floats:
    """The logarithm of exp(logits) after scaling the sums of both sides towards 1.

    Each sum includes `slack`, scaled likewise: the weight of having no partner.
    """
    plan = np.exp(np.clip(logits, -200, 200), dtype=np.float64)
    sides = [np.ascontiguousarray(side, np.int32) for side in (pairs.target, pairs.source)]
    slacks = [np.full(side.max(initial=-1) + 1, slack, np.float64) for side in sides]
    for _ in range(rounds):
        for side, left in zip(sides, slacks, strict=True):
            _normalise(side, plan, left, left.copy())
    return np.log(np.maximum(plan, 1e-30)).astype(np.float32)


@kernel
def _normalise(node: Indices, plan: Doubles, slack: Doubles, total: Doubles) -> None:
    """`total` comes in as a copy of `slack`."""
    for pair in range(len(plan)):
        total[node[pair]] += plan[pair]
    for pair in range(len(plan)):
        plan[pair] /= total[node[pair]]
    for i in range(len(slack)):
        slack[i] /= total[i]
