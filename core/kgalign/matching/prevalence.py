"""How much of a graph has a counterpart at all: the prior that the scorers are told.

A catalogue may lie wholly inside the other graph or barely touch it, and obscure entities dangle
more often than famous ones. So the share is estimated for each job, by band of degree.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from kgalign.arrays import Flags, Floats, Indices

BANDS = np.array([1, 2, 3, 4, 5, 7, 10, 14, 20, 32, 64], np.float32)
"""The least degree of each band after the first."""
RANGE = (0.02, 0.99)
FIRST_GUESS = 0.7
GUESS_WORTH = 30
"""In nodes. It keeps a small graph from talking itself into matching all that is left over."""
POOLING = 60
"""A band borrows this many nodes' worth of the whole graph's share."""
SEEDS_NEEDED = 80
"""In one band, for their count to weigh as much as the nodes' own chances."""
STEPS = 3
"""Of expectation-maximisation, each time that the share is revised."""
SURE = 5.0
"""Log-odds above which a pair is all but always right."""


@dataclass(frozen=True, eq=False)
class Prevalence:
    degree: Floats
    """(nodes,)"""
    band: Indices
    """(nodes,)"""
    is_open: Flags
    """(nodes,) not a seed, and with some fact to be matched by."""
    is_seed: Flags
    share: Floats
    """(bands,) of the open nodes, those that have a counterpart."""

    def log_odds(self) -> Floats:
        """(nodes,)"""
        by_band: Floats = np.log(self.share / (1 - self.share), dtype=np.float32)
        return by_band.take(self.band)

    def count(self, weights: Floats | Flags) -> Floats:
        """(bands,) sums of a value of nodes."""
        return np.bincount(self.band, weights, len(self.share)).astype(np.float32)

    def counted(self, counterparts: Floats) -> Self:
        """Given each band's number of open nodes with a counterpart."""
        nodes = self.count(self.is_open)
        overall = (counterparts.sum() + GUESS_WORTH * FIRST_GUESS) / (nodes.sum() + GUESS_WORTH)
        return replace(
            self, share=((counterparts + POOLING * overall) / (nodes + POOLING)).clip(*RANGE)
        )


@dataclass(frozen=True)
class SeedShare:
    """The share of all links that the seeds are."""

    share: float
    trust: float
    """From 0 to 1: how sure it is that the share holds for every band."""


def first_guess(degree: Floats, described: Flags, seeds: Indices) -> Prevalence:
    is_seed = np.zeros(len(degree), np.bool_)
    is_seed[seeds] = True
    band = BANDS.searchsorted(degree, "right").astype(np.int32)
    share = np.full(len(BANDS) + 1, FIRST_GUESS, np.float32)
    return Prevalence(degree, band, described & ~is_seed, is_seed, share)


def seed_share(
    seed_log_odds: Floats, seed_degree: Floats, log_odds: Floats, degree: Floats
) -> SeedShare:
    """From the seeds and the matches, scored alike.

    Among pairs so well supported that they are surely right, the seeds' share can simply be
    counted. It holds for the links not yet found if the seeds are a fair sample, which shows in
    the sure seeds being no better connected than the other sure pairs.
    """
    bar = max(SURE, float(np.quantile(seed_log_odds, 0.6))) if len(seed_log_odds) else SURE
    seeds, found = seed_degree[seed_log_odds > bar], degree[log_odds > bar]
    if len(seeds) == 0 or len(found) == 0:
        return SeedShare(1, 0)
    middle = np.median(np.concatenate([seeds, found]))
    noise = np.sqrt(1 / len(seeds) + 1 / len(found))
    bias = max(abs((seeds > middle).mean() - (found > middle).mean()) - noise, 0)
    trust = len(seeds) / (len(seeds) + 40) * np.exp(-((bias / 0.12) ** 2))
    return SeedShare(len(seeds) / (len(seeds) + len(found)), float(trust))


def expected_counterparts(prevalence: Prevalence, dangling: Floats) -> Floats:
    """(bands,) what the nodes' own chances of dangling add up to."""
    matchable = (1 - dangling) * prevalence.is_open
    counterparts = prevalence.count(matchable)
    for _ in range(STEPS - 1):
        # Expectation-maximisation: reweigh each node's chance by the change in its prior.
        weighed = matchable * np.exp(
            prevalence.counted(counterparts).log_odds() - prevalence.log_odds()
        )
        counterparts = prevalence.count(weighed / (weighed + dangling + 1e-9))
    return counterparts


def revised(prevalence: Prevalence, counterparts: Floats, seeds: SeedShare) -> Prevalence:
    """Blend an estimate of each band's counterparts with what the seeds imply."""
    seeded = prevalence.count(prevalence.is_seed)
    weight = seeds.trust * seeded / (seeded + SEEDS_NEEDED)
    return prevalence.counted(weight * seeded * (1 / seeds.share - 1) + (1 - weight) * counterparts)
