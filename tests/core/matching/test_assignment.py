from itertools import product

import numpy as np
import pytest
import torch

from kgalign.matching.assignment import assign
from kgalign.matching.fitting import Fitter, matching_lesson
from kgalign.signals.features import Features
from kgalign.task import Pairs


def exact(pairs, log_odds):
    """Marginals over every partial matching."""
    total, weights = 0, np.zeros(len(pairs))
    for chosen in map(np.array, product([False, True], repeat=len(pairs))):
        if len({*pairs.source[chosen]}) == len({*pairs.target[chosen]}) == chosen.sum():
            total += (weight := np.exp(log_odds[chosen].sum()))
            weights += weight * chosen
    return weights / total


def test_probabilities_are_exact_where_the_candidates_form_no_cycle():
    pairs = Pairs(np.int32([0, 0, 1, 1, 2, 3, 4]), np.int32([0, 1, 1, 2, 2, 2, 3]))
    log_odds = np.random.default_rng(0).normal(1, 2, 7).astype(np.float32)
    assert assign(pairs, log_odds, 5, 4) == pytest.approx(exact(pairs, log_odds), abs=1e-5)


def test_both_sides_sum_to_at_most_one_however_sure_the_scorer():
    random = np.random.default_rng(0)
    pairs = Pairs(*np.int32(np.nonzero(random.random((200, 150)) < 0.1)))
    probability = assign(pairs, random.normal(10, 15, len(pairs)).astype(np.float32), 200, 150)
    for nodes in (pairs.source, pairs.target):
        assert 0.9 < np.bincount(nodes, probability).max() <= 1.00001


def test_cutting_the_pairs_into_parts_changes_nothing(monkeypatch):
    random = np.random.default_rng(0)
    pairs = Pairs(*np.int32(np.nonzero(random.random((200, 150)) < 0.01)))
    log_odds = random.normal(0, 3, len(pairs)).astype(np.float32)
    whole = assign(pairs, log_odds, 205, 150)
    monkeypatch.setattr("kgalign.matching.assignment.LEAST_SHARED", 0)
    assert assign(pairs, log_odds, 205, 150) == pytest.approx(whole, abs=1e-6)


def test_a_fitted_network_runs_without_torch_as_it_was_trained():
    random = np.random.default_rng(0)
    pairs = Pairs(*np.int32(np.nonzero(np.eye(100) + (random.random((100, 100)) < 0.05))))
    right = pairs.source == pairs.target
    values = random.normal(3 * right[:, None], [1, 5, 50], (len(pairs), 3)).astype(np.float32)
    features = Features(("a", "b", "c"), values)
    lesson = matching_lesson(pairs, right, *np.ones((2, 100), np.bool_))
    fitter = Fitter(features.names, [features], (8, 4))
    fitter.add(features, lesson)
    fitter.train(150, 0.02)
    loss = fitter.train(250, 0)
    log_odds = fitter.network()(features)
    assert lesson.losses(torch.from_numpy(log_odds)).mean().item() == pytest.approx(loss, rel=0.05)
    assert (assign(pairs, log_odds, 100, 100)[right] > 0.5).mean() > 0.85
