import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from kgalign.matching import regression
from kgalign.matching.regression import Labels, fit_regression
from kgalign.matching.scorer import DERIVED_FEATURES, shipped_scorer
from kgalign.signals.features import Features
from kgalign.signals.literals import evidence as literals
from kgalign.signals.structure import signal as structure


@pytest.mark.parametrize("name", ["structure", "few_seeds", "literals"])
def test_shipped_networks_read_only_features_that_exist(name):
    known = [*structure.FEATURES, *literals.FEATURES, *DERIVED_FEATURES]
    assert len(set(known)) == len(known)
    assert set(shipped_scorer(name).pairs.names) <= set(known)


def test_a_network_selects_its_features_by_name():
    network, random = shipped_scorer("structure").pairs, np.random.default_rng(0)
    features = Features(tuple(network.names), random.random((200, len(network.names)), np.float32))
    features.values[:, :5] = 0
    names = [*network.names[:4:-1], "a new one"]
    other = Features(tuple(names), features.select(names))
    other.values[:, -1] = 9
    assert network(other) == pytest.approx(network(features), abs=1e-3)
    assert network(features).std() > 0.1


def test_the_regression_is_the_usual_one(monkeypatch):
    monkeypatch.setattr(regression, "CONVERGED", 1e-7)
    random = np.random.default_rng(0)
    values, weight = random.normal(2, 3, (1500, 3)), random.uniform(0.5, 2, 1500)
    truth = random.logistic(values @ [1, -0.5, 0]) > 0
    features = Features.of({"a": values[:, 0], "b": values[:, 1], "c": values[:, 2], "same": 1})
    fitted = fit_regression(features, Labels(np.float32(truth), np.float32(weight)), 10, 1e-9)
    standard = (values - values.mean(axis=0)) / values.std(axis=0)
    usual = LogisticRegression(C=0.1, tol=1e-8).fit(standard, truth, weight)
    assert fitted(features) == pytest.approx(usual.decision_function(standard), abs=0.01)
