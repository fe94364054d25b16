import numpy as np
import pytest

from kgalign.evaluation.refit import refit
from kgalign.matching.network import Network
from kgalign.matching.scorer import shipped_scorer
from tests.core.test_real_tasks import DATA


@pytest.mark.skipif(not DATA.exists(), reason="the real tasks are not beside the checkout")
@pytest.mark.parametrize("name", ["structure", "few_seeds", "literals"])
def test_refitting_gives_weights_that_fit_in_the_place_of_the_shipped_ones(name, tmp_path):
    refit(name, DATA, episodes=2, out=tmp_path)
    for part in ("pairs", "dangling"):
        network, shipped = (
            Network.load(tmp_path / f"{name}_{part}.npz"),
            getattr(shipped_scorer(name), part),
        )
        assert network.first.shape == shipped.first.shape
        assert sorted(network.names) == sorted(shipped.names)
        assert np.isfinite(network.first).all()
