"""A small neural network that turns features into log-odds, without torch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from kgalign.arrays import Floats, Indices
from kgalign.compute import aligned_zeros, inline, kernel
from kgalign.signals.features import Features

TILE = 128
"""Rows evaluated at once: few enough that every layer's values stay in the fastest cache."""
UNROLL = 4
"""Hidden layers' sizes are multiples of this."""


@inline
def _layer(weights: Floats, bias: Floats, inputs: Floats, outputs: Floats) -> None:
    """ReLU(weights @ inputs + bias), four by four so that most operands come from registers."""
    for o in range(0, weights.shape[0], UNROLL):
        for k in range(UNROLL):
            for row in range(TILE):
                outputs[o + k, row] = bias[o + k]
        w, x, y, z = weights[o], weights[o + 1], weights[o + 2], weights[o + 3]
        out_w, out_x, out_y, out_z = outputs[o], outputs[o + 1], outputs[o + 2], outputs[o + 3]
        for i in range(0, weights.shape[1], UNROLL):
            w0, w1, w2, w3 = w[i], w[i + 1], w[i + 2], w[i + 3]
            x0, x1, x2, x3 = x[i], x[i + 1], x[i + 2], x[i + 3]
            y0, y1, y2, y3 = y[i], y[i + 1], y[i + 2], y[i + 3]
            z0, z1, z2, z3 = z[i], z[i + 1], z[i + 2], z[i + 3]
            in0, in1, in2, in3 = inputs[i], inputs[i + 1], inputs[i + 2], inputs[i + 3]
            for row in range(len(in0)):
                a, b, c, d = in0[row], in1[row], in2[row], in3[row]
                out_w[row] += w0 * a + w1 * b + w2 * c + w3 * d
                out_x[row] += x0 * a + x1 * b + x2 * c + x3 * d
                out_y[row] += y0 * a + y1 * b + y2 * c + y3 * d
                out_z[row] += z0 * a + z1 * b + z2 * c + z3 * d
    for o in range(weights.shape[0]):
        for row in range(TILE):
            outputs[o, row] = max(outputs[o, row], np.float32(0))


@kernel
def _evaluate(
    features: Floats,
    columns: Indices,
    scale: Floats,
    first: Floats,
    first_bias: Floats,
    second: Floats,
    second_bias: Floats,
    last: Floats,
    work: Floats,
    log_odds: Floats,
) -> None:
    inputs, hidden = first.shape[1], first.shape[1] + first.shape[0]
    for base in range(0, len(features), TILE):
        rows = min(TILE, len(features) - base)
        for row in range(rows):
            for i in range(len(columns)):
                work[i, row] = features[base + row, columns[i]]
        for i in range(len(columns)):
            line, factor = work[i], scale[i]
            for row in range(len(line)):
                value = line[row] * factor
                root = np.sqrt(np.float32(1) + abs(value))
                line[row] = value / (root * np.sqrt(root))
        _layer(first, first_bias, work[:inputs], work[inputs:hidden])
        _layer(second, second_bias, work[inputs:hidden], work[hidden:])
        result = log_odds[base : base + rows]
        for i in range(len(last)):
            line, factor = work[i], last[i]
            for row in range(rows):
                result[row] += factor * line[row]


@dataclass(frozen=True, eq=False)
class Network:
    """Two ReLU layers, and a last one that sees the inputs and both of them.

    Each input is scaled and then squashed by x / (1 + |x|)^¾, which tames counts as a logarithm
    would, at a fraction of its cost.
    """

    names: Sequence[str]
    """The features that it reads. One that it is not given counts as 0."""
    scale: Floats
    """(features,)"""
    first: Floats
    """(first size, features)"""
    first_bias: Floats
    second: Floats
    """(second size, first size)"""
    second_bias: Floats
    last: Floats
    """(features + first size + second size,)"""
    last_bias: Floats
    """(1,)"""

    @classmethod
    def linear(cls, weights: Mapping[str, float], bias: float) -> Self:
        """Make a network that only adds up its squashed inputs, times their weights."""
        shapes = (UNROLL, len(weights)), UNROLL, (UNROLL, UNROLL), UNROLL
        hidden = (np.zeros(shape, np.float32) for shape in shapes)
        last = np.array([*weights.values(), *[0] * 2 * UNROLL], np.float32)
        first, first_bias, second, second_bias = hidden
        scale, last_bias = np.ones(len(weights), np.float32), np.full(1, bias, np.float32)
        return cls(list(weights), scale, first, first_bias, second, second_bias, last, last_bias)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(**{**arrays, "names": arrays["names"].tolist()})

    def save(self, path: Path) -> None:
        np.savez(path, **vars(self))

    def __call__(self, features: Features) -> Floats:
        """(rows,) log-odds."""
        places = features.places(self.names)
        given = np.flatnonzero(places >= 0)
        # The padding repeats an input's weights, but multiplies them by 0.
        inputs = np.append(given, np.zeros(-len(given) % UNROLL, np.int64))
        first = self.first.take(inputs, axis=1)
        last = np.concatenate([self.last[inputs], self.last[self.first.shape[1] :]])
        layers = first, self.first_bias, self.second, self.second_bias, last
        values = np.ascontiguousarray(features.values, np.float32)
        log_odds = np.full(len(values), self.last_bias[0], np.float32)
        work = aligned_zeros((len(last), TILE), np.float32)
        _evaluate(values, places[given], self.scale[given], *layers, work, log_odds)
        return log_odds


def logistic(log_odds: Floats) -> Floats:
    chance: Floats = 1 / (1 + np.exp(-log_odds.clip(-30, 30)))
    return chance
