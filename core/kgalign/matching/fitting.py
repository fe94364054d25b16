"""Fitting a Network, with torch. Only the commands that refit shipped weights import this."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from kgalign.arrays import Flags, Floats, thinned
from kgalign.matching.assignment import LOG_ODDS_RANGE, SWEEPS
from kgalign.matching.network import Network
from kgalign.signals.features import Features
from kgalign.task import Pairs


class Lesson(Protocol):
    """The truth about some rows of features."""

    def losses(self, log_odds: Tensor) -> Tensor:
        """Give a loss for each thing that is known."""


@dataclass(frozen=True, eq=False)
class MatchingLesson:
    """Candidate pairs with their truth. The loss is taken after the assignment."""

    source: Tensor
    target: Tensor
    offset: Tensor
    right: Tensor
    source_alone: Tensor
    """Flags the judged sources none of whose candidates is right."""
    target_alone: Tensor
    weight: Tensor
    """How many each of the right pairs stands for."""

    def losses(self, log_odds: Tensor) -> Tensor:
        odds = (log_odds + self.offset).clamp(*LOG_ODDS_RANGE).double().exp()

        def total(values: Tensor, index: Tensor, size: int) -> Tensor:
            return torch.ones(size, dtype=odds.dtype).index_add(0, index, values)

        bid, bids = torch.zeros_like(odds), torch.ones(len(self.target_alone), dtype=odds.dtype)
        for _ in range(SWEEPS):
            offer = odds / (bids.index_select(0, self.target) - bid)
            offers = total(offer, self.source, len(self.source_alone))
            bid = odds / (offers.index_select(0, self.source) - offer)
            bids = total(bid, self.target, len(self.target_alone))
        chances = [
            offer[self.right] / offers[self.source[self.right]],
            bid[self.right] / bids[self.target[self.right]],
            1 / offers[self.source_alone],
            1 / bids[self.target_alone],
        ]
        # The floor keeps the odd mistake in the truth from dominating.
        losses = [-(chance + 1e-4).log() for chance in chances]
        return torch.cat([self.weight * losses[0], self.weight * losses[1], *losses[2:]])


def matching_lesson(
    pairs: Pairs,
    right: Flags,
    source_judged: Flags,
    target_judged: Flags,
    offset: Floats | None = None,
    weight: Floats | None = None,
) -> MatchingLesson:
    """`judged` flags the nodes whose counterpart, or lack of one, is known.

    `offset` is added to the log-odds: -log(q) makes up for keeping a wrong pair with chance q.
    """

    def side(node: np.ndarray, judged: Flags) -> tuple[Tensor, Tensor]:
        nodes, index = np.unique(node, return_inverse=True)
        alone = judged[nodes]
        alone[index[right]] = False
        return torch.from_numpy(index), torch.from_numpy(alone)

    source, source_alone = side(pairs.source, source_judged)
    target, target_alone = side(pairs.target, target_judged)
    return MatchingLesson(
        source,
        target,
        torch.zeros(len(pairs)) if offset is None else torch.from_numpy(offset),
        torch.from_numpy(np.flatnonzero(right)),
        source_alone,
        target_alone,
        torch.ones(int(right.sum())) if weight is None else torch.from_numpy(weight[right]),
    )


@dataclass(frozen=True, eq=False)
class DanglingLesson:
    """Nodes, and whether each dangles. The network shares out what their candidates leave over."""

    left_over: Tensor
    dangles: Tensor

    def losses(self, log_odds: Tensor) -> Tensor:
        chance = self.left_over * log_odds.sigmoid()
        return -(torch.where(self.dangles, chance, 1 - chance) + 1e-3).log()


def _squashed(values: Tensor) -> Tensor:
    root = (1 + values.abs()).sqrt()
    return values / (root * root.sqrt())


class Fitter:
    """Learns from a growing list of lessons. `samples` are typical features, to scale them by.

    In each step, a feature is shifted for a whole lesson by about its `jitter`, in standard
    deviations. That keeps the network from knowing a task by the features that all its pairs share.
    """

    def __init__(
        self,
        names: Sequence[str],
        samples: list[Features],
        sizes: tuple[int, int],
        jitter: Mapping[str, float] | None = None,
        decay: float = 0.03,
    ) -> None:
        torch.manual_seed(0)
        self._names, self._random = list(names), np.random.default_rng(0)
        sample = np.concatenate(
            [
                each.rows(thinned(np.arange(len(each.values)), 2000)).select(names)
                for each in samples
            ]
        )
        self._jitter = torch.tensor([(jitter or {}).get(name, 0.0) for name in names])
        values = torch.from_numpy(sample)
        typical = values.abs().where(values != 0, torch.nan).nanmedian(0).values
        self._scale = 1 / typical.nan_to_num(1).clamp(min=0.05)
        squashed = _squashed(values * self._scale)
        self._mean, self._spread = squashed.mean(0), squashed.std(0).clamp(min=0.15)
        self._first = nn.Linear(sample.shape[1], sizes[0])
        self._second = nn.Linear(*sizes)
        self._last = nn.Linear(sample.shape[1] + sum(sizes), 1)
        nn.init.constant_(self._last.bias, -2)
        layers = nn.ModuleList([self._first, self._second, self._last])
        self._parameters = list(layers.parameters())
        self._optimiser = torch.optim.AdamW(self._parameters, betas=(0.9, 0.98), weight_decay=decay)
        # A running mean of the weights is steadier than the last step's, which echo its one lesson.
        self._averaged = AveragedModel(layers, multi_avg_fn=get_ema_multi_avg_fn(0.98))
        self._layers = layers
        self._lessons: list[tuple[Tensor, Lesson]] = []

    def add(self, features: Features, lesson: Lesson) -> None:
        values = torch.from_numpy(features.select(self._names))
        inputs = (_squashed(values * self._scale) - self._mean) / self._spread
        self._lessons.append((inputs.half(), lesson))

    def train(self, steps: int, rate: float, batch: int = 1) -> float:
        """Take steps on `batch` lessons each, drawn at random, and give the mean loss."""
        self._optimiser.param_groups[0]["lr"] = rate
        total = 0.0
        for _ in range(steps):
            drawn = [
                self._lessons[i] for i in self._random.integers(len(self._lessons), size=batch)
            ]
            losses = [
                lesson.losses(self._log_odds(inputs + self._jitter * torch.randn(len(self._names))))
                for inputs, lesson in drawn
            ]
            # A lesson counts by the root of its size, so that large tasks do not drown small ones.
            shares = [max(len(each), 1) ** 0.5 for each in losses]
            parts = [each.sum() / share for each, share in zip(losses, shares, strict=True)]
            loss = torch.stack(parts).sum() / sum(shares)
            self._optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(self._parameters, 1)
            self._optimiser.step()
            self._averaged.update_parameters(self._layers)
            total += loss.item()
        return total / max(steps, 1)

    def _log_odds(self, inputs: Tensor) -> Tensor:
        first = self._first(inputs).relu_()
        layers = [inputs, first, self._second(first).relu_()]
        weights = self._last.weight[0].split([layer.shape[1] for layer in layers])
        return sum((a @ b for a, b in zip(layers, weights, strict=True)), self._last.bias)

    @torch.no_grad()
    def network(self) -> Network:
        """The weights so far, with the inputs' standardisation folded in."""
        one, two, last = cast(Iterable[nn.Linear], self._averaged.module.children())
        features = len(self._scale)
        first = one.weight / self._spread
        direct = last.weight[0, :features] / self._spread
        arrays = (
            self._scale,
            first,
            one.bias - first @ self._mean,
            two.weight,
            two.bias,
            torch.cat([direct, last.weight[0, features:]]),
            last.bias - direct @ self._mean,
        )
        return Network(self._names, *(array.detach().numpy().copy() for array in arrays))
