"""WOGCL's contrastive loss with hard negatives (equations 11 to 14)."""

import math

import torch
from torch import Tensor
from torch.nn.functional import normalize

from kgalign.neural.devices import rough_product
from kgalign.neural.losses.batch import Batch
from kgalign.neural.settings import NeuralSettings


def contrastive_loss(batch: Batch, settings: NeuralSettings) -> Tensor:
    """The mean of −log(S⁺ / (S⁺ + S⁻)). With `negatives=0` the count is the paper's 2N − 2."""
    unit, anchors, partners = normalize(batch.embeddings), batch.anchors, batch.partners
    hardness, prior, count = settings.hardness, settings.class_prior, len(unit) - 2
    source, target = unit[: len(anchors)].chunk(2)
    positive = (source * target).sum(dim=1).repeat(2) / settings.temperature
    logits = rough_product(unit[: len(anchors)] / settings.temperature, unit.T)
    own = torch.stack([anchors, partners], dim=1)
    weights = (hardness * logits).scatter_(1, own, -torch.inf).softmax(dim=1)
    # Every S is held as a multiple of S⁺, which keeps the powers within float32.
    powers = (logits - positive[:, None]).clamp(max=60).exp()
    debiased = count * ((weights * powers).sum(dim=1) - prior) / (1 - prior)
    least = math.exp(-1 / settings.temperature) / positive.exp()
    return torch.maximum(debiased, least).log1p().mean()
