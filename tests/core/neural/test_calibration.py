from types import SimpleNamespace

import numpy as np
import pytest

from kgalign.neural.calibration import calibrate, dangling_if_unmatched
from kgalign.task import Pairs

SIDE, HELD = 1000, 200
EMBEDDED = SimpleNamespace(
    graph=SimpleNamespace(nodes=2 * SIDE, task=SimpleNamespace(source=SimpleNamespace(nodes=SIDE))),
    held_out=np.arange(HELD)[:, None] + [0, SIDE],
)


def job(held_found, held_wrong, others_found, chance=0.95):
    """Entity i pairs with SIDE + i. Every listed pair is claimed with one chance."""
    source = np.r_[: held_found + held_wrong, HELD : HELD + others_found]
    target = source + SIDE
    target[held_found : held_found + held_wrong] = np.roll(target[held_found:][:held_wrong], 1)
    pairs = Pairs(source.astype(np.int32), target.astype(np.int32))
    return calibrate(
        EMBEDDED, pairs, np.full(len(source), np.log(chance / (1 - chance)), np.float32)
    )


def test_trust_falls_to_the_precision_of_held_out_seeds():
    assert job(100, 0, 400).trust == 1
    assert 0.95 * job(100, 100, 400).trust == pytest.approx(0.5, abs=0.01)
    assert job(0, 20, 400).trust < 0.05


@pytest.mark.parametrize(("held_found", "dangling"), [(200, 1), (133, 0.5), (100, 0)])
def test_unmatched_entities_are_dangling_only_if_held_out_seeds_are_found(held_found, dangling):
    chance = dangling_if_unmatched(job(held_found, 0, 400), 400, SIDE - HELD)
    assert chance == pytest.approx(dangling, abs=0.02)


def test_cautious_claims_are_lifted_only_if_they_prove_right():
    def lift(others_unsure, right):
        """Half of the held-out seeds are sure and half unsure; 400 other pairs are sure."""
        source = np.arange(HELD + 400 + others_unsure, dtype=np.int32)
        target, odds = source + SIDE, np.full(len(source), 4, np.float32)
        odds[100:HELD] = odds[HELD + 400 :] = -1
        target[100:HELD] = np.roll(target[100:HELD], not right)
        return calibrate(EMBEDDED, Pairs(source, target), odds).lift

    assert lift(400, right=True) >= 1.5
    assert lift(400, right=False) == 0
