"""Accuracy on real tasks that the weights were not fitted on."""

from pathlib import Path

import pytest

import kgalign
from kgalign.evaluation.metrics import measure
from kgalign.formats.reading import read_ids

DATA = Path(__file__).parents[3] / "shared" / "data"
pytestmark = pytest.mark.skipif(
    not DATA.exists(), reason="the real tasks are not beside the checkout"
)


@pytest.mark.parametrize(
    ("name", "seeded", "floors"),
    [
        ("dbp15k-fr", True, {"hits1": 0.896, "f1": 0.897}),
        ("srprs-fr", True, {"hits1": 0.468, "f1": 0.517}),
        ("dbp15k-fr-popular-seeds", True, {"hits1": 0.525, "f1": 0.483}),
        ("dbp15k-fr-names", False, {"hits1": 0.985}),
        ("dbpfb-names", True, {"hits1": 0.968}),
        ("oaei-doremus", False, {"f1": 0.872}),
    ],
)
def test_floors_hold(name, seeded, floors):
    folder = DATA / name
    graphs = [kgalign.read_graph(*folder.glob(f"{side}.*")) for side in ("source", "target")]
    seeds = kgalign.read_links(folder / "seeds.tsv") if seeded else None
    dangling = [read_ids(folder / f"dangling_{side}.txt") for side in ("source", "target")]
    alignment = kgalign.align(*graphs, seeds)
    figures = measure(alignment, kgalign.read_links(folder / "gold.tsv"), *dangling).metrics[
        "final"
    ]
    assert {metric: figures[metric] for metric in floors if figures[metric] < floors[metric]} == {}
    assert figures["broken"] == 0
    assert len(dangling[0]) or figures["false_dangling"] <= 0.05
