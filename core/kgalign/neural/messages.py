"""Differentiable message passing: numba kernels on the CPU, and torch's own operations elsewhere.

Vectors are (rows, channels, dimension), weights are (edges, channels), and indices are int64.
"""

from typing import Any

import torch
from torch import Tensor

from kgalign.neural import kernels
from kgalign.neural.sampler import Block

CHUNK = 1 << 25
"""How many numbers of (edges, channels, dimension) a GPU holds at once."""


def has_kernels(tensor: Tensor) -> bool:
    return tensor.device.type == "cpu"


def weighted_sum(
    receiver: Tensor, sender: Tensor, weight: Tensor, vectors: Tensor, outputs: int
) -> Tensor:
    """out[receiver[e]] = Σ weight[e] · vectors[sender[e]]"""
    return _apply(_WeightedSum, receiver, sender, weight, vectors, outputs)


def edge_dot(rows: Tensor, columns: Tensor, left: Tensor, right: Tensor) -> Tensor:
    """out[e] = left[rows[e]] · right[columns[e]]"""
    return _apply(_EdgeDot, rows, columns, left, right)


def gather(block: Block, weight: Tensor, vectors: Tensor) -> Tensor:
    """Each output's weighted sum of its neighbours."""
    return weighted_sum(block.receiver, block.sender, weight, vectors, block.outputs)


def gather_reflected(block: Block, weight: Tensor, vectors: Tensor, normals: Tensor) -> Tensor:
    """As `gather`, with each neighbour h turned into h − 2 (h·r) r by its edge's relation.

    `normals` is (relations, dimension), of unit length.
    """
    if has_kernels(vectors):
        return _apply(_Reflected, block, weight, vectors, normals)
    normals = normals[:, None].expand(-1, vectors.shape[1], -1)
    along = 2 * weight * edge_dot(block.sender, block.relation, vectors, normals)
    removed = weighted_sum(block.receiver, block.relation, along, normals, block.outputs)
    return gather(block, weight, vectors) - removed


def edge_softmax(scores: Tensor, receiver: Tensor, outputs: int) -> Tensor:
    """A softmax over the edges of each output."""
    zeros = scores.new_zeros(outputs, scores.shape[1])
    places = receiver[:, None].expand_as(scores)
    peak = zeros.scatter_reduce(0, places, scores.detach(), "amax", include_self=False)
    powers = (scores - peak.gather(0, places)).exp()
    return powers / zeros.scatter_add(0, places, powers).gather(0, places)


def pick(values: Tensor, rows: Tensor) -> Tensor:
    """`values[rows]` for a narrow matrix, with a gradient that is quick and repeatable."""
    return values.gather(0, rows[:, None].expand(-1, values.shape[1]))


def as_arrays(*tensors: Tensor) -> list[Any]:
    return [tensor.detach().contiguous().numpy() for tensor in tensors]


def _apply(function: Any, *arguments: object) -> Tensor:
    result: Tensor = function.apply(*arguments)
    return result


def _chunks(edges: int, vectors: Tensor) -> list[slice]:
    step = max(1, CHUNK // (vectors.shape[1] * vectors.shape[2]))
    return [slice(first, first + step) for first in range(0, edges, step)]


class _WeightedSum(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, receiver: Tensor, sender: Tensor, weight: Tensor, vectors: Tensor, outputs: int
    ) -> Tensor:
        ctx.save_for_backward(receiver, sender, weight, vectors)
        out = vectors.new_zeros(outputs, *vectors.shape[1:])
        if has_kernels(vectors):
            kernels.add_weighted(*as_arrays(out, receiver, sender, weight, vectors))
        else:
            for part in _chunks(len(receiver), vectors):
                out.index_add_(0, receiver[part], vectors[sender[part]] * weight[part, :, None])
        return out

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        receiver, sender, weight, vectors = ctx.saved_tensors
        by_weight = by_vectors = None
        if ctx.needs_input_grad[2]:
            by_weight = edge_dot(receiver, sender, gradient, vectors)
        if ctx.needs_input_grad[3]:
            by_vectors = weighted_sum(sender, receiver, weight, gradient, len(vectors))
        return None, None, by_weight, by_vectors, None


class _EdgeDot(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: Tensor, columns: Tensor, left: Tensor, right: Tensor) -> Tensor:
        ctx.save_for_backward(rows, columns, left, right)
        out = left.new_zeros(len(rows), left.shape[1])
        if has_kernels(left):
            kernels.add_dots(*as_arrays(out, rows, columns, left, right))
        else:
            for part in _chunks(len(rows), left):
                out[part] = (left[rows[part]] * right[columns[part]]).sum(-1)
        return out

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        rows, columns, left, right = ctx.saved_tensors
        by_left = weighted_sum(rows, columns, gradient, right, len(left))
        return None, None, by_left, weighted_sum(columns, rows, gradient, left, len(right))


class _Reflected(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, block: Block, weight: Tensor, vectors: Tensor, normals: Tensor) -> Tensor:
        inputs = block.receiver, block.sender, block.relation, weight, vectors, normals
        ctx.save_for_backward(*inputs)
        out = vectors.new_zeros(block.outputs, *vectors.shape[1:])
        kernels.add_reflected(*as_arrays(out, *inputs))
        return out

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        inputs = ctx.saved_tensors
        gradients = [tensor.new_zeros(tensor.shape) for tensor in inputs[3:]]
        kernels.add_reflected_gradients(*as_arrays(*gradients, gradient, *inputs))
        return None, *gradients
