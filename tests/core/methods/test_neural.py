"""The neural methods from graphs to answers."""

from types import SimpleNamespace

import numpy as np
import pytest

import kgalign
from kgalign.evaluation.generator import generate
from kgalign.evaluation.metrics import measure
from kgalign.methods.registry import method_settings
from tests.core.graphs import graph, triples_of
from tests.core.neural.copies import worn_copy

QUICK = {"dimension": 32, "epochs": 12, "device": "cpu"}
NEURAL = ["gcn-align", "gat", "mraea", "mugnn", "rrea", "dual-amn", "wogcl"]


@pytest.fixture(scope="module")
def task():
    source, target, seeds, gold = worn_copy(800)
    return SimpleNamespace(source=source, target=target, seeds=seeds, gold=gold)


def test_a_job_keeps_three_rankings_and_its_embeddings(task):
    heard = []
    alignment = kgalign.align(
        task.source, task.target, task.seeds, method="dual-amn", listener=heard.append, **QUICK
    )
    metrics = measure(alignment, task.gold).metrics
    assert metrics["final"]["hits1"] > metrics["plain"]["hits1"] > 0.3
    assert metrics["normalised"]["hits1"] > metrics["plain"]["hits1"]
    assert not any(ranking["broken"] for ranking in metrics.values())
    assert alignment.beliefs.arrays["target_embeddings"].shape == (task.target.nodes, 192)
    assert [note.fraction for note in heard] == sorted(note.fraction for note in heard)


def test_the_order_of_rows_does_not_change_the_answers(task):
    reversed_source = graph(triples_of(task.source)[::-1])
    first, second = (
        list(kgalign.align(source, task.target, task.seeds, method="wogcl", turns=2, **QUICK))
        for source in (graph(triples_of(task.source)), reversed_source)
    )
    assert first == second


def test_unrelated_graphs_with_random_seeds_match_almost_nothing(task):
    other, random = generate(1000, random_seed=5).target, np.random.default_rng(0)
    ids = [random.permutation(graph.ids.to_pylist())[:250] for graph in (task.source, other)]
    alignment = kgalign.align(task.source, other, zip(*ids, strict=True), method="wogcl", **QUICK)
    counts = alignment.summary.source
    assert counts.matched - 250 < 0.01 * (counts.entities - 250)
    assert counts.dangling == alignment.summary.target.dangling == 0
    assert any("unrelated" in warning for warning in alignment.warnings)


def test_entities_are_called_dangling_only_where_counterparts_are_missing(task):
    def verdicts(target):
        alignment = kgalign.align(task.source, target, task.seeds, method="dual-amn", **QUICK)
        return np.array([alignment[name].verdict for name in task.gold.source.to_pylist()])

    gone = set(task.gold.target.to_pylist()[::2])
    kept = [name for name in task.target.ids.to_pylist() if name not in gone]
    fewer = graph([row for row in triples_of(task.target) if not gone & set(row)], alone=kept)
    assert np.mean(verdicts(task.target) == "dangling") < 0.05
    called = verdicts(fewer) == "dangling"
    assert called[::2].mean() > max(0.4, 2 * called[1::2].mean())


def test_entities_with_the_same_edges_get_equal_probabilities(task):
    triples = triples_of(task.source)
    gold = dict(zip(task.gold.source.to_pylist(), task.gold.target.to_pylist(), strict=True))
    original = max(gold, key=[head for head, _, _ in triples].count)
    copies = [tuple("twin" if cell == original else cell for cell in row) for row in triples]
    source = graph(triples + [row for row in copies if "twin" in row])
    alignment = kgalign.align(source, task.target, task.seeds, method="dual-amn", **QUICK)
    twin, same = alignment["twin"], alignment.answer(original, "source")
    assert twin.candidates[0].entity == gold[original]
    assert twin.candidates[0].probability == pytest.approx(same.candidates[0].probability, abs=1e-3)
    assert twin.verdict == same.verdict == "uncertain"


@pytest.mark.parametrize("method", NEURAL)
@pytest.mark.parametrize("seeded", ["a", "abc"])
@pytest.mark.parametrize("triples", [[], ["arb", "brc", "csc"]])
def test_tiny_graphs_are_answered(method, seeded, triples):
    source = graph(triples, alone="abc")
    target = graph([row.upper() for row in triples], alone="ABC")
    seeds = [(name, name.upper()) for name in seeded]
    alignment = kgalign.align(source, target, seeds, method=method, epochs=2, turn_epochs=1)
    assert len(list(alignment)) == 6
    assert np.isfinite(alignment.beliefs.probability).all()
    assert alignment["a"].verdict == "matched"


@pytest.mark.parametrize("method", NEURAL)
def test_blank_nodes_carry_structure_and_isolated_entities_get_no_candidates(method, tmp_path):
    graphs = []
    for side in "st":
        lines = [
            f"<urn:{side}{i}> <urn:{side}> [ <urn:to> <urn:{side}{i + 1}> ] ." for i in range(30)
        ]
        path = tmp_path / f"{side}.ttl"
        path.write_text("\n".join([*lines, f'<urn:{side}alone> <urn:note> "{side}" .']))
        graphs.append(kgalign.read_graph(path))
    seeds = [(f"urn:s{i}", f"urn:t{i}") for i in range(0, 31, 2)]
    alignment = kgalign.align(*graphs, seeds, method=method, epochs=2, turn_epochs=1)
    assert len(list(alignment)) == 64
    assert not alignment["urn:salone"].candidates
    assert 0 < alignment["urn:salone"].dangling_probability < 1
    assert all(each.entity.startswith("urn:t") for each in alignment["urn:s1"].candidates)


def test_no_seeds_is_refused_with_advice(task):
    with pytest.raises(kgalign.InputError, match="known links"):
        kgalign.align(task.source, task.target, method="gat")


def test_the_paper_preset_sets_defaults_that_can_be_overridden(task):
    values = {"method": "wogcl", "preset": "paper", "turns": 2, "epochs": 2, "turn_epochs": 2}
    settings = method_settings(values)
    assert (settings.encoder, settings.temperature, settings.turns) == ("paper", 0.5, 2)
    assert method_settings(settings.model_dump()) == settings
    assert kgalign.align(task.source, task.target, task.seeds, **values).settings == settings


def test_a_models_own_default_keeps_the_shared_limits():
    with pytest.raises(kgalign.InputError, match="dimension"):
        method_settings({"method": "rrea", "dimension": 0})
