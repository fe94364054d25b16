import numpy as np
import pytest
import torch
from torch.testing import assert_close

from kgalign.neural import messages, table
from kgalign.neural.sampler import Sampler


@pytest.fixture(params=["kernels", "torch, as on a GPU"], autouse=True)
def _back_end(request, monkeypatch):
    torch.manual_seed(0)
    if request.param != "kernels":
        monkeypatch.setattr(messages, "CHUNK", 500)
        for module in (messages, table):
            monkeypatch.setattr(module, "has_kernels", lambda tensor: False)


@pytest.fixture
def block(graph, random):
    return Sampler(graph, torch.device("cpu")).sample(np.arange(40, dtype=np.int32), 1, 5, random)[
        0
    ]


def assert_same_with_gradients(found, expected, inputs):
    pull = torch.randn_like(expected)
    found, expected = ([x, *torch.autograd.grad(x, inputs, pull)] for x in (found, expected))
    assert_close(found, expected, atol=1e-4, rtol=1e-4)


def test_reflected_sum_is_the_sum_of_householder_products(graph, block):
    weight = torch.rand(len(block.sender), 2, requires_grad=True)
    vectors = torch.randn(len(block.nodes), 2, 6, requires_grad=True)
    normals = torch.nn.functional.normalize(torch.randn(graph.relations, 6)).requires_grad_()
    mirrors = torch.eye(6) - 2 * normals[:, :, None] * normals[:, None]
    sent = weight[..., None] * (vectors[block.sender] @ mirrors[block.relation])
    expected = torch.zeros(block.outputs, 2, 6).index_add(0, block.receiver, sent)
    found = messages.gather_reflected(block, weight, vectors, normals)
    assert_same_with_gradients(found, expected, [weight, vectors, normals])


def test_attention_equals_its_dense_form(block):
    vectors = torch.randn(len(block.nodes), 1, 6, requires_grad=True)
    scores = messages.edge_dot(block.receiver, block.sender, vectors, vectors)
    weight = messages.edge_softmax(scores, block.receiver, block.outputs)
    around = [vectors[block.sender[block.receiver == i], 0] for i in range(block.outputs)]
    expected = torch.stack([(n @ vectors[i, 0]).softmax(0) @ n for i, n in enumerate(around)])
    assert_same_with_gradients(messages.gather(block, weight, vectors)[:, 0], expected, [vectors])


def test_the_table_follows_rmsprop_on_its_rows_and_leaves_the_rest():
    start, rows = torch.randn(9, 5), torch.tensor([7, 2])
    own = table.Table(start.clone(), "host", torch.device("cpu"))
    expected, squares = start.clone(), torch.zeros(2, 5)
    for gradient in torch.randn(3, 2, 5):
        own.update(rows, gradient, 0.1)
        squares = 0.9 * squares + 0.1 * gradient**2
        expected[rows] -= 0.1 * gradient / squares.sqrt()
    assert_close(own.vectors, expected, atol=1e-4, rtol=0)
