"""CPU kernels for message passing. None of them makes an (edges, dimension) array.

Vectors are (rows, channels, dimension) and weights are (edges, channels). Each kernel adds to
the array that it is given, in the order of the edges, so results do not depend on threads.
"""

import numpy as np

from kgalign.arrays import Floats, Offsets
from kgalign.compute import inline, kernel


@kernel
def add_weighted(
    out: Floats, receiver: Offsets, sender: Offsets, weight: Floats, vectors: Floats
) -> None:
    for edge in range(len(receiver)):
        for channel in range(out.shape[1]):
            total, vector = out[receiver[edge], channel], vectors[sender[edge], channel]
            scale = weight[edge, channel]
            for i in range(len(total)):
                total[i] += scale * vector[i]


@inline
def dot(left: Floats, right: Floats) -> np.float32:
    total = np.float32(0)
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@kernel
def add_dots(out: Floats, rows: Offsets, columns: Offsets, left: Floats, right: Floats) -> None:
    for edge in range(len(rows)):
        for channel in range(out.shape[1]):
            out[edge, channel] += dot(left[rows[edge], channel], right[columns[edge], channel])


@kernel
def add_reflected(
    out: Floats,
    receiver: Offsets,
    sender: Offsets,
    relation: Offsets,
    weight: Floats,
    vectors: Floats,
    normals: Floats,
) -> None:
    for edge in range(len(receiver)):
        normal = normals[relation[edge]]
        for channel in range(out.shape[1]):
            total, vector = out[receiver[edge], channel], vectors[sender[edge], channel]
            scale, along = weight[edge, channel], np.float32(2) * dot(vector, normal)
            for i in range(len(total)):
                total[i] += scale * (vector[i] - along * normal[i])


@kernel
def add_reflected_gradients(
    by_weight: Floats,
    by_vectors: Floats,
    by_normals: Floats,
    gradient: Floats,
    receiver: Offsets,
    sender: Offsets,
    relation: Offsets,
    weight: Floats,
    vectors: Floats,
    normals: Floats,
) -> None:
    two = np.float32(2)
    for edge in range(len(receiver)):
        normal, by_normal = normals[relation[edge]], by_normals[relation[edge]]
        for channel in range(gradient.shape[1]):
            pull, vector = gradient[receiver[edge], channel], vectors[sender[edge], channel]
            by_vector, scale = by_vectors[sender[edge], channel], weight[edge, channel]
            vector_along, pull_along = two * dot(vector, normal), two * dot(pull, normal)
            by_weight[edge, channel] += dot(pull, vector) - vector_along * pull_along / two
            for i in range(len(pull)):
                by_vector[i] += scale * (pull[i] - pull_along * normal[i])
            for i in range(len(pull)):
                by_normal[i] -= scale * (vector_along * pull[i] + pull_along * vector[i])


@kernel
def rmsprop_rows(
    table: Floats,
    squares: Floats,
    rows: Offsets,
    gradient: Floats,
    rate: np.float32,
    memory: np.float32,
    epsilon: np.float32,
) -> None:
    for position, row in enumerate(rows):
        vector, square, pull = table[row], squares[row], gradient[position]
        for i in range(len(pull)):
            square[i] = memory * square[i] + (np.float32(1) - memory) * pull[i] * pull[i]
            vector[i] -= rate * pull[i] / (np.sqrt(square[i]) + epsilon)
