from types import SimpleNamespace

import numpy as np
import pytest

from kgalign.neural.calibration import calibrate, dangling_if_unmatched
from kgalign.task import Pairs

SIDE, HELD = 1000, 200


def job(held_found, held_wrong, others_found):
    """Entity i's counterpart is SIDE + i. Every listed pair is claimed with probability 0.95."""
    held_out = np.arange(HELD)[:, None] + [0, SIDE]
    embedded = SimpleNamespace(graph=SimpleNamespace(nodes=2 * SIDE), held_out=held_out)
    source = np.r_[: held_found + held_wrong, HELD : HELD + others_found]
    target = source + SIDE
    target[held_found : held_found + held_wrong] = np.roll(target[held_found:][:held_wrong], 1)
    return calibrate(embedded, Pairs(source, target), np.full(len(source), 0.95, np.float32))


def test_trust_falls_to_the_precision_of_held_out_seeds():
    assert job(100, 0, 400).trust == 1
    assert 0.95 * job(100, 100, 400).trust == pytest.approx(0.5, abs=0.01)
    assert job(0, 20, 400).trust < 0.05


@pytest.mark.parametrize(("held_found", "dangling"), [(200, 1), (133, 0.5), (100, 0)])
def test_unmatched_entities_are_dangling_only_if_held_out_seeds_are_found(held_found, dangling):
    chance = dangling_if_unmatched(job(held_found, 0, 400), 400, SIDE - HELD)
    assert chance == pytest.approx(dangling, abs=0.02)
