"""Logistic regression with a ridge penalty, on soft labels and named features."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from kgalign.arrays import Doubles, Floats, Indices
from kgalign.compute import ZERO, kernel
from kgalign.signals.features import Features
from kgalign.threads import together

LEAST_SPREAD = 0.1
"""A feature that varies less than this is not scaled up, or a few rows could make it decisive."""
MOST_STEPS, CONVERGED = 12, 0.02
"""Newton's method stops once a step lowers the loss by less than this share."""
_TILE, _PARTS = 512, 2


# These are kernels, not BLAS calls: no sum may depend on the number of threads or rows, and BLAS's
# threads go on spinning after a call, which slows ours.
@kernel
def _add_products(values: Floats, places: Indices, weights: Floats, out: Floats) -> None:
    for row in range(len(out)):
        total = ZERO
        for i in range(len(places)):
            total += values[row, places[i]] * weights[i]
        out[row] += total


@kernel
def _derivatives(
    columns: Floats, error: Floats, curve: Floats, part: int, work: Floats, out: Doubles
) -> None:
    """Add up a part of the Hessian's lower triangle, and in the row after it the gradient."""
    for first in range(0, columns.shape[1], _TILE):
        last = min(first + _TILE, columns.shape[1])
        for i in range(part, len(columns), _PARTS):
            own, slope, scaled = columns[i, first:last], ZERO, work[: last - first]
            for row in range(len(own)):
                slope += own[row] * error[first + row]
            for row in range(len(own)):
                scaled[row] = own[row] * curve[first + row]
            out[len(columns), i] += slope
            for j in range(i + 1):
                other, total = columns[j, first:last], ZERO
                for row in range(len(other)):
                    total += scaled[row] * other[row]
                out[i, j] += total


@kernel
def _solve(lower: Doubles, vector: Doubles) -> None:
    """Solve a positive definite system in place, from its lower triangle, by Cholesky's method."""
    for i in range(len(vector)):
        for j in range(i + 1):
            rest = lower[i, j]
            for k in range(j):
                rest -= lower[i, k] * lower[j, k]
            lower[i, j] = np.sqrt(max(rest, 1e-6)) if i == j else rest / lower[j, j]
        rest = vector[i]
        for k in range(i):
            rest -= lower[i, k] * vector[k]
        vector[i] = rest / lower[i, i]
    for i in range(len(vector) - 1, -1, -1):
        vector[i] /= lower[i, i]
        for k in range(i):
            vector[k] -= lower[i, k] * vector[i]


@dataclass(frozen=True, eq=False)
class Regression:
    names: Sequence[str]
    weights: Floats
    """(names,)"""
    bias: float

    def __call__(self, features: Features) -> Floats:
        """(rows,) log-odds."""
        places = features.places(self.names)
        out = np.full(len(features.values), self.bias, np.float32)
        _add_products(features.values, places[places >= 0], self.weights[places >= 0], out)
        return out


@dataclass(frozen=True, eq=False)
class Labels:
    """What is believed of each row of some features."""

    chance: Floats
    """That the row's pair is a match."""
    weight: Floats
    """How many pairs the row stands for."""
    offset: Floats | float = 0
    """Log-odds that the row has besides the regression's."""


def fit_regression(
    features: Features,
    labels: Labels,
    ridge: float,
    bias_ridge: float,
    start: Regression | None = None,
) -> Regression:
    """The `ridge` applies to standardised features. `start` is an earlier fit to go on from."""
    varying = np.flatnonzero(np.ptp(features.values, axis=0) > 0)
    names, columns = [features.names[i] for i in varying], features.values.T[varying]
    mean, spread = columns.mean(axis=1), columns.std(axis=1).clip(min=LEAST_SPREAD)
    columns = np.vstack([(columns - mean[:, None]) / spread[:, None], np.ones_like(labels.chance)])
    columns = np.ascontiguousarray(columns, np.float32)
    penalty = np.append(np.full(len(names), ridge), bias_ridge)

    def assess(weights: Doubles) -> tuple[Floats, float]:
        log_odds = np.einsum("i,ij->j", weights.astype(np.float32), columns) + labels.offset
        softplus = np.maximum(log_odds, 0) + np.log1p(np.exp(-abs(log_odds)))
        losses = labels.weight * (softplus - labels.chance * log_odds)
        return log_odds, float(losses.sum(dtype=np.float64) + (penalty * weights**2).sum() / 2)

    starts = [np.zeros(len(penalty))]
    if start:
        known = Features(tuple(start.names), start.weights[None]).select(names)[0]
        starts.append(np.append(known * spread, start.bias + (known * mean).sum()))
    weights, log_odds, loss = min(((w, *assess(w)) for w in starts), key=lambda each: each[2])
    for _ in range(MOST_STEPS):
        chance = 1 / (1 + np.exp(-log_odds.clip(-30, 30)))
        slopes = labels.weight * (chance - labels.chance), labels.weight * chance * (1 - chance)
        sums = np.zeros((len(penalty) + 1, len(penalty)))
        add = partial(_derivatives, columns, *slopes)
        together(*(partial(add, part, np.empty(_TILE, np.float32), sums) for part in range(_PARTS)))
        step, before = sums[-1] + penalty * weights, loss
        _solve(sums[:-1] + np.diag(penalty), step)
        for halvings in range(10):
            tried = assess(weights - step / 2**halvings)
            if tried[1] < loss:
                weights, (log_odds, loss) = weights - step / 2**halvings, tried
                break
        if before - loss <= CONVERGED * loss:
            break
    scaled = weights[:-1] / spread
    return Regression(
        names, scaled.astype(np.float32), float(np.float32(weights[-1] - (scaled * mean).sum()))
    )
