"""WOGCL's optimal-transport loss (equations 15 to 19)."""

import torch
from torch import Tensor
from torch.nn.functional import normalize

from kgalign.neural.devices import rough_product
from kgalign.neural.losses.batch import Batch
from kgalign.search.sinkhorn import sinkhorn

TEMPERATURE, ROUNDS = 0.05, 10


def transport_loss(batch: Batch) -> Tensor:
    """⟨C, P⟩: C holds squared distances of unit embeddings, and P is Sinkhorn's plan for C."""
    cosines = rough_product(normalize(batch.source), normalize(batch.target).T)
    with torch.no_grad():
        plan = sinkhorn(cosines, TEMPERATURE, ROUNDS) / batch.pairs
    return ((2 - 2 * cosines) * plan).sum()


def fading(epoch: int, epochs: int) -> float:
    """ω(t), from 1 at a turn's first epoch (number 0) down towards 0."""
    return 1 - epoch / epochs
