"""Matching in rounds: each round's likely pairs are evidence in the next."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kgalign.arrays import Floats, Offsets
from kgalign.compute import in_parallel, shares
from kgalign.matching.assignment import assign
from kgalign.signals.structure.comparison import SHARED
from kgalign.signals.structure.layout import layout
from kgalign.signals.structure.matches import KNOWN
from kgalign.signals.structure.round import Likely, Round
from kgalign.signals.structure.sketches import random_tags
from kgalign.task import Pairs, Task

LIKELY = 0.05
"""Pairs above this probability are evidence for their neighbours."""
WORTH_KEEPING = 0.003
"""Pairs above this stay candidates, whether or not they are proposed again."""
SETTLED = 0.98
"""Nodes matched above this look for no other candidates, except in a thorough round."""


@dataclass(frozen=True)
class Plan:
    """How to play a round."""

    keep: int
    """Candidates that each node proposes."""
    optimism: float = 0
    """Added to all log-odds, so that matches spread from few seeds."""
    thorough: bool = False


class Matching:
    def __init__(self, task: Task, scorer: Callable[[Floats], Floats], random_seed: int) -> None:
        self.source, self.target = in_parallel(
            lambda graph: layout(graph.triples, graph.nodes, len(graph.relations)),
            (task.source, task.target),
        )
        self.scorer, self.seeds = scorer, task.seeds
        self.tags = random_tags(task.target.nodes, random_seed)
        self.pairs = Pairs(np.zeros(0, np.int32), np.zeros(0, np.int32))
        self.probability = self.support = self.log_odds = np.zeros(0, np.float32)

    def play(self, plan: Plan) -> None:
        self.round = None
        view = Round(self.source, self.target, self.tags, self._likely(), len(self.seeds))
        limit = 1 if plan.thorough else SETTLED
        is_open = [side.found.certainty <= limit for side in (view.source, view.target)]
        is_open[0][self.seeds[:, 0]] = is_open[1][self.seeds[:, 1]] = False
        kept = np.flatnonzero(self.probability > WORTH_KEEPING)
        carried = self.pairs.source[kept].astype(np.int64) << 32 | self.pairs.target[kept]
        self.pairs = pairs = _distinct([carried, *view.proposals(*is_open, plan.keep)])
        self.log_odds, self.support = np.empty((2, len(pairs)), np.float32)

        def score(share: tuple[int, int]) -> None:
            for rows, features in view.features(pairs, *share):
                self.log_odds[rows], self.support[rows] = self.scorer(features), features[:, SHARED]

        in_parallel(score, shares(len(pairs)))
        sizes = len(self.source.degree), len(self.target.degree)
        self.probability = assign(pairs, self.log_odds + np.float32(plan.optimism), *sizes)
        self.round = view

    def _likely(self) -> Likely:
        rows = np.flatnonzero(self.probability > LIKELY)
        ones = np.ones(len(self.seeds), np.float32)
        return Likely(
            np.concatenate([self.seeds[:, 0], self.pairs.source[rows]]),
            np.concatenate([self.seeds[:, 1], self.pairs.target[rows]]),
            np.concatenate([ones, self.probability[rows]]),
            np.concatenate([KNOWN * ones, self.support[rows].clip(max=KNOWN / 2)]),
        )


def _distinct(keys: list[Offsets]) -> Pairs:
    merged = np.concatenate(keys)
    merged.sort()
    new = np.ones(len(merged), np.bool_)
    np.not_equal(merged[1:], merged[:-1], out=new[1:])
    merged = merged[new]
    return Pairs((merged >> 32).astype(np.int32), merged.astype(np.int32))
