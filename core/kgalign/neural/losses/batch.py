"""What a loss is given."""

from dataclasses import dataclass

import torch
from torch import Tensor

from kgalign.neural.devices import rough_product
from kgalign.neural.messages import edge_dot

SPREAD_SAMPLE = 512


@dataclass(frozen=True, eq=False)
class Batch:
    embeddings: Tensor
    """(2 × pairs + negatives, width) the pairs' sources, their targets, then the negatives."""
    pairs: int

    @property
    def source(self) -> Tensor:
        return self.embeddings[: self.pairs]

    @property
    def target(self) -> Tensor:
        return self.embeddings[self.pairs : 2 * self.pairs]

    @property
    def negatives(self) -> Tensor:
        return self.embeddings[2 * self.pairs :]

    @property
    def anchors(self) -> Tensor:
        """(2 × pairs,) the rows of both ends of every pair."""
        return torch.arange(2 * self.pairs, device=self.embeddings.device)

    @property
    def partners(self) -> Tensor:
        """(2 × pairs,) the row at the other end of each anchor's pair."""
        return self.anchors.roll(self.pairs)


@dataclass(frozen=True, eq=False)
class Distances:
    """Squared distances from each anchor."""

    partner: Tensor
    """(anchors, 1)"""
    nearest: Tensor
    """(anchors, k) to the nearest rows besides the anchor and its partner."""
    mean: Tensor
    """(anchors, 1) over the batch, with no gradient."""
    deviation: Tensor
    """(anchors, 1) likewise."""


def hardest_negatives(batch: Batch, k: int) -> Distances:
    """Find the nearest rows roughly and without gradients, then measure only those."""
    rows, anchors, partners = batch.embeddings, batch.anchors, batch.partners
    lengths = rows.square().sum(dim=1)
    with torch.no_grad():
        # Half the squared distance, negated, less a constant for each anchor.
        closeness = rough_product(rows[: len(anchors)], rows.T).sub_(lengths / 2)
        closeness[anchors, anchors] = closeness[anchors, partners] = torch.nan
        sample = closeness[:, -SPREAD_SAMPLE:]
        mean = sample.nanmean(dim=1, keepdim=True)
        deviation = (sample - mean).square().nanmean(dim=1, keepdim=True).sqrt()
        closeness[anchors, anchors] = closeness[anchors, partners] = -torch.inf
        nearest = closeness.topk(min(k, len(rows) - 2), sorted=False).indices
    others = torch.cat([partners[:, None], nearest], dim=1)
    own = anchors.repeat_interleave(others.shape[1])
    dots = edge_dot(own, others.flatten(), rows[:, None], rows[:, None]).view_as(others)
    own_lengths = lengths[: len(anchors), None]
    distances = own_lengths + lengths.gather(0, others.flatten()).view_as(others) - 2 * dots
    return Distances(
        distances[:, :1], distances[:, 1:], own_lengths.detach() - 2 * mean, 2 * deviation
    )
