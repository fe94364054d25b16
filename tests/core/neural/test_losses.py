"""Each loss against a plain statement of its equation."""

import math

import pytest
import torch
from torch.nn.functional import normalize, softplus
from torch.testing import assert_close

from kgalign.neural import devices
from kgalign.neural.losses.batch import Batch
from kgalign.neural.losses.contrastive import contrastive_loss
from kgalign.neural.losses.hard_sample import hard_sample_loss
from kgalign.neural.losses.transport import fading, transport_loss
from kgalign.neural.losses.triplet import triplet_loss
from kgalign.neural.settings import NeuralSettings

PAIRS = 6


@pytest.fixture
def rows(monkeypatch):
    monkeypatch.setattr(devices, "product_type", lambda device: torch.float32)
    return torch.randn(30, 8, generator=torch.Generator().manual_seed(0)).requires_grad_()


def anchors(rows):
    """Each anchor, its partner, and all other rows."""
    for i in range(2 * PAIRS):
        j = (i + PAIRS) % (2 * PAIRS)
        yield rows[i], rows[j], rows[[k for k in range(len(rows)) if k not in (i, j)]]


def assert_same(found, terms, rows):
    expected = torch.stack(terms).mean()
    found, expected = ([x, *torch.autograd.grad(x, rows)] for x in (found, expected))
    assert_close(found, expected, atol=1e-3, rtol=1e-3)


def test_hard_sample_loss_equals_the_sum_over_all_negatives(rows):
    terms = []
    for anchor, partner, others in anchors(rows):
        losses = 1 + (anchor - partner).square().sum() - (anchor - others).square().sum(1)
        standard = (losses - losses.mean().detach()) / losses.std(correction=0).detach()
        terms.append(softplus((30 * standard + 10).logsumexp(0)))
    assert_same(hard_sample_loss(Batch(rows, PAIRS), NeuralSettings()), terms, rows)


def test_triplet_loss_is_a_hinge_on_the_nearest_negatives(rows):
    terms = [
        ((anchor - partner).norm() + 0.5 - (anchor - others).norm(dim=1).sort().values[:5]).relu()
        for anchor, partner, others in anchors(rows)
    ]
    assert_same(triplet_loss(Batch(rows, PAIRS), NeuralSettings(margin=0.5)), terms, rows)


@pytest.mark.parametrize("prior", [0.1, 0.9])
def test_contrastive_loss_is_equations_11_to_14(rows, prior):
    t, beta, count, terms = 0.5, 1.5, 2 * PAIRS - 2, []
    for anchor, partner, others in anchors(normalize(rows[: 2 * PAIRS])):
        positive, logits = (anchor @ partner / t).exp(), others @ anchor / t
        hard = count * ((1 + beta) * logits).exp().sum() / (beta * logits).exp().sum()
        negative = ((hard - count * prior * positive) / (1 - prior)).clamp(min=math.exp(-1 / t))
        terms.append(-(positive / (positive + negative)).log())
    settings = NeuralSettings(temperature=t, hardness=beta, class_prior=prior)
    assert_same(contrastive_loss(Batch(rows[: 2 * PAIRS], PAIRS), settings), terms, rows)


def test_transport_loss_is_the_cost_of_the_best_assignment_whatever_the_order(rows):
    source = torch.eye(PAIRS, 8)
    target = normalize(source + 0.15 * rows[:PAIRS].detach())
    best = (source - target).square().sum(1).mean()
    found = transport_loss(Batch(torch.cat([source, target.flip(0)]), PAIRS))
    assert_close(found, best, atol=1e-3, rtol=0)
    assert [fading(epoch, 4) for epoch in range(5)] == [1, 0.75, 0.5, 0.25, 0]
