"""The normalised hard-sample-mining loss of Dual-AMN."""

from torch import Tensor
from torch.nn.functional import softplus

from kgalign.neural.losses.batch import Batch, hardest_negatives
from kgalign.neural.settings import NeuralSettings

NEAREST = 8
"""At λ = 30, a negative half a deviation behind the hardest weighs e⁻¹⁵ as much."""


def hard_sample_loss(batch: Batch, settings: NeuralSettings) -> Tensor:
    """log(1 + Σⱼ exp(λ zⱼ + τ)), where z standardises d(anchor, partner) − d(anchor, j).

    The mean and the deviation carry no gradient, so the partner's distance pulls although it
    cancels in the value.
    """
    distances = hardest_negatives(batch, NEAREST)
    pull = distances.partner - distances.partner.detach()
    standard = (pull + distances.mean - distances.nearest) / distances.deviation.clamp(min=1e-6)
    return softplus((settings.loss_scale * standard + settings.loss_shift).logsumexp(dim=1)).mean()
