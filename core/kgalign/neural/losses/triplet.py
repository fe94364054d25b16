"""The triplet loss of GCN-Align."""

from torch import Tensor

from kgalign.neural.losses.batch import Batch, hardest_negatives
from kgalign.neural.settings import NeuralSettings

NEAREST = 5


def triplet_loss(batch: Batch, settings: NeuralSettings) -> Tensor:
    """max(0, d(anchor, partner) + margin − d(anchor, j)), over the batch's nearest negatives."""
    distances = hardest_negatives(batch, NEAREST)
    partner, nearest = (d.clamp(min=1e-8).sqrt() for d in (distances.partner, distances.nearest))
    return (partner + settings.margin - nearest).relu().mean()
