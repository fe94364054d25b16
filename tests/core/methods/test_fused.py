import pytest

import kgalign
from kgalign.methods import auto, fused
from tests.core.graphs import aligned, check_promises, generated, pairs_of, recall, table

ENOUGH = {"dangling": 0, "triples_per_entity": 3}


def test_embeddings_change_the_answers_without_harming_them():
    task, plain = generated(**ENOUGH), aligned(**ENOUGH)
    alignment = kgalign.align(task.source, task.target, task.seeds, method="fused", epochs=3)
    check_promises(alignment)
    assert alignment.summary.signals == ["structure", "embeddings"]
    assert alignment.to_arrow() != plain.to_arrow()
    assert recall(alignment, pairs_of(task.gold)) > recall(plain, pairs_of(task.gold)) - 0.02


def test_with_no_edges_nothing_is_trained():
    rows = [("Lyon",), ("Paris",), ("Nice",)]
    alignment = kgalign.align(
        table("s", ["name"], rows), table("t", ["name"], rows), method="fused"
    )
    assert alignment.summary.method == "evidence"
    assert "No embeddings were trained" in alignment.warnings[0]


@pytest.mark.parametrize(
    ("gpu", "fails", "method", "reason"),
    [
        (False, False, "evidence", "no GPU"),
        (True, False, "fused", "a GPU makes training cheap"),
        (True, True, "evidence", "out of memory"),
    ],
)
def test_auto_trains_only_with_a_gpu_and_says_why(monkeypatch, gpu, fails, method, reason):
    def fail(*_):
        raise RuntimeError("CUDA out of memory")

    monkeypatch.setattr(auto, "has_gpu", lambda: gpu)
    monkeypatch.setattr(auto, "LEAST_SURE", 10)
    monkeypatch.setattr(auto, "LEAST_DOUBT", 0)
    if fails:
        monkeypatch.setattr(fused, "learn", fail)
    task = generated(400, **ENOUGH)
    summary = kgalign.align(task.source, task.target, task.seeds).summary
    assert summary.method == method
    assert reason in summary.reason
