"""Each model's layer against a plain statement of it, one node at a time."""

import numpy as np
import pytest
import torch
from torch.nn.functional import elu, leaky_relu, normalize
from torch.testing import assert_close

from kgalign.methods.registry import method_settings
from kgalign.neural.models import mugnn
from kgalign.neural.trainer import Trainer

SIZE = 8


def edges(graph, node):
    own = slice(graph.start[node], graph.start[node + 1])
    return graph.neighbour[own].tolist(), graph.relation[own].tolist()


def attention(a, own, others):
    return leaky_relu(own @ a[0] + others @ a[1], 0.2).softmax(0).mean(1)


def reflected(h, r):
    return (torch.eye(SIZE) - 2 * torch.outer(r, r) / (r @ r)) @ h


def gcn_align(model, graph, h, node, channel):
    weight = np.maximum(graph.functionality(), 0.3)
    degree = [1 + weight[edges(graph, i)[1]].sum() for i in range(graph.nodes)]
    terms = zip(*edges(graph, node), strict=True)
    total = sum(h[j] * weight[r] / np.sqrt(degree[node] * degree[j]) for j, r in terms)
    return (total + h[node] / degree[node]).relu()


def gat(model, graph, h, node, channel):
    moved = h[[node, *edges(graph, node)[0]]] * model.diagonal[1]
    return elu(attention(model.attention[1], moved[0], moved) @ moved)


def mugnn_layer(model, graph, h, node, channel):
    neighbours, relations = edges(graph, node)
    unit, around = normalize(model.relations), h[[node, *neighbours]]
    source, target = unit[: graph.source_relations], unit[graph.source_relations :]
    likeness = torch.cat([(source @ target.T).amax(1), (target @ source.T).amax(1)])
    scores = torch.cat([torch.tensor([mugnn.OWN_LIKENESS]), likeness[relations]])
    across = (mugnn.SHARPNESS * scores).softmax(0)
    return (attention(model.attention[1], h[node], around) + across) @ around / 2


def mraea(model, graph, h, node, channel):
    neighbours, relations = edges(graph, node)
    joined = [h[[node] * len(neighbours)], h[neighbours], model.relations[relations]]
    scores = torch.cat(joined, 1) @ model.attention[0, :, channel].flatten()
    return (leaky_relu(scores, 0.2).softmax(0) @ h[neighbours]).relu()


def _reflections(model, graph, h, node):
    terms = zip(*edges(graph, node), strict=True)
    sent = torch.stack([reflected(h[j], model.relations[r]) for j, r in terms])
    return sent, normalize(model.relations)[edges(graph, node)[1]]


def rrea(model, graph, h, node, channel):
    sent, normals = _reflections(model, graph, h, node)
    scores = torch.cat([sent, normals], 1) @ model.attention[0, :, channel].flatten()
    return (scores.softmax(0) @ sent).relu()


def dual_amn(model, graph, h, node, channel):
    sent, normals = _reflections(model, graph, h, node)
    return ((normals @ model.attention[0, :, channel]).softmax(0) @ sent).tanh()


@pytest.mark.parametrize(
    ("method", "channels", "plain"),
    [
        ("gcn-align", 1, gcn_align),
        ("gat", 1, gat),
        ("mugnn", 1, mugnn_layer),
        ("mraea", 2, mraea),
        ("rrea", 2, rrea),
        ("dual-amn", 2, dual_amn),
    ],
)
@torch.no_grad()
def test_a_middle_layer_is_its_equation(graph, random, monkeypatch, method, channels, plain):
    monkeypatch.setattr(mugnn, "COMPARED", graph.relations)
    settings = method_settings({"method": method, "dimension": SIZE, "layers": 3, "device": "cpu"})
    trainer = Trainer(graph, settings, graph.pairs(graph.task.seeds))
    state = torch.from_numpy(random.standard_normal((graph.nodes, channels, SIZE), np.float32))
    nodes = np.flatnonzero(graph.degree > 2)[:6].astype(np.int32)
    block = trainer.sampler.whole(nodes)
    found = trainer.model.hop(1, block, state[block.nodes])
    for node, row in zip(nodes.tolist(), found, strict=True):
        for channel in range(channels):
            assert_close(
                row[channel], plain(trainer.model, graph, state[:, channel], node, channel)
            )
