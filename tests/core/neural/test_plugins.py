"""Users' models and losses, installed as a real distribution's entry points."""

import subprocess
import sys

import pytest

import kgalign
from kgalign.evaluation.metrics import measure
from kgalign.methods.registry import method_settings, methods
from tests.core.neural.copies import worn_copy

MODULE = """
import torch
from torch import nn

from kgalign.neural.encoder import Encoder
from kgalign.neural.messages import gather

batches = []


class OneLayer(nn.Module):
    def __init__(self, in_feats, out_feats):
        import dgl

        super().__init__()
        self.conv = dgl.nn.GraphConv(in_feats, out_feats, norm="none", weight=True, bias=True)

    def forward(self, blocks):
        block = blocks[0]
        assert block.is_block
        return self.conv(block, block.srcdata["feature"], edge_weight=block.edata["weight"])


class Summing(Encoder):
    def __init__(self, settings, graph, hops=1):
        super().__init__()
        self.hops = hops

    def hop(self, number, block, state):
        return gather(block, 1 / block.sampled[block.receiver, None], state)


def in_batch(batch, settings):
    batches.append(batch.pairs)
    rows = nn.functional.normalize(batch.embeddings)
    logits = 10 * rows[: batch.pairs] @ rows[batch.pairs :].T
    return nn.functional.cross_entropy(logits, torch.arange(batch.pairs, device=rows.device))
"""
ENTRY_POINTS = """
[kgalign.models]
one-layer = my_models:OneLayer
summing = my_models:Summing
evidence = my_models:Summing
[kgalign.losses]
in-batch = my_models:in_batch
"""


@pytest.fixture(autouse=True)
def _installed(tmp_path, monkeypatch):
    (tmp_path / "my_models.py").write_text(MODULE)
    (info := tmp_path / "my_models-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: my-models\nVersion: 1\n")
    (info / "entry_points.txt").write_text(ENTRY_POINTS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "my_models", raising=False)


def hits(**settings):
    source, target, seeds, gold = worn_copy(500)
    alignment = kgalign.align(source, target, seeds, **settings)
    return measure(alignment, gold).metrics["final"]["hits1"]


def test_a_model_on_dgl_blocks_trains_unchanged(monkeypatch):
    monkeypatch.setenv("DGLBACKEND", "pytorch")
    pytest.importorskip("dgl")
    untrained = hits(method="one-layer", epochs=1, learning_rate=1e-9)
    assert hits(method="one-layer", epochs=40) > untrained + 0.1


def test_an_installed_encoder_trains_with_an_installed_loss():
    assert hits(method="summing", loss="in-batch", model_options={"hops": 2}) > 0.2
    assert sys.modules["my_models"].batches


def test_listing_imports_no_plugin_and_none_replaces_a_built_in():
    assert methods()["evidence"].function == "kgalign.methods.evidence:run"
    assert "one-layer" in methods()
    assert "my_models" not in sys.modules


def test_mistakes_name_their_cause():
    with pytest.raises(kgalign.InputError, match="Did you mean 'in-batch'"):
        method_settings({"method": "gat", "loss": "inbatch"})
    with pytest.raises(kgalign.InputError, match=r"model_options.*depth"):
        hits(method="summing", model_options={"depth": 2})


def test_methods_and_their_suggestions_are_checked_without_heavy_libraries():
    program = """
import sys
from kgalign.methods.registry import method_settings, methods
for name, method in methods().items():
    method.settings.model_json_schema()
    for values in method.suggested.values():
        method_settings({"method": name, **values})
assert not {"torch", "faiss", "numba"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
