"""From similar pairs to probabilities and chances of dangling that hold for this job.

The scorer is told how much of each graph has a counterpart. That is estimated from its own matches
and the seeds, a few times over. The held-out seeds then check the result.
"""

from dataclasses import dataclass

import numpy as np

from kgalign.answer import SIDES
from kgalign.arrays import Flags, Floats
from kgalign.matching.network import logistic
from kgalign.matching.prevalence import Prevalence, expected_counterparts, first_guess, revised
from kgalign.matching.scorer import Scorer, shipped_scorer
from kgalign.matching.scoring import outcome
from kgalign.neural.comparing import Comparison, Embedded, among, probabilities
from kgalign.neural.counting import SeedCount
from kgalign.search.csls import among_best, csls
from kgalign.signals.embeddings import (
    NEAREST,
    dangling_features,
    embedding_features,
    with_prevalence,
)
from kgalign.signals.features import Features
from kgalign.task import Pairs

SCORED = 10
"""The scorer sees the pairs that are among either end's best this many."""
UNSCORED_LOG_ODDS = -14.0
REVISIONS = 3
LEAST_TRUST = 0.5
"""Below this, no probability is high enough for a match."""
UNKNOWN = 0.5
"""The chance of dangling where there is nothing to judge it by."""
DOUBT = 0.25
"""Added to counts of held-out seeds, so that a few of them cannot decide everything."""


@dataclass(frozen=True, eq=False)
class Calibration:
    log_odds: Floats
    """(pairs,)"""
    dangling: Floats
    """(nodes,) the chance of no counterpart, if no candidate is right."""
    trust: float
    """To multiply the probabilities by, if held-out seeds show them to be too bold; up to 1."""


@dataclass(frozen=True, eq=False)
class Weighing:
    """The scorer's view under one estimate of the prevalence."""

    log_odds: Floats
    probability: Floats
    found: Floats
    """(nodes,) the sum of the candidates' probabilities."""
    node_features: Features

    def dangling(self, scorer: Scorer) -> Floats:
        return logistic(scorer.dangling(self.node_features))


def calibrate(
    embedded: Embedded, comparison: Comparison, scorer: Scorer | None = None
) -> Calibration:
    log_odds = comparison.similarity + np.float32(UNSCORED_LOG_ODDS)
    if not len(log_odds):
        return Calibration(log_odds, np.full(embedded.graph.nodes, UNKNOWN, np.float32), 1)
    scorer, cut = scorer or shipped_scorer("embeddings"), [embedded.graph.task.source.nodes]
    scored, features = scored_features(embedded, comparison)
    pairs, prevalence = comparison.pairs[scored], first_guesses(embedded)
    weighing = weigh(scorer, embedded, pairs, features, prevalence)
    matched = weighing.probability > 0.5
    count = SeedCount(embedded, pairs[matched])
    for _ in range(REVISIONS):
        share = count.share(weighing.probability[matched])
        chances = np.split(weighing.dangling(scorer) * (1 - weighing.found), cut)
        prevalence = [
            revised(side, expected_counterparts(side, chance), share)
            for side, chance in zip(prevalence, chances, strict=True)
        ]
        weighing = weigh(scorer, embedded, pairs, features, prevalence)
    log_odds[scored], trusted = weighing.log_odds, trust(embedded, pairs, weighing.probability)
    dangling = weighing.dangling(scorer)
    if trusted < LEAST_TRUST:
        # The graphs may be unrelated or the seeds wrong, and nothing here tells which.
        dangling[:] = UNKNOWN
    return Calibration(log_odds, dangling, trusted)


def scored_features(embedded: Embedded, comparison: Comparison) -> tuple[Flags, Features]:
    """Which pairs the scorer sees, and their features."""
    pairs = comparison.pairs
    scored = among_best(pairs, csls(pairs, comparison.similarity, NEAREST), SCORED)
    kept = comparison.only(scored)
    trained = among(kept.pairs, embedded.guesses, embedded.graph.nodes)
    return scored, embedding_features(
        embedded.graph, embedded.seeds, kept.pairs, kept.similarity, trained
    )


def first_guesses(embedded: Embedded) -> list[Prevalence]:
    """For each side. Held-out seeds count as open, like any other entity."""
    task, degree = embedded.graph.task, embedded.graph.degree.astype(np.float32)
    return [
        first_guess(
            degree[first : first + side.nodes], np.arange(side.nodes) < side.entities, ends - first
        )
        for first, side, ends in zip(
            (0, task.source.nodes), (task.source, task.target), embedded.seeds.T, strict=True
        )
    ]


def weigh(
    scorer: Scorer,
    embedded: Embedded,
    pairs: Pairs,
    features: Features,
    prevalence: list[Prevalence],
) -> Weighing:
    graph = embedded.graph
    log_odds = scorer.pairs(with_prevalence(features, pairs, prevalence))
    probability = probabilities(embedded, pairs, log_odds)
    source, target = (outcome(side, graph.nodes, pairs, log_odds, probability) for side in SIDES)
    found, best = source.found + target.found, np.maximum(source.best, target.best)
    return Weighing(log_odds, probability, found, dangling_features(graph, prevalence, found, best))


def trust(embedded: Embedded, pairs: Pairs, probability: Floats) -> float:
    """Right claims about held-out seeds over all such claims, up to 1.

    Claims are weighed by their probability, which judges the ones that decide verdicts.
    """
    is_held = np.zeros(embedded.graph.nodes, np.float32)
    is_held[embedded.held_out] = 0.5
    claimed = ((is_held[pairs.source] + is_held[pairs.target]) * probability**2).sum()
    right = probability[among(pairs, embedded.held_out, embedded.graph.nodes)].sum()
    return min(float((right + DOUBT) / (claimed + DOUBT)), 1)
