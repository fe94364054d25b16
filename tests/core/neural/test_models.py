"""The contract that every model keeps, and WOGCL's equations."""

import numpy as np
import pytest
import torch
from torch.nn.functional import leaky_relu, normalize
from torch.testing import assert_close

from kgalign.methods.registry import method_settings
from kgalign.neural import devices, layerwise
from kgalign.neural.learning import validate
from kgalign.neural.trainer import Trainer

MODELS = [{"method": name} for name in ("gcn-align", "gat", "mraea", "mugnn", "rrea", "dual-amn")]
PAPER = {"method": "wogcl", "encoder": "paper"}


@pytest.fixture(autouse=True)
def _full_precision(monkeypatch):
    monkeypatch.setattr(devices, "product_type", lambda device: torch.float32)


def trainer_for(graph, values):
    settings = method_settings(values | {"dimension": 32, "device": "cpu"})
    return Trainer(graph, settings, graph.pairs(graph.task.seeds))


@pytest.mark.parametrize("values", [*MODELS, PAPER], ids=lambda values: values["method"])
def test_a_model_learns_and_embeds_alike_by_layers_and_at_once(graph, values, monkeypatch, random):
    trainer, seeds = trainer_for(graph, values), graph.pairs(graph.task.seeds)
    for number in range(25):
        trainer.epoch(seeds, number)
    assert validate(trainer, seeds, seeds[:0]) > 0.5

    monkeypatch.setitem(layerwise.BLOCK_SIZE, "cpu", 700)
    monkeypatch.setitem(layerwise.READOUT_SIZE, "cpu", 100)
    nodes = random.permutation(graph.nodes)[:50].astype(np.int32)
    blocks = trainer.sampler.sample(nodes, trainer.model.hops, 10**6, random)
    at_once = normalize(trainer.model(blocks, trainer.table.read(blocks[0].nodes)))
    assert_close(trainer.embed()[nodes], at_once, atol=1e-4, rtol=0)


def test_the_paper_encoder_is_equations_1_to_8(graph):
    trainer = trainer_for(graph, PAPER | {"layers": 1})
    model, found = trainer.model, trainer.embed()
    moved, attention = trainer.table.vectors @ model.transform[0], model.attention[0].flatten()
    for node in range(10):
        around = [node, *graph.neighbour[graph.start[node] : graph.start[node + 1]]]
        e = torch.stack([attention @ torch.cat([moved[node], moved[j]]) for j in around])
        h = torch.tanh(leaky_relu(e, 0.2).softmax(0) @ moved[around])
        theta = (model.gate.proxies @ h).softmax(0)
        delta = (theta[:, None] * (h - model.gate.proxies)).sum(0)
        beta = torch.sigmoid(delta @ model.gate.gate + model.gate.bias)
        assert_close(found[node], normalize(beta * h + (1 - beta) * delta, dim=0))
